"""The stages of one text on its way to tokens, and back to text."""

from difflib import SequenceMatcher
from typing import NamedTuple

from workbench.reports.table import Column, Table
from workbench.tokenizer.display import BETWEEN, isolated
from workbench.tokenizer.tokens import readable


class Stages(NamedTuple):
    """One text after each stage. A library that runs a tokenizer does not tell the first two."""

    text: str
    normalized: str | None
    pre_tokens: list[str] | None
    pieces: list[str]
    with_special_tokens: list[str]
    decoded: str

    @property
    def difference(self) -> str:
        """The decoded text, with ⟦−what it lost⟧ and ⟦+what it gained⟧.

        >>> Stages("Café", None, None, [], [], "cafe").difference
        '⟦−C⟧⟦+c⟧af⟦−é⟧⟦+e⟧'
        """
        result, matcher = "", SequenceMatcher(None, self.text, self.decoded, autojunk=False)
        for kind, start, end, new_start, new_end in matcher.get_opcodes():
            old, new = self.text[start:end], self.decoded[new_start:new_end]
            result += new if kind == "equal" else f"⟦−{old}⟧" * bool(old) + f"⟦+{new}⟧" * bool(new)
        return result

    def table(self) -> Table:
        """Return a row for each stage. The last is marked if decoding changes the text."""
        is_changed = self.decoded != self.text
        stages = {
            "Text": [self.text],
            "Normalized": None if self.normalized is None else [self.normalized],
            "Pre-tokens": self.pre_tokens,
            "Pieces": self.pieces,
            "With specials": self.with_special_tokens,
            "Decoded": [self.difference],
        }
        rows = [
            (name, BETWEEN.join(isolated(readable(part.encode())) for part in parts))
            for name, parts in stages.items()
            if parts is not None
        ]
        columns = [Column("stage", "Stage", width="With specials"), Column("result", "Result")]
        return Table("Stages", columns, rows, [len(rows) - 1] * is_changed)
