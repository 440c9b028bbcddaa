"""A vocabulary maps ids to tokens, and spells them.

A model knows its ordinary tokens by number, from 0. The vocabulary gives each number its id, and
adds the special, unknown and unused tokens. Its tables are built when first needed, so that making
one for another size costs next to nothing.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s
from workbench.text.added import AddedText
from workbench.text.ragged import concatenate, ragged_bytes
from workbench.tokenizer.alphabets import Spelled
from workbench.tokenizer.tokens import Kind, Token

SHOWN_IN_FULL = 256
"""By default, `Vocabulary.token` gives at most this many symbols of a token."""


class AddedToken(Struct, frozen=True, omit_defaults=True):
    """A token that is listed apart from the model. Most are found in text before it is split.

    One of the kind `ORDINARY` shares its id with a token that the model makes too.
    """

    id: int
    text: str
    kind: Kind = Kind.SPECIAL
    is_found: bool = True
    """Whether text that spells it out gives its id."""
    is_plain: bool = False
    """Whether it is not special. `skip_special_tokens` then keeps it, as it must keep <think>."""
    normalized: bool = False
    lstrip: bool = False
    rstrip: bool = False
    single_word: bool = False
    score: float | None = None
    """The score that a published Unigram lists for it, which exports repeat."""
    is_in_model: bool = True
    """Whether the model in tokenizer.json lists it too."""

    @property
    def to_find(self) -> AddedText:
        """The token as a pipeline looks for it."""
        flags = (self.normalized, self.lstrip, self.rstrip, self.single_word)
        return AddedText(self.text, not self.is_plain, *flags)


def added_tokens(ids: Mapping[str, int], unknown: str | None = None) -> tuple[AddedToken, ...]:
    """Return special tokens in the order of their ids, of which one may be the unknown token.

    >>> added_tokens({"<s>": 1, "<unk>": 0}, "<unk>")[0].kind.value
    'unknown'
    """
    return tuple(
        AddedToken(
            ids[text], text, Kind.UNKNOWN if text == unknown else Kind.SPECIAL, text != unknown
        )
        for text in sorted(ids, key=ids.__getitem__)
    )


def reserved_names(count: int, taken: Container[str] = ()) -> list[str]:
    """Return names for special tokens that only hold a place.

    >>> reserved_names(2, ["<|reserved_0|>"])
    ['<|reserved_1|>', '<|reserved_2|>']
    """
    names = (f"<|reserved_{number}|>" for number in itertools.count())
    return [*itertools.islice((name for name in names if name not in taken), count)]


def unused_name(token_id: int) -> str:
    """Return the name shown for an id that a file leaves out."""
    return f"<unused {token_id}>"


class OrdinaryTokens(ABC):
    """A model's tokens, by number. This is all that a vocabulary needs of a model."""

    ids: Int32s | None = None
    """Each token's id. Without them, the tokens take the free ids in order."""

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def byte_numbers(self) -> Int32s:
        """The numbers of the byte-fallback tokens."""

    @abstractmethod
    def spell(self, numbers: Int32s) -> Spelled:
        """Return the bytes and word-boundary flags of these tokens."""

    @abstractmethod
    def pieces(self, numbers: Int32s) -> list[str]:
        """Return these tokens in their family's usual spelling."""

    def file_pieces(self, numbers: Int32s) -> list[str]:
        """Return these tokens as tokenizer.json spells them."""
        return self.pieces(numbers)

    @abstractmethod
    def token(self, number: int, most_symbols: int) -> Token:
        """Return the start of one token, without calling a kernel."""


class Vocabulary:
    """All tokens by id. An id that no token has counts as an unused token."""

    def __init__(self, added: Sequence[AddedToken], ordinary: OrdinaryTokens) -> None:
        self.added = [token for token in added if token.kind is not Kind.ORDINARY]
        """The added tokens that have ids of their own."""
        self._all_added, self._ordinary = added, ordinary

    @cached_property
    def size(self) -> int:
        """The highest id plus one."""
        if self._ordinary.ids is None:
            return len(self.added) + len(self._ordinary)
        return max([int(self._ordinary.ids.max(initial=0)), *self._added_by_id]) + 1

    @cached_property
    def ordinary_ids(self) -> Int32s:
        """The id of each ordinary token, by number."""
        if self._ordinary.ids is not None:
            return self._ordinary.ids
        return np.delete(np.arange(self.size, dtype=np.int32), [*self._added_by_id])

    @cached_property
    def listed_ids(self) -> Int32s:
        """The ids that have a token, in ascending order."""
        return np.sort(np.append(self.ordinary_ids, np.array([*self._added_by_id], np.int32)))

    @cached_property
    def special_ids(self) -> dict[str, int]:
        """The id of each special token, by its text."""
        kinds = (Kind.SPECIAL, Kind.ORDINARY)
        return {token.text: token.id for token in self._all_added if token.kind in kinds}

    @cached_property
    def added_ids(self) -> dict[str, int]:
        """The id of each added token of any kind, by its text."""
        return {token.text: token.id for token in self._all_added}

    @cached_property
    def unknown_id(self) -> int | None:
        """The id of the token that stands for text which the vocabulary cannot spell."""
        return next((token.id for token in self.added if token.kind is Kind.UNKNOWN), None)

    @property
    def unknown_token(self) -> str | None:
        """The text of the unknown token."""
        return None if self.unknown_id is None else self._added_by_id[self.unknown_id].text

    @property
    def byte_ids(self) -> Int32s:
        """The ids of the byte-fallback tokens."""
        return self.ordinary_ids[self._ordinary.byte_numbers]

    def numbers_of(self, ids: Int32s) -> Int32s:
        """Return the number of each ordinary token among valid ids, and -1 for the others."""
        if self.size == len(self.added) + len(self._ordinary):
            return self._numbers[ids]
        # A table would be as long as the highest id. Ids with gaps are in ascending order.
        numbers = self.ordinary_ids.searchsorted(ids)
        is_ordinary = self.ordinary_ids.searchsorted(ids, "right") > numbers
        return np.where(is_ordinary, numbers, -1).astype(np.int32)

    def ids_of(self, numbers: Int32s) -> Int32s:
        """Return the ids of ordinary tokens. The number `UNKNOWN` gives the unknown token's."""
        return self._ids_and_unknown.take(numbers)

    def by_id(self, values: Floats) -> Floats:
        """Arrange one value for each ordinary token by id, with NaN for the other ids."""
        arranged = np.full(self.size, np.nan)
        arranged[self.ordinary_ids] = values
        return arranged

    def checked(self, ids: Iterable[int]) -> Int32s:
        """Return the ids as an array, and refuse anything that is not one of this vocabulary's."""
        listed, size = ids if isinstance(ids, np.ndarray) else list(ids), self.size
        if isinstance(listed, np.ndarray) and listed.dtype.kind in "iu" and listed.ndim == 1:
            suspects = listed[(listed < 0) | (listed >= size)].tolist()
        else:
            suspects = listed
        for token_id in suspects:
            is_integer = type(token_id) is int or isinstance(token_id, np.integer)
            if not (is_integer and 0 <= token_id < size):
                raise WorkbenchError(
                    f"{token_id!r} is not one of this tokenizer's ids, which are 0 to {size - 1:,}."
                )
        return np.array(listed, np.int32)

    def spell(self, ids: Int32s) -> Spelled:
        """Return the bytes and word-boundary flags of valid ids."""
        numbers = self.numbers_of(ids)
        is_added = numbers < 0
        spelled = self._ordinary.spell(numbers[~is_added])
        if len(spelled.data) == len(ids):
            return spelled
        flags = np.zeros((2, len(ids)), np.bool)
        flags[:, ~is_added] = spelled.continues_word, spelled.ends_word
        distinct = np.unique(ids[is_added])
        texts = ragged_bytes(self._added(token_id).text for token_id in distinct.tolist())
        rows = np.where(is_added, distinct.searchsorted(ids), len(texts) + np.cumsum(~is_added) - 1)
        return Spelled(concatenate([texts, spelled.data]).take(rows), flags[0], flags[1])

    def token_bytes(self, ids: Int32s) -> list[bytes]:
        """Return the bytes of each valid id."""
        return self.spell(ids).data.as_bytes()

    def pieces(self, ids: Int32s, *, as_in_files: bool = False) -> list[str]:
        """Return valid ids as pieces, in their usual spelling or in that of tokenizer.json."""
        spell = self._ordinary.file_pieces if as_in_files else self._ordinary.pieces
        numbers = self.numbers_of(ids)
        ordinary = iter(spell(numbers[numbers >= 0]))
        return [
            next(ordinary) if number >= 0 else self._added(token_id).text
            for token_id, number in zip(ids.tolist(), numbers.tolist(), strict=True)
        ]

    def token(self, token_id: int, *, most_symbols: int = SHOWN_IN_FULL) -> Token:
        """Return the start of one token, for display. It calls no kernel, so it never waits."""
        if (number := int(self.numbers_of(np.array(token_id)))) >= 0:
            return self._ordinary.token(number, most_symbols)
        added = self._added(int(token_id))
        return Token(added.kind, added.text[:most_symbols].encode())

    def _added(self, token_id: int) -> AddedToken:
        found = self._added_by_id.get(token_id)
        return found or AddedToken(token_id, unused_name(token_id), Kind.UNUSED, is_found=False)

    @cached_property
    def _numbers(self) -> Int32s:
        numbers = np.full(self.size, -1, np.int32)
        numbers[self.ordinary_ids] = np.arange(len(self.ordinary_ids))
        return numbers

    @cached_property
    def _added_by_id(self) -> dict[int, AddedToken]:
        return {token.id: token for token in self.added}

    @cached_property
    def _ids_and_unknown(self) -> Int32s:
        return np.append(self.ordinary_ids, np.int32(self.unknown_id or 0))
