"""The size of a text, before any tokenizer sees it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextTotals:
    bytes: int = 0
    words: int = 0
    """Separated by whitespace."""
    unspaced_bytes: int = 0
    """In scripts that are written without spaces between words."""
    documents: int = 0

    @property
    def has_spaces(self) -> bool:
        """Whether figures per word mean anything for this text."""
        return self.words > 0 and 2 * self.unspaced_bytes < self.bytes
