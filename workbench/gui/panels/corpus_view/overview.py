"""A corpus's figures and plots."""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.analysis.corpus.document_tally import LENGTH_EDGES
from workbench.analysis.corpus.profile import HELD_OUT_SHARE, Profile
from workbench.gui.widgets.charts.view import SmallPlot
from workbench.gui.widgets.controls import Notice, figure, label, tooltip
from workbench.gui.widgets.layouts import column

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


class Overview(QWidget):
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
