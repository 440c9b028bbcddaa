import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.support import PROSE, any_text, data_path, shared_hard_strings, train
from workbench.base.errors import WorkbenchError
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.formats.huggingface import writing as huggingface

# A vocabulary that has the end-of-word mark as text does not load back as our own model.
WITHOUT_END_MARK = [text for text in HARD_STRINGS if "\ue000" not in text]

SETTINGS = {
    "default": {},
    "gpt2": {"preset": "gpt2"},
    "gpt4": {"preset": "gpt4", "digits": "single"},
    "o200k": {"split": "o200k", "special_tokens": ["<s>", "<s> x", "\n\n"]},
    "custom": {"pattern": r" ?\p{L}+|\d"},
    "nfc": {"normalize": "nfc", "lowercase": True, "special_tokens": ["[UNK]"]},
    "nfkc": {"normalize": "nfkc"},
    "stripped": {"strip_accents": True, "lowercase": True},
    "all": {"normalize": "nfkc", "strip_accents": True, "lowercase": True},
    "byte-sentencepiece": {"split": "sentencepiece"},
    "textbook": {"preset": "textbook", "special_tokens": ["<s>"], "special_position": "last"},
    "fused": {"algorithm": "bpe", "end_of_word": "fused", "split": "bert"},
    "llama2": {"preset": "llama2", "character_coverage": 0.99},
    "no-bytes": {"preset": "llama2", "byte_fallback": False, "character_coverage": 0.99},
    "bert": {"preset": "bert"},
    "dropping": {"algorithm": "wordpiece", "drop_used_up": True, "vocab_size": 1000},
    "t5": {"preset": "t5"},
    "unigram": {"algorithm": "unigram", "special_tokens": ["<s>"], "special_position": "last"},
    "unigram-gpt2": {"algorithm": "unigram", "split": "gpt2", "byte_fallback": False},
    "word": {"algorithm": "word", "special_tokens": ["<s>"]},
    "char": {"algorithm": "char", "lowercase": True},
}


@pytest.fixture(scope="module", params=SETTINGS)
def exported(request, tmp_path_factory):
    """Our tokenizer, the library's copy of it, and our own copy from the same file."""
    ours = train([*PROSE, *WITHOUT_END_MARK * 3], **{"vocab_size": 1200} | SETTINGS[request.param])
    folder = tmp_path_factory.mktemp("export")
    assert workbench.export(ours, folder).identical
    theirs = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    return ours, theirs, workbench.load(folder)


def check_same(exported, text):
    ours, theirs, reloaded = exported
    encoding = ours.encode(text)
    assert encoding.ids == reloaded.encode(text).ids
    if any(marker in text for marker in huggingface.markers(ours.spec)):
        return
    their_encoding = theirs.encode(text, add_special_tokens=False)
    assert encoding.ids == their_encoding.ids
    if ours.spec.pipeline.spaces != "dropped" and ours.vocabulary.unknown_id not in encoding.ids:
        assert ours.decode(encoding.ids) == theirs.decode(encoding.ids, skip_special_tokens=False)
    if ours.algorithm in ("byte-bpe", "wordpiece", "word"):
        assert encoding.pieces == their_encoding.tokens
        assert ours.spec.pipeline.normalizer.steps or encoding.offsets == their_encoding.offsets


@given(text=st.lists(st.one_of(any_text, st.sampled_from(["<s>", "<|endoftext|>"]))).map("".join))
def test_any_text_gives_the_same_tokens_in_the_library(exported, text):
    check_same(exported, text)


def test_shared_hard_strings_give_the_same_tokens(exported):
    for text in shared_hard_strings():
        check_same(exported, text)


def test_thirty_languages_give_the_same_tokens(exported):
    for path in sorted(data_path("flores200/devtest").iterdir()):
        check_same(exported, path.read_text(encoding="utf-8")[:1500])


def test_an_export_loads_back_as_our_own_model(exported):
    ours, _, reloaded = exported

    assert (reloaded.algorithm, reloaded.vocab_size) == (ours.algorithm, ours.vocab_size)
    assert huggingface.write(reloaded) == huggingface.write(ours)
    if ours.algorithm.endswith("bpe"):
        assert reloaded.merges == ours.merges
        smaller = ours.vocab_size - 50
        assert huggingface.write(reloaded.at_size(smaller)) == huggingface.write(
            ours.at_size(smaller)
        )


def test_a_file_that_the_library_saved_again_still_loads(exported, tmp_path):
    ours, theirs, _ = exported
    theirs.save(str(tmp_path / "again.json"))

    assert huggingface.write(workbench.load(tmp_path / "again.json")) == huggingface.write(ours)


def test_a_tokenizer_without_merges_exports_and_loads(tokenizer, tmp_path):
    assert workbench.export(tokenizer, tmp_path, size=257).identical
    assert workbench.load(tmp_path).encode("a<|endoftext|>").ids == [64, 256]


def test_text_that_spells_a_marker_is_excused_and_reported(tmp_path):
    tokenizer = train(
        ["ing, sing, a #"] * 3, algorithm="wordpiece", split="whitespace", vocab_size=20
    )

    report = workbench.export(tokenizer, tmp_path)

    assert report.identical
    assert "Text that contains “##” or “[UNK]” is split differently" in str(report)


@pytest.mark.parametrize(
    ("options", "marker"),
    [
        ({"algorithm": "bpe", "end_of_word": "fused"}, "</w>"),
        ({"algorithm": "bpe"}, "\ue000"),
        ({"algorithm": "bpe"}, "<unk>"),
        ({"algorithm": "word", "split": "whitespace"}, "<unk>"),
        ({"algorithm": "wordpiece", "split": "whitespace", "score": "frequency"}, "##"),
    ],
)
def test_a_corpus_that_spells_a_marker_exports_all_the_same(options, marker, tmp_path):
    typed = f"the {marker} the{marker}s {marker}e {marker}e"
    tokenizer = train([*PROSE, *[typed] * 200], vocab_size=200, **options)

    report = workbench.export(tokenizer, tmp_path)

    assert (report.identical, marker in report.markers) == (True, True)
    loaded = workbench.load(tmp_path)
    assert all(loaded.encode(text).ids == tokenizer.encode(text).ids for text in PROSE)


def test_nothing_is_overwritten_unasked(tokenizer, tmp_path):
    (tmp_path / "tokenizer.json").write_text("mine")

    with pytest.raises(WorkbenchError, match="exists already"):
        workbench.export(tokenizer, tmp_path)
    assert (tmp_path / "tokenizer.json").read_text() == "mine"

    workbench.export(tokenizer, tmp_path, overwrite=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "tokenizer.json",
        "tokenizer_config.json",
    ]
    with pytest.raises(WorkbenchError, match="is a file, not a folder"):
        workbench.export(tokenizer, tmp_path / "tokenizer.json" / "inner")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"special_tokens": ["|"]}, "cannot tell the special token “\\|”"),
        ({"algorithm": "bpe", "split": "bert"}, "only with the whitespace pre-tokenizer"),
        ({"pattern": r"(?V1)(?P<w>\w+)"}, "library cannot load"),
    ],
)
def test_what_the_format_cannot_hold_is_refused_and_leaves_nothing(options, cause, tmp_path):
    with pytest.raises(WorkbenchError, match=cause):
        workbench.export(train(PROSE, vocab_size=300, **options), tmp_path / "out")

    assert not list(tmp_path.iterdir())
