"""The Why panel explains what was last clicked: a word's split, or a step of the history."""

from itertools import zip_longest
from typing import Any

from PySide6.QtWidgets import QFrame, QScrollArea

from workbench.analysis.metrics.segmentation import explain_with_stages
from workbench.base.jobs import Job
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, State
from workbench.gui.widgets.charts.lattice import LatticeView
from workbench.gui.widgets.controls import Notice, OneLine
from workbench.gui.widgets.layouts import STRETCH, column
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import job_of
from workbench.reports.table import NO_TABLE
from workbench.tokenizer.display import Explanation
from workbench.tokenizer.history import History

_INVITATION = "Click a word to see why it is split so, or a step of the history to see why it won."
_TABLE_NAMES = "Explanation", "More of the explanation"


class ExplanationPanel(Panel):
    """This panel shows an explanation as a note, a lattice and tables."""

    heading = "Why"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._worker = ViewJob(self, self._explain_word, self._show, self._clear, when_hidden=True)
        self._word: tuple[str, int] | None = None
        self.title, self.note = OneLine("title"), Notice("muted")
        self.lattice = LatticeView()
        self._lattice_area = QScrollArea(widgetResizable=True)
        self._lattice_area.setFrameShape(QFrame.Shape.NoFrame)
        self._lattice_area.setWidget(self.lattice)
        self.tables = [TableView(name, is_selectable=False) for name in _TABLE_NAMES]
        parts = (self._lattice_area, *self.tables)
        self.setLayout(layout := column(self.title, self.note, *parts, STRETCH))
        for part, share in zip(parts, (150, 100, 100), strict=True):
            part.setMinimumHeight(3 * self.fontMetrics().height())
            layout.setStretchFactor(part, share)

        workspace.word_chosen.connect(self._choose_word)
        workspace.step_chosen.connect(self._explain_step)
        workspace.selection_changed.connect(self._worker.stop)
        workspace.size_changed.connect(self._worker.restart)
        self._show(None)

    def _choose_word(self, text: str, position: int) -> None:
        self._word = text, position
        self._worker.restart()

    def _explain_word(self) -> Job[Explanation | None] | None:
        tokenizer, word = self._workspace.sized, self._word
        if not (tokenizer and word):
            return None
        job = job_of(lambda: explain_with_stages(tokenizer, *word))
        return self._workspace.kernels.then(job, tokenizer.algorithm)

    def _clear(self, reason: str) -> None:
        self._show(Explanation("", reason) if reason else None)

    def _explain_step(self, history: History[Any], step: int) -> None:
        self._word = None
        self._worker.cancel()
        self._show(history.details(step))

    def _show(self, explanation: Explanation | None) -> None:
        shown = explanation or Explanation("", _INVITATION)
        self.title.setText(shown.title)
        self.title.setVisible(bool(shown.title))
        self.note.say(shown.note)
        self.lattice.show_lattice(shown.lattice)
        self._lattice_area.setVisible(bool(shown.lattice.edges))
        for view, table in zip_longest(self.tables, shown.tables):
            view.setVisible(table is not None)
            view.clear()
            view.show_table(table or NO_TABLE)
            rows = len(table.rows) + 1 if table else 0
            view.setMaximumHeight(rows * view.verticalHeader().defaultSectionSize() + 12)
