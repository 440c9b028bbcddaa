from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.reference import bpe
from tests.reference.text import normalize
from tests.support import NORMALIZERS, PROSE, any_text, as_list, shared_hard_strings, train
from workbench.base.errors import WorkbenchError
from workbench.families.bpe.model import Bpe
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.text.blocks import join_documents
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import SPLITS
from workbench.tokenizer.alphabets import ByteAlphabet
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token, readable

SPECIALS = ["<s>", "<s> x", "é!"]
texts = st.lists(st.one_of(any_text, st.sampled_from(SPECIALS)), max_size=4).map("".join)


@cache
def trained(split="default", normalizer=Normalizer()):  # noqa: B008
    return train(
        [*PROSE, *HARD_STRINGS * 3],
        vocab_size=1200,
        split=split,
        special_tokens=SPECIALS,
        normalize=normalizer.options.form,
        lowercase=normalizer.options.lowercase,
        strip_accents=normalizer.options.strip_accents,
    )


@cache
def merges_of(tokenizer):
    return bpe.merges_of(tokenizer)


def from_pairs(pairs):
    return Tokenizer(Spec.of(Pipeline.of(".+"), Bpe(ByteAlphabet(), np.array(pairs, np.int32)), ()))


def check_exact(tokenizer, text):
    encoding = tokenizer.encode(text)
    tokens = as_list(tokenizer.vocabulary.spell(np.array(encoding.ids, np.int32)).data)
    owner_of_byte = [index for index, character in enumerate(text) for _ in character.encode()]
    offsets, start = [], 0
    for token in tokens:
        offsets.append((owner_of_byte[start], owner_of_byte[start + len(token) - 1] + 1))
        start += len(token)

    assert tokens == bpe.encode(text, tokenizer.spec.pipeline, merges_of(tokenizer))
    assert tokenizer.decode(encoding.ids) == text
    assert encoding.offsets == offsets


@pytest.mark.parametrize("split", SPLITS)
@given(text=texts)
def test_any_text_encodes_as_the_reference_and_decodes_to_itself(split, text):
    check_exact(trained(split), text)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize(
    "strings", [lambda: HARD_STRINGS, shared_hard_strings], ids=["own", "data"]
)
def test_hard_strings_decode_to_themselves_with_right_offsets(split, strings):
    for text in strings():
        check_exact(trained(split), text)


@given(st.data(), st.text("abc", max_size=30))
def test_any_merge_list_applies_by_rank(data, word):
    symbols = {64: b"a", 65: b"b", 66: b"c"}
    pairs = []
    for _ in range(8):
        pair = data.draw(st.tuples(*[st.sampled_from(sorted(symbols))] * 2))
        if (token := symbols[pair[0]] + symbols[pair[1]]) not in symbols.values():
            symbols[256 + len(pairs)] = token
            pairs.append(pair)

    tokenizer = from_pairs(pairs)

    check_exact(tokenizer, word)


@given(texts, st.sampled_from(NORMALIZERS))
def test_offsets_cover_the_source_of_normalized_tokens(text, normalizer):
    tokenizer = trained(normalizer=normalizer)

    encoding = tokenizer.encode(text)

    tokens = as_list(tokenizer.vocabulary.spell(np.array(encoding.ids, np.int32)).data)
    assert tokens == bpe.encode(text, tokenizer.spec.pipeline, merges_of(tokenizer))
    for token, (start, end) in zip(tokens, encoding.offsets, strict=True):
        source = text[start:end]
        assert token == source.encode() or token in normalize(source, normalizer).encode()


def test_an_offset_includes_a_stripped_accent_and_all_of_a_ligature():
    tokenizer = train(["x"], vocab_size=256, normalize="nfkc", strip_accents=True)

    encoding = tokenizer.encode("e\u0301ﬁx")

    assert encoding.pieces == ["e", "f", "i", "x"]
    assert encoding.offsets == [(0, 2), (2, 3), (2, 3), (3, 4)]


def test_the_longest_special_token_matches_unless_they_are_read_as_text():
    tokenizer = trained()

    assert tokenizer.encode("<s><s> x").ids == [0, 1]
    assert tokenizer.encode("<s><s> x").pieces == ["<s>", "<s> x"]
    as_text = tokenizer.encode("<s>", specials_as_text=True).ids
    assert min(as_text) >= len(SPECIALS)
    assert tokenizer.decode(as_text) == "<s>"


def test_a_final_special_token_moves_with_the_size(tokenizer):
    assert tokenizer.encode("<|endoftext|>").ids == [399]
    assert tokenizer.at_size(300).encode("<|endoftext|>").ids == [299]
    assert tokenizer.at_size(300).vocabulary.token(299) == Token(Kind.SPECIAL, b"<|endoftext|>")


@given(st.lists(texts, max_size=5))
def test_documents_encode_together_as_they_do_alone(documents):
    together = trained().engine.encode_documents(join_documents(documents))

    assert as_list(together) == [trained().encode(text).id_array.tobytes() for text in documents]


def test_single_tokens_equal_the_bulk_ones():
    tokenizer = trained()
    ids = range(tokenizer.vocab_size)

    assert [tokenizer.vocabulary.token(i).data for i in ids] == as_list(
        tokenizer.vocabulary.spell(np.array(ids, np.int32)).data
    )


def test_part_of_a_character_is_kept_in_bytes():
    first_byte = trained().at_size(259).encode("é").ids[:1]

    assert trained().decode_bytes(first_byte) == b"\xc3"
    assert trained().decode(first_byte) == "\ufffd"


@pytest.mark.parametrize("bad", [-1, 400, 2**70, 1.0, "7", None, True, [1]])
def test_a_stray_id_is_refused(tokenizer, bad):
    with pytest.raises(WorkbenchError, match="0 to 399"):
        tokenizer.decode([5, bad])


@pytest.mark.parametrize("size", [256, 401, 300.5])
def test_a_size_outside_the_history_is_refused(tokenizer, size):
    with pytest.raises(WorkbenchError, match="sizes 257 to 400"):
        tokenizer.at_size(size)


def test_a_lone_surrogate_is_refused(tokenizer):
    with pytest.raises(WorkbenchError, match=r"Character 2 .* lone surrogate \(U\+DCFF\)"):
        tokenizer.encode("a\udcff")


def test_merges_that_refer_ahead_are_refused():
    with pytest.raises(WorkbenchError, match="no earlier merge"):
        from_pairs([[1, 256]])


def test_readable_spelling_tells_signs_from_text():
    assert readable(" a\n\t·\u200d".encode() + b"\xe0\xa4") == "·a↵→⟨U+00B7⟩⟨U+200D⟩⟨E0⟩⟨A4⟩"


def test_short_texts_are_encoded_alike_after_the_words_are_forgotten(tokenizer, monkeypatch):
    monkeypatch.setattr("workbench.tokenizer.short_texts._MOST_REMEMBERED_BYTES", 30)
    fresh, texts = (
        workbench.Tokenizer(tokenizer.spec),
        [f"{it}<|endoftext|>{it}" for it in PROSE[:40]],
    )

    ids = [it for text in texts for it in fresh.encode(text).ids]

    assert ids == workbench.encode(tokenizer, texts=texts).ids.tolist()


@pytest.mark.parametrize("wrong", [1.0, True, -1, 400, "1", [1]])
def test_a_known_id_does_not_let_a_look_alike_through(wrong, tokenizer):
    tokenizer.decode(range(400))

    with pytest.raises(WorkbenchError, match="is not one of this tokenizer's ids"):
        tokenizer.decode([1, wrong])
