"""The interface of every tokenizer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from workbench.errors import WorkbenchError
from workbench.kernels import Int32s, Int64s
from workbench.models.record import TrainingRecord
from workbench.models.tokens import Token
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged


class Encoding:
    """The tokens of one text. Pieces and offsets are worked out when first asked for."""

    def __init__(
        self, tokenizer: "Tokenizer", id_array: Int32s, find_offsets: Callable[[], Int64s]
    ) -> None:
        self._tokenizer = tokenizer
        self._find_offsets = find_offsets
        self.id_array = id_array

    def __len__(self) -> int:
        return len(self.id_array)

    def __repr__(self) -> str:
        return f"<Encoding of {len(self):,} tokens>"

    @cached_property
    def ids(self) -> list[int]:
        return list(self.id_array.tolist())

    @cached_property
    def pieces(self) -> list[str]:
        """The tokens in their family's usual spelling."""
        return self._tokenizer.pieces(self.id_array)

    @cached_property
    def offset_array(self) -> Int64s:
        return self._find_offsets()

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        """Each token's (start, end) in code points of the original text.

        Tokens that hold parts of one character each cover all of it.
        """
        return [(start, end) for start, end in self.offset_array.tolist()]


class Tokenizer(ABC):
    """Immutable, and safe to share between threads."""

    algorithm: ClassVar[str]
    pipeline: Pipeline
    record: TrainingRecord | None
    """Absent from a tokenizer that was loaded from an exported file."""

    def __repr__(self) -> str:
        return f"<Tokenizer {self.algorithm}, {self.vocab_size:,} tokens>"

    @property
    @abstractmethod
    def vocab_size(self) -> int:
        """The number of ids, special tokens included."""

    @property
    @abstractmethod
    def min_size(self) -> int:
        """The smallest size that `at_size` can give."""

    @property
    @abstractmethod
    def merge_ids(self) -> Int32s:
        """A row (left, right, result) for each merge, in order."""

    @property
    def merges(self) -> list[tuple[str, str]]:
        """The merged pairs in order, in the family's usual spelling."""
        pieces = self.pieces(self.merge_ids[:, :2].ravel())
        return list(zip(pieces[::2], pieces[1::2], strict=True))

    def at_size(self, size: int) -> Self:
        """The tokenizer that training would have given, had it stopped at `size`."""
        if not self.min_size <= size <= self.vocab_size:
            raise WorkbenchError(
                f"This tokenizer has the sizes {self.min_size:,} to {self.vocab_size:,}, "
                f"not {size:,}."
            )
        return self if size == self.vocab_size else self._cut_to(size)

    @abstractmethod
    def encode(self, text: str, *, specials_as_text: bool = False) -> Encoding:
        """Special tokens in the text get their own ids, unless `specials_as_text`."""

    @abstractmethod
    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        """The ids of each document in a block of whole documents."""

    @abstractmethod
    def count_tokens(self, words: Ragged) -> Int64s:
        """How many tokens each of the pipeline's words takes."""

    def decode(self, ids: Iterable[int]) -> str:
        """Ids that stop inside a character give U+FFFD for it; `decode_bytes` loses nothing."""
        return self.decode_bytes(ids).decode(errors="replace")

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        return self.token_bytes(ids).values.tobytes()

    @abstractmethod
    def token_bytes(self, ids: Iterable[int]) -> Ragged: ...

    @abstractmethod
    def pieces(self, ids: Iterable[int]) -> list[str]: ...

    @abstractmethod
    def token(self, token_id: int, *, most_bytes: int = 256) -> Token:
        """The start of one token, for display. It needs no kernel, so it never has to wait."""

    @abstractmethod
    def state(self) -> tuple[dict[str, Any], dict[str, Int32s]]:
        """The options and arrays that the constructor takes besides pipeline and record."""

    @abstractmethod
    def _cut_to(self, size: int) -> Self: ...

    def _checked(self, ids: Iterable[int]) -> Int32s:
        listed = ids if isinstance(ids, np.ndarray) else list(ids)
        if isinstance(listed, np.ndarray) and listed.dtype.kind in "iu" and listed.ndim == 1:
            suspects = listed[(listed < 0) | (listed >= self.vocab_size)].tolist()
        else:
            suspects = listed
        size = self.vocab_size
        for token_id in suspects:
            is_integer = type(token_id) is int or isinstance(token_id, np.integer)
            if not (is_integer and 0 <= token_id < size):
                raise WorkbenchError(
                    f"{token_id!r} is not one of this tokenizer's ids, which are 0 to {size - 1:,}."
                )
        return np.array(listed, np.int32)
