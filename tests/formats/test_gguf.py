"""GGUF vocabularies, held to llama.cpp's reference results and to its own program."""

import json
import lzma
import random
import shutil
import struct
import subprocess
import tracemalloc

import gguf
import pytest

import workbench
from tests.formats.published import from_hub
from tests.support import PROSE, ROOT, data_path, flores, hub_file, train, wheel_file
from workbench import WorkbenchError
from workbench.formats.hard_strings import HARD_STRINGS

CORPUS = [
    *PROSE,
    *[text for text in HARD_STRINGS[6:] if not {"\u200c", "\u200d"} & {*text}] * 2,
]


def shared(name, folder):
    path = folder / "some.bin"
    path.write_bytes(lzma.decompress(data_path(f"reference/gguf/{name}.gguf.xz").read_bytes()))
    return workbench.load(path)


@pytest.mark.parametrize("name", ["gpt-2", "bert-bge", "llama-spm", "llama-bpe", "qwen2"])
def test_the_shared_vocabularies_give_the_reference_results(name, tmp_path):
    texts = (
        data_path("reference/gguf/texts.txt")
        .read_bytes()
        .decode()
        .split("\n__ggml_vocab_test__\n")[:-1]
    )
    lines = data_path(f"reference/gguf/{name}.ids").read_text().split("\n")[:-1]
    with workbench.Project.open(tmp_path / "p.tokproj", create=True) as project:
        project.store("kept", shared(name, tmp_path))
        tokenizer = project.load("kept")

    assert len(texts) == len(lines) == 46
    assert [tokenizer.encode(text).ids for text in texts] == [
        [*map(int, it.split())] for it in lines
    ]
    assert workbench.export(tokenizer, tmp_path / "converted").identical


def in_llama_cpp(path, text):
    program = shutil.which("llama-tokenize") or shutil.which(
        "llama-tokenize", path=ROOT / ".venv/llama/bin"
    )
    if program is None:
        pytest.skip("llama-tokenize is not installed")
    path.with_suffix(".txt").write_bytes(text.encode())
    command = [
        program,
        "-m",
        path,
        "-f",
        path.with_suffix(".txt"),
        "--ids",
        "--no-escape",
        "--log-disable",
    ]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


EXPORTED = {
    "gpt2": lambda _: train(CORPUS, preset="gpt2", vocab_size=1200),
    "gpt4": lambda _: train(CORPUS, preset="gpt4", vocab_size=1200),
    "no-specials": lambda _: train(CORPUS, split="llama3", digits="single", vocab_size=1200),
    "default": lambda _: train(
        PROSE, digits="single", vocab_size=500, special_tokens=["<s>", "</s>"], add_start=True
    ),
    "llama2": lambda _: train(CORPUS, preset="llama2", vocab_size=1200),
    "t5": lambda _: train(
        [*CORPUS, *flores()[::9]],
        preset="t5",
        vocab_size=6000,
        byte_fallback=False,
        character_coverage=1,
    ),
    "hub-gpt2": lambda _: from_hub("openai-community/gpt2"),
    "smollm2": lambda _: from_hub("HuggingFaceTB/SmolLM2-135M-Instruct"),
    "llama3": lambda _: workbench.load(wheel_file("llama_models/llama3/tokenizer.model")),
    "mistral": lambda _: workbench.load(wheel_file("mistral_common/data/tokenizer.model.v1")),
    "qwen2": lambda folder: shared("qwen2", folder),
}


@pytest.mark.parametrize("name", EXPORTED)
def test_our_exports_give_our_ids_in_llama_cpp(name, tmp_path):
    tokenizer = EXPORTED[name](tmp_path)
    report = workbench.export(tokenizer, tmp_path / "out.gguf", "gguf")
    specials = list(tokenizer.spec.pipeline.special_tokens[:3])
    texts = [*HARD_STRINGS, *(f"a{it} b {it}{it}" for it in specials), *flores()[::45]]
    kept = [text for text in texts if not any(marker in text for marker in report.markers)]

    # Each run loads the vocabulary anew, so the texts go in a few long ones.
    for text in ("\n".join(kept), " ".join(kept[::-1][-80:]) + "\n  ", "  a"):
        # The program adds special tokens only if there is a start token among them.
        encoding = tokenizer.encode(text, add_special_tokens=bool(tokenizer.spec.template.ends[0]))
        assert in_llama_cpp(report.files[0], text) == encoding.ids
    assert len(kept) > len(texts) - 8


def test_a_sentencepiece_unigram_differs_only_by_rounding_and_the_report_says_so(tmp_path):
    tokenizer = workbench.load(hub_file("google-t5/t5-small", "spiece.model"))

    report = workbench.export(tokenizer, tmp_path, "gguf")

    short, long = "\n".join(HARD_STRINGS[27:]), "\n".join(flores()[::45])
    assert in_llama_cpp(report.files[0], short) == tokenizer.encode(short).ids
    assert in_llama_cpp(report.files[0], long) == workbench.load(tmp_path).encode(long).ids
    assert "rounds its sums" in str(report)


def test_the_gguf_package_reads_our_file(tmp_path):
    tokenizer = train(PROSE, preset="llama2", vocab_size=400)
    (path,) = workbench.export(tokenizer, tmp_path, "gguf", add_end=True).files

    reader = gguf.GGUFReader(path)

    fields = {
        key.removeprefix("tokenizer.ggml."): it.contents() for key, it in reader.fields.items()
    }
    assert fields["tokens"] == tokenizer.pieces(range(400))
    assert fields["token_type"][:4] == [2, 3, 3, 6]
    assert (fields["bos_token_id"], fields["add_eos_token"], reader.tensors) == (1, True, [])
    assert workbench.load(tmp_path).merges == tokenizer.merges


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        ({}, "is not on it. It takes --split llama3"),
        ({"split": "o200k"}, "is not on it"),
        ({"digits": "single"}, r"would cut the token .*\\u200c.* --split llama3"),
        ({"split": "gpt2", "normalize": "nfc"}, "does not normalize.* --normalize none"),
        ({"algorithm": "unigram"}, "--no-byte-fallback"),
        ({"preset": "llama2", "byte_fallback": False}, "--byte-fallback"),
        ({"preset": "bert"}, "only for"),
    ],
)
def test_what_llama_cpp_would_split_differently_is_refused(options, setting, tmp_path):
    tokenizer = train([*PROSE, *["کتاب\u200cها"] * 99], vocab_size=500, **options)

    with pytest.raises(WorkbenchError, match=setting):
        workbench.export(tokenizer, tmp_path / "out.gguf", "gguf")

    assert not list(tmp_path.iterdir())


@pytest.fixture
def file(tokenizer, tmp_path):
    return workbench.export(tokenizer, tmp_path / "some.gguf", "gguf").files[0]


def test_a_models_tensors_are_neither_read_nor_replaced(file, tokenizer):
    with file.open("r+b") as model:
        model.seek(8)
        model.write(struct.pack("<Q", 300))
        model.truncate(5 << 30)

    assert workbench.load(file).merges == tokenizer.merges
    with pytest.raises(WorkbenchError, match="another kind of file"):
        workbench.export(tokenizer, file, "gguf", overwrite=True)


def test_a_split_that_we_do_not_know_must_be_stated(file, tokenizer):
    file.write_bytes(file.read_bytes().replace(b"gpt-2", b"newer"))

    with pytest.raises(WorkbenchError, match=r"“newer”.* State it"):
        workbench.load(file)
    assert workbench.load(file, split="gpt2").encode(PROSE[0]) == tokenizer.encode(PROSE[0])


def test_a_truncated_file_gets_one_message(file):
    whole = file.read_bytes()
    for size in range(4, len(whole) - 32, 97):
        file.write_bytes(whole[:size])
        with pytest.raises(WorkbenchError, match="damaged or cut short"):
            workbench.load(file)


def test_a_damaged_file_loads_or_gets_a_message_in_little_memory(file):
    whole, chance, refusals = file.read_bytes(), random.Random(0), 0
    workbench.load(file).encode("a")
    tracemalloc.start()
    for at in [
        *range(4, 200, 2),
        *chance.sample(range(len(whole)), 60),
        *range(len(whole) - 200, len(whole), 3),
    ]:
        file.write_bytes(
            whole[:at] + chance.choice([b"\xff", b"\x09", b"\0", b"\x7f"]) + whole[at + 1 :]
        )
        try:
            loaded = workbench.load(file)
            loaded.decode(loaded.encode(PROSE[0], add_special_tokens=True).ids)
        except WorkbenchError:
            refusals += 1
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert refusals > 50
    assert peak < 50_000_000
