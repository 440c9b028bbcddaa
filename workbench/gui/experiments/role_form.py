"""Giving special tokens their roles in an export."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from workbench.gui.widgets import chooser, label, tooltip
from workbench.tokenizer.roles import USUAL_NAMES
from workbench.tokenizer.tokenizer import Tokenizer

_MOST_OFFERED = 2000
_TIPS = {
    "unknown": "Stands for text that the vocabulary cannot spell.",
    "padding": "Fills up the shorter texts of a batch.",
    "start": "Marks the start of a text.",
    "end": "Marks the end of a text.",
    "mask": "Hides a token that a model is to guess.",
}


class RoleForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tokens = {
            role: chooser(f"{role.capitalize()} token", _TIPS[role], 9) for role in USUAL_NAMES
        }
        self.added = {role: QCheckBox("Add it") for role in ("start", "end")}
        self._can_add = True
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for at, (role, box) in enumerate(self.tokens.items()):
            box.currentIndexChanged.connect(self._enable)
            grid.addWidget(box, 0, at)
            grid.addWidget(label(role, "muted"), 1, at)
            if added := self.added.get(role):
                added.setAccessibleName(f"Add the {role} token")
                added.setToolTip(tooltip("To every text, as BERT does. Only Hugging Face's can."))
                grid.addWidget(added, 2, at)

    def show_roles(self, tokenizer: Tokenizer) -> None:
        roles, fixed = tokenizer.roles, tokenizer.reserved.unknown
        for role, box in self.tokens.items():
            chosen = getattr(roles, role)
            box.clear()
            box.addItem("None", "")
            offered = [*tokenizer.reserved.special_tokens[:_MOST_OFFERED], *filter(None, [chosen])]
            for token in dict.fromkeys(offered):
                box.addItem(token, token)
            box.setCurrentIndex(box.findData(chosen or ""))
        self.tokens["unknown"].setEnabled(fixed is None)
        self.added["start"].setChecked(roles.add_start)
        self.added["end"].setChecked(roles.add_end)

    def allow_adding(self, can_add: bool) -> None:
        self._can_add = can_add
        self._enable()

    def changes(self) -> dict[str, Any]:
        added = {
            f"add_{role}": it.isEnabled() and it.isChecked() for role, it in self.added.items()
        }
        return {role: box.currentData() for role, box in self.tokens.items()} | added

    def _enable(self) -> None:
        for role, added in self.added.items():
            added.setEnabled(self._can_add and bool(self.tokens[role].currentData()))
