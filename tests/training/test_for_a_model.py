"""Shares, the llm preset, roles, chat templates and banned tokens."""

import json

import pytest
import regex
from transformers import AutoTokenizer

import workbench
from tests.formats.test_gguf import in_llama_cpp
from tests.support import PROSE, flores, invented_prose, train
from workbench import WorkbenchError
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.tokenizer import chat

CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "The cat?"}]
MIX = "--mix a.txt=60% --mix b.txt=25% --mix c.txt=15%"


@pytest.fixture
def sources(tmp_path):
    """Each has a letter of its own, once in each line of 50 bytes."""
    for seed, (name, lines) in enumerate({"a": 1500, "b": 4000, "c": 9000}.items()):
        prose = (
            it.encode("ascii", "ignore").decode()
            for it in invented_prose(lines, stems=900, seed=seed)
        )
        text = "".join(f"{'QWX'[seed]}{it[:-1].lower():.<48.48}\n" for it in prose)
        (tmp_path / f"{name}.txt").write_text(text)
    return tmp_path


def test_one_command_gives_a_tokenizer_for_a_language_model(run, sources):
    code, out, _ = run(
        f"train {MIX} --preset llm --vocab-size 1000 --reserved 8 --max-length 64 -o out --json",
        *("--project", "p.tokproj", "--save-config", "plan.toml"),
    )

    assert code == 0
    figures, theirs = json.loads(out), AutoTokenizer.from_pretrained("out")
    assert [*figures["shares"].values()] == pytest.approx([0.6, 0.25, 0.15], abs=0.01)
    assert figures["vocab_size"] == len(theirs) == 1024
    ours = workbench.load("out")
    batch = theirs(["the", "of the cat and"], padding=True)
    assert batch.input_ids[0][-1] == theirs.pad_token_id != theirs.eos_token_id
    assert (
        theirs("the", "cat").input_ids
        == ours.encode("the", pair="cat", add_special_tokens=True).ids
    )
    assert len(theirs("the " * 100, truncation=True).input_ids) == 64
    text = theirs.apply_chat_template(CHAT, tokenize=False, add_generation_prompt=True)
    assert text == (
        "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nThe cat?<|im_end|>\n"
        "<|im_start|>assistant\n"
    )
    assert theirs(text).input_ids == ours.encode(text).ids
    assert theirs.convert_tokens_to_ids("<|reserved_7|>") == 12

    project = workbench.Project.open("p.tokproj")
    (experiment,) = project.experiments()
    read = b"".join(block.data for block in project.read(experiment.corpora))
    lines = [read.count(letter) for letter in (b"Q", b"W", b"X")]
    assert [it / sum(lines) for it in lines] == pytest.approx([0.6, 0.25, 0.15], abs=0.01)
    assert lines[0] == 1500

    run("train --config plan.toml -o again")
    for name in ("tokenizer.json", "tokenizer_config.json"):
        assert (sources / "again" / name).read_bytes() == (sources / "out" / name).read_bytes()


def test_the_llm_preset_gives_our_ids_in_llama_cpp(tmp_path):
    texts = [*HARD_STRINGS, *flores()[::45], "<|im_start|>user\nHi<|im_end|>\n"]
    tokenizer = train(texts, preset="llm", vocab_size=3000, reserved=4)

    report = workbench.export(tokenizer, tmp_path / "out.gguf", "gguf")

    text = "\n".join(texts)
    assert in_llama_cpp(report.files[0], text) == tokenizer.encode(text).ids
    assert chat.templates_of(workbench.load(report.files[0]).spec) == [chat.CHATML]


@pytest.mark.parametrize(
    ("flags", "shares"),
    [
        ("--mix a.txt=50% b.txt", [0.5, 0.5]),
        ("--mix a.txt=33% --mix b.txt=33% --mix c.txt=33%", [1 / 3] * 3),
        ("--mix a.txt=0.9 --mix b.txt=0.1", [0.9, 0.1]),
        (f"{MIX} --sample 30kB", [0.6, 0.25, 0.15]),
        (f"{MIX} --document line --held-out 10%", [0.6, 0.25, 0.15]),
    ],
)
def test_shares_as_people_give_them(flags, shares, run, sources):
    code, out, _ = run(f"train {flags} --vocab-size 300 --json")

    assert code == 0
    assert [*json.loads(out)["shares"].values()] == pytest.approx(shares, abs=0.01)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--mix a.txt=60% --mix b.txt=60%", "add up to 120.0%"),
        ("--mix a.txt=100% b.txt", "leaves nothing"),
        ("--mix a.txt", "such as en.txt=60%"),
        ("--mix a.txt=half --mix b.txt=50%", "share must be"),
        ("--mix a.txt=50% --mix ./a.txt=50%", "only one share"),
        ("--mix a.txt=50% --mix gone.txt=50%", "gone.txt"),
    ],
)
def test_a_bad_mix_is_refused(flags, cause, run, sources):
    assert cause in str(run(f"train {flags} --vocab-size 300")[0])


@pytest.mark.parametrize(
    "algorithm", ["byte-bpe", "bpe", "sentencepiece-bpe", "wordpiece", "unigram", "word"]
)
def test_no_banned_token_is_learned(algorithm):
    def learned(**options):
        tokenizer = train(PROSE, algorithm=algorithm, vocab_size=400, **options)
        ids = tokenizer.vocabulary.ordinary_ids
        texts = (it.decode(errors="ignore") for it in tokenizer.vocabulary.token_bytes(ids))
        return [it for it in texts if regex.search(r"\d\d|he$", it)]

    assert learned()
    assert learned(ban=[r"\d\d", "he$"]) == []


def test_a_size_that_the_corpus_cannot_fill_is_padded_to_the_multiple():
    tokenizer = train(["low lower"], preset="llm", vocab_size=1000)

    assert tokenizer.vocab_size == 384
    assert tokenizer.pieces([383])[0].startswith("<|reserved_")


def test_roles_are_part_of_training(tmp_path):
    roles = {"start_token": "<go>", "end_token": "<stop>", "padding_token": "<stop>"}

    workbench.export(train(PROSE, vocab_size=300, add_end=True, **roles), tmp_path)

    theirs = AutoTokenizer.from_pretrained(tmp_path)
    assert (theirs.bos_token, theirs.eos_token, theirs.pad_token) == tuple(roles.values())
    assert theirs("a").input_ids[-1] == theirs.eos_token_id


def test_a_template_file_is_previewed_as_transformers_renders_it(run, tmp_path):
    template = (
        "{{ bos_token }}{% for it in messages %}\n[{{ it.role }}] {{ it.content }}\n{% endfor %}\n"
    )
    (tmp_path / "chat.jinja").write_bytes(b"\xef\xbb\xbf" + template.replace("\n", "\r\n").encode())

    _, _, remarks = run(
        "train prose.txt --vocab-size 300 --start-token <s> --chat-template chat.jinja -o out"
    )

    messages = [
        {"role": "system", "content": "Answer briefly."},
        {"role": "user", "content": "What is a token?"},
    ]
    text = AutoTokenizer.from_pretrained("out").apply_chat_template(messages, tokenize=False)
    assert (
        text
        == chat.preview(template, "<s>")
        == "<s>[system] Answer briefly.\n[user] What is a token?\n"
    )
    assert "[user] What is a token?" in remarks


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ messages.__class__.__mro__ }}", "unsafe"),
        ("{{ messages * 10**9 }}", "too large"),
        (
            "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
            "stopped",
        ),
    ],
)
def test_the_preview_runs_in_the_sandbox(template, cause, monkeypatch):
    monkeypatch.setattr(chat, "PREVIEW_SECONDS", 0.2)

    with pytest.raises(WorkbenchError, match=cause):
        chat.preview(template)
