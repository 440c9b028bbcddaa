"""Building our own models from the pieces, merges, scores or ranks that a file lists."""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import compress

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from workbench.base.errors import UnsupportedError, WorkbenchError
from workbench.base.kernels import Int32s
from workbench.families.baselines.model import Words
from workbench.families.bpe.model import Bpe
from workbench.families.bpe.published import from_merges
from workbench.families.unigram.model import Unigram
from workbench.families.wordpiece.model import NEVER, WordPiece
from workbench.text import unicode
from workbench.text.blocks import join_documents
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of, one_to_a_row, ragged_bytes
from workbench.text.splits import pattern_for
from workbench.text.splitters import PrefixSpace, Split, SplitterStep, WordStarts, whole_stretches
from workbench.text.traced import Text
from workbench.tokenizer.alphabets import (
    BYTE_PIECES,
    END_OF_WORD,
    UNKNOWN,
    Alphabet,
    ByteAlphabet,
    CharacterAlphabet,
    byte_piece,
    bytes_of_piece,
)
from workbench.tokenizer.library import LARGEST_ID
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import AddedToken, unused_name

_MOST_UNUSED = 100_000
_BYTE_LEVEL = frozenset(BYTE_PIECES)


class Listing:
    """A file's tokens with their ids, from which one of our models is built.

    >>> listing = Listing({"ab": 0, "b": 1, "a": 2}, [])
    >>> model = listing.bpe([("a", "b")])
    >>> model.pieces(np.arange(3, dtype=np.int32)), model.ids.tolist()
    (['a', 'b', 'ab'], [2, 1, 0])
    """

    def __init__(
        self,
        ids: Mapping[str, int],
        added: Iterable[AddedToken],
        *,
        shared: Container[str] = (),
        of_bytes: bool = False,
        marking: str = "none",
        space: str = " ",
        byte_fallback: bool = False,
    ) -> None:
        """`ids` are by piece. Of the `added` tokens, the model makes only the `shared` ones.

        The other arguments say how the pieces are spelled, as those of `CharacterAlphabet` do.
        """
        self._added = {token.text: token for token in added}
        self._ids = {**ids, **{text: token.id for text, token in self._added.items()}}
        require_distinct(self._ids)
        self._of_bytes, self._marking, self._space = of_bytes, marking, space
        spellings = enumerate(map(byte_piece, range(256 * byte_fallback)))
        self._fallback = {piece: byte for byte, piece in spellings if piece in ids}
        self._lacking = [it for it in range(256 * byte_fallback) if byte_piece(it) not in ids]
        if not self._fallback:
            self._lacking = []
        elif (
            marking != "none"
            or of_bytes
            or any(it > 127 or chr(it) not in ids for it in self._lacking)
        ):
            raise UnsupportedError("it has only some fallback bytes, or marks them")
        apart = {*self._fallback, "", *(text for text in self._added if text not in shared)}
        pieces = (
            it for it in ids if it not in apart and (not of_bytes or _BYTE_LEVEL.issuperset(it))
        )
        # Smaller sizes keep the first tokens longest, and an added token should stay.
        self._pieces = sorted(pieces, key=lambda it: (it not in self._added, ids[it]))
        self._codes, self._is_marked = self._read(self._pieces)

    def __len__(self) -> int:
        return len(self._pieces)

    def bpe(
        self,
        merges: Sequence[Sequence[str]] | Mapping[str, float],
        *,
        takes_whole_words: bool = False,
        fuses_unknown: bool = False,
    ) -> Bpe:
        """Build a BPE from its merges in order, or from the rank of each piece.

        By ranks, any two neighbours that spell a piece merge, as in SentencePiece and tiktoken.
        """
        if takes_whole_words and (self._marking != "none" or self._fallback):
            raise UnsupportedError("it looks up whole words among marked pieces or fallback bytes")
        has_unknown = any(token.kind is Kind.UNKNOWN for token in self._added.values())
        is_single = (self._codes.lengths == 1).repeat(self._codes.lengths)
        alphabet = self._alphabet(
            is_single, fuses=fuses_unknown and has_unknown, drops=not has_unknown
        )
        rows, pieces = self._longer(alphabet)
        # A merge cannot make a token that has a character which is no token.
        is_spelled = rows.sums(rows.values == UNKNOWN) == 0
        if not is_spelled.all() and (takes_whole_words or isinstance(merges, Mapping)):
            raise UnsupportedError("some of its tokens have characters that are not tokens")
        rows, pieces = rows.take(np.flatnonzero(is_spelled)), [*compress(pieces, is_spelled)]
        pieces = [*self._symbols(alphabet), *pieces]
        number_of = {piece: number for number, piece in enumerate(pieces)}
        if isinstance(merges, Mapping):
            listed = _all_merges(pieces, number_of, merges, alphabet)
        else:
            listed = self._listed_merges(merges, number_of, alphabet)
        model, numbers = from_merges(alphabet, rows, listed, takes_whole_words=takes_whole_words)
        return model.with_ids(self._ids_of(pieces)[numbers])

    def wordpiece(self, longest_word: int = 0) -> WordPiece:
        """Build a WordPiece, to which a word of over `longest_word` characters is unknown."""
        alphabet = self._alphabet(slice(None), also="#" * bool(longest_word))
        (rows, pieces), symbols = self._longer(alphabet), self._symbols(alphabet)
        is_token = self._are_tokens(symbols)
        model = WordPiece(
            alphabet,
            pairs=np.zeros((0, 2), np.int32),
            dropped_at=np.full(len(pieces), NEVER, np.int32),
            listed=rows.values,
            listed_bounds=rows.bounds,
            absent=np.flatnonzero(~is_token).astype(np.int32),
            longest_word=longest_word,
        )
        return model.with_ids(self._ids_of([*compress(symbols, is_token), *pieces]))

    def unigram(self, score_of: Mapping[str, float], unknown_score: np.floating) -> Unigram:
        """Build a Unigram from each piece's log-probability, to add up as `unknown_score` does."""
        alphabet = self._alphabet(slice(None))
        (rows, pieces), symbols = self._longer(alphabet), self._symbols(alphabet)
        is_token = self._are_tokens(symbols)
        if self._fallback and not is_token.all():
            raise UnsupportedError("it has byte fallback, and characters only inside longer pieces")
        scores = np.array([score_of[piece] for piece in pieces], unknown_score.dtype)
        order = np.lexsort([-scores, np.array([piece not in self._added for piece in pieces])])
        rows, first = rows.take(order), np.full(len(symbols), -np.inf, scores.dtype)
        first[is_token] = [score_of[piece] for piece in compress(symbols, is_token)]
        ids = np.append(self._ids_of([*compress(symbols, is_token)]), self._ids_of(pieces)[order])
        model = Unigram(
            alphabet,
            longer=rows.values,
            longer_bounds=rows.bounds,
            round_scores=np.append(first, scores[order])[None],
            count=np.array(len(ids)),
            unknown_score=np.array(unknown_score),
        )
        return model.with_ids(ids)

    def units(self, kind: type[Words]) -> Words:
        """Build a model that looks up whole words, or single characters."""
        units = ByteAlphabet().symbols(ragged_bytes(self._pieces))
        model = kind(ByteAlphabet(), units=units.values, unit_bounds=units.bounds)
        return model.with_ids(self._ids_of(self._pieces))

    def spec(self, model: SymbolModel, pipeline: Pipeline) -> Spec:
        """Join a model with the added tokens and a pipeline's steps. Other ids are unused."""
        assert model.ids is not None
        size = max(self._ids.values()) + 1
        if size > len(model) + len(self._added) + _MOST_UNUSED:
            raise UnsupportedError("its ids lie far apart")
        is_free = np.ones(size, np.bool)
        is_free[model.ids] = False
        tokens = {
            it.id: it if is_free[it.id] else structs.replace(it, kind=Kind.ORDINARY)
            for it in self._added.values()
        }
        if unused := set(np.flatnonzero(is_free).tolist()) - tokens.keys():
            names = {at: piece for piece, at in self._ids.items() if at in unused}
            for at in unused:
                tokens[at] = AddedToken(at, names.get(at, unused_name(at)), Kind.UNUSED, False)
        spec = Spec.of(pipeline, model, (tokens[at] for at in sorted(tokens)))
        return structs.replace(
            spec, splitters=spec.splitters + self._implied_split(model, pipeline)
        )

    def _implied_split(self, model: SymbolModel, pipeline: Pipeline) -> tuple[SplitterStep, ...]:
        """Return a step that splits whole texts into words, where that changes no token."""
        if pipeline.splits_words or self._marking != "none" or self._space not in self._ids:
            return ()
        if (
            self._of_bytes
            or isinstance(model, Words)
            or getattr(model, "whole", None)
            or model.alphabet.drops_unknown
        ):
            return ()
        if self._fallback and pipeline.splitters == (PrefixSpace(),) and model.rounds_to is None:
            # Our own exports leave this split out, since none of their pieces spans its cuts.
            usual, pieces = Split(pattern_for("sentencepiece")), Text(join_documents(self._pieces))
            if len(usual.split(pieces)[1] or ()) == len(whole_stretches(pieces)):
                return (usual,)
        codes = self._codes.values
        is_inner_space = codes == ord(self._space)
        is_inner_space[self._codes.bounds[:-1]] = False
        before = np.unique(codes[np.flatnonzero(is_inner_space) - 1])
        return (WordStarts(self._space, unicode.as_text(before)),)

    def _read(self, pieces: list[str]) -> tuple[Ragged, NDArray[np.bool]]:
        """Return the code points or bytes of pieces without their marks, and which are marked."""
        texts = pieces
        if self._marking == "continuing":
            texts = [piece.removeprefix("##") or piece for piece in pieces]
        elif self._marking == "fused":
            texts = [piece.removesuffix("</w>") or piece for piece in pieces]
        joined, bounds = "".join(texts), bounds_of(np.fromiter(map(len, texts), np.int64))
        if self._of_bytes:
            codes = np.frombuffer(bytes_of_piece(joined), np.uint8).astype(np.uint32)
        else:
            codes = unicode.code_points(joined)
        is_marked = np.full(len(codes), self._marking == "continuing")
        has_mark = np.fromiter(map(len, pieces), np.int64) > np.diff(bounds)
        is_marked[bounds[:-1] if self._marking == "continuing" else bounds[1:] - 1] = has_mark
        if self._marking == "separate":
            is_marked = codes == ord(END_OF_WORD)
        return Ragged(codes, bounds), is_marked

    def _alphabet(
        self,
        counted: NDArray[np.bool] | slice,
        *,
        also: str = "",
        fuses: bool = False,
        drops: bool = False,
    ) -> Alphabet:
        """Return the alphabet of the characters at the `counted` places of the pieces."""
        codes, is_marked = self._codes.values[counted], self._is_marked[counted]
        plain, marked = (
            np.flatnonzero(np.bincount(np.append(codes[it], unicode.code_points(also)))).astype(
                np.int32
            )
            for it in (~is_marked, is_marked)
        )
        if self._of_bytes and self._marking == "none" and len(plain) == ByteAlphabet.size:
            return ByteAlphabet()
        return CharacterAlphabet(
            plain,
            self._marking,
            byte_fallback=bool(self._fallback),
            fuses_unknown=fuses,
            marked=marked,
            of_bytes=self._of_bytes,
            drops_unknown=drops,
            space=self._space,
            lacking_bytes=self._lacking,
        )

    def _symbols(self, alphabet: Alphabet) -> list[str]:
        return alphabet.file_pieces(one_to_a_row(np.arange(alphabet.size, dtype=np.int32)))

    def _are_tokens(self, symbols: list[str]) -> NDArray[np.bool]:
        singles = {*self._fallback, *compress(self._pieces, self._codes.lengths == 1)}
        return np.array([piece in singles for piece in symbols], np.bool)

    def _longer(self, alphabet: Alphabet) -> tuple[Ragged, list[str]]:
        """Return the pieces of more than one symbol, as rows of symbols and as text."""
        symbols = alphabet.look_up(self._codes.values, self._is_marked)
        if self._marking == "separate":
            symbols[self._is_marked] = alphabet.size - 1
        is_longer = self._codes.lengths > 1
        rows = Ragged(symbols, self._codes.bounds).take(np.flatnonzero(is_longer))
        return rows, [*compress(self._pieces, is_longer.tolist())]

    def _ids_of(self, pieces: Sequence[str]) -> Int32s:
        return np.fromiter(map(self._ids.__getitem__, pieces), np.int32, len(pieces))

    def _listed_merges(
        self, merges: Sequence[Sequence[str]], number_of: Mapping[str, int], alphabet: Alphabet
    ) -> Int32s:
        skip, rows = 2 * (self._marking == "continuing"), []
        for rank, (left, right) in enumerate(merges):
            pieces = (left, right, left + right[skip:])
            if not self._ids.keys() >= {*pieces}:
                raise WorkbenchError(
                    f"The merge “{left} {right}” has a token that it does not list."
                )
            numbers = [number_of.get(piece, -1) for piece in pieces]
            if min(numbers) >= alphabet.first_mergeable:
                rows.append((*numbers, rank))
            elif all(it in number_of or it in self._added for it in pieces[:2]):
                raise UnsupportedError("it merges fallback bytes or the unknown token")
        return np.array(rows, np.int32).reshape(-1, 4)


def _all_merges(
    pieces: list[str],
    number_of: Mapping[str, int],
    rank_of: Mapping[str, float],
    alphabet: Alphabet,
) -> Int32s:
    """Return each way in which two pieces spell a third, with the third one's rank."""
    lengths, first, rows = set(map(len, pieces)), alphabet.first_mergeable, []
    for number, piece in enumerate(pieces[alphabet.size :], start=alphabet.size):
        size = len(piece)
        for cut in range(1, size) if size <= len(lengths) else sorted(lengths):
            if size - cut in lengths and (left := number_of.get(piece[:cut], -1)) >= first:
                rows.append((left, number_of.get(piece[cut:], -1), number, 0))
    merges = np.array(rows, np.int32).reshape(-1, 4)
    ranks = np.unique([rank_of[piece] for piece in pieces], return_inverse=True)[1]
    merges[:, 3] = ranks[merges[:, 2]]
    return np.compress(merges[:, 1] >= first, merges, axis=0)


def merged_among(added: Iterable[AddedToken], merges: Iterable[Sequence[str]]) -> set[str]:
    """Return the added tokens that a model needs too: single characters, and those in a merge."""
    texts = {token.text for token in added}
    pieces = (it for a, b in merges for it in (a, b, a + b, a + b.removeprefix("##")))
    return texts.intersection(pieces) | {text for text in texts if len(text) == 1}


def require_distinct(ids: Mapping[str, int]) -> None:
    """Refuse a vocabulary that is empty, or in which two tokens have one id."""
    if not ids or not 0 <= min(ids.values()) <= max(ids.values()) <= LARGEST_ID:
        raise WorkbenchError(f"It needs tokens, with ids from 0 to {LARGEST_ID:,}.")
    last = {at: piece for piece, at in ids.items()}
    for piece, at in ids.items() if len(last) < len(ids) else ():
        if last[at] != piece:
            raise WorkbenchError(
                f"Two of its tokens have one id: {piece!r} and {last[at]!r} are {at}."
            )
