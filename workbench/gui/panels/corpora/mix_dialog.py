"""The mix dialog gives several corpora their shares of the bytes, or their weights."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from workbench.base.wording import as_size
from workbench.gui.widgets.controls import combo, label
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.layouts import row, scrolling_form
from workbench.project.items import Corpus
from workbench.text.blocks import LARGEST_WEIGHT
from workbench.training.mixing import completed_shares, sample_sizes

_LONGEST_LABEL = 40
_WAYS = {"share": "Shares of the bytes", "weight": "Weights"}
_MEANINGS = {
    "share": "The corpus that runs out first is read whole, and the others are sampled.",
    "weight": "A corpus with weight 3 counts as if its text were there three times.",
}


class MixDialog(FormDialog):
    """This dialog shows beside each corpus how much of the training text it would be."""

    def __init__(
        self, parent: QWidget, corpora: Sequence[Corpus], use: Callable[[list[Corpus]], object]
    ) -> None:
        super().__init__(parent, "Mix", "Use", lambda: use(self._mixed()))
        self._corpora, self.way, self._meaning = corpora, combo(_WAYS, "Mix by"), label()
        self.weights = [QSpinBox(minimum=1, maximum=LARGEST_WEIGHT, prefix="× ") for _ in corpora]
        self.shares = [
            QDoubleSpinBox(minimum=0.1, maximum=100, decimals=1, suffix=" %") for _ in corpora
        ]
        self.outcomes = [
            label("100.0% of the bytes, 000.0 MB of 000.0 MB", "muted") for _ in corpora
        ]
        rows = QFormLayout()
        rows.setContentsMargins(0, 0, 0, 0)
        for at, corpus in enumerate(corpora):
            self.weights[at].setValue(corpus.weight)
            self.shares[at].setValue(100 * (corpus.share or 1 / len(corpora)))
            for box in (self.weights[at], self.shares[at]):
                box.setAccessibleName(corpus.name)
                box.valueChanged.connect(self._show)
            boxes = row(self.weights[at], self.shares[at], self.outcomes[at], stretch=[0, 0, 1])
            rows.addRow(label(corpus.name[:_LONGEST_LABEL]), boxes)
        self.add_row(
            "Mix &by", self.way, "Shares never repeat text, and weights never leave any out."
        )
        self.form.addRow(self._meaning)
        self.form.addRow(scrolling_form(rows))
        self.way.setCurrentIndex(any(it.weight > 1 for it in corpora))
        self.way.currentIndexChanged.connect(self._show)
        self._show()

    def _mixed(self) -> list[Corpus]:
        if self.way.currentData() == "weight":
            pairs = zip(self._corpora, self.weights, strict=True)
            return [replace(it, weight=box.value(), share=None) for it, box in pairs]
        typed = zip(self._corpora, self.shares, strict=True)
        mixed = [replace(it, weight=1, share=box.value() / 100) for it, box in typed]
        completed_shares(mixed)
        return mixed

    def _show(self) -> None:
        way, sizes = self.way.currentData(), [it.bytes for it in self._corpora]
        self._meaning.setText(_MEANINGS[way])
        if way == "share":
            used = sample_sizes(sizes, [box.value() for box in self.shares])
        else:
            used = [size * box.value() for size, box in zip(sizes, self.weights, strict=True)]
        for at, outcome in enumerate(self.outcomes):
            self.shares[at].setVisible(way == "share")
            self.weights[at].setVisible(way == "weight")
            sample = f", {as_size(used[at])} of {as_size(sizes[at])}" * (used[at] < sizes[at])
            outcome.setText(f"{used[at] / sum(used):.1%} of the bytes{sample}")
