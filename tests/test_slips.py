"""Calls that people write by mistake are refused, and never read as something else."""

from types import SimpleNamespace

import pytest

import workbench
from tests.support import PROSE, train
from workbench import Project, WorkbenchError


@pytest.fixture(scope="module")
def tokenizer():
    return train(PROSE, vocab_size=300)


def training(**options):
    return lambda _: workbench.train(**{"texts": PROSE, "vocab_size": 300, **options})


SLIPS = {
    "a slice of a dataset": (training(texts={"text": PROSE}), "Give the documents themselves"),
    "a data frame": (
        lambda it: workbench.evaluate(it, texts=SimpleNamespace(columns=["text"])),
        "Give the documents themselves",
    ),
    "a set of special tokens": (training(special_tokens={"<a>", "<b>"}), "a list, not a set"),
    "special tokens with ids": (
        lambda _: workbench.load("ranks.tiktoken", special_tokens={"<a>": 400}),
        "a list, not a dict",
    ),
    "a word for a flag": (training(lowercase="false"), "True or False, not 'false'"),
    "a misspelt option": (training(vocabsize=300), "no option “vocabsize”"),
    "a reading option for texts": (
        lambda it: workbench.encode(it, texts=["a\nb"], document="line"),
        "omit “document”",
    ),
    "several texts": (lambda it: it.encode(["a", "b"]), "there is workbench.encode"),
    "a size in quotes": (lambda it: it.at_size("280"), "to 300, not '280'"),
    "a name to export": (lambda _: workbench.export("mine", "out"), "workbench.load gives one"),
    "a name to encode with": (lambda _: workbench.encode("mine", texts=[]), "not a str"),
    "a name to evaluate": (lambda _: workbench.evaluate("mine", texts=[]), "not a str"),
    "a name to tax": (lambda _: workbench.tax("mine", "folder"), "not a str"),
    "no open": (lambda _: Project("p.tokproj"), r"Project.open\(path\)"),
    "the name last": (
        lambda it: Project.open("p.tokproj", create=True).store(it, "mine"),
        "The tokenizer comes after it",
    ),
}


@pytest.mark.parametrize(("call", "cause"), SLIPS.values(), ids=SLIPS)
def test_it_is_refused_with_a_way_out(call, cause, tokenizer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(WorkbenchError, match=cause):
        call(tokenizer)


def test_a_presets_unicode_form_can_be_turned_off():
    options = {"preset": "t5", "vocab_size": 330}

    assert train(PROSE, **options).spec.pipeline.normalizer.options.form == "nfkc"
    kept = train(PROSE, normalize="None", **options)
    assert kept.decode(kept.encode("ﬁ²").ids) == "ﬁ²"


def test_the_ratio_score_warns():
    with pytest.warns(UserWarning, match="spends the vocabulary on rare pairs"):
        workbench.train(texts=PROSE, algorithm="wordpiece", score="ratio", vocab_size=150)


def test_encodings_compare_by_their_contents(tokenizer):
    assert len({tokenizer.encode("the cat"), tokenizer.encode("the cat")}) == 1
    assert tokenizer.encode("the cat") != tokenizer.encode("the hat")


def test_the_vocabulary_and_the_compression_can_be_read(tokenizer):
    vocabulary, encoding = tokenizer.pieces(range(300)), tokenizer.encode("the cat")

    assert [vocabulary[at] for at in encoding.ids] == encoding.pieces
    measured = workbench.evaluate(tokenizer, texts=PROSE).bytes_per_token
    assert tokenizer.bytes_per_token == pytest.approx(measured)


def test_what_is_stated_of_an_import_is_checked_like_a_setting(tokenizer, tmp_path):
    workbench.export(tokenizer, tmp_path, "gpt2")

    with pytest.raises(WorkbenchError, match="True or False, not 'false'"):
        workbench.load(tmp_path, split="default", lowercase="false")
    kept = workbench.load(tmp_path, split="default", normalize="none")
    assert kept.decode(kept.encode("ﬁ²").ids) == "ﬁ²"
