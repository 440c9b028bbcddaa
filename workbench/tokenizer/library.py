"""A published tokenizer with a step that we lack, which its own library runs.

A format subclasses `LibraryModel`. The tokenizer keeps its files and its vocabulary, and has one
size.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.reports.table import Column, Row
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.alphabets import Spelled
from workbench.tokenizer.display import RANK, TOKEN, Explanation, token_text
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
            AddedToken(at, entry.piece, entry.token.kind)
            for at, entry in sorted(self.entries.items())
            if entry.token.kind not in (Kind.ORDINARY, Kind.BYTE)
        )
        # To our own code each document is one word, which the library splits.
        spec = Spec.of(Pipeline(r"[\s\S]+"), self, added)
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
