"""What an export does to the files that are there before it."""

import json
from functools import cache
from pathlib import Path

import pytest
from transformers import AutoTokenizer

import workbench
from tests.processes import run_python
from tests.release.recording import files_in
from tests.support import PROSE, invented_prose, train
from workbench import Project, WorkbenchError
from workbench.base.jobs import finish
from workbench.formats.exporting import DifferentIdsError, check_target
from workbench.formats.source import LoadOptions
from workbench.formats.targets import WouldOverwriteError
from workbench.project import separate_process

PRESETS = {
    "huggingface": "gpt2",
    "sentencepiece": "llama2",
    "tiktoken": "gpt2",
    "gpt2": "gpt2",
    "bert": "bert",
    "subword-nmt": "textbook",
    "csv": "gpt2",
}
LOADABLE = [name for name in PRESETS if name != "csv"]
FILES_OF_ANY_NAME = [
    ("sentencepiece", "mine.model", "mine.model"),
    ("sentencepiece", "mine.model", "mine.vocab"),
    ("tiktoken", "mine.tiktoken", "mine.tiktoken"),
    ("tiktoken", "mine.tiktoken", "mine.json"),
    ("bert", "mine.txt", "mine.txt"),
    ("subword-nmt", "mine.txt", "mine.txt"),
    ("csv", "mine.csv", "mine.csv"),
]
OTHER_KINDS = {
    "prose": "".join(PROSE),
    "blank lines first": "\n\n\nChapter one\n",
    "a table": "id,text\n1,hello\n",
    "JSON": '{"text": "hello"}',
    "word counts": "that 50\nthe 20\n",
    "counts with tabs": "the\t50\ncat\t20\n",
    "short lines": "I a\nam here\n",
    "a corpus with unknown words": "the <unk> sat\n<unk>\non the mat\n",
    "GPT-2's merges": "#version: 0.2\nĠ t\nh e\n",
}


@cache
def new(format_name):
    preset = PRESETS[format_name]
    return train(PROSE, preset=preset, vocab_size=130 if preset in ("bert", "textbook") else 330)


@cache
def old(format_name):
    """It has the same size, so that only its ids tell it apart."""
    size = new(format_name).vocab_size
    return train(invented_prose(400, seed=1), preset=PRESETS[format_name], vocab_size=size)


@cache
def inexact():
    """SentencePiece gives one id to unknown characters in neighbouring words."""
    return train(PROSE, algorithm="unigram", byte_fallback=False, vocab_size=100)


def refused(folder, cause, *arguments, **options):
    before = files_in(folder)
    with pytest.raises(WorkbenchError, match=cause) as caught:
        workbench.export(*arguments, **options)
    assert files_in(folder) == before
    return str(caught.value)


def test_a_failed_check_leaves_the_good_export(tmp_path):
    workbench.export(new("sentencepiece"), tmp_path, "sentencepiece")

    refused(tmp_path, "--allow-differences", inexact(), tmp_path, "sentencepiece", overwrite=True)


def test_a_failed_check_removes_no_stale_file(tmp_path):
    workbench.export(old("gpt2"), tmp_path)

    refused(tmp_path, "same ids", inexact(), tmp_path, "sentencepiece", overwrite=True)


@pytest.mark.parametrize(
    ("format_name", "path", "name"),
    [*FILES_OF_ANY_NAME, ("huggingface", ".", "tokenizer.json"), ("gpt2", ".", "tokenizer.json")],
)
def test_a_project_is_never_replaced_or_removed(format_name, path, name, tmp_path):
    with Project.open(tmp_path / name, create=True):
        pass

    refused(
        tmp_path, "it is a project", new(format_name), tmp_path / path, format_name, overwrite=True
    )


@pytest.mark.parametrize("kind", OTHER_KINDS)
@pytest.mark.parametrize(("format_name", "path", "name"), FILES_OF_ANY_NAME)
def test_another_kind_of_file_is_never_replaced(format_name, path, name, kind, tmp_path):
    (tmp_path / name).write_text(OTHER_KINDS[kind], "utf-8")

    for overwrite in (False, True):
        arguments = (new(format_name), tmp_path / path, format_name)
        refused(tmp_path, f"{name}: it is another kind", *arguments, overwrite=overwrite)


def test_ranks_do_not_take_the_place_of_a_tokenizer_json(tmp_path):
    workbench.export(new("gpt2"), tmp_path)
    path = tmp_path / "tokenizer.tiktoken"

    refused(tmp_path, "another kind", new("gpt2"), path, "tiktoken", overwrite=True)


@pytest.mark.parametrize("is_empty", [False, True])
@pytest.mark.parametrize(("format_name", "path", "name"), FILES_OF_ANY_NAME)
def test_its_own_kind_is_replaced_with_its_permissions(format_name, path, name, is_empty, tmp_path):
    workbench.export(old(format_name), tmp_path / path, format_name)
    workbench.export(new(format_name), tmp_path / "fresh" / path, format_name)
    if is_empty:
        (tmp_path / name).write_bytes(b"")
    (tmp_path / name).chmod(0o640)
    mode = (tmp_path / name).stat().st_mode

    workbench.export(new(format_name), tmp_path / path, format_name, overwrite=True)

    assert (tmp_path / name).read_bytes() == (tmp_path / "fresh" / name).read_bytes()
    assert (tmp_path / name).stat().st_mode == mode


@pytest.mark.parametrize("format_name", LOADABLE)
def test_the_input_is_never_replaced(format_name, tmp_path, monkeypatch):
    folder = tmp_path / "in"
    files = workbench.export(new(format_name), f"{folder}/", format_name).files
    monkeypatch.chdir(folder)
    loaded = workbench.load(files[0].name)
    monkeypatch.chdir(tmp_path)

    assert set(loaded.source_files) == {f for f in files if f.suffix != ".vocab"}
    for size in (None, loaded.vocab_size - 5):
        refused(folder, "its own input", loaded, "in", format_name, size=size, overwrite=True)


def test_an_extension_does_not_replace_its_base(tmp_path):
    workbench.export(new("gpt2"), tmp_path)
    extended = workbench.train(texts=PROSE, extend=tmp_path, add=5)

    refused(tmp_path, "replaces its own input", extended, tmp_path, overwrite=True)
    refused(tmp_path, "removes its own input", extended, tmp_path, "gpt2", overwrite=True)
    with pytest.raises(WorkbenchError, match="its own input"):
        check_target(tmp_path, "huggingface", overwrite=True, inputs=extended.source_files)


@pytest.mark.parametrize(
    ("format_name", "older"),
    [
        *((name, "huggingface") for name in LOADABLE[1:]),
        ("gpt2", "sentencepiece"),
        ("tiktoken", "gpt2"),
        ("bert", "tiktoken"),
        ("subword-nmt", "bert"),
    ],
)
def test_a_tokenizer_that_would_be_loaded_instead_goes_only_with_overwrite(
    format_name, older, tmp_path
):
    stale = workbench.export(old(older), tmp_path, older).files
    (tmp_path / "notes.txt").write_text("mine")

    message = refused(tmp_path, "another tokenizer", new(format_name), tmp_path, format_name)
    report = workbench.export(new(format_name), tmp_path, format_name, overwrite=True)

    assert report.removed == stale
    assert all(file.name in message and file.name in str(report) for file in stale)
    assert set(tmp_path.iterdir()) == {*report.files, tmp_path / "notes.txt"}
    assert workbench.load(tmp_path).source_files[0] == report.files[0]


@pytest.mark.parametrize("format_name", ["huggingface", "sentencepiece", "gpt2", "bert"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("added_tokens.json", '{"<old>": 5}'),
        ("added_tokens.json", "{"),
        ("special_tokens_map.json", '{"pad_token": {"content": "<old>"}}'),
        ("chat_template.jinja", "{{ old }}"),
        ("additional_chat_templates/tools.jinja", "{{ old }}"),
    ],
)
def test_side_files_of_another_tokenizer_go_only_with_overwrite(format_name, name, text, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)

    refused(tmp_path, Path(name).name, new(format_name), tmp_path, format_name)
    report = workbench.export(new(format_name), tmp_path, format_name, overwrite=True)

    assert report.removed == (tmp_path / name,)
    assert not (tmp_path / name).exists()


def test_transformers_loads_the_new_tokenizer_from_a_models_folder(tmp_path):
    workbench.export(old("gpt2"), tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')

    workbench.export(new("gpt2"), tmp_path, "gpt2", overwrite=True)

    theirs = AutoTokenizer.from_pretrained(tmp_path)
    assert theirs.encode(PROSE[0]) == new("gpt2").encode(PROSE[0]).ids


def test_side_files_that_agree_stay(tmp_path):
    (tmp_path / "added_tokens.json").write_text(json.dumps(new("gpt2").vocabulary.special_ids))
    (tmp_path / "special_tokens_map.json").write_text('{"eos_token": "<|endoftext|>"}')

    assert workbench.export(new("gpt2"), tmp_path).removed == ()
    assert len(list(tmp_path.iterdir())) == 4


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("options", "formats"),
    [
        ({"special_tokens": ["EOS"]}, ["gpt2", "tiktoken"]),
        ({"lowercase": True}, ["gpt2"]),
        ({"preset": "llama2"}, ["sentencepiece"]),
        ({"preset": "t5"}, ["sentencepiece"]),
        ({"preset": "bert"}, ["bert"]),
        ({"preset": "textbook"}, ["subword-nmt"]),
    ],
)
def test_formats_of_one_tokenizer_share_a_folder(options, formats, step, tmp_path):
    tokenizer, files = train(PROSE, vocab_size=330, **options), set()

    for name in ["huggingface", *formats, "csv"][::step]:
        files.update(workbench.export(tokenizer, tmp_path, name).files)

    assert set(tmp_path.iterdir()) == files


def test_a_tokenizer_is_converted_beside_its_input_but_never_in_its_place(tmp_path):
    workbench.export(new("gpt2"), tmp_path, add_end=True)
    (tmp_path / "chat_template.jinja").write_text("{{ mine }}")
    loaded = workbench.load(tmp_path)

    assert workbench.export(loaded, tmp_path, "gpt2", overwrite=True).removed == ()
    refused(tmp_path, "removes its own input", loaded, tmp_path, "gpt2", size=300, overwrite=True)


@pytest.mark.parametrize(("format_name", "path", "_"), FILES_OF_ANY_NAME)
def test_a_name_of_ones_own_touches_no_neighbour(format_name, path, _, tmp_path):
    workbench.export(old("gpt2"), tmp_path)
    workbench.export(old("sentencepiece"), tmp_path / "other.model", "sentencepiece")
    before = files_in(tmp_path)

    for overwrite in (False, True):
        workbench.export(new(format_name), tmp_path / path, format_name, overwrite=overwrite)

    assert before.items() < files_in(tmp_path).items()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("added_tokens.json", '{"<old>": 130}'),
        ("tokenizer_config.json", '{"do_lower_case": false}'),
    ],
)
def test_a_vocabulary_that_a_neighbour_would_change_is_refused(name, text, tmp_path):
    (tmp_path / name).write_text(text)

    refused(tmp_path, f"{name} in that", new("bert"), tmp_path / "my.txt", "bert", overwrite=True)


def test_a_tokenizer_under_a_name_of_ones_own_is_never_removed(tmp_path):
    workbench.export(old("sentencepiece"), tmp_path / "my.model", "sentencepiece")

    refused(tmp_path, r"my\.model in that folder", new("gpt2"), tmp_path, "gpt2", overwrite=True)
    (tmp_path / "my.model").write_text("weights")
    assert workbench.export(new("gpt2"), tmp_path, "gpt2", overwrite=True).removed == ()


@pytest.mark.parametrize(
    ("name", "text"), [("vocab.txt", "the 50\n"), ("vocab.json", '{"the": 5}')]
)
def test_a_word_list_is_not_taken_for_a_stale_tokenizer(name, text, tmp_path):
    (tmp_path / name).write_text(text)

    workbench.export(new("subword-nmt"), tmp_path, "subword-nmt", overwrite=True)

    assert (tmp_path / name).read_text() == text


def test_a_tokenizer_json_that_we_cannot_read_is_stale_too(tmp_path):
    (tmp_path / "tokenizer.json").write_text('{"model": {"type": "Future"}}')

    refused(tmp_path, r"removes .*tokenizer\.json", new("gpt2"), tmp_path, "gpt2")


@pytest.mark.usefixtures("quick_processes")
def test_refusals_and_inputs_outlast_a_process_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(separate_process, "LARGEST_IN_PROCESS", 0)
    stale = workbench.export(old("gpt2"), tmp_path).files
    loaded = finish(separate_process.load(str(tmp_path), LoadOptions()))

    with pytest.raises(WouldOverwriteError, match="--overwrite") as caught:
        finish(separate_process.export(inexact(), tmp_path, "sentencepiece", overwrite=False))
    assert tuple(caught.value.stale) == stale
    with pytest.raises(DifferentIdsError, match="Without byte fallback"):
        finish(separate_process.export(inexact(), tmp_path, "sentencepiece", overwrite=True))
    with pytest.raises(WorkbenchError, match="its own input"):
        finish(separate_process.export(loaded, tmp_path, "huggingface", overwrite=True))


_DIE_IN_THE_CHECK = """
import psutil, sys, workbench
from pathlib import Path
from workbench.formats.exporting import export

for progress in export(workbench.load(sys.argv[1]), Path(sys.argv[2]), "huggingface"):
    if progress.stage.startswith("Checking"):
        psutil.Process().kill()
"""


@pytest.mark.parametrize("folder_exists", ["before", "since", "never"])
def test_the_next_export_clears_what_a_killed_one_left(folder_exists, tmp_path):
    def hidden():
        return list(tmp_path.rglob(".*"))

    workbench.export(new("gpt2"), tmp_path / "in")
    target = tmp_path / "a" / "b"
    if folder_exists == "before":
        target.mkdir(parents=True)
    run_python(_DIE_IN_THE_CHECK, tmp_path / "in", target)
    assert any((path / "tokenizer.json").exists() for path in hidden() if path.is_dir())
    if folder_exists == "since":
        target.mkdir(parents=True)

    workbench.export(new("gpt2"), target)

    assert hidden() == []
