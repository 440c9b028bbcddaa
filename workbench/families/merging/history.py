"""A history of merges, as a table."""

from workbench.families.merging.rules import MergeRules
from workbench.tokenizer.display import SHOWN_SYMBOLS, symbols_text
from workbench.tokenizer.tokenizer import Tokenizer


def merged_text(tokenizer: Tokenizer, rules: MergeRules, symbol: int) -> str:
    """Of a symbol of the history, which need not be in the vocabulary any more."""
    return symbols_text(tokenizer, rules.first_parts(symbol, SHOWN_SYMBOLS + 1))
