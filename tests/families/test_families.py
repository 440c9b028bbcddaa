"""What every algorithm promises, and what sets each family's encoding apart."""

import lzma
import math
import random
import string
from collections import Counter
from functools import cache

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.reference import bpe, merging
from tests.support import PROSE, any_text, data_path, invented_prose, shared_hard_strings, train
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import Files
from workbench.families.catalogue import ALGORITHMS, PRESETS
from workbench.families.settings import Settings
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.formats.huggingface import writing as huggingface
from workbench.text.blocks import join_documents
from workbench.tokenizer import native_engine
from workbench.training import run as training

LOSSLESS = ["sentencepiece-bpe", "unigram"]
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)
texts = st.lists(st.one_of(any_text, st.sampled_from(["<s>", " ", "▁", "<0x41>"])), max_size=5).map(
    "".join
)


@cache
def trained(algorithm, **options):
    corpus = [*PROSE, *HARD_STRINGS * 3]
    return train(corpus, algorithm=algorithm, vocab_size=1300, special_tokens=["<s>"], **options)


@pytest.mark.parametrize("algorithm", LOSSLESS)
@pytest.mark.parametrize(
    "strings", [lambda: HARD_STRINGS, shared_hard_strings], ids=["own", "data"]
)
def test_hard_strings_decode_to_themselves(algorithm, strings):
    for tokenizer in (trained(algorithm), train(PROSE, algorithm=algorithm, vocab_size=400)):
        assert [tokenizer.decode(tokenizer.encode(text).ids) for text in strings()] == list(
            strings()
        )
        assert not any("\0" in piece for piece in tokenizer.pieces(range(tokenizer.vocab_size)))


@pytest.mark.parametrize("algorithm", LOSSLESS)
@given(text=texts)
def test_any_text_decodes_to_itself(algorithm, text):
    assert trained(algorithm).decode(trained(algorithm).encode(text).ids) == text


@every_algorithm
@given(text=texts)
def test_offsets_cover_each_token_s_text(algorithm, text):
    tokenizer = trained(algorithm)
    encoding = tokenizer.encode(text)

    covered = set()
    for token_id, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
        covered.update(range(start, end))
        data, source = tokenizer.vocabulary.token(token_id).data, text[start:end].encode()
        if token_id != tokenizer.vocabulary.unknown_id:
            is_part = (
                algorithm == "byte-bpe" or tokenizer.vocabulary.token(token_id).kind.value == "byte"
            )
            assert data in source if is_part else data in (source, b" " + source)
    wanted = r"\S" if tokenizer.spec.pipeline.spaces == "dropped" else r"(?s)."
    assert covered == {match.start() for match in regex.finditer(wanted, text)}
    assert encoding.offsets == sorted(encoding.offsets)
    in_block = tokenizer.engine.place_documents(join_documents([text]))
    assert in_block.ids.values.tolist() == encoding.ids
    assert in_block.offsets.tolist() == encoding.offset_array.tolist()


@every_algorithm
@pytest.mark.parametrize("between", ["", " <s>"])
def test_a_long_text_is_encoded_as_a_short_one_would_be(algorithm, between, monkeypatch):
    text = between.join([*HARD_STRINGS, *PROSE[:50]])
    assert len(text) > native_engine.SHORT_TEXT_BYTES
    as_long = trained(algorithm).encode(text)

    monkeypatch.setattr(native_engine, "SHORT_TEXT_BYTES", math.inf)

    assert trained(algorithm).encode(text) == as_long


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "bpe"},
        {"algorithm": "bpe", "end_of_word": "fused"},
        {"algorithm": "wordpiece", "split": "whitespace"},
    ],
    ids=str,
)
def test_typed_markers_stay_text(options):
    text = "slow</w> a</w>b </w> ##ing sing a##b ## <unk> [UNK]"
    tokenizer = train([text] * 3, vocab_size=500, **options)

    ids = tokenizer.encode(f"  {text}\n").ids

    assert tokenizer.decode(ids) == text
    assert tokenizer.vocabulary.unknown_id not in ids
    assert len(ids) == len(text.split())


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece"])
def test_every_character_exists_in_each_position(algorithm):
    options = {"end_of_word": "fused"} if algorithm == "bpe" else {}
    tokenizer = train(["abc"], algorithm=algorithm, **options)

    assert tokenizer.decode(tokenizer.encode("cba b").ids) == "cba b"


@given(st.text("theofandcs猫Q", min_size=1, max_size=12))
def test_wordpiece_takes_the_longest_prefix_or_gives_up_on_the_word(word):
    tokenizer = trained("wordpiece", split="whitespace", score="likelihood").at_size(1100)
    pieces = set(tokenizer.pieces(range(1100)))

    def spelled(start, end):
        return "##" * bool(start) + word[start:end]

    spans = merging.longest_prefixes(word, lambda *span: spelled(*span) in pieces)

    assert tokenizer.encode(word).pieces == ([spelled(*s) for s in spans] if spans else ["[UNK]"])


def test_baselines_keep_the_commonest():
    words = train(["b a c a, c a"], algorithm="word", vocab_size=3)
    characters = train(["abbcc c"], algorithm="char", vocab_size=3)

    assert words.encode("a cc b c").pieces == ["a", "<unk>", "<unk>", "c"]
    assert words.decode(words.encode("a\n c").ids) == "a c"
    assert characters.encode("cab").pieces == ["c", "<unk>", "b"]


@given(st.text("theofandbi", min_size=1, max_size=14))
def test_bpe_can_take_the_longest_match(word):
    tokenizer = trained("byte-bpe").at_size(600)
    pieces = set(tokenizer.pieces(range(600)))

    spans = merging.longest_prefixes(word, lambda start, end: word[start:end] in pieces)

    assert tokenizer.encode(word, longest_match=True).pieces == [word[a:b] for a, b in spans]


def test_dropout_fits_the_exact_distribution():
    tokenizer = train(["ab"] * 5 + ["cd"] * 3 + ["abcd"], vocab_size=259)
    assert bpe.merges_of(tokenizer) == [(b"a", b"b"), (b"c", b"d"), (b"ab", b"cd")]
    p, q, draws = 0.3, 0.7, 20_000
    # Each step takes the best merge that is not skipped, and the first step with none is the last.
    exact = {
        "a b c d": p * p,
        "ab c d": q * p,
        "a b cd": p * q * p,
        "ab cd": (q + p * q) * q * p,
        "abcd": (q + p * q) * q * q,
    }

    pieces = tokenizer.encode("abcd\n" * draws, dropout=p, seed=0).pieces

    seen = Counter(map(str.strip, " ".join(pieces).split("Ċ")[:-1]))
    assert sum(exact.values()) == pytest.approx(1)
    for split, share in exact.items():
        assert abs(seen[split] - draws * share) < 4 * math.sqrt(draws * share)


@pytest.mark.parametrize(
    ("algorithm", "option"), [("sentencepiece-bpe", "dropout"), ("unigram", "alpha")]
)
def test_a_seed_repeats_the_draws_and_every_draw_decodes(algorithm, option):
    tokenizer, text = trained(algorithm), "<s>".join(PROSE[:9])

    first, again, other = (tokenizer.encode(text, **{option: 0.2}, seed=s).ids for s in (1, 1, 2))

    assert first == again != other
    assert tokenizer.decode(first) == tokenizer.decode(other) == text


def test_no_dropout_is_the_usual_split_and_full_dropout_is_none():
    tokenizer = trained("byte-bpe")

    assert tokenizer.encode(PROSE[0], dropout=0).ids == tokenizer.encode(PROSE[0]).ids
    assert len(tokenizer.encode(PROSE[0], dropout=1)) == len(PROSE[0].encode())


@pytest.mark.parametrize(
    ("algorithm", "options", "cause"),
    [
        ("wordpiece", {"dropout": 0.1}, "wordpiece tokenizer has no dropout"),
        ("bpe", {"alpha": 1}, "It has dropout and longest_match"),
        ("bpe", {"dropout": 2}, "from 0 to 1"),
        ("bpe", {"dropout": 0.1, "longest_match": True}, "not both"),
    ],
)
def test_a_split_that_does_not_apply_is_refused(algorithm, options, cause):
    with pytest.raises(WorkbenchError, match=cause):
        trained(algorithm).encode("text", **options)


@every_algorithm
def test_the_size_is_exact_and_the_result_repeats(algorithm):
    corpus = invented_prose(800, stems=700)
    size = 30 if algorithm == "char" else 500

    first, second = (train(corpus, algorithm=algorithm, vocab_size=size, threads=n) for n in (1, 3))

    assert (first.vocab_size, first.record.shortfall) == (size, None)
    assert huggingface.write(first) == huggingface.write(second)


@every_algorithm
@pytest.mark.parametrize("text", ["a", "ab ab", " \n", "<s>"])
@pytest.mark.filterwarnings("ignore:The ratio score")
def test_a_tiny_corpus_gives_a_smaller_size_and_the_reason(algorithm, text):
    with pytest.warns(UserWarning, match="The corpus ran out at .* of 1,000 tokens: "):
        tokenizer = workbench.train(
            texts=[text], algorithm=algorithm, vocab_size=1000, special_tokens=["<s>"]
        )

    assert tokenizer.encode("<s>b").pieces[0] == "<s>"


def test_a_size_below_the_alphabet_is_refused_with_the_minimum():
    with pytest.raises(WorkbenchError, match=r"minimum of 53, which is 52 for this corpus's char"):
        train([string.ascii_lowercase], algorithm="wordpiece", vocab_size=50)


@pytest.mark.parametrize("preset", PRESETS)
def test_presets_put_their_special_tokens_in_place(preset):
    expected = {
        "llama2": ["<unk>", "<s>", "</s>"],
        "bert": ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
        "t5": ["<pad>", "</s>", "<unk>"],
        "textbook": ["<unk>"],
        "llm": [f"<|{it}|>" for it in ("startoftext", "endoftext", "pad", "im_start", "im_end")],
    }.get(preset, ["!"])

    assert train(PROSE, preset=preset, vocab_size=350).pieces(range(len(expected))) == expected


@pytest.fixture(scope="module", params=["a", string.ascii_lowercase], ids=["one", "many"])
def long_word(request):
    return "".join(random.Random(0).choices(request.param, k=1_000_000))


@pytest.mark.large
@every_algorithm
def test_one_word_of_a_million_letters(algorithm, long_word):
    tokenizer = train([long_word], algorithm=algorithm, vocab_size=32_000)

    assert tokenizer.decode(tokenizer.encode(long_word).ids) == long_word
    assert len(
        tokenizer.vocabulary.spell(np.array(range(tokenizer.vocab_size), np.int32)).data.values
    ) < 20 * len(long_word)


@pytest.mark.large
@pytest.mark.parametrize("name", ["english", "multilingual", "cjk"])
def test_every_algorithm_trains_on_a_large_corpus(name, tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_bytes(lzma.decompress(data_path(f"corpora/{name}.txt.xz").read_bytes()))

    for algorithm in ALGORITHMS.keys() - {"byte-bpe"}:
        settings = Settings.from_options(algorithm=algorithm, vocab_size=32_000)
        tokenizer = finish(training.train(Files(path), settings))

        is_exhausted = algorithm == "char" or (algorithm, name) == ("word", "cjk")
        assert tokenizer.vocab_size == 32_000 or (is_exhausted and tokenizer.record.shortfall)
        assert workbench.export(tokenizer, tmp_path / algorithm).identical
