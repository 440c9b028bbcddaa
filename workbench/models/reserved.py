"""The special tokens and the unknown token, and where their ids go."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.errors import WorkbenchError


@dataclass(frozen=True)
class Reserved:
    tokens: Sequence[str] = ()
    """In the order of their ids."""
    unknown: str | None = None
    """Which of them stands for what the vocabulary cannot spell. It never matches text."""
    first: bool = True
    """Whether their ids come before all others, or after."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "tokens", tuple(self.tokens))
        if self.unknown is not None and self.unknown not in self.tokens:
            raise WorkbenchError(f"The unknown token {self.unknown} has no id.")

    @property
    def special_tokens(self) -> tuple[str, ...]:
        return tuple(token for token in self.tokens if token != self.unknown)
