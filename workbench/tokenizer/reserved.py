"""The special tokens and the unknown token, and where their ids go."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.base.errors import WorkbenchError
from workbench.text.ragged import Ragged, ragged_bytes
from workbench.tokenizer.tokens import Kind


@dataclass(frozen=True)
class Reserved:
    tokens: Sequence[str] = ()
    """In the order of their ids."""
    unknown: str | None = None
    """Which of them stands for what the vocabulary cannot spell. It never matches text."""
    first: bool = True
    """Whether their ids come before all others, or after."""
    unused: Sequence[str] = ()
    """Which of them only hold an id, as published tokenizers have some."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "tokens", tuple(self.tokens))
        object.__setattr__(self, "unused", tuple(self.unused))
        if self.unknown is not None and self.unknown not in self.tokens:
            raise WorkbenchError(f"The unknown token {self.unknown} has no id.")

    @cached_property
    def special_tokens(self) -> tuple[str, ...]:
        return tuple(token for token in self.tokens if self.kind_of(token) is Kind.SPECIAL)

    @cached_property
    def utf8(self) -> Ragged:
        return ragged_bytes(self.tokens)

    def kind_of(self, token: str) -> Kind:
        if token == self.unknown:
            return Kind.UNKNOWN
        return Kind.UNUSED if token in self._unused else Kind.SPECIAL

    @cached_property
    def _unused(self) -> frozenset[str]:
        return frozenset(self.unused)


def unused_name(token_id: int) -> str:
    """For an id that a file leaves out."""
    return f"<unused {token_id}>"
