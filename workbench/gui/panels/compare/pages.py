"""The Compare tab's pages show all the tokenizers together, or two side by side."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.analysis.metrics.catalogue import BREAKDOWN, METRICS, Metrics, flags_explained
from workbench.analysis.metrics.curves import CURVES, SIZE_TITLE
from workbench.analysis.metrics.measured_curves import TokenCounts
from workbench.analysis.metrics.segmentation import Segmentation, segment
from workbench.analysis.vocabulary.differences import (
    FREQUENT_WORDS,
    disagreements,
    overlap_of,
    settings_of,
)
from workbench.base.jobs import Job, Progress
from workbench.base.wording import counted
from workbench.gui.state.jobs import Measurement
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.charts.view import ChartView
from workbench.gui.widgets.controls import FontWatch, combo, label, typed_text
from workbench.gui.widgets.layouts import STRETCH, Part, Scrolling, column, holding, row
from workbench.gui.widgets.tables import Column, Table
from workbench.gui.widgets.token_editor import Passage
from workbench.gui.widgets.workers import in_turn, job_of
from workbench.project.comparing import Trial
from workbench.project.corpora import Corpus, training_text
from workbench.project.entrants import Entrant
from workbench.project.operations import affordable_blocks
from workbench.reports.chart import Lines, Series
from workbench.reports.flags import LOSSY
from workbench.tokenizer.display import BETWEEN, token_text
from workbench.tokenizer.tokenizer import Tokenizer

NO_TOKENIZER = "Press Train (F5), or use File ▸ Import a Tokenizer."
_ROWS = METRICS | BREAKDOWN
_PLOTTED: dict[str, Callable[[Metrics, np.ndarray], np.ndarray | None]] = {
    "bytes_per_token": lambda text, tokens: text.bytes / np.maximum(tokens, 1),
    "tokens": lambda _, tokens: tokens,
    "tokens_per_word": lambda text, tokens: tokens / text.words if text.tokens_per_word else None,
}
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
    """A choice holds the tokenizers, the pair and the corpus that the pages compare."""

    entrants: Sequence[Entrant]
    pair: tuple[Entrant, Entrant] | None
    corpus: Corpus | None


class Page(QWidget):
    """A page of the Compare tab measures the current choice while it is visible."""

    tab = ""
    takes_pair = False
    needs_corpus = True
    follows_size = True

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__()
        self.workspace, self.choice = workspace, choice
        self.subject: QWidget | None = None
        """The plot or the table that the Save button saves."""
        self.note = label(style="muted", wrap=True)
        self.measurement = Measurement(self, workspace.kernels, self._job, self._show)

    def lay_out(self, *parts: Part) -> None:
        """Stack the parts above the note. The last part takes the spare room."""
        self.setLayout(layout := column(*parts, self.note, self.measurement))
        layout.setStretch(len(parts) - 1, 1)

    @abstractmethod
    def measure(self, choice: Choice) -> Job[Any]:
        """Return the job that works out what the page shows."""

    @abstractmethod
    def show_result(self, result: Any) -> None:
        """Show what `measure` returned, or nothing if the result is None."""

    def _lack(self) -> str:
        entrants, pair, corpus = self.choice()
        if not entrants:
            return NO_TOKENIZER
        if self.takes_pair and pair is None:
            return "This page sets two tokenizers side by side. Press Tokenizers to tick another."
        return "Add a corpus to measure them on." * (self.needs_corpus and corpus is None)

    def _job(self) -> Job[Any] | None:
        return None if self._lack() else self.measure(self.choice())

    def _show(self, result: Any) -> None:
        self.note.setText(self._lack())
        self.show_result(result)


def heading_for(name: str) -> str:
    """Wrap a tokenizer's name so that it fits a column's heading."""
    return "\n".join(wrap(name, 16, max_lines=3, placeholder="…"))


class Findings(NamedTuple):
    """Findings hold each tokenizer's metrics and size curve on one text."""

    trial: Trial
    entrants: Sequence[Entrant]
    metrics: list[Metrics]
    curves: list[TokenCounts]

    @property
    def note(self) -> str:
        """The note that names the text and explains the flags."""
        parts = (
            f"Measured on {self.trial.name}.",
            self.trial.warning,
            flags_explained(self.metrics),
        )
        return " ".join(filter(None, parts))


def _findings(entrants: Sequence[Entrant], choice: Choice, *, curves: bool) -> Job[Findings]:
    assert choice.corpus is not None
    trial = yield from Trial.among(entrants, choice.corpus)
    metrics = yield from in_turn(map(trial.metrics, entrants))
    by_size = yield from in_turn(map(trial.curve, entrants if curves else ()))
    return Findings(trial, entrants, metrics, by_size)


class FiguresPage(Page):
    """This page shows every metric of every tokenizer in one table."""

    tab = "Figures"

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice)
        self.subject = self.table = Table("Metrics", [])
        self.table.scroll_below("† 00,000,000")
        self.table.rows.describe = self._describe
        self.lay_out(self.table)

    def measure(self, choice: Choice) -> Job[Findings]:
        return _findings(choice.entrants, choice, curves=False)

    def show_result(self, result: Findings | None) -> None:
        if result is None:
            self.table.set_columns([])
            return
        labels = ["Size", *(metric.label for metric in _ROWS.values()), "Lossy"]
        widest = max(labels, key=self.fontMetrics().horizontalAdvance)
        names = Column("Metric", labels.__getitem__, widest, alignment="left")
        self.table.set_columns([names, *map(_column, result.entrants, result.metrics)])
        self.table.show_rows(len(labels))
        hint = " Press Tokenizers to show others beside it." * (len(result.entrants) == 1)
        self.note.setText(result.note + hint)

    def _describe(self, at: int) -> str:
        lossy = "Whether 0.5% or more of its tokens are unknown, or of the text is lost."
        return ["How many tokens it has.", *(it.description for it in _ROWS.values()), lossy][at]


def _column(entrant: Entrant, measured: Metrics) -> Column:
    values = [entrant.size, *(getattr(measured, name) for name in _ROWS), measured.lossy]
    figures = (
        metric.text(getattr(measured, name), measured.flag) for name, metric in _ROWS.items()
    )
    texts = [f"{entrant.size:,}", *figures, "yes" if measured.lossy else "no"]
    saved = [text if isinstance(it, bool) else it for it, text in zip(values, texts, strict=True)]
    return Column(
        heading_for(entrant.name), texts.__getitem__, alignment="right", value=saved.__getitem__
    )


class CurvesPage(Page):
    """This page draws every tokenizer's size curve on one plot."""

    tab, follows_size = "Curves", False

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice)
        self._findings: Findings | None = None
        self.figure = combo({name: CURVES[name].label for name in _PLOTTED}, "Figure")
        self.subject = self.plot = ChartView(self._chart())
        self.lay_out(row(STRETCH, self.figure), self.plot)
        self.figure.currentIndexChanged.connect(lambda: self.plot.show_chart(self._chart()))

    def measure(self, choice: Choice) -> Job[Findings]:
        return _findings([entrant.whole for entrant in choice.entrants], choice, curves=True)

    def show_result(self, result: Findings | None) -> None:
        self._findings = result
        self.plot.show_chart(self._chart())
        if result:
            self.note.setText(result.note)

    def _chart(self) -> Lines:
        name, found, series = self.figure.currentData(), self._findings, []
        each = zip(found.entrants, found.metrics, found.curves, strict=True) if found else ()
        for colour, (entrant, measured, (sizes, tokens)) in enumerate(each):
            if (values := _PLOTTED[name](measured, np.array(tokens))) is not None:
                title, is_lossy = f"{entrant.name} {measured.flag}".strip(), measured.flag == LOSSY
                series.append(
                    Series(title, sizes, values, colour, "dashed" if is_lossy else "solid")
                )
        curve, note = CURVES[name], found.note if found else ""
        axes = "xy" if curve.logarithmic else "x"
        return Lines(f"{curve.label} compared", SIZE_TITLE, curve.label, series, axes, note=note)


class TextsPage(Page):
    """This page shows one text as each tokenizer segments it."""

    tab, needs_corpus = "Texts", False

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice)
        self.ready = combo({text: name for name, text in READY_TEXTS.items()}, "Ready texts")
        self.ready.setPlaceholderText("Your own")
        self.editor = QPlainTextEdit(tabChangesFocus=True, placeholderText="Type any text.")
        self.editor.setAccessibleName("Text to compare on")
        self.editor.setAcceptDrops(False)
        FontWatch(self.editor, lambda font: self.editor.setFixedHeight(3 * font.height() + 8))
        self.editor.setPlainText(self.ready.currentData())
        self.passages: list[Passage] = []
        self._stack = column(STRETCH)
        self.lay_out(row(column(self.ready, STRETCH), self.editor), Scrolling(holding(self._stack)))

        self.ready.currentIndexChanged.connect(self._use_ready_text)
        self.editor.textChanged.connect(self._follow_text)

    def measure(self, choice: Choice) -> Job[list[tuple[str, Segmentation]]]:
        def encode(entrant: Entrant) -> tuple[str, Segmentation]:
            return entrant.name, segment(entrant.load(), text)

        text = typed_text(self.editor)[:LONGEST_TEXT]
        return in_turn(job_of(partial(encode, each), "Encoding") for each in choice.entrants)

    def show_result(self, result: list[tuple[str, Segmentation]] | None) -> None:
        shown = result or []
        while len(self.passages) < len(shown):
            self.passages.append(Passage())
            self._stack.insertWidget(len(self.passages) - 1, self.passages[-1])
        for number, passage in enumerate(self.passages):
            passage.setVisible(number < len(shown))
            if number < len(shown):
                passage.show_tokens(*shown[number])
        if shown and len(shown[0][1].text) == LONGEST_TEXT:
            self.note.setText(f"Only the first {LONGEST_TEXT:,} characters are shown.")

    def _use_ready_text(self) -> None:
        if text := self.ready.currentData():
            self.editor.setPlainText(text)

    def _follow_text(self) -> None:
        self.ready.setCurrentIndex(self.ready.findData(typed_text(self.editor)))
        self.measurement.job.refresh()


class Listing(NamedTuple):
    """A listing holds the columns of a page's table, its number of rows, and its note."""

    columns: Sequence[Column]
    rows: int
    note: str


class PairPage(Page):
    """A pair page shows one table about two tokenizers."""

    takes_pair = True
    title = ""

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice)
        self.subject = self.table = Table(self.title, [])
        self.table.rows.describe = self._describe
        self.lay_out(self.table)

    def show_result(self, result: Listing | None) -> None:
        self.table.set_columns(result.columns if result else [])
        if result:
            self.table.show_rows(result.rows)
            self.note.setText(result.note)

    def _describe(self, row: int) -> str:
        return "\n".join(column.text(row) for column in self.table.rows.columns)


class SettingsPage(PairPage):
    """This page lists the settings on which two tokenizers differ."""

    tab, title, needs_corpus = "Settings", "Settings that differ", False

    def measure(self, choice: Choice) -> Job[Listing]:
        assert choice.pair is not None
        yield Progress("Loading")
        first, second = map(_settings, choice.pair)
        names = [name for name in first | second if first.get(name) != second.get(name)]

        def column(entrant: Entrant, settings: dict[str, str]) -> Column:
            return Column(heading_for(entrant.name), lambda at: settings.get(names[at], "–"))

        columns = [Column("Setting", names.__getitem__), *map(column, choice.pair, (first, second))]
        same = counted(len(first | second) - len(names), "setting")
        note = f"They agree on {same}. A dash means that it does not apply, or is not known."
        return Listing(columns, len(names), note)


def _settings(entrant: Entrant) -> dict[str, str]:
    corpora = training_text(entrant.sources)
    return ({"Corpora": corpora} if corpora else {}) | settings_of(entrant.load())


class TokensPage(PairPage):
    """This page lists the tokens that two tokenizers share, and those that only one has."""

    tab, title, needs_corpus = "Tokens", "Shared and unique tokens", False

    def measure(self, choice: Choice) -> Job[Listing]:
        assert choice.pair is not None
        first, second = choice.pair
        overlap = yield from overlap_of(first.load(), second.load())

        def column(title: str, tokenizer: Tokenizer, ids: list[int]) -> Column:
            heading = f"{heading_for(title)}\n({len(ids):,})"
            return Column(
                heading,
                lambda at: token_text(tokenizer.vocabulary, ids[at]) if at < len(ids) else "",
            )

        columns = [
            column(f"Only in {first.name}", first.load(), overlap.only_first),
            column("Shared", first.load(), overlap.shared),
            column(f"Only in {second.name}", second.load(), overlap.only_second),
        ]
        note = (
            "Each list is in the order of the ids. Tokens match by their text and place in a word: "
            "WordPiece's “the” is the others' “·the”, and its “##s” is their “s”."
        )
        return Listing(columns, max(map(len, overlap)), note)


class WordsPage(PairPage):
    """This page lists the frequent words that two tokenizers split differently."""

    tab, title = "Words", "Words split differently"

    def measure(self, choice: Choice) -> Job[Listing]:
        assert choice.pair is not None
        assert choice.corpus is not None
        first, second = choice.pair
        blocks = affordable_blocks(first.database, [choice.corpus])
        found = yield from disagreements(first.load(), second.load(), blocks)

        def column(entrant: Entrant, splits: list[list[int]]) -> Column:
            def text(at: int) -> str:
                return BETWEEN.join(token_text(entrant.load(), token) for token in splits[at])

            return Column(heading_for(entrant.name), text)

        columns = [
            Column("Word", lambda at: found[at].word, "x" * 16, alignment="left"),
            Column("Count", lambda at: f"{found[at].times:,}", "000,000"),
            column(first, [each.first for each in found]),
            column(second, [each.second for each in found]),
        ]
        note = (
            f"Of up to {FREQUENT_WORDS:,} most frequent words in “{choice.corpus.name}”, they "
            f"split {len(found):,} differently. Those with the most differing cuts come first."
        )
        return Listing(columns, len(found), note)
