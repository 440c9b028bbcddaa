"""A published tokenizer that we cannot reproduce exactly, so that its own library runs it."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.text.blocks import DOCUMENT_END
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.alphabets import ByteAlphabet, Spelled
from workbench.tokenizer.encoding import Encoding, Placed, Variation
from workbench.tokenizer.id_layout import SparseLayout
from workbench.tokenizer.reserved import Reserved, unused_name
from workbench.tokenizer.tokenizer import Basis, Tokenizer
from workbench.tokenizer.tokens import Kind, Token

LONGEST_TEXT_BYTES = 1 << 25
"""The libraries take a text whole, and need a few hundred times its size in memory."""
LARGEST_ID = 4_000_000

UNCUT = Pipeline(r"[\s\S]+")
"""Batches of it hold whole documents."""


class Entry(NamedTuple):
    piece: str
    token: Token
    score: float = np.nan


class _Entries(dict[int, Entry]):
    """An id that the files leave out costs nothing until it is asked for."""

    def __missing__(self, token_id: int) -> Entry:
        return Entry(unused_name(token_id), Token(Kind.UNUSED, unused_name(token_id).encode()))


class Encoded(NamedTuple):
    ids: Sequence[int]
    offsets: Sequence[tuple[int, int]]
    """In code points."""
    words: int
    """How many the library's split made."""


class ForeignTokenizer(Tokenizer):
    """To our code each document is one word, which the library splits."""

    library: ClassVar[str]
    format_name: ClassVar[str]

    def __init__(
        self,
        algorithm: str,
        entries: dict[int, Entry],
        merges: Sequence[tuple[int, int, int]],
        files: Sequence[bytes],
    ) -> None:
        """`algorithm` is the nearest of ours. A merge is the ids of its parts and its result."""
        if not entries or not 0 <= min(entries) <= max(entries) <= LARGEST_ID:
            raise WorkbenchError(f"It needs tokens, with ids from 0 to {LARGEST_ID:,}.")
        self.files = tuple(files)
        self.merge_ids: Int32s = np.array(merges, np.int32).reshape(-1, 3)
        self._set_entries(algorithm, entries)

    def _set_entries(self, algorithm: str, entries: dict[int, Entry]) -> None:
        self._entries = _Entries(entries)
        self.token_ids: Int32s = np.array(sorted(entries), np.int32)
        """Without the ids that the files leave out."""
        ids = self.token_ids
        kinds = np.array([entries[at].token.kind.value for at in ids.tolist()])
        is_reserved = ~np.isin(kinds, (Kind.ORDINARY.value, Kind.BYTE.value))

        def pieces(chosen: NDArray[np.bool]) -> list[str]:
            return [entries[at].piece for at in ids[chosen].tolist()]

        unknown = next(iter(pieces(kinds == Kind.UNKNOWN.value)), None)
        reserved = Reserved(pieces(is_reserved), unknown, unused=pieces(kinds == Kind.UNUSED.value))
        published = np.concatenate([ids[is_reserved], ids[~is_reserved]])
        basis = Basis(algorithm, UNCUT, reserved, ByteAlphabet(), published)
        super().__init__(basis, None, len(ids) - len(reserved.tokens))
        self._sparse_layout = SparseLayout(reserved, published)
        self._byte_ids: Int32s = ids[kinds == Kind.BYTE.value]

    def __repr__(self) -> str:
        return f"<Tokenizer run by {self.library}, {self.vocab_size:,} tokens>"

    @property
    def vocab_size(self) -> int:
        return int(self.token_ids[-1]) + 1

    @property
    def layout(self) -> SparseLayout:
        return self._sparse_layout

    @property
    def limitation(self) -> str:
        return f"The {self.library} library runs this tokenizer"

    @property
    def min_size(self) -> int:
        return self.vocab_size

    @property
    def step_sizes(self) -> Int64s:
        return np.full(len(self.merge_ids), self.vocab_size)

    @property
    def byte_ids(self) -> Int32s:
        return self._byte_ids

    @property
    def merges(self) -> list[tuple[str, str]]:
        entries = self._entries
        return [(entries[a].piece, entries[b].piece) for a, b, _ in self.merge_ids.tolist()]

    @property
    def scores(self) -> Floats:
        return np.array([self._entries[at].score for at in self.layout.ordinary.tolist()])

    def without_gaps(self) -> Self:
        """The same tokens, numbered from 0. It is only for listing them, and cannot encode."""
        other = copy(self)
        entries = (self._entries[at] for at in self.token_ids.tolist())
        other._set_entries(self.algorithm, dict(enumerate(entries)))
        return other

    def decode_documents(self, ids: Ragged) -> list[bytes]:
        listed = ids.values.tolist()
        return [self._decode(listed[start:end]) for start, end in pairwise(ids.bounds.tolist())]

    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        return _ragged(self._encode_all(_texts_in(data), specials_as_text))

    def place_documents(self, data: bytes) -> Placed:
        texts = _texts_in(data)
        encoded = [self._encode_one(text, specials_as_text=False) for text in texts]
        ids = _ragged([each.ids for each in encoded])
        offsets = np.array([span for each in encoded for span in each.offsets], np.int64)
        starts = bounds_of(np.array([len(text) + 1 for text in texts], np.int64))[:-1]
        offsets = offsets.reshape(-1, 2) + np.repeat(starts, ids.lengths)[:, None]
        return Placed(ids, offsets, sum(each.words for each in encoded))

    def spell(self, ids: Int32s) -> Spelled:
        tokens = [self._entries[at].token for at in ids.tolist()]
        data = np.frombuffer(bytearray().join(token.data for token in tokens), np.uint8)
        return Spelled(
            Ragged(data, bounds_of(np.array([len(token.data) for token in tokens], np.int64))),
            np.array([token.continues_word for token in tokens], np.bool),
            np.array([token.ends_word for token in tokens], np.bool),
        )

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [self._entries[at].piece for at in self._checked(ids).tolist()]

    def token(self, token_id: int, *, most_symbols: int = 256) -> Token:
        token = self._entries[token_id].token
        return replace(token, data=token.data[: 4 * most_symbols])

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"file{n}": np.frombuffer(data, np.uint8) for n, data in enumerate(self.files)}

    def _encode(self, data: bytes, specials_as_text: bool, variation: Variation | None) -> Encoding:
        text = _limited(data).decode()
        ids, offsets, _ = self._encode_one(text, specials_as_text)
        spans = np.array(offsets, np.int64).reshape(-1, 2)
        return Encoding(
            np.array(ids, np.int32), self.pieces, lambda: self._mended(text, ids, spans)
        )

    def _mended(self, text: str, ids: Sequence[int], spans: Int64s) -> Int64s:
        """To our conventions, which the libraries' offsets follow only roughly."""
        spans = spans.copy()
        for at in reversed(range(len(ids))):
            (start, end), token = spans[at].tolist(), self._entries[ids[at]].token
            is_followed = at + 1 < len(ids) and spans[at + 1, 0] == start
            if token.data == b" " and is_followed and not text[start:end].isspace():
                # The space that is put before a word stands for no text.
                spans[at, 1] = start
            elif start == end and is_followed and token.data != b" ":
                # One of several tokens that a single character became.
                spans[at, 1] = min(spans[at + 1, 1], start + 1)
        return np.minimum(np.maximum.accumulate(spans), len(text))

    def _spaced_words(self, ids: Sequence[int]) -> int:
        """For a library that does not tell its words: one begins at each token with a space."""
        return sum(self._entries[at].token.data[:1].isspace() for at in ids[1:]) + bool(ids)

    def _lacks(self, variation: str) -> WorkbenchError:
        return WorkbenchError(f"{self.limitation}, so it has no {variation}.")

    def _resize(self) -> None:
        raise self._lacks("other sizes")

    @abstractmethod
    def _encode_one(self, text: str, specials_as_text: bool) -> Encoded: ...

    @abstractmethod
    def _encode_all(self, texts: list[str], specials_as_text: bool) -> Sequence[Sequence[int]]: ...

    @abstractmethod
    def _decode(self, ids: list[int]) -> bytes: ...

    def split_words(self, words: Ragged, variation: Variation | None) -> tuple[Ragged, Int32s]:
        raise self._lacks("words of our splitting")

    def symbols_of(self, numbers: Int32s) -> Ragged:
        raise self._lacks("symbols")

    def _first_symbols(self, number: int, most: int) -> list[int]:
        raise self._lacks("symbols")


def _texts_in(data: bytes) -> list[str]:
    return [_limited(document).decode() for document in data.split(DOCUMENT_END)[:-1]]


def _ragged(rows: Sequence[Sequence[int]]) -> Ragged:
    lengths = np.array([len(row) for row in rows], np.int64)
    return Ragged(np.fromiter(chain.from_iterable(rows), np.int32), bounds_of(lengths))


def _limited(data: bytes) -> bytes:
    if len(data) > LONGEST_TEXT_BYTES:
        raise WorkbenchError(
            f"This tokenizer's library takes each document whole, and one has over "
            f"{LONGEST_TEXT_BYTES >> 20} MB. Read lines or paragraphs as the documents."
        )
    return data
