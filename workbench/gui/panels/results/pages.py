"""The pages below the grid show the figure, and what the selected rows make of a text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QByteArray, QEvent, QRectF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.analysis.comparison import morphemes, views
from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.measurement import Text
from workbench.analysis.comparison.report import sample_line
from workbench.analysis.comparison.results import Results
from workbench.analysis.metrics.segmentation import Segmentation, segment
from workbench.base.jobs import Job
from workbench.gui.state.jobs import KernelLoader, Measurement
from workbench.gui.widgets.controls import FontWatch, Notice, combo, typed_text
from workbench.gui.widgets.layouts import (
    STRETCH,
    Part,
    Scrolling,
    bring_to_front,
    column,
    holding,
    row,
)
from workbench.gui.widgets.passages import Passages
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.theme import RESTYLING, current_theme
from workbench.gui.widgets.workers import in_turn, job_of
from workbench.reports.panels import Colours
from workbench.reports.table import NO_TABLE, Table

LONGEST_TEXT = 2000
_MOST_SEGMENTED = 12
READY_TEXTS = {
    "From the column": "",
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
    """What the pages show: the rows that pass the filter, those selected, a text and a metric."""

    results: Results
    selected: Sequence[Entry]
    text: Text | None
    metric: str


class Page(QWidget):
    """A page works while it is visible, and again whenever what it depends on changes."""

    def __init__(self, kernels: KernelLoader, choice: Callable[[], Choice]) -> None:
        super().__init__()
        self._choice, self._subject = choice, object()
        self.note = Notice("muted")
        self.measurement = Measurement(self, kernels, self.job, self.show_result)

    def follow(self) -> None:
        """Start again if the choice is another in a way that matters to the page."""
        if (subject := self.depends_on(self._choice())) != self._subject:
            self._subject = subject
            self.measurement.job.reset()

    def depends_on(self, choice: Choice) -> object:
        """Return the part of a choice that the page shows."""
        return [(it, it.name) for it in choice.selected], choice.text and choice.text.key

    def job(self) -> Job[Any] | None:
        """Return the work for the present choice, if there is any."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        """Show what `job` returned, or nothing if the result is None."""
        raise NotImplementedError

    def lay_out(self, *parts: Part) -> None:
        """Stack the parts above the note. The last part takes the spare room."""
        self.setLayout(
            layout := column(*parts, row(self.note, self.measurement, stretch=[1]), spacing=3)
        )
        layout.setStretch(len(parts) - 1, 1)


class Drawing(QWidget):
    """This widget shows an SVG at its own size."""

    def __init__(self) -> None:
        super().__init__()
        self.renderer = QSvgRenderer(self)

    def show_svg(self, svg: str) -> None:
        """Show another drawing."""
        self.renderer.load(QByteArray(svg.encode()))
        self.setMinimumHeight(max(self.renderer.defaultSize().height(), 0))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            size = self.renderer.defaultSize()
            self.renderer.render(painter, QRectF(0, 0, size.width(), size.height()))


class FigurePage(Page):
    """This page has a panel for each text, and a line for each algorithm."""

    def __init__(self, kernels: KernelLoader, choice: Callable[[], Choice]) -> None:
        super().__init__(kernels, choice)
        self.drawing = Drawing()
        self.drawing.setAccessibleName("Figure")
        self.setLayout(column(Scrolling(self.drawing), self.note, self.measurement))
        # Drawing is too quick to need a line for its progress.
        self.measurement.hide()
        # Drawing waits a moment, or it would slow down the grid's own repainting.
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self.measurement.job.refresh)

    def follow(self) -> None:
        if (subject := self.depends_on(self._choice())) != self._subject:
            self._subject = subject
            self._soon.start()

    def depends_on(self, choice: Choice) -> object:
        results, names = choice.results, {(it, it.name) for it in choice.results.entries}
        is_whole = all(results.of(it, None) for it in results.entries)
        return names, self._in_view(choice), results.reference, is_whole, choice.metric

    def _in_view(self, choice: Choice) -> Sequence[Text]:
        """Return as many texts as fit in one row of panels, with the current one among them."""
        texts, fit = choice.results.texts, max(self.width() // (7 * self.fontMetrics().height()), 1)
        place = texts.index(choice.text) if choice.text in texts else 0
        first = max(min(place - place % fit, len(texts) - fit), 0)
        return texts[first : first + fit]

    def job(self) -> Job[str] | None:
        choice, theme = self._choice(), current_theme()
        results, metric = replace(choice.results, texts=self._in_view(choice)), choice.metric
        colours = Colours(theme.text, theme.muted, theme.border, theme.series)
        room = self.width() - 12, colours, self.height() - 4, 0.66 * self.fontMetrics().height()
        has_cells = results.entries and results.texts
        return job_of(lambda: views.panels(results, metric).svg(*room) if has_cells else "")

    def show_result(self, result: str | None) -> None:
        self.drawing.setVisible(bool(result))
        if result:
            self.drawing.show_svg(result)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.measurement.job.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in RESTYLING and "drawing" in vars(self):
            self.measurement.job.refresh()


class PairPage(Page):
    """This page has a table that sets two selected rows side by side."""

    def __init__(
        self,
        title: str,
        work: Callable[[Entry, Entry, Text], Job[Table]],
        kernels: KernelLoader,
        choice: Callable[[], Choice],
    ) -> None:
        super().__init__(kernels, choice)
        self._work, self.table = work, TableView(title)
        self.lay_out(self.table)

    def job(self) -> Job[Table] | None:
        _, selected, text, _ = self._choice()
        is_pair = len(selected) == 2
        self.table.empty_text = "" if is_pair else "Select two rows: hold Ctrl, and click them."
        return self._work(selected[0], selected[1], text) if is_pair and text else None

    def show_result(self, result: Table | None) -> None:
        self.table.show_table(shown := result or NO_TABLE)
        self.note.say(" ".join(shown.notes))


class MorphemePage(Page):
    """This page scores the rows' cuts against a gold file."""

    def __init__(self, kernels: KernelLoader, choice: Callable[[], Choice]) -> None:
        super().__init__(kernels, choice)
        self._path: Path | None = None
        self.scores: Sequence[morphemes.MorphemeScores] = ()
        invitation = "Choose a gold file with Results ▸ Score Morphemes."
        self.table = TableView("Morpheme boundaries", invitation)
        self.lay_out(self.table)

    def use(self, path: Path) -> None:
        """Score against this gold file."""
        self._path = path
        bring_to_front(self)
        self.measurement.job.reset()

    def depends_on(self, choice: Choice) -> object:
        return {(it, it.name) for it in choice.results.entries}

    def job(self) -> Job[list[morphemes.MorphemeScores]] | None:
        def score_all(path: Path) -> Job[list[morphemes.MorphemeScores]]:
            gold = morphemes.read_gold(path)
            return (yield from in_turn(morphemes.score(it.name, it.load(), gold) for it in entries))

        entries = self._choice().results.entries
        return score_all(self._path) if self._path else None

    def show_result(self, result: Sequence[morphemes.MorphemeScores] | None) -> None:
        self.scores = result or ()
        table = morphemes.morpheme_table(self.scores)
        self.table.show_table(replace(table, marked=[at for at, _ in table.best]))
        self.note.say(" ".join(table.notes) * bool(result))


class TextsPage(Page):
    """This page shows one text as each selected row segments it."""

    def __init__(self, kernels: KernelLoader, choice: Callable[[], Choice]) -> None:
        super().__init__(kernels, choice)
        self.ready = combo({text: name for name, text in READY_TEXTS.items()}, "Ready texts")
        self.ready.setPlaceholderText("Your own")
        self.editor = QPlainTextEdit(tabChangesFocus=True, placeholderText="Or type any text.")
        self.editor.setAccessibleName("Text to compare on")
        self.editor.setAcceptDrops(False)
        FontWatch(self.editor, lambda font: self.editor.setFixedWidth(12 * font.height()))
        self.passages = Passages()
        stack = Scrolling(holding(column(self.passages.box, STRETCH)))
        self.lay_out(row(column(self.ready, self.editor), stack, stretch=[0, 1]))

        self.ready.activated.connect(lambda: self.editor.setPlainText(self.ready.currentData()))
        self.editor.textChanged.connect(self._follow_text)

    def job(self) -> Job[list[tuple[str, Segmentation]]] | None:
        def encode(entry: Entry) -> tuple[str, Segmentation]:
            return entry.name, segment(entry.load(), typed or (sample_line(text) if text else ""))

        (_, selected, text, _), typed = self._choice(), typed_text(self.editor)[:LONGEST_TEXT]
        return in_turn(job_of(partial(encode, it), "Encoding") for it in selected[:_MOST_SEGMENTED])

    def show_result(self, result: list[tuple[str, Segmentation]] | None) -> None:
        self.passages.show_all(shown := result or [])
        count, is_cut = (
            len(self._choice().selected),
            any(len(it.text) == LONGEST_TEXT for _, it in shown),
        )
        notes = {
            "Select rows to see how they segment the text.": not count,
            f"Only the first {_MOST_SEGMENTED} rows are shown.": count > _MOST_SEGMENTED,
            f"Only the first {LONGEST_TEXT:,} characters are shown.": is_cut,
        }
        self.note.say(" ".join(filter(notes.get, notes)))

    def _follow_text(self) -> None:
        self.ready.setCurrentIndex(self.ready.findData(typed_text(self.editor)))
        self.measurement.job.refresh()
