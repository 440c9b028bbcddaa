"""A spec says all that a tokenizer does, and stays the same value wherever it is kept."""

import gc
import json
import weakref

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

import workbench
from tests.support import PROSE, train
from workbench import WorkbenchError
from workbench.families.bpe.model import Bpe
from workbench.families.catalogue import ALGORITHMS
from workbench.formats.stored import from_stored, to_stored
from workbench.text.pipeline import Pipeline
from workbench.tokenizer.alphabets import ByteAlphabet
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.vocabulary import added_tokens

TEXT = "The Cat's ﬁrst<s>café, 1984 <new> 猫"


@pytest.fixture(scope="module", params=ALGORITHMS)
def trained(request):
    options = {"normalize": "nfkc", "strip_accents": True, "special_position": "last"}
    return train(PROSE, algorithm=request.param, vocab_size=380, special_tokens=["<s>"], **options)


def test_a_spec_alone_makes_the_same_tokenizer(trained):
    document, arrays = to_stored(trained.spec)
    spec = from_stored(json.loads(json.dumps(document)), arrays)
    rebuilt = workbench.Tokenizer(spec)

    assert spec == trained.spec
    assert rebuilt.encode(TEXT) == trained.encode(TEXT)
    assert rebuilt.decode(rebuilt.encode(TEXT).ids) == trained.decode(trained.encode(TEXT).ids)


def test_specs_of_two_sizes_differ(trained):
    assert trained.at_size(trained.vocab_size - 1).spec != trained.spec


def test_a_changed_step_changes_the_encoding(tokenizer):
    lowercasing = train(PROSE, vocab_size=260, lowercase=True).spec.normalizers

    changed = workbench.Tokenizer(structs.replace(tokenizer.spec, normalizers=lowercasing))

    assert changed.encode("THE CAT").ids == tokenizer.encode("the cat").ids
    assert changed.encode("THE CAT").ids != tokenizer.encode("THE CAT").ids


def test_stored_ids_that_do_not_fit_the_tokens_are_refused(tokenizer):
    document, arrays = to_stored(tokenizer.spec)
    document["added_tokens"][0]["id"] += 1

    with pytest.raises(ValueError, match="ids do not fit"):
        from_stored(document, arrays)


def test_an_export_with_one_more_special_token_still_runs_as_our_own(trained, tmp_path):
    workbench.export(trained, tmp_path)
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    theirs.add_special_tokens(["<new>"])
    theirs.save(str(tmp_path / "tokenizer.json"))

    loaded = workbench.load(tmp_path)

    assert loaded.encode(TEXT).ids == theirs.encode(TEXT, add_special_tokens=False).ids
    assert loaded.encode("<new>").ids == [trained.vocab_size]
    assert loaded.at_size(loaded.vocab_size - 3).encode("<new>").ids == [trained.vocab_size - 3]


@given(st.permutations(range(264)), st.booleans(), st.integers(0, 5))
def test_a_smaller_size_keeps_the_order_of_the_ids_and_leaves_no_gap(ids, is_in_order, merges):
    specials, ordinary = dict(zip(["<a>", "<b>", "<c>"], ids, strict=False)), ids[3:]
    model = Bpe(ByteAlphabet(), np.array([[n, n + 1] for n in range(5)], np.int32))
    model = model if is_in_order else model.with_ids(np.array(ordinary, np.int32))
    whole = workbench.Tokenizer(Spec.of(Pipeline.of(".+"), model, added_tokens(specials)))
    gone = whole.vocabulary.ordinary_ids[256 + merges :].tolist()

    smaller = whole.at_size(259 + merges)

    assert smaller.pieces(range(259 + merges)) == whole.pieces(
        n for n in range(264) if n not in gone
    )


def test_the_last_step_is_the_tokenizer_itself(trained):
    assert trained.at_step(len(trained.history.sizes)) is trained


@pytest.mark.parametrize("algorithm", ["byte-bpe", "wordpiece"])
@pytest.mark.parametrize("steps", [-1, 4])
def test_a_merge_that_was_never_learned_is_refused(algorithm, steps):
    three_merges = train(PROSE, algorithm=algorithm, vocab_size=300).at_step(3)

    with pytest.raises(WorkbenchError, match=f"has 3 steps, not {steps}"):
        three_merges.at_step(steps)


@pytest.fixture
def word_piece_file(tmp_path):
    model = tokenizers.models.WordPiece(
        {"[UNK]": 0, "a": 1, "@@a": 2}, unk_token="[UNK]", continuing_subword_prefix="@@"
    )
    tokenizers.Tokenizer(model).save(str(tmp_path / "tokenizer.json"))
    return tmp_path / "tokenizer.json"


def test_a_tokenizer_that_a_library_runs_says_so(word_piece_file):
    loaded = workbench.load(word_piece_file)

    assert repr(loaded) == "<Tokenizer run by tokenizers, 3 tokens>"
    with pytest.raises(WorkbenchError, match="cannot be reproduced exactly"):
        workbench.train(texts=PROSE, extend=loaded, add=1)


def test_a_tokenizer_that_a_library_runs_is_freed_without_the_collector(word_piece_file):
    loaded = workbench.load(word_piece_file)
    assert loaded.encode("aa").ids == [1, 2]
    model = weakref.ref(loaded.spec.model)

    gc.disable()
    try:
        del loaded
        assert model() is None
    finally:
        gc.enable()
