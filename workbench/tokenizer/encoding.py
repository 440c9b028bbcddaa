"""The result of encoding a text, and the options that give other splits than the usual one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int32s, Int64s
from workbench.text.ragged import Ragged


class Encoding:
    """The tokens of one text. Pieces and offsets are worked out when first asked for."""

    def __init__(
        self,
        ids: Int32s | tuple[int, ...],
        spell: Callable[[Int32s], list[str]],
        find_offsets: Callable[[bool], Int64s],
    ) -> None:
        """`find_offsets` is told whether to give them as a published tokenizer's library does."""
        self._spell = spell
        self._find_offsets = find_offsets
        self._ids = ids
        if isinstance(ids, tuple):
            self.ids = [*ids]

    @classmethod
    def joined(cls, parts: Sequence[tuple["Encoding", int]]) -> "Encoding":
        """Return encodings in a row, each of which is given with its type id."""
        whole = cls(
            np.concatenate([part.id_array for part, _ in parts]),
            lambda _: [piece for part, _ in parts for piece in part.pieces],
            lambda how: np.concatenate([part._find_offsets(how) for part, _ in parts]),
        )
        whole.type_ids = [it for part, type_id in parts for it in [type_id] * len(part)]
        return whole

    def __eq__(self, other: object) -> bool:
        fields = attrgetter("ids", "type_ids", "pieces", "offsets")
        return fields(self) == fields(other) if isinstance(other, Encoding) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self.ids))

    def __len__(self) -> int:
        return len(self._ids)

    def __repr__(self) -> str:
        return f"<Encoding of {len(self):,} tokens>"

    @cached_property
    def ids(self) -> list[int]:
        """The id of each token."""
        return list(self.id_array.tolist())

    @cached_property
    def id_array(self) -> Int32s:
        """The same as `ids`, as an array."""
        return np.asarray(self._ids, np.int32)

    @cached_property
    def type_ids(self) -> list[int]:
        """The segment that each token belongs to. In most pairs, the second text has 1."""
        return [0] * len(self)

    @cached_property
    def pieces(self) -> list[str]:
        """The tokens in their family's usual spelling."""
        return self._spell(self.id_array)

    @cached_property
    def offset_array(self) -> Int64s:
        """The same as `offsets`, as an array with two columns."""
        return self._find_offsets(True)

    @cached_property
    def span_array(self) -> Int64s:
        """The offsets by our own rules, for display. A published tokenizer's may skip spaces."""
        return self._find_offsets(False)

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        """Each token's (start, end) in code points of the original text.

        Tokens that hold parts of one character each cover all of it. A token that stands for no
        text, such as a lone </w>, starts where it ends. A published tokenizer gives the offsets of
        its library.
        """
        return [(start, end) for start, end in self.offset_array.tolist()]


class EncodedCorpus(NamedTuple):
    """All ids of a corpus. Document `i` has `ids[bounds[i]:bounds[i + 1]]`."""

    ids: Int32s
    bounds: Int64s


class WordTokens(NamedTuple):
    """Words as a model splits them."""

    tokens: Ragged
    """A row for each word, with the numbers of its tokens or `UNKNOWN`."""
    lengths: Int32s
    """How many symbols each token covers."""


class Placed(NamedTuple):
    """The tokens of a block of documents, with their places."""

    ids: Ragged
    """A row of ids for each document."""
    offsets: Int64s
    """Each token's span in code points of the block, where a document's end counts as one."""
    words: int
    """How many pre-tokens the split made."""


@dataclass(frozen=True)
class Variation:
    """A way to split words other than the usual: `dropout`, `longest_match` or `alpha`."""

    name: str
    value: float
    chance: np.random.Generator

    @classmethod
    def from_options(
        cls,
        dropout: float | None,
        longest_match: bool,
        alpha: float | None,
        seed: int | np.random.Generator | None,
    ) -> "Variation | None":
        """Return the variation that the options of `encode` ask for, or None."""
        if dropout is alpha is seed is None and not longest_match:
            return None
        options = {"dropout": dropout, "longest_match": longest_match or None, "alpha": alpha}
        given = {name: value for name, value in options.items() if value is not None}
        if len(given) > 1:
            raise WorkbenchError(f"Choose one of {' and '.join(given)}, not both.")
        if dropout is not None and not 0 <= dropout <= 1:
            raise WorkbenchError(f"The dropout is a probability from 0 to 1, not {dropout}.")
        if alpha is not None and not 0 <= alpha <= 1000:
            raise WorkbenchError(f"Alpha must be from 0 to 1,000, not {alpha}.")
        if isinstance(seed, int) and seed < 0:
            raise WorkbenchError(f"The seed cannot be negative, as {seed} is.")
        for name, value in given.items():
            return cls(name, float(value), np.random.default_rng(seed))
        return None
