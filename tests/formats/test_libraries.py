"""Every algorithm and preset, in every library, loaded by the very lines that users are shown."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

import pytest
import tokenizers

import workbench
from tests.support import PROSE, ROOT, flores, shared_hard_strings, train
from workbench.families.catalogue import ALGORITHMS, PRESETS
from workbench.formats.catalogue import FORMATS
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.text.blocks import join_documents
from workbench.tokenizer.text_words import TextWords

CASES = {name: {"algorithm": name} for name in ALGORITHMS}
CASES |= {f"{name} preset": {"preset": name} for name in PRESETS if PRESETS[name].options}
CASES["fused"] = {"algorithm": "bpe", "end_of_word": "fused"}
del CASES["textbook preset"]  # the same as bpe

TOKENIZERS_1 = Path(
    os.environ.get("WORKBENCH_TOKENIZERS_1", ROOT / ".venv/tokenizers-1/bin/python")
)
TEXTS = ["own", pytest.param("flores", marks=pytest.mark.large)]


@cache
def prepared(case, source):
    """A tokenizer, texts, and our ids for each."""
    if source == "own":
        corpus, size, texts = [*PROSE, *HARD_STRINGS * 3], 1200, [*HARD_STRINGS, *PROSE[:50]]
    else:
        hard = [*shared_hard_strings(), *HARD_STRINGS]
        corpus, size, texts = [*flores("dev")[::3], *hard], 14_000, [*hard, *flores()]
    tokenizer = train(corpus, vocab_size=size, **CASES[case])
    ids = tokenizer.engine.encode_documents(join_documents(texts))
    bounds = ids.bounds.tolist()
    return (
        tokenizer,
        texts,
        [ids.values[bounds[n] : bounds[n + 1]].tolist() for n in range(len(texts))],
    )


def exported(tokenizer, format_name, folder):
    report = workbench.export(tokenizer, folder, format_name)
    assert report.identical
    return report


def loaded(report):
    names = {}
    exec(report.usage, names)
    return names["tokenizer"]


def check(tokenizer, report, texts, ours, theirs):
    """A difference is excused only if the text spells a marker that the report has named."""
    assert set(report.markers) <= {"▁", "##", "</w>", "\ue000", tokenizer.vocabulary.unknown_token}
    for text, our_ids, their_ids in zip(texts, ours, theirs, strict=True):
        normalized = tokenizer.spec.pipeline.normalizer.apply(text)
        assert our_ids == their_ids or any(it in text + normalized for it in report.markers), ascii(
            text
        )


def cases_of(format_name):
    def algorithm(options):
        return PRESETS[options.get("preset", "general")].options.get("algorithm", "byte-bpe")

    return [
        case
        for case, options in CASES.items()
        if options.get("algorithm", algorithm(options))
        in FORMATS[format_name].made_for.split(" and ")
    ]


@pytest.mark.parametrize("source", TEXTS)
@pytest.mark.parametrize("case", CASES)
def test_tokenizers_and_transformers(case, source, tmp_path):
    tokenizer, texts, ours = prepared(case, source)
    report = exported(tokenizer, "huggingface", tmp_path)

    bare, auto = tokenizers.Tokenizer.from_file(str(report.files[0])), loaded(report)

    check(
        tokenizer,
        report,
        texts,
        ours,
        [each.ids for each in bare.encode_batch_fast(texts, add_special_tokens=False)],
    )
    check(tokenizer, report, texts, ours, auto(texts, add_special_tokens=False)["input_ids"])
    assert len(auto) == tokenizer.vocab_size


@pytest.mark.skipif(not TOKENIZERS_1.exists(), reason="tokenizers 1.0 is set up by .ci/run")
@pytest.mark.parametrize("source", TEXTS)
@pytest.mark.parametrize("case", CASES)
def test_tokenizers_1(case, source, tmp_path):
    tokenizer, texts, ours = prepared(case, source)
    report = exported(tokenizer, "huggingface", tmp_path)

    command = [TOKENIZERS_1, Path(__file__).with_name("other_tokenizers.py")]
    request = json.dumps([str(report.files[0]), texts])
    result = subprocess.run(command, input=request, capture_output=True, text=True)

    assert result.returncode == 0, result.stderr
    check(tokenizer, report, texts, ours, json.loads(result.stdout))


@pytest.mark.parametrize("source", TEXTS)
@pytest.mark.parametrize("case", cases_of("sentencepiece"))
def test_sentencepiece(case, source, tmp_path):
    tokenizer, texts, ours = prepared(case, source)
    report = exported(tokenizer, "sentencepiece", tmp_path)
    theirs = loaded(report)

    def encode(text):
        for token in tokenizer.vocabulary.special_ids:
            if token in text:
                before, after = text.split(token, 1)
                return [*encode(before), theirs.piece_to_id(token), *encode(after)]
        return theirs.encode(text)

    check(tokenizer, report, texts, ours, [encode(text) for text in texts])
    assert report.files[1].read_bytes().count(b"\n") == len(theirs) == tokenizer.vocab_size


@pytest.mark.parametrize("source", TEXTS)
@pytest.mark.parametrize("case", cases_of("tiktoken"))
def test_tiktoken(case, source, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    tokenizer, texts, ours = prepared(case, source)

    theirs = loaded(exported(tokenizer, "tiktoken", tmp_path))

    assert [theirs.encode(text, allowed_special="all") for text in texts] == ours


@pytest.mark.parametrize("source", TEXTS)
@pytest.mark.parametrize(
    ("format_name", "case"), [(name, case) for name in ("gpt2", "bert") for case in cases_of(name)]
)
def test_bare_model_files(format_name, case, source, tmp_path):
    tokenizer, texts, ours = prepared(case, source)
    report = exported(tokenizer, format_name, tmp_path)

    theirs = loaded(report).encode_batch_fast(texts)

    check(tokenizer, report, texts, ours, [each.ids for each in theirs])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # it imports the imp module
@pytest.mark.parametrize("source", TEXTS)
@pytest.mark.parametrize("case", cases_of("subword-nmt"))
def test_subword_nmt(case, source, tmp_path):
    """It has no ids, so the cuts are compared, word by word."""
    tokenizer, texts, _ = prepared(case, source)
    theirs = loaded(exported(tokenizer, "subword-nmt", tmp_path))
    found = TextWords(tokenizer.spec.pipeline, join_documents(texts), True, distinct=True).words
    words = [word for word in found.texts() if "</w>" not in word]

    text = " ".join(words)
    ours = [text[start:end] for start, end in tokenizer.encode(text).offsets if end > start]

    pieces = (theirs.segment_tokens([word]) for word in words)
    assert ours == [
        p[:-2] if at + 1 < len(each) else p for each in pieces for at, p in enumerate(each)
    ]
