"""The Segment tab shows typed text with its tokens and totals at the current size."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QPushButton, QWidget

from workbench.analysis.metrics.segmentation import Segmentation
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, Saved, State, offer_lookup, offer_row_lookup
from workbench.gui.widgets.commands import go_to, on_off
from workbench.gui.widgets.controls import (
    Notice,
    button,
    combo,
    figure,
    heading,
    label,
    refill,
    tooltip,
)
from workbench.gui.widgets.layouts import STRETCH, column, row
from workbench.gui.widgets.tables import Column, Table
from workbench.gui.widgets.token_editor import TokenEditor, segment_with_spans
from workbench.reports.flags import flagged
from workbench.tokenizer.display import token_text

EXAMPLE = (
    "A tokenizer decides what a model gets to read. Common words stay whole, while "
    "unfamiliarities such as Llanfairpwll or 3.14159 fall apart.\n"
    "Type or paste your own text here."
)

_LONGEST_SAVED = 10_000
_NO_TOKENIZER = "Press Train (F5), and this text will be shown as tokens."
_FIGURES = {
    "tokens": "How many tokens this text takes.",
    "bytes per token": "Its size in UTF-8, divided by its tokens. Higher is better.",
    "tokens per word": "Words are what spaces separate; not shown for scripts without spaces.",
    "unknown": "Tokens that stand for text which the vocabulary cannot spell. That text is lost.",
    "round trip": "Whether the tokens decode to exactly this text. Some tokenizers lose spacing.",
}
BEST_SPLITS = 10
_KINDS = {
    "": ("Usual split", "The split that the tokenizer gives when it is used."),
    "longest_match": (
        "Longest match",
        "Take the longest token first, in place of merging by rank.",
    ),
    "dropout": ("Dropout", "Skip each merge with the probability p."),
    "nbest": ("Best splits", "The most probable splits of the whole text."),
    "alpha": ("Sampled", "Draw a split. At α = 0 all are alike; at 1, each has its probability."),
}
_AMOUNTS = {"dropout": ("p = ", 1.0, 0.1), "alpha": ("α = ", 10.0, 0.2)}


class SegmentationPanel(Panel):
    """This panel holds the text editor, the list of tokens and the totals."""

    is_explained = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._worker = ViewJob(self, self._segment, self._show, self._clear, when_hidden=True)
        self._is_edited = False
        self.editor = TokenEditor()
        self.editor.setPlainText(EXAMPLE)
        self.tokens = Table(
            "Tokens", [Column("Token", self._token), Column("Id", self._id, "000,000")]
        )
        self.tokens.limit_width("x" * 27)
        self.tokens.hide_columns_below("0" * 6)
        self.tokens.colours = lambda row, theme: (theme.text, self.editor.colour_of(row, theme))
        self.tokens.rows.describe = self._describe
        spaces, ids = "Show spaces, tabs and line ends.", "List the tokens with their ids."
        switches = state.commands.add(
            "display",
            on_off("&Whitespace", self.editor.show_whitespace, "Ctrl+Shift+W", spaces, False),
            on_off("Token &List", self.tokens.setVisible, "Ctrl+L", ids, True),
        )
        state.commands.add("go to", go_to("&Text", self.editor, "Ctrl+J"))
        state.saved["text"] = Saved(
            lambda: self.editor.text()[:_LONGEST_SAVED],
            lambda text: self.editor.setPlainText(text or EXAMPLE),
        )
        self.variations = VariationBar()
        self.hint = Notice("muted")
        self.figures = {name: label("–", "figure") for name in _FIGURES}
        figures = (figure(value, name, _FIGURES[name]) for name, value in self.figures.items())
        buttons = map(button, (*switches, state.commands["display/Plot"]))
        title = row(heading("Segmentation"), STRETCH, self.variations.kind, *buttons)
        text = row(self.editor, self.tokens, stretch=[2, 1])
        totals = row(*figures, STRETCH, spacing=22)
        self.lay_out(column(title, self.variations, text, self.hint, totals))

        self.editor.textChanged.connect(self._text_changed)
        self.editor.token_chosen.connect(self.tokens.scroll_to_centre)
        self.editor.word_chosen.connect(workspace.word_chosen)
        self.variations.changed.connect(self._update)
        self.tokens.rows_chosen.connect(self._mark)
        offer_lookup(self.editor, workspace, self.editor.query)
        offer_row_lookup(self.tokens, workspace, self.editor.query_for)
        workspace.selection_changed.connect(self._worker.cancel)
        workspace.size_changed.connect(self._update)
        self._update()

    def _text_changed(self) -> None:
        self._is_edited = True
        self._update()

    def _update(self) -> None:
        tokenizer = self._workspace.sized
        self.variations.offer(tokenizer.spec.model.variations if tokenizer else ())
        if tokenizer and tokenizer.limitation:
            self.variations.kind.setToolTip(
                tooltip(f"{tokenizer.limitation}, and it splits one way.")
            )
        if tokenizer is None:
            self._clear(self._workspace.invitation(_NO_TOKENIZER))
        self._worker.refresh()

    def _segment(self) -> Job[tuple[Segmentation, Int64s]] | None:
        if (tokenizer := self._workspace.sized) is None:
            return None
        self._is_edited = False
        job = segment_with_spans(tokenizer, self.editor.text(), self.variations.options())
        return self._workspace.kernels.then(job, tokenizer.algorithm)

    def _show(self, result: tuple[Segmentation, Int64s]) -> None:
        segmentation, spans = result
        if not self._is_edited:
            self.editor.show_tokens(segmentation, spans)
            self.tokens.show_rows(len(segmentation.ids))
            self.variations.show_probabilities(segmentation.probabilities)
            totals = segmentation.evaluation
            for name, text in {
                "tokens": f"{totals.tokens:,}",
                "unknown": f"{totals.unknown:,}",
                "bytes per token": _ratio(totals.bytes_per_token, totals.flag),
                "tokens per word": _ratio(totals.tokens_per_word, totals.flag),
                "round trip": "Exact" if segmentation.is_exact else "Changed",
            }.items():
                self.figures[name].setText(text)
            is_shared = len(spans) < len(segmentation.ids)
            hint = "Dotted characters take several tokens each." * is_shared
            if unshown := len(self.editor.unshown):
                hint = f"{unshown:,} more characters are not shown, but are counted and listed."
            self.hint.say(hint)

    def _clear(self, reason: str) -> None:
        self.tokens.show_rows(0)
        self.editor.clear_tokens()
        self.hint.say(reason)
        for value in self.figures.values():
            value.setText("–")

    def _mark(self, rows: list[int]) -> None:
        if rows:
            self.editor.mark_token(rows[0])

    def _token(self, row: int) -> str:
        shown = self.editor.segmentation
        return token_text(shown.tokenizer.vocabulary, int(shown.ids[row])) if shown else ""

    def _id(self, row: int) -> str:
        return str(self.editor.segmentation.ids[row]) if self.editor.segmentation else ""

    def _describe(self, row: int) -> str:
        if (shown := self.editor.segmentation) is None:
            return ""
        token = shown.tokenizer.vocabulary.token(int(shown.ids[row]), most_symbols=64)
        data = token.data.hex(" ").upper()
        place = f"Token {row + 1:,} of the text, {token.kind.value}"
        return f"{self._token(row)}\n{place}\nId: {self._id(row)}\nBytes: {data}"


def _ratio(value: float | None, flag: str) -> str:
    return "–" if value is None else flagged(f"{value:.2f}", flag)


class VariationBar(QWidget):
    """This bar chooses another split than the usual one.

    Its drop-down `kind` goes in the panel's heading. The bar itself is shown only when the chosen
    kind has options.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._seed = 0
        self._offered: Sequence[str] | None = None
        self.kind = combo({}, "Which split")
        self.kind.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.amount = QDoubleSpinBox(singleStep=0.05)
        self.again = QPushButton("Draw Again")
        self.rank = combo({}, "Rank of the split")
        self.rank.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._seed_label = label(style="muted")
        self.setLayout(row(STRETCH, self._seed_label, self.amount, self.again, self.rank))
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.amount.valueChanged.connect(self.changed)
        self.rank.currentIndexChanged.connect(self.changed)
        self.again.clicked.connect(lambda: self._draw(self._seed + 1))

    def offer(self, variations: Sequence[str]) -> None:
        """List the kinds of split that the tokenizer has."""
        if variations != self._offered:
            self._offered = variations
            with QSignalBlocker(self.kind):
                self.kind.clear()
            refill(
                self.kind, {name: _KINDS[name][0] for name in _KINDS if name in ("", *variations)}
            )
            self.kind.setEnabled(bool(variations))
            with QSignalBlocker(self):
                self._show_kind()

    def options(self) -> dict[str, Any]:
        """Return the options of `segment` that give the chosen split."""
        name = self.kind.currentData()
        if name in _AMOUNTS:
            return {name: self.amount.value(), "seed": self._seed}
        if name == "nbest":
            return {name: BEST_SPLITS, "rank": max(self.rank.currentIndex(), 0)}
        return {name: True} if name else {}

    def show_probabilities(self, probabilities: Sequence[float]) -> None:
        """List the best splits with their probabilities."""
        with QSignalBlocker(self.rank):
            chosen = max(self.rank.currentIndex(), 0)
            self.rank.clear()
            self.rank.addItems([f"No. {n}: {percent(p)}" for n, p in enumerate(probabilities, 1)])
            self.rank.setCurrentIndex(min(chosen, len(probabilities) - 1))

    def _show_kind(self) -> None:
        name = self.kind.currentData()
        for widget in (self.kind, self.amount, self.rank):
            widget.setToolTip(tooltip(_KINDS[name][1]))
        if name in _AMOUNTS:
            prefix, most, usual = _AMOUNTS[name]
            with QSignalBlocker(self.amount):
                self.amount.setPrefix(prefix)
                self.amount.setMaximum(most)
                self.amount.setValue(usual)
        for control in (self._seed_label, self.amount, self.again):
            control.setVisible(name in _AMOUNTS)
        self.rank.setVisible(name == "nbest")
        self.setVisible(name in (*_AMOUNTS, "nbest"))
        self._draw(0)

    def _draw(self, seed: int) -> None:
        self._seed = seed
        self._seed_label.setText(f"Seed {seed}")
        self.changed.emit()
