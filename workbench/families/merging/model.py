"""What the models that are learned by merges share."""

from abc import abstractmethod
from copy import copy
from typing import Self

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int32s, Int64s
from workbench.families.merging.rules import MergeRules
from workbench.tokenizer.alphabets import UNKNOWN, Alphabet
from workbench.tokenizer.display import SHOWN_SYMBOLS, symbols_text
from workbench.tokenizer.model import SymbolModel


class MergeModel(SymbolModel):
    """A model after the first `steps` of its merges. Merge `k` makes symbol `alphabet.size + k`."""

    def __init__(self, alphabet: Alphabet, pairs: Int32s, inherited: int = 0) -> None:
        """The first merges may be `inherited` from a tokenizer that this one extends."""
        super().__init__(alphabet)
        self.rules, self.inherited = MergeRules(pairs, alphabet.size), int(inherited)
        self.steps = len(pairs) - self.inherited
        if not 0 <= self.inherited <= len(pairs):
            raise WorkbenchError("It inherits more merges than it has.")

    @property
    def first_learned(self) -> int:
        """The symbol that the first step made, which is also how many tokens there were before."""
        return self.alphabet.size + self.inherited

    @property
    def pairs(self) -> Int32s:
        """The two symbols of each merge in use, the inherited ones too."""
        return self.rules.pairs[: self.inherited + self.steps]

    @property
    def merges(self) -> list[tuple[str, str]]:
        return self.rules.spelled(self.alphabet, len(self.pairs))

    @property
    @abstractmethod
    def symbols(self) -> Int32s:
        """The symbol of each token, in ascending order."""

    @property
    @abstractmethod
    def learned_counts(self) -> Int64s:
        """How many learned tokens there are after each step."""

    def after(self, steps: int) -> Self:
        """Return a copy as it was after so many steps."""
        other = copy(self)
        other.steps = steps
        return other

    def symbol_text(self, symbol: int, unknown: str | None = None) -> str:
        """Return any symbol of the history as it is shown. It need not be a token any more."""
        if symbol == UNKNOWN:
            return unknown or ""
        return symbols_text(self.alphabet, self.rules.first_parts(int(symbol), SHOWN_SYMBOLS + 1))
