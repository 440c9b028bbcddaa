import lzma
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

import workbench
from tests.editing.kinds import KINDS, PUBLISHED, format_of, in_its_library, of_kind
from tests.reference import bpe
from tests.support import PROSE, data_path, lines_of, train
from workbench import WorkbenchError

FEW = [line.strip() for line in PROSE[:6]]
corpora = st.lists(st.text("abc é", min_size=1, max_size=30), min_size=1, max_size=4)


def old_ids(trimmed, text):
    return [trimmed.id_map.sources[it][0] for it in trimmed.encode(text).ids]


def leaf_pruned(tokenizer, texts, size):
    """The plain way: take the rarest leaf, and credit its count to its parts."""
    merges = {left + right: (left, right) for left, right in bpe.merges_of(tokenizer)}
    counts = Counter(
        tokenizer.vocabulary.token(it).data for text in texts for it in tokenizer.encode(text).ids
    )
    while 256 + len(merges) > size:
        parts = {part for pair in merges.values() for part in pair}
        rarest = min((it for it in reversed(merges) if it not in parts), key=counts.__getitem__)
        for part in merges.pop(rarest):
            counts[part] += counts[rarest]
    return [*merges.values()]


@given(old=corpora, new=corpora, going=st.integers(0, 12))
def test_bpe_is_pruned_as_by_the_plain_twin(old, new, going):
    base = train(old, vocab_size=280)
    size = max(base.vocab_size - going, 256)

    trimmed = workbench.trim(base, texts=new, vocab_size=size)

    assert bpe.merges_of(trimmed) == leaf_pruned(base, new, size)


@pytest.mark.parametrize("kind", KINDS)
def test_without_a_size_the_corpus_is_split_as_before(kind, tmp_path):
    base = of_kind(kind)

    trimmed = workbench.trim(base, texts=FEW)

    kept = [it for (it,) in trimmed.id_map.sources]
    assert kept == sorted({*kept})
    assert len(kept) < base.vocab_size
    assert trimmed.pieces(range(len(kept))) == base.pieces(kept)
    assert [old_ids(trimmed, it) for it in FEW] == [base.encode(it).ids for it in FEW]
    assert trimmed.vocabulary.special_ids.keys() == base.vocabulary.special_ids.keys()
    with_ends = (
        it.encode("the", pair="of", add_special_tokens=True).pieces for it in (base, trimmed)
    )
    assert len({*map(tuple, with_ends)}) == 1
    assert workbench.export(trimmed, tmp_path, format_of(base)).identical


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("texts", [PROSE, None], ids=["corpus", "no corpus"])
def test_a_size_is_reached_and_no_text_is_lost(kind, texts, tmp_path):
    base = of_kind(kind)
    size = (workbench.trim(base, texts=texts).vocab_size if texts else base.vocab_size) - 15

    trimmed = workbench.trim(base, texts=texts, vocab_size=size)

    assert trimmed.vocab_size == size
    for text in FEW:
        assert trimmed.decode(trimmed.encode(text).ids) == base.decode(base.encode(text).ids)
    assert workbench.export(trimmed, tmp_path, format_of(base)).identical


def test_the_chat_template_keeps_its_tokens(tmp_path):
    base = PUBLISHED["smollm2"]()
    for name, tokenizer in {"old": base, "new": workbench.trim(base, texts=["çöl"])}.items():
        workbench.export(tokenizer, tmp_path / name)
    old, new = (AutoTokenizer.from_pretrained(tmp_path / name) for name in ("old", "new"))

    chat = [{"role": "user", "content": "çöl"}]
    ids = [
        it.apply_chat_template(chat, add_generation_prompt=True)["input_ids"] for it in (old, new)
    ]

    assert new.convert_ids_to_tokens(ids[1]) == old.convert_ids_to_tokens(ids[0])
    assert len(new) < 500


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "a corpus, a vocabulary size, or both"),
        ({"vocab_size": 401}, "has 400 tokens"),
        ({"vocab_size": 200}, "below 257 tokens"),
        ({"vocab_size": "many"}, "whole number"),
    ],
)
def test_a_size_that_cannot_be_reached_is_refused(options, cause, tokenizer):
    with pytest.raises(WorkbenchError, match=cause):
        workbench.trim(tokenizer, **options)


@pytest.mark.parametrize("name", ["xlm-r", "mbert", "gpt2"])
def test_a_published_tokenizer_splits_its_corpus_as_before(name, tmp_path):
    base, path = PUBLISHED[name](), data_path("flores200/dev/tur_Latn.txt")
    texts = [*lines_of(path), path.read_text("utf-8")]

    trimmed = workbench.trim(base, path)

    theirs = in_its_library(trimmed, tmp_path, texts)
    assert trimmed.vocab_size < base.vocab_size / 10
    assert [[trimmed.id_map.sources[it][0] for it in ids] for ids in theirs] == [
        base.encode(it).ids for it in texts
    ]


@pytest.mark.large
def test_xlm_r_at_8000_takes_at_most_two_percent_more_tokens_on_the_novels(tmp_path):
    lines = lzma.decompress(data_path("corpora/english.txt.xz").read_bytes()).decode().split("\n")
    (tmp_path / "seen.txt").write_text(
        "\n".join(it for at, it in enumerate(lines) if at % 20), "utf-8"
    )
    base = PUBLISHED["xlm-r"]()

    trimmed = workbench.trim(base, tmp_path / "seen.txt", vocab_size=8000)

    before, after = (workbench.evaluate(it, texts=lines[::20]).tokens for it in (base, trimmed))
    assert trimmed.vocab_size == 8000
    assert after <= 1.02 * before


def test_the_id_map_moves_rows_and_leaves_padding_out(tokenizer):
    trimmed = workbench.trim(tokenizer, texts=FEW)
    rows = np.arange(416 * 2, dtype=np.float16).reshape(416, 2)

    moved = trimmed.id_map.apply(rows)

    assert moved.dtype == np.float16
    assert moved.tolist() == [rows[it].tolist() for (it,) in trimmed.id_map.sources]
    with pytest.raises(WorkbenchError, match="has 2 rows, and the old tokenizer had 400"):
        trimmed.id_map.apply(rows.T)
