"""The Compare tab's pages show all the tokenizers together, or two side by side."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.analysis.metrics.segmentation import Segmentation, segment
from workbench.base.jobs import Job
from workbench.gui.panels.compare.tables import curves, empty_curves
from workbench.gui.state.jobs import Measurement
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.charts.view import ChartView
from workbench.gui.widgets.controls import FontWatch, combo, label, typed_text
from workbench.gui.widgets.layouts import STRETCH, Part, Scrolling, column, holding, row
from workbench.gui.widgets.passages import Passages
from workbench.gui.widgets.tables import NO_TABLE, TableView
from workbench.gui.widgets.workers import in_turn, job_of
from workbench.project.comparing import Candidate
from workbench.project.items import Corpus
from workbench.reports.chart import Lines
from workbench.reports.table import Table

NO_TOKENIZER = "Press Train (F5), or use File ▸ Import a Tokenizer."
LONGEST_TEXT = 2000
READY_TEXTS = {
    "Numbers and dates": "7 42 127 2024 1000000 1,234,567.89 3.14159\n"
    "2031-07-04, 4/7/2031, 4 July 2031 at 09:05",
    "Code indentation": "def tally(rows):\n    for row in rows:\n        if row:\n"
    "            yield len(row)\n\treturn  # a tab",
    "Contractions": "I'm sure they'll say it isn't Sam's.\nI’m sure they’ll say it isn’t Sam’s.\n"
    "I'M SURE THEY'LL SAY IT ISN'T SAM'S.",
    "Emoji": "Well done 🙂 👍🏽 ❤️ 🎉🎉🎉\nA family 👨‍👩‍👧 and a flag 🇧🇷",
    "Spaces and case": "egg egg  egg   Egg EGG eGG\n egg.egg (egg) egg_timer eggTimer",
}


class Choice(NamedTuple):
    """A choice holds the tokenizers, the pair among them and the corpus that the pages compare."""

    candidates: Sequence[Candidate]
    pair: Sequence[Candidate]
    corpus: Corpus | None


class Page(QWidget):
    """A page of the Compare tab measures the current choice while it is visible.

    `measure` is given the list of all tokenizers, or else the two of the pair if `takes_pair`, and
    then the corpus if `needs_corpus`.
    """

    def __init__(
        self,
        workspace: Workspace,
        choice: Callable[[], Choice],
        measure: Callable[..., Job[Any]],
        *,
        takes_pair: bool = False,
        needs_corpus: bool = True,
    ) -> None:
        super().__init__()
        self._choice, self._measure = choice, measure
        self.takes_pair, self.needs_corpus = takes_pair, needs_corpus
        self.note = label(style="muted", wrap=True)
        self.measurement = Measurement(self, workspace.kernels, self._job, self._show)

    def lay_out(self, *parts: Part) -> None:
        """Stack the parts above the note. The last part takes the spare room."""
        self.setLayout(layout := column(*parts, self.note, self.measurement))
        layout.setStretch(len(parts) - 1, 1)

    @abstractmethod
    def show_result(self, result: Any) -> str:
        """Show what was measured, or nothing if the result is None, and return the note."""

    def _lack(self) -> str:
        candidates, pair, corpus = self._choice()
        if not candidates:
            return NO_TOKENIZER
        if self.takes_pair and not pair:
            return "This page sets two tokenizers side by side. Press Tokenizers to tick another."
        return "Add a corpus to measure them on." * (self.needs_corpus and corpus is None)

    def _job(self) -> Job[Any] | None:
        candidates, pair, corpus = self._choice()
        arguments = *(pair if self.takes_pair else [candidates]), *[corpus] * self.needs_corpus
        return None if self._lack() else self._measure(*arguments)

    def _show(self, result: Any) -> None:
        self.note.setText(self.show_result(result) or self._lack())


class TablePage(Page):
    """This page shows a table above its notes."""

    def __init__(self, title: str, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.table = TableView(title)
        self.table.rows.wraps_headings = True
        self.table.scroll_below("000,000" if self.takes_pair else "† 00,000,000")
        self.lay_out(self.table)

    def show_result(self, result: Table | None) -> str:
        self.table.show_table(shown := result or NO_TABLE)
        return " ".join(filter(None, shown.notes))


class CurvesPage(Page):
    """This page draws every tokenizer's size curve on one plot."""

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice, curves)
        self._charts = empty_curves()
        self.figure = combo({name: it.y_title for name, it in self._charts.items()}, "Figure")
        self.plot = ChartView(self._charts[self.figure.currentData()])
        self.lay_out(row(STRETCH, self.figure), self.plot)
        self.figure.currentIndexChanged.connect(lambda: self.show_result(self._charts))

    def show_result(self, result: dict[str, Lines] | None) -> str:
        self._charts = result or empty_curves()
        self.plot.show_chart(self._charts[self.figure.currentData()])
        return self.plot.chart.note


class TextsPage(Page):
    """This page shows one text as each tokenizer segments it."""

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice, self._segment, needs_corpus=False)
        self.ready = combo({text: name for name, text in READY_TEXTS.items()}, "Ready texts")
        self.ready.setPlaceholderText("Your own")
        self.editor = QPlainTextEdit(tabChangesFocus=True, placeholderText="Type any text.")
        self.editor.setAccessibleName("Text to compare on")
        self.editor.setAcceptDrops(False)
        FontWatch(self.editor, lambda font: self.editor.setFixedHeight(3 * font.height() + 8))
        self.editor.setPlainText(self.ready.currentData())
        self.passages = Passages()
        stack = Scrolling(holding(column(self.passages.box, STRETCH)))
        self.lay_out(row(column(self.ready, STRETCH), self.editor), stack)

        self.ready.currentIndexChanged.connect(self._use_ready_text)
        self.editor.textChanged.connect(self._follow_text)

    def _segment(self, candidates: Sequence[Candidate]) -> Job[list[tuple[str, Segmentation]]]:
        def encode(candidate: Candidate) -> tuple[str, Segmentation]:
            return candidate.name, segment(candidate.load(), text)

        text = typed_text(self.editor)[:LONGEST_TEXT]
        return in_turn(job_of(partial(encode, each), "Encoding") for each in candidates)

    def show_result(self, result: list[tuple[str, Segmentation]] | None) -> str:
        self.passages.show_all(shown := result or [])
        is_cut = any(len(it.text) == LONGEST_TEXT for _, it in shown)
        return f"Only the first {LONGEST_TEXT:,} characters are shown." * is_cut

    def _use_ready_text(self) -> None:
        if text := self.ready.currentData():
            self.editor.setPlainText(text)

    def _follow_text(self) -> None:
        self.ready.setCurrentIndex(self.ready.findData(typed_text(self.editor)))
        self.measurement.job.refresh()
