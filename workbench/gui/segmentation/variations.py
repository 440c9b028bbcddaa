"""Choosing another split of the same text than the usual one."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QPushButton, QWidget

from workbench.analysis.explanations import percent
from workbench.gui.widgets import STRETCH, combo, label, row, tooltip

BEST_SPLITS = 10

_KINDS = {
    "": ("Usual split", "The split that the tokenizer gives when it is used."),
    "longest_match": (
        "Longest match",
        "Take the longest token first, in place of merging by rank.",
    ),
    "dropout": ("Dropout", "Skip each merge with the probability p."),
    "nbest": ("Best splits", "The most probable splits of the whole text."),
    "alpha": ("Sampled", "Draw a split. At α = 0 all are alike; at 1, each has its probability."),
}
_AMOUNTS = {"dropout": ("p = ", 1.0, 0.1), "alpha": ("α = ", 10.0, 0.2)}


class VariationBar(QWidget):
    """`kind` goes in the panel's heading. The bar itself shows only when that needs more."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._seed = 0
        self._offered: Sequence[str] | None = None
        self.kind = combo({}, "Which split")
        self.kind.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.amount = QDoubleSpinBox(singleStep=0.05)
        self.again = QPushButton("Draw Again")
        self.rank = combo({}, "Rank of the split")
        self.rank.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._seed_label = label(style="muted")
        self.setLayout(row(STRETCH, self._seed_label, self.amount, self.again, self.rank))
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.amount.valueChanged.connect(self.changed)
        self.rank.currentIndexChanged.connect(self.changed)
        self.again.clicked.connect(lambda: self._draw(self._seed + 1))

    def offer(self, variations: Sequence[str]) -> None:
        if variations != self._offered:
            self._offered = variations
            with QSignalBlocker(self.kind):
                self.kind.clear()
                for name, (text, _) in _KINDS.items():
                    if not name or name in variations:
                        self.kind.addItem(text, name)
            self.kind.setEnabled(bool(variations))
            with QSignalBlocker(self):
                self._show_kind()

    def options(self) -> dict[str, Any]:
        name = self.kind.currentData()
        if name in _AMOUNTS:
            return {name: self.amount.value(), "seed": self._seed}
        if name == "nbest":
            return {name: BEST_SPLITS, "rank": max(self.rank.currentIndex(), 0)}
        return {name: True} if name else {}

    def show_probabilities(self, probabilities: Sequence[float]) -> None:
        with QSignalBlocker(self.rank):
            chosen = max(self.rank.currentIndex(), 0)
            self.rank.clear()
            self.rank.addItems([f"No. {n}: {percent(p)}" for n, p in enumerate(probabilities, 1)])
            self.rank.setCurrentIndex(min(chosen, len(probabilities) - 1))

    def _show_kind(self) -> None:
        name = self.kind.currentData()
        for widget in (self.kind, self.amount, self.rank):
            widget.setToolTip(tooltip(_KINDS[name][1]))
        if name in _AMOUNTS:
            prefix, most, usual = _AMOUNTS[name]
            with QSignalBlocker(self.amount):
                self.amount.setPrefix(prefix)
                self.amount.setMaximum(most)
                self.amount.setValue(usual)
        for control in (self._seed_label, self.amount, self.again):
            control.setVisible(name in _AMOUNTS)
        self.rank.setVisible(name == "nbest")
        self.setVisible(name in (*_AMOUNTS, "nbest"))
        self._draw(0)

    def _draw(self, seed: int) -> None:
        self._seed = seed
        self._seed_label.setText(f"Seed {seed}")
        self.changed.emit()
