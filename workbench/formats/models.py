"""Building our own models from the pieces, merges, scores or ranks that a file lists."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.families.baselines.model import Words
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.families.wordpiece.model import NEVER, WordPiece
from workbench.formats import spelling
from workbench.formats.source import UnsupportedError
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import ragged_bytes
from workbench.tokenizer.alphabets import BYTE_PIECES, ByteAlphabet, CharacterAlphabet
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import AddedToken, added_tokens, unused_name

_MOST_UNUSED = 100_000
_TOKENS_PER_STEP = 2000


def byte_level_spec(
    vocabulary: Mapping[str, int], merges: Sequence[Sequence[str]], pipeline: Pipeline
) -> Spec:
    """Build anyone's byte-level BPE, with its ids as they were published.

    `vocabulary` is in GPT-2's spelling, and has the pipeline's special tokens too.
    """
    symbol_of = {piece: symbol for symbol, piece in enumerate(BYTE_PIECES)}
    if not vocabulary.keys() >= symbol_of.keys():
        raise UnsupportedError("it lacks some of the 256 bytes")
    pairs = []
    for left, right in merges:
        if left not in symbol_of or right not in symbol_of:
            raise UnsupportedError("a merge comes before those that make its parts")
        if left + right in symbol_of or left + right not in vocabulary:
            raise UnsupportedError("its merges do not each make a token of their own")
        symbol_of[left + right] = len(symbol_of)
        pairs.append((symbol_of[left], symbol_of[right]))
    if any(token in symbol_of for token in pipeline.special_tokens):
        raise UnsupportedError("an added token is spelled like an ordinary one")

    ordinary = [vocabulary[piece] for piece in symbol_of]
    others = {token_id: piece for piece, token_id in vocabulary.items() if piece not in symbol_of}
    taken, size = set(vocabulary.values()), max(vocabulary.values()) + 1
    if len(taken) < len(vocabulary) or min(taken) < 0 or size > len(ordinary) + _MOST_UNUSED:
        raise UnsupportedError("its ids repeat, or lie far apart")
    others |= {gap: unused_name(gap) for gap in range(size) if gap not in taken}
    specials = set(pipeline.special_tokens)
    added = (
        AddedToken(at, text, Kind.SPECIAL if text in specials else Kind.UNUSED)
        for at, text in sorted(others.items())
    )
    model = Bpe(ByteAlphabet(), np.array(pairs, np.int32).reshape(-1, 2))
    ids = None if ordinary == sorted(ordinary) else np.array(ordinary, np.int32)
    return Spec.of(pipeline, model.with_ids(ids), added)


class Listing:
    """A file's pieces by id. The ordinary ones must be in the order that our own models use."""

    def __init__(self, pieces: Sequence[str], pipeline: Pipeline, unknown: str | None) -> None:
        self._all, self._pipeline = list(pieces), pipeline
        named = {unknown, *pipeline.special_tokens}
        self._added = added_tokens({it: at for at, it in enumerate(pieces) if it in named}, unknown)
        self._pieces = [piece for piece in pieces if piece not in named]

    def bpe(self, merges: Sequence[Sequence[str]], marking: str, byte_fallback: bool) -> Spec:
        """Build a BPE on characters, which `marking` says how to mark."""
        symbols = self._pieces[256 * byte_fallback : len(self._pieces) - len(merges)]
        plain = {"fused": len(symbols) // 2, "separate": len(symbols) - 1}.get(marking)
        number_of = {piece: number for number, piece in enumerate(self._pieces)}
        pairs = np.array([[number_of[part] for part in pair] for pair in merges], np.int32)
        alphabet = self._alphabet(symbols[:plain], marking, byte_fallback)
        model = Bpe(alphabet, pairs.reshape(len(pairs), 2))
        # This comes before spelling them: merges that double a token make gigabytes of a few lines.
        _require(model.rules.lengths.max() <= max(map(len, self._pieces), default=1))
        return self._spec(model)

    def wordpiece(self) -> Spec:
        """Build a WordPiece, whose pieces after the first of a word start with ##."""
        characters = list(takewhile(lambda piece: len(piece) == 1, self._pieces))
        alphabet = self._alphabet(characters, "continuing", False)
        learned = self._pieces[alphabet.size :]
        continues = np.array([it.startswith("##") and len(it) > 3 for it in learned], np.bool)
        texts = [piece[2 * bool(skip) :] for piece, skip in zip(learned, continues, strict=True)]
        rows = alphabet.symbols(ragged_bytes(texts))
        rows.values[rows.bounds[:-1][continues]] += len(alphabet.characters)
        model = WordPiece(
            alphabet,
            pairs=np.zeros((0, 2), np.int32),
            dropped_at=np.full(len(learned), NEVER, np.int32),
            listed=rows.values,
            listed_bounds=rows.bounds,
        )
        return self._spec(model)

    def unigram(self, score_of: Mapping[str, float], byte_fallback: bool) -> Spec:
        """Build a Unigram from each piece's log-probability."""
        pieces = self._pieces[256 * byte_fallback :]
        characters = sorted(piece for piece in pieces if len(piece) == 1)
        longer = [piece for piece in pieces if len(piece) != 1]
        alphabet = self._alphabet(characters, "none", byte_fallback)
        rows = alphabet.symbols(ragged_bytes(longer))
        scores = [0.0] * alphabet.first_mergeable + [score_of[it] for it in characters + longer]
        model = Unigram(
            alphabet,
            longer=rows.values,
            longer_bounds=rows.bounds,
            round_scores=np.array([scores], np.float32),
            count=np.array(len(scores)),
        )
        return self._spec(model)

    def units(self, kind: type[Words]) -> Spec:
        """Build a model that looks up whole words, or single characters."""
        units = ByteAlphabet().symbols(ragged_bytes(self._pieces))
        return self._spec(kind(ByteAlphabet(), units=units.values, unit_bounds=units.bounds))

    def _alphabet(self, pieces: Sequence[str], marking: str, has_bytes: bool) -> CharacterAlphabet:
        codes = np.array(sorted(map(ord, pieces)), np.int32)
        return CharacterAlphabet(codes, marking, has_bytes, self._pipeline.spaces == "prefixed")

    def _spec(self, model: SymbolModel) -> Spec:
        """Join the model with the added tokens, and check that every id has come out right."""
        spec = Spec.of(self._pipeline, model, self._added)
        _require(spelling.pieces_of(spec) == self._all == list(dict.fromkeys(self._all)))
        return spec


def pieces_by_id(ids: Mapping[str, int]) -> list[str]:
    """Return the pieces of a vocabulary that leaves out no id."""
    _require(sorted(ids.values()) == list(range(len(ids))))
    return sorted(ids, key=ids.__getitem__)


def _require(is_same: bool) -> None:
    if not is_same:
        raise UnsupportedError("its tokens are not in the order of our own models")


def recover_merges(alphabet: Sequence[str], learned: Sequence[str]) -> Job[list[tuple[str, str]]]:
    """Find each learned token's merge: the two parts that the earlier merges make of its text.

    >>> from workbench.base.jobs import finish
    >>> finish(recover_merges("abc", ["bc", "abc"]))
    [('b', 'c'), ('a', 'bc')]
    """
    tokens = [*alphabet, *learned]
    symbol_of = {token: symbol for symbol, token in enumerate(alphabet)}
    lengths = set(map(len, alphabet))
    parts_of: dict[int, tuple[int, int]] = {}
    result_of: dict[tuple[int, int], int] = {}

    def stay_split(left: int, right: int) -> bool:
        """Return whether BPE leaves the two tokens unmerged, by undoing their merges in turn."""
        before = len(tokens)
        while result_of.get((left, right), before) >= before:
            if max(left, right) < len(alphabet):
                return True
            # Between equal merges the leftmost wins, which is the one across the boundary.
            if left > right:
                before, left = left, parts_of[left][1]
            else:
                before, right = right + 1, parts_of[right][0]
        return False

    for symbol, token in enumerate(learned, start=len(alphabet)):
        size = len(token)
        cuts = (cut for cut in range(1, size) if cut in lengths and size - cut in lengths)
        for cut in cuts:
            left, right = symbol_of.get(token[:cut], -1), symbol_of.get(token[cut:], -1)
            if min(left, right) >= 0 and stay_split(left, right):
                break
        else:
            raise UnsupportedError(f"no merge of earlier tokens gives its token {token[:40]!r}")
        symbol_of[token], parts_of[symbol], result_of[left, right] = symbol, (left, right), symbol
        lengths.add(size)
        if symbol % _TOKENS_PER_STEP == 0:
            yield Progress("Recovering the merges", symbol / len(tokens))
    return [(tokens[left], tokens[right]) for left, right in parts_of.values()]
