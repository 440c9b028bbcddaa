"""The sweep dialog queues runs for several algorithms and sizes."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.wording import counted
from workbench.families.catalogue import ALGORITHMS, OPTIONS
from workbench.families.settings import Settings
from workbench.gui.widgets.controls import combo, label, tooltip
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.fields import parse_sizes
from workbench.gui.widgets.layouts import column
from workbench.tokenizer.record import Source
from workbench.training.plan import Plan, sweep

_MOST_SIZES = 100


class SweepDialog(FormDialog):
    """This dialog chooses the algorithms and sizes of a sweep."""

    def __init__(
        self,
        parent: QWidget,
        corpora: Sequence[Source],
        settings: Settings,
        enqueue: Callable[[list[Plan]], object],
    ) -> None:
        super().__init__(parent, "Sweep", "Queue", lambda: enqueue(self._plans()))
        self._corpora, self._settings = corpora, settings
        self.algorithms = {name: QCheckBox(each.label) for name, each in ALGORITHMS.items()}
        for name, box in self.algorithms.items():
            box.setChecked(name == settings.algorithm)
            box.setToolTip(tooltip(ALGORITHMS[name].description))
            box.toggled.connect(self._summarise)
        sizes = (size for part in (4, 2, 1) if (size := settings.vocab_size // part) >= 300)
        self.sizes = QLineEdit(", ".join(map(str, sizes)))
        self.sizes.textChanged.connect(self._summarise)
        self.score = combo(OPTIONS["score"].choices, "Score")
        self.score.setCurrentIndex(max(self.score.findData(settings.score), 0))
        self.split = combo(
            {"": "Each algorithm's own", **OPTIONS["split"].choices}, "Pre-tokenizer"
        )
        self.summary = label(style="title")
        scope = (
            f"{ALGORITHMS[settings.algorithm].label} takes the options of the Training panel. The "
            "others share its normalizing, special tokens and held-out text."
        )
        self.form.addRow("Algorithms", column(*self.algorithms.values()))
        self.add_row("WordPiece s&core", self.score, OPTIONS["score"].advice["ratio"])
        tip = "If all share one, the algorithms differ only in how they learn."
        self.add_row("&Pre-tokenizer", self.split, tip)
        self.add_row("&Sizes", self.sizes, "Such as 2000, 8000, 32k. Each becomes an experiment.")
        self.form.addRow(label(scope, "muted", wrap=True))
        self.form.addRow(self.summary)
        self._summarise()

    @property
    def _chosen(self) -> list[str]:
        return [name for name, box in self.algorithms.items() if box.isChecked()]

    def _plans(self) -> list[Plan]:
        chosen, sizes = self._chosen, parse_sizes(self.sizes.text())
        if not (chosen and 1 <= len(sizes) <= _MOST_SIZES):
            raise WorkbenchError(f"Choose at least one algorithm, and 1 to {_MOST_SIZES} sizes.")
        split, score = self.split.currentData() or None, self.score.currentData()
        return sweep(self._corpora, self._settings, chosen, sizes, split, score=score)

    def _summarise(self) -> None:
        self.problem.say("")
        self.summary.clear()
        self.score.setEnabled(any("score" in ALGORITHMS[name].options for name in self._chosen))
        with suppress(WorkbenchError):
            plans = self._plans()
            results = counted(sum(len(plan.sizes) or 1 for plan in plans), "experiment")
            self.summary.setText(f"{results} from {counted(len(plans), 'run')}")
