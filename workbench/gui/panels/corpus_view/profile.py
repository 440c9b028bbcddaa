"""These pages show a corpus's profile: its totals, plots, words and characters."""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.analysis.corpus.characters import character_name, shown_text
from workbench.analysis.corpus.document_tally import LENGTH_EDGES
from workbench.analysis.corpus.occurrences import Query, text_query
from workbench.analysis.corpus.profile import HELD_OUT_SHARE, Profile
from workbench.base.jobs import Job
from workbench.base.kernels import Floats, Int64s
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import offer_row_lookup
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.charts.view import SmallPlot
from workbench.gui.widgets.controls import Notice, OneLine, figure, label, search_box, tooltip
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.tables import Column, SectionTable, Table
from workbench.text.ragged import Ragged, ragged_bytes
from workbench.tokenizer.display import SHOWN_SYMBOLS, Section
from workbench.tokenizer.search import find_texts

_FIGURES = {
    "documents": "Lines, paragraphs, files or cells, as the corpus was read.",
    "bytes": "Its size in UTF-8.",
    "characters": "Unicode code points, whitespace included.",
    "words": "What whitespace separates, with its punctuation.",
    "distinct_words": "By Unicode's word boundaries, so without punctuation. Letter case counts.",
    "words_seen_once": "A vocabulary of whole words cannot hope to cover their like.",
    "duplicate_documents": "Those that repeat an earlier one, final line ends aside.",
    "blank_documents": "They hold only spaces and line ends, and do not count as duplicates.",
    "passages": "Short documents, and the paragraphs or lines of long ones.",
    "duplicate_passages": "Those that repeat an earlier one, final line ends aside.",
}
_UNSPACED = "This text is written mostly without spaces, so most of its “words” are letters."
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
        self.zipf = SmallPlot("Rank", "Count", logarithmic="xy")
        self.heaps = SmallPlot("Words read", "Distinct words", logarithmic="xy")
        self.lengths = SmallPlot("Characters", "Documents", logarithmic="x")
        self.unknown = SmallPlot(
            "Words in the vocabulary", "Unknown (%)", logarithmic="x", y_range=(0, 100)
        )
        titles = {
            self.zipf: ("Frequency by rank (Zipf)", "A few words are very common, and most rare."),
            self.heaps: ("Distinct words (Heaps)", "New words keep coming, however much is read."),
            self.lengths: ("Document lengths", "Each bar is about 1.4 times as wide as the last."),
            self.unknown: (
                "Unknown words in held-out text",
                f"{HELD_OUT_SHARE:.0%} of the passages are held out. This is the share of their "
                "words that is not among the commonest words of the rest.",
            ),
        }
        for at, (plot, (title, tip)) in enumerate(titles.items()):
            caption, plot.delay = label(title, "title"), 80 * at
            for widget in (caption, plot):
                widget.setToolTip(tooltip(tip))
            plots.addLayout(column(caption, plot), *divmod(at, 2))
        self.caveat = Notice("advice")
        self.setLayout(column(figures, self.caveat, plots, stretch=[0, 0, 1], spacing=10))

    def show_profile(self, profile: Profile | None) -> None:
        """Show the totals and plots of a profile, or none."""
        values = profile.figures if profile else {}
        for name, shown in self.figures.items():
            shown.setText(f"{values[name]:,}" if values else "–")
        caveats = []
        if profile is None:
            for plot in (self.zipf, self.heaps, self.lengths, self.unknown):
                plot.show_line([], [])
        else:
            sizes, rates = profile.unknown_rate
            self.zipf.show_line(*profile.zipf)
            self.heaps.show_line(*profile.heaps)
            self.unknown.show_line(sizes, 100 * rates)
            used = np.flatnonzero(profile.lengths)
            first, after = (used[0], used[-1] + 1) if len(used) else (0, 1)
            self.lengths.show_bars(profile.lengths[first:after], LENGTH_EDGES[first : after + 1])
            caveats = [_UNSPACED] * (not profile.totals.has_spaces and profile.totals.words > 0)
            caveats += [_ONE_DOCUMENT] * (profile.totals.documents == 1)
            caveats += [_NOTHING_HELD_OUT] * (not len(sizes))
        self.caveat.say(" ".join(caveats))


def _percent(share: float) -> str:
    """Format a share, and never round it to 0% or 100%."""
    text = f"{share:.2%}"
    if text == "0.00%":
        return "<0.01%"
    return ">99.99%" if text == "100.00%" and share < 1 else text


class WordsPage(QWidget):
    """This page lists a corpus's words by frequency."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._searcher = ViewJob(self, self._filter, self._show, when_hidden=True)
        self._words: Ragged = ragged_bytes([])
        self._counts: Int64s = np.zeros(0, np.int64)
        self._coverage: Floats = np.zeros(0)
        self._ranks: Int64s = np.zeros(0, np.int64)
        self._distinct = 0
        self.search = search_box("Find a word")
        self.table = Table(
            "Words",
            [
                Column("Rank", lambda at: f"{self._ranks[at] + 1:,}", "0,000,000"),
                Column("Word", lambda at: shown_text(self._word(at, SHOWN_SYMBOLS).encode())),
                Column("Count", lambda at: f"{self._counts[self._ranks[at]]:,}", "000,000,000"),
                Column(
                    "Coverage", lambda at: _percent(self._coverage[self._ranks[at]]), "Coverage"
                ),
            ],
        )
        meaning = "Coverage is the share of the text's words that are this one or a commoner one."
        self.table.rows.describe = lambda _: f"{meaning}\n{_HINT}"
        self.summary = OneLine("muted")
        self.setLayout(column(self.search, self.table, self.summary))

        self.search.textChanged.connect(self._searcher.restart)
        self.table.activated.connect(lambda index: workspace.sought.emit(self._query(index.row())))
        offer_row_lookup(self.table, workspace, self._query)

    def show_profile(self, profile: Profile | None) -> None:
        """List the words of a profile, or none."""
        self._show(np.zeros(0, np.int64))
        self._words = profile.words if profile else ragged_bytes([])
        self._distinct = profile.figures["distinct_words"] if profile else 0
        if profile:
            self._counts = profile.word_counts
            self._coverage = profile.word_coverage
        self._searcher.restart()

    def _word(self, at: int, most_characters: int) -> str:
        rank = int(self._ranks[at])
        data = self._words.rows(rank, rank + 1).compact().values[: 4 * most_characters]
        return data.tobytes().decode(errors="ignore")[:most_characters]

    def _query(self, at: int) -> Query:
        word = self._word(at, _LONGEST_SOUGHT)
        return text_query(word, is_word=len(word) < _LONGEST_SOUGHT)

    def _filter(self) -> Job[Int64s] | None:
        if text := self.search.text():
            return self._workspace.kernels.first(find_texts(self._words, text))
        self._show(np.arange(len(self._words)))
        return None

    def _show(self, ranks: Int64s) -> None:
        self.table.show_rows(0)
        self._ranks = ranks
        self.table.empty_text = "No word contains this text." if len(self._words) else ""
        self.table.show_rows(len(ranks))
        listed = len(self._words)
        limit = f" Only the commonest {listed:,} are listed." if listed < self._distinct else ""
        summary = f"{len(ranks):,} of {self._distinct:,} distinct words.{limit}"
        self.summary.setText(summary if listed else "")


class CharactersPage(QWidget):
    """This page lists a corpus's characters and scripts."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._codes: list[int] = []
        self._counts: list[int] = []
        self._coverage: list[float] = []
        self.table = Table(
            "Characters",
            [
                Column(
                    "",
                    lambda at: shown_text(chr(self._codes[at]).encode()),
                    "⟨U+0000⟩",
                    alignment="left",
                ),
                Column("Name", self._name),
                Column("Count", lambda at: f"{self._counts[at]:,}", "000,000,000"),
                Column("Coverage", lambda at: _percent(self._coverage[at]), "Coverage"),
            ],
        )
        meaning = "Coverage is the share of the text that is this character or a commoner one."
        self.table.rows.describe = lambda at: (
            f"U+{self._codes[at]:04X} {character_name(self._codes[at])}\n{meaning}\n{_HINT}"
        )
        self.scripts = SectionTable("Scripts")
        self.scripts.limit_width("0" * 23)
        self.summary = OneLine("muted")
        self.setLayout(column(row(self.table, self.scripts, stretch=[2, 1]), self.summary))

        self.table.activated.connect(lambda index: workspace.sought.emit(self._query(index.row())))
        offer_row_lookup(self.table, workspace, self._query)

    def show_profile(self, profile: Profile | None) -> None:
        """List the characters and scripts of a profile, or none."""
        self.table.show_rows(0)
        self.summary.clear()
        shares = profile.scripts.items() if profile else ()
        rows = [(script, _percent(share)) for script, share in shares]
        self.scripts.show_section(Section([("Script", None), ("Share", ">00.00%")], rows))
        if profile:
            counts = profile.character_counts
            self._codes, self._counts = profile.characters.tolist(), counts.tolist()
            self._coverage = (counts.cumsum() / max(counts.sum(), 1)).tolist()
            self.table.show_rows(len(counts))
            common = "The script “Common” has spaces, digits, punctuation and symbols."
            self.summary.setText(f"{len(counts):,} distinct characters. {common}")

    def _name(self, at: int) -> str:
        return character_name(self._codes[at]).capitalize() or f"U+{self._codes[at]:04X}"

    def _query(self, at: int) -> Query:
        return text_query(chr(self._codes[at]))
