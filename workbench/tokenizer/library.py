"""A published tokenizer with a step that we lack is run by its own library.

A format subclasses `LibraryModel`, which keeps the files and the vocabulary and has one size.
`LibraryEngine` hands each document to it, and brings the results to our conventions.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.reports.table import Column, Row
from workbench.text.batches import Batch, BatchSplitter
from workbench.text.blocks import DOCUMENT_END, find_safe_cut, last_word
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.alphabets import Spelled
from workbench.tokenizer.display import RANK, TOKEN, Explanation, token_text
from workbench.tokenizer.encoding import Encoding, Placed, Variation
from workbench.tokenizer.engine import LONGEST_TEXT_BYTES, Engine, as_documents
from workbench.tokenizer.history import History
from workbench.tokenizer.model import Model
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokens import Kind, Token
from workbench.tokenizer.vocabulary import AddedToken, Vocabulary, unused_name

LARGEST_ID = 4_000_000


class Entry(NamedTuple):
    """One token as a library's files list it."""

    piece: str
    token: Token
    score: float = np.nan


class Encoded(NamedTuple):
    """One text as a library encodes it."""

    ids: Sequence[int]
    offsets: Sequence[tuple[int, int]]
    """Each token's start and end, in code points."""
    words: int | None = None
    """How many words the library's split made, if it tells."""


class LibraryModel(Model):
    """The files of a tokenizer, loaded into their library, and the tokens that they list."""

    library: ClassVar[str]
    format_name: ClassVar[str]

    def __init__(
        self,
        algorithm: str,
        entries: dict[int, Entry],
        merges: Sequence[tuple[int, int, int]],
        files: Sequence[bytes],
    ) -> None:
        """`entries` are by id. A merge is the ids of its two parts and of its result."""
        if not entries or not 0 <= min(entries) <= max(entries) <= LARGEST_ID:
            raise WorkbenchError(f"It needs tokens, with ids from 0 to {LARGEST_ID:,}.")
        self.algorithm, self.entries, self.files = algorithm, entries, tuple(files)
        self.merge_ids: Int32s = np.array(merges, np.int32).reshape(-1, 3)
        ids = [at for at in sorted(entries) if entries[at].token.kind in (Kind.ORDINARY, Kind.BYTE)]
        self.ids, self.ordinary = np.array(ids, np.int32), [entries[at] for at in ids]

    def __len__(self) -> int:
        return len(self.ordinary)

    def spec(self, reason: str = "") -> Spec:
        """Return the spec of this tokenizer. `reason` is a clause that names the step we lack."""
        added = (
            AddedToken(at, entry.piece, entry.token.kind, entry.token.kind is Kind.SPECIAL)
            for at, entry in sorted(self.entries.items())
            if entry.token.kind not in (Kind.ORDINARY, Kind.BYTE)
        )
        # To our own code each document is one word, which the library splits.
        spec = Spec.of(Pipeline(), self, added)
        return spec.with_remark(f"{self.limitation}: {reason}.") if reason else spec

    @property
    def limitation(self) -> str:
        """The start of each sentence that says why this tokenizer cannot do something."""
        return f"The {self.library} library runs this tokenizer"

    @property
    def byte_numbers(self) -> Int32s:
        return np.flatnonzero([it.token.kind is Kind.BYTE for it in self.ordinary]).astype(np.int32)

    @property
    def merges(self) -> list[tuple[str, str]]:
        entries = self.entries
        return [(entries[a].piece, entries[b].piece) for a, b, _ in self.merge_ids.tolist()]

    def spell(self, numbers: Int32s) -> Spelled:
        tokens = [self.ordinary[number].token for number in numbers.tolist()]
        data = np.frombuffer(bytearray().join(token.data for token in tokens), np.uint8)
        return Spelled(
            Ragged(data, bounds_of(np.array([len(token.data) for token in tokens], np.int64))),
            np.array([token.continues_word for token in tokens], np.bool),
            np.array([token.ends_word for token in tokens], np.bool),
        )

    def pieces(self, numbers: Int32s) -> list[str]:
        return [self.ordinary[number].piece for number in numbers.tolist()]

    def token(self, number: int, most_symbols: int) -> Token:
        token = self.ordinary[number].token
        return replace(token, data=token.data[: 4 * most_symbols])

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"file{n}": np.frombuffer(data, np.uint8) for n, data in enumerate(self.files)}

    def history(self, vocabulary: Vocabulary, record: TrainingRecord | None) -> History[Any]:
        return ListedMerges(self, vocabulary, record)

    @abstractmethod
    def encode_one(self, text: str, specials_as_text: bool) -> Encoded:
        """Encode one text, with offsets."""

    @abstractmethod
    def encode_all(self, texts: list[str], specials_as_text: bool) -> Sequence[Sequence[int]]:
        """Return the ids of each text."""

    def decode(self, ids: list[int]) -> bytes:
        """Return the text of valid ids. By default that is the tokens' bytes in a row."""
        entries = self.entries
        return b"".join(
            entries[at].token.data if at in entries else unused_name(at).encode() for at in ids
        )


class ListedMerges(History[LibraryModel]):
    """The merges that a library's files list. They give no other sizes."""

    is_resizable = False

    @property
    def min_size(self) -> int:
        return self.vocabulary.size

    @cached_property
    def sizes(self) -> Int64s:
        return np.full(len(self.model.merge_ids), self.vocabulary.size)

    @property
    def notice(self) -> str:
        return f"{self.model.limitation}, so it has no other sizes."

    @property
    def scores(self) -> Floats:
        return np.array([entry.score for entry in self.model.ordinary])

    def at_size(self, size: int) -> tuple[LibraryModel, None]:
        return self.model, None

    def details(self, step: int) -> Explanation:
        left, right, result = self._texts(step)
        return Explanation(f"Merge {step + 1:,}: {result}", f"It joins {left} and {right}.")

    def token_of(self, step: int) -> int:
        return int(self.model.merge_ids[step, 2])

    def _columns(self) -> list[Column]:
        return [RANK, Column("pair", "Pair"), TOKEN]

    def _row(self, step: int) -> Row:
        left, right, result = self._texts(step)
        return step + 1, f"{left} + {right}", result

    def _texts(self, step: int) -> list[str]:
        return [token_text(self.vocabulary, at) for at in self.model.merge_ids[step].tolist()]

    def _spell(self, steps: Int32s) -> Spelled:
        return self.vocabulary.spell(self.model.merge_ids[steps, 2])


@contextmanager
def library_errors(lead: str, advice: str = "") -> Iterator[None]:
    """Turn whatever a library raises into a `WorkbenchError` that begins with `lead`."""
    try:
        yield
    except WorkbenchError:
        raise
    except BaseException as error:
        # A panic in Rust is no `Exception`, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reason = str(error).strip().removesuffix(".")[:300]
        raise WorkbenchError(f"{lead}: {reason}. {advice}".strip()) from error


class LibraryEngine(Engine):
    """Runs a spec whose model is a library's. It is its own `splitter`, which tries each cut."""

    counts_by_word, may_normalize, is_compiled = False, True, False

    def __init__(self, spec: Spec, model: LibraryModel) -> None:
        super().__init__(spec)
        self._model = model

    @property
    def splitter(self) -> BatchSplitter:
        # Storing this would make a cycle, which keeps the library's tables alive.
        return self

    def lacks(self, feature: str) -> WorkbenchError:
        return WorkbenchError(f"{self._model.limitation}, so it has no {feature}.")

    def text_settings(self) -> dict[str, object]:
        return {"run_by": self._model.library}

    def encode(self, data: bytes, specials_as_text: bool, variation: Variation | None) -> Encoding:
        text = _limited(data).decode()
        ids, offsets, _ = self._model.encode_one(text, specials_as_text)
        spans = np.array(offsets, np.int64).reshape(-1, 2)
        return Encoding(
            np.array(ids, np.int32),
            self.vocabulary.pieces,
            lambda _: self._mended(text, ids, spans),
        )

    def explain(self, text: str, position: int) -> Explanation:
        return Explanation("", f"{self._model.limitation}, so its splits cannot be explained.")

    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        return _ragged(self._model.encode_all(_texts_in(data), specials_as_text))

    def place_documents(self, data: bytes) -> Placed:
        texts = _texts_in(data)
        encoded = [self._model.encode_one(text, specials_as_text=False) for text in texts]
        ids = _ragged([each.ids for each in encoded])
        offsets = np.array([span for each in encoded for span in each.offsets], np.int64)
        starts = bounds_of(np.array([len(text) + 1 for text in texts], np.int64))[:-1]
        offsets = offsets.reshape(-1, 2) + np.repeat(starts, ids.lengths)[:, None]
        return Placed(ids, offsets, sum(map(self._words_in, encoded)))

    def decode_documents(self, ids: Ragged) -> list[bytes]:
        listed, spans = ids.values.tolist(), pairwise(ids.bounds.tolist())
        return [self._model.decode(listed[start:end]) for start, end in spans]

    def batch_encoder(self, *, specials_as_text: bool = False) -> Callable[[Batch], Ragged]:
        return partial(self._encode_batch, specials_as_text=specials_as_text)

    def last_safe_cut(self, data: bytes) -> int:
        """Return the last place inside `data` where cutting a document changes no id, or 0."""
        return find_safe_cut(data, self._is_safe_cut)

    def _is_safe_cut(self, before: bytes, after: bytes) -> bool:
        parts = (Batch(before + after), Batch(before), Batch(after, lead=last_word(before)))
        whole, *halves = (self._encode_batch(part).values for part in parts)
        return np.array_equal(whole, np.concatenate(halves))

    def _encode_batch(self, batch: Batch, *, specials_as_text: bool = False) -> Ragged:
        """Encode a batch after its lead, and take the lead's tokens off again."""
        ids, lead = (
            self.encode_documents(data, specials_as_text=specials_as_text)
            for data in (as_documents(batch), batch.lead and batch.lead + DOCUMENT_END)
        )
        bounds = ids.bounds[: batch.data.count(DOCUMENT_END) + 1] - len(lead.values)
        return Ragged(ids.values[len(lead.values) :], np.maximum(bounds, 0))

    def _words_in(self, encoded: Encoded) -> int:
        """Count the words. If the library does not tell, each token with a space begins one."""
        if encoded.words is not None:
            return encoded.words
        entries, ids = self._model.entries, encoded.ids
        return sum(entries[at].token.data[:1].isspace() for at in ids[1:]) + bool(ids)

    def _mended(self, text: str, ids: Sequence[int], spans: Int64s) -> Int64s:
        """Bring offsets to our conventions, which the libraries follow only roughly."""
        spans = spans.copy()
        for at in reversed(range(len(ids))):
            (start, end), token = spans[at].tolist(), self._model.entries[ids[at]].token
            is_followed = at + 1 < len(ids) and spans[at + 1, 0] == start
            if token.data == b" " and is_followed and not text[start:end].isspace():
                # The space that is put before a word stands for no text.
                spans[at, 1] = start
            elif start == end and is_followed and token.data != b" ":
                # This is one of several tokens that a single character became.
                spans[at, 1] = min(spans[at + 1, 1], start + 1)
        return np.minimum(np.maximum.accumulate(spans), len(text))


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
