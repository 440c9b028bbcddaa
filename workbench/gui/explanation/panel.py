"""The reason for what was last clicked: a word's split, or a step of the history."""

from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from workbench.analysis.explanations import Explanation, explain_word_at
from workbench.analysis.histories import History
from workbench.gui.explanation.lattice import LatticeView
from workbench.gui.tables import SectionTable
from workbench.gui.widgets import STRETCH, OneLine, column, label
from workbench.gui.workers import Worker, job_of
from workbench.gui.workspace import Workspace

_INVITATION = Explanation(
    "", "Click a word to see why it is split so, or a step of the history to see why it won.", []
)


class ExplanationPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._worker = Worker(self)
        self._word: tuple[str, int] | None = None
        self.title, self.note = OneLine("title"), label(style="muted", wrap=True)
        self.lattice = LatticeView()
        self._lattice_area = QScrollArea(widgetResizable=True)
        self._lattice_area.setFrameShape(QFrame.Shape.NoFrame)
        self._lattice_area.setWidget(self.lattice)
        self.tables = [SectionTable("Explanation"), SectionTable("More of the explanation")]
        parts = (self._lattice_area, *self.tables)
        self.setLayout(layout := column(self.title, self.note, *parts, STRETCH))
        for part, share in zip(parts, (150, 100, 100), strict=True):
            part.setMinimumHeight(3 * self.fontMetrics().height())
            layout.setStretchFactor(part, share)

        workspace.word_chosen.connect(self._choose_word)
        workspace.step_chosen.connect(self._explain_step)
        workspace.selection_changed.connect(self._forget_step)
        workspace.size_changed.connect(self._explain_word)
        self._show(None)

    def _choose_word(self, text: str, position: int) -> None:
        self._word = text, position
        self._explain_word()

    def _explain_word(self) -> None:
        tokenizer, word = self._workspace.sized, self._word
        if tokenizer and word:
            job = job_of(lambda: explain_word_at(tokenizer, *word))
            # A pattern that runs away on this text is reported by the segmentation already.
            self._worker.replace(
                self._workspace.kernels.then(job, tokenizer.algorithm),
                self._show,
                lambda error: self._show(Explanation("", str(error), [])),
            )

    def _explain_step(self, history: History, step: int) -> None:
        self._word = None
        self._worker.cancel()
        self._show(history.details(step))

    def _forget_step(self) -> None:
        self._worker.cancel()
        self._show(None)

    def _show(self, explanation: Explanation | None) -> None:
        shown = explanation or _INVITATION
        for widget, text in ((self.title, shown.title), (self.note, shown.note)):
            widget.setText(text)
            widget.setVisible(bool(text))
        self.lattice.show_edges(shown.lattice)
        self._lattice_area.setVisible(bool(shown.lattice))
        for number, table in enumerate(self.tables):
            table.setVisible(number < len(shown.sections))
            if number < len(shown.sections):
                table.show_section(shown.sections[number])
