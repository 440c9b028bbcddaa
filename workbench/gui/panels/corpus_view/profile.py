"""These pages show a corpus's profile: its totals, plots, words and characters."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.analysis.corpus.characters import character_name
from workbench.analysis.corpus.profile import Profile
from workbench.analysis.corpus.queries import Query, Search, word_query
from workbench.analysis.corpus.tables import (
    CHARTS,
    characters_table,
    charts,
    scripts_table,
    unspaced_note,
    words_table,
)
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import offer_row_lookup
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.charts.view import ChartView
from workbench.gui.widgets.controls import Notice, OneLine, figure, label, search_box, tooltip
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.tables import TableView
from workbench.reports.table import NO_TABLE, Table
from workbench.reports.units import COUNT, Figure
from workbench.tokenizer.search import find_texts

_FIGURES = {
    "documents": "Lines, paragraphs, files or cells, as the corpus was read.",
    "bytes": "Its size in UTF-8.",
    "characters": "Unicode code points, whitespace included.",
    "words": "The stretches of text between whitespace, with their punctuation.",
    "distinct_words": "By Unicode's word boundaries, so without punctuation. Letter case counts.",
    "words_seen_once": "The words that occur only once. New text keeps bringing more of them.",
    "duplicate_documents": "Those that repeat an earlier one exactly. See also Duplicates.",
    "blank_documents": "They hold only spaces and line ends, and do not count as duplicates.",
    "passages": "Short documents, and the paragraphs or lines of long ones.",
    "duplicate_passages": "Those that repeat an earlier one exactly. See also Duplicates.",
}
_ONE_DOCUMENT = (
    "This is one document. To plot its lines' lengths, add it with a line as a document."
)
_NOTHING_HELD_OUT = "There are too few passages to hold any out, so no unknown words are plotted."
_HINT = "Double-click to show it in the corpus."
_LONGEST_SOUGHT = 2000


class Overview(QWidget):
    """This page shows a corpus's totals and plots."""

    def __init__(self) -> None:
        super().__init__()
        self.figures = {name: label("–", "figure") for name in _FIGURES}
        figures, plots = QGridLayout(), QGridLayout()
        for at, (name, value) in enumerate(self.figures.items()):
            figures.addLayout(figure(value, name.replace("_", " "), _FIGURES[name]), *divmod(at, 5))
        self.plots = [ChartView(chart) for chart in CHARTS]
        for at, (plot, tip) in enumerate(zip(self.plots, CHARTS.values(), strict=True)):
            caption, plot.delay = label(plot.chart.title, "title"), 80 * at
            for widget in (caption, plot):
                widget.setToolTip(tooltip(tip))
            plots.addLayout(column(caption, plot), *divmod(at, 2))
        self.caveat = Notice("advice")
        self.setLayout(column(figures, self.caveat, plots, stretch=[0, 0, 1], spacing=10))

    def show_profile(self, profile: Profile | None) -> None:
        """Show the totals and plots of a profile, or none."""
        for name, shown in self.figures.items():
            shown.setText(Figure(profile.figures[name] if profile else None, COUNT).text)
        for plot, chart in zip(self.plots, charts(profile) if profile else CHARTS, strict=True):
            plot.show_chart(chart)
        caveats = []
        if profile:
            caveats = [unspaced_note(profile)]
            caveats += [_ONE_DOCUMENT] * (profile.totals.documents == 1)
            caveats += [_NOTHING_HELD_OUT] * (not profile.unknown_rate.size)
        self.caveat.say(" ".join(caveats).strip())


class _Inventory(QWidget):
    """An inventory lists what a corpus is made of. Any row of it can be shown in the corpus."""

    def __init__(self, title: str, workspace: Workspace) -> None:
        super().__init__()
        self.table, self.summary = TableView(title), OneLine("muted")
        self.table.activated.connect(lambda index: workspace.sought.emit(self._query(index.row())))
        offer_row_lookup(self.table, workspace, self._query)

    @abstractmethod
    def _query(self, at: int) -> Query: ...

    def _list(self, table: Table, summary: str, lead: Callable[[int], str] = lambda _: "") -> None:
        def describe(at: int) -> str:
            return f"{lead(at)}{table.columns[-1].description}\n{_HINT}"

        self.table.clear()
        self.table.show_table(replace(table, describe=describe))
        self.summary.setText(summary)


class WordsPage(_Inventory):
    """This page lists a corpus's words by frequency."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Words", workspace)
        self._kernels = workspace.kernels
        self._profile: Profile | None = None
        self._searcher = ViewJob(self, self._filter, self._show, when_hidden=True)
        self.search = search_box("Find a word")
        self.setLayout(column(self.search, self.table, self.summary))
        self.search.textChanged.connect(self._searcher.restart)

    def show_profile(self, profile: Profile | None) -> None:
        """List the words of a profile, or none."""
        self._profile, self.table.empty_text = profile, ""
        self._list(NO_TABLE, "")
        self._searcher.restart()

    def _query(self, at: int) -> Query:
        word = str(self.table.table.rows[at][1])
        return (
            Search(word[:_LONGEST_SOUGHT]).in_text() if word[_LONGEST_SOUGHT:] else word_query(word)
        )

    def _filter(self) -> Job[Int64s] | None:
        if self._profile and (text := self.search.text()):
            return self._kernels.first(find_texts(self._profile.words, text))
        self._show(range(len(self._profile.words) if self._profile else 0))
        return None

    def _show(self, ranks: Int64s | range) -> None:
        if (profile := self._profile) and (listed := len(profile.words)):
            distinct = profile.figures["distinct_words"]
            limit = f" Only the commonest {listed:,} are listed." * (listed < distinct)
            summary = f"{len(ranks):,} of {distinct:,} distinct words.{limit}"
            self.table.empty_text = "No word contains this text."
            self._list(words_table(profile, ranks), summary)


class CharactersPage(_Inventory):
    """This page lists a corpus's characters and scripts."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Characters", workspace)
        self.scripts = TableView("Scripts", is_selectable=False)
        self.scripts.limit_width("0" * 23)
        self.setLayout(column(row(self.table, self.scripts, stretch=[2, 1]), self.summary))

    def show_profile(self, profile: Profile | None) -> None:
        """List the characters and scripts of a profile, or none."""
        self.scripts.show_table(scripts_table(profile) if profile else NO_TABLE)
        if profile is None:
            self._list(NO_TABLE, "")
            return
        codes = profile.characters
        common = "The script “Common” has spaces, digits, punctuation and symbols."
        self._list(
            characters_table(profile),
            f"{len(codes):,} distinct characters. {common}",
            lambda at: f"U+{codes[at]:04X} {character_name(int(codes[at]))}\n",
        )

    def _query(self, at: int) -> Query:
        return Search(str(self.table.table.rows[at][0])).in_text()
