"""The Corpora panel lists and selects the corpora, and has the commands that act on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import as_size, counted, listed
from workbench.corpus.sampling import Sampling
from workbench.gui.panels.corpora.adding import CorpusAdder
from workbench.gui.state.changes import items_of
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command, go_to
from workbench.gui.widgets.controls import OneLine, button, label, menu_button
from workbench.gui.widgets.dialogs import DetailsDialog, FormDialog
from workbench.gui.widgets.layouts import column, row, scrolling_form
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import job_of
from workbench.project.excerpts import preview_of
from workbench.project.items import Corpus, sets_among
from workbench.reports.table import Column, Table
from workbench.reports.units import BYTES
from workbench.text.blocks import LARGEST_WEIGHT
from workbench.tokenizer.record import Role

_LINES_WITH_PREVIEW = 11
_LONGEST_LABEL = 40
_COLUMNS = Column("name", "Name"), Column("size", "Size", BYTES)


class Row(NamedTuple):
    """A row of the list shows one corpus, or a whole parallel set."""

    corpora: list[Corpus]
    parallel_set: str | None
    """The parallel set that the row shows or belongs to."""

    @property
    def is_set(self) -> bool:
        """Whether the row shows a whole parallel set."""
        return len(self.corpora) > 1


class Listing:
    """The listing arranges the rows, in which a parallel set is one row until it is unfolded."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.unfolded: set[str | None] = set()

    def arrange(self, corpora: Sequence[Corpus], selected: Sequence[Corpus]) -> list[int]:
        """Arrange the rows, and return those selected. A partly selected set unfolds."""
        sets = {name: list(it.members) for name, it in sets_among(corpora).items()}
        chosen, self.rows = set(selected), []
        whole = {name for name, members in sets.items() if chosen.issuperset(members)}
        self.unfolded |= {corpus.parallel_set for corpus in selected} - whole
        for corpus in corpora:
            name = corpus.parallel_set if corpus.parallel_set in sets else None
            if name and corpus == sets[name][0]:
                self.rows.append(Row(sets[name], name))
            if name is None or name in self.unfolded:
                self.rows.append(Row([corpus], name))
        return [
            at
            for at, row in enumerate(self.rows)
            if chosen.issuperset(row.corpora) and (row.is_set or row.parallel_set not in whole)
        ]

    def corpora_in(self, rows: Sequence[int]) -> list[Corpus]:
        """Return the corpora that these rows show."""
        return list(dict.fromkeys(corpus for at in rows for corpus in self.rows[at].corpora))

    def set_that_is(self, selected: Sequence[Corpus]) -> str | None:
        """Return the name of the parallel set that has exactly these corpora, if there is one."""
        found = (row for row in self.rows if row.is_set and set(row.corpora) == set(selected))
        return next((row.parallel_set for row in found), None)


class CorporaPanel(Panel):
    """This panel shows the list of corpora, and the start of the selected one."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self.adder = CorpusAdder(self, state)
        self._listing = Listing()

        def selected() -> int:
            return len(workspace.selected_corpora)

        def is_set() -> bool:
            return self._listing.set_that_is(workspace.selected_corpora) is not None

        def is_one_row() -> bool:
            return selected() == 1 or is_set()

        tip = "Let some of the selected corpora count for more."
        actions = state.commands.add(
            "corpus",
            Command("&Rename or Annotate…", self._describe, "F2", enabled=is_one_row),
            Command("F&old or Unfold", self._fold, "Space", enabled=is_set),
            Command("&Weights…", self._weigh, tip=tip, enabled=lambda: selected() > 1),
            Command("Draw a &Sample…", self._sample, enabled=lambda: selected() == 1),
            Command("D&uplicate", self._duplicate, enabled=lambda: selected() == 1),
            Command("De&lete", self._delete, QKeySequence.StandardKey.Delete, enabled=selected),
        )
        details, fold, weights, *_ = actions
        tip = "Copy text into the project. You can also drop it on the window."
        self.title_buttons = (
            menu_button("Add…", self.adder.actions, tip),
            menu_button("⋯", actions, "More that can be done to the selected corpora."),
        )
        self.table = TableView("Corpora", "Drop text files, tables or a folder here, or press Add.")
        self.table.setSelectionMode(TableView.SelectionMode.ExtendedSelection)
        self.table.offer(actions)
        state.commands.add("go to", go_to("&Corpora", self.table, "Ctrl+Shift+C"))
        self.totals = OneLine("muted")
        self._weights_button = button(weights, "link")
        self.preview = QPlainTextEdit(readOnly=True)
        self.preview.setObjectName("preview")
        self.preview.setAccessibleName("The start of the corpus")
        self.preview.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.preview.document().setDocumentMargin(0)
        self.preview.setFixedHeight(2 * self.fontMetrics().height() + 2)
        self._previewer = ViewJob(
            self, self._read_start, self.preview.setPlainText, when_hidden=True
        )
        totals = row(self.totals, self._weights_button, stretch=[1])
        self.setLayout(column(self.table, totals, self.preview))

        self.table.rows_chosen.connect(self._choose)
        self.table.doubleClicked.connect(lambda: (fold if is_set() else details).trigger())
        workspace.contents_changed.connect(self._show_list)
        workspace.corpora_selected.connect(self._show_selection)
        self._show_selection()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_preview()

    def _fit_preview(self) -> None:
        """Hide the preview if the list needs its room, or if several corpora are selected."""
        is_low = self.height() < _LINES_WITH_PREVIEW * self.fontMetrics().height()
        self.preview.setHidden(is_low or len(self._workspace.selected_corpora) > 1)

    def _name(self, listed_row: Row) -> str:
        if listed_row.is_set:
            sign = "▾" if listed_row.parallel_set in self._listing.unfolded else "▸"
            return f"{sign} {listed_row.parallel_set} ({len(listed_row.corpora)})"
        corpus = self._as_selected(listed_row.corpora[0])
        name = corpus.name
        if listed_row.parallel_set:
            name = name.removeprefix(f"{listed_row.parallel_set}/")
        name = name if corpus.weight == 1 else f"{corpus.weight:,} × {name}"
        return "    " * bool(listed_row.parallel_set) + name

    def _tip(self, at: int) -> str:
        listed_row = self._listing.rows[at]
        corpus = listed_row.corpora[0]
        name, advice = corpus.name, "Select several to train on them together."
        if listed_row.is_set:
            name, advice = str(corpus.parallel_set), "Parallel text. Double-click to see its files."
        return "\n".join(filter(None, (name, corpus.note[:500], advice)))

    def take_drop(self, paths: Sequence[Path]) -> bool:
        self.adder.offer_files(*paths)
        return True

    def _fold(self) -> None:
        self._listing.unfolded ^= {self._listing.set_that_is(self._workspace.selected_corpora)}
        self._show_list()

    def _as_selected(self, corpus: Corpus) -> Corpus:
        return next((it for it in self._workspace.selected_corpora if it == corpus), corpus)

    def _choose(self, rows: list[int]) -> None:
        """Select the rows' corpora, which keep their weights while there are several."""
        chosen = self._listing.corpora_in(rows)
        self._workspace.select_corpora([*map(self._as_selected, chosen)] if chosen[1:] else chosen)

    def _show_list(self) -> None:
        chosen = self._listing.arrange(self._workspace.corpora, self._workspace.selected_corpora)
        rows = [(self._name(it), sum(c.bytes for c in it.corpora)) for it in self._listing.rows]
        self.table.show_table(Table("Corpora", _COLUMNS, rows, describe=self._tip))
        self.table.select_rows(chosen)

    def _show_selection(self) -> None:
        project, chosen = self._workspace.project, self._workspace.selected_corpora
        self._show_list()
        self._weights_button.setVisible(len(chosen) > 1)
        self.preview.clear()
        self._fit_preview()
        self.totals.clear()
        if project and chosen:
            documents = counted(sum(corpus.documents for corpus in chosen), "document")
            words = counted(sum(corpus.words for corpus in chosen), "word")
            self.totals.setText(words if chosen[1:] else f"{documents}, {words}")
        self._previewer.restart()

    def _read_start(self) -> Job[str] | None:
        project, chosen = self._workspace.project, self._workspace.selected_corpora
        return job_of(lambda: preview_of(project, chosen[0])) if project and chosen else None

    def _weigh(self) -> None:
        workspace = self._workspace
        dialogs.open_once(WeightsDialog(self, workspace.selected_corpora, workspace.select_corpora))

    def _sample(self) -> None:
        def draw(sampling: Sampling) -> None:
            workspace.change(lambda it: it.add_sample(corpus, sampling), self.adder.show_added)

        workspace, corpus = self._workspace, self._workspace.selected_corpora[0]
        dialogs.open_once(SampleDialog(self, corpus, draw))

    def _duplicate(self) -> None:
        corpus = self._workspace.selected_corpora[0]
        self._workspace.change(
            lambda it: it.duplicate_corpus(corpus), self.adder.show_added, verb="Duplicate"
        )

    def _describe(self) -> None:
        workspace, chosen = self._workspace, self._workspace.selected_corpora
        first, parallel_set = chosen[0], self._listing.set_that_is(chosen)
        size = counted(sum(corpus.bytes for corpus in chosen), "byte")
        languages = listed([corpus.language for corpus in chosen if corpus.language], most=1000)
        facts = {
            "Size": f"{counted(sum(corpus.documents for corpus in chosen), 'document')}, {size}",
            "Origin": first.origin or "not recorded",
            **({"Languages": languages} if parallel_set else {"SHA-256": first.sha256}),
            "Used by": listed(self._users(chosen)) or "no experiment",
        }
        taken = [it for each in workspace.corpora for it in (each.name, each.parallel_set or "")]
        dialogs.open_once(
            DetailsDialog(self, items_of(chosen)[0], facts, taken, workspace.describe)
        )

    def _users(self, corpora: list[Corpus]) -> list[str]:
        return [
            f"“{experiment.name}”"
            for experiment in self._workspace.experiments
            if any(it in corpora and it.role != Role.INHERITED for it in experiment.sources)
        ]

    def _delete(self) -> None:
        self._workspace.delete(self._workspace.selected_corpora)


class WeightsDialog(FormDialog):
    """This dialog sets the weights of several corpora."""

    def __init__(
        self, parent: QWidget, corpora: Sequence[Corpus], use: Callable[[list[Corpus]], object]
    ) -> None:
        super().__init__(parent, "Weights", "Use", lambda: use(self._weighted()))
        self._corpora = corpora
        self.boxes = [QSpinBox(minimum=1, maximum=LARGEST_WEIGHT, prefix="× ") for _ in corpora]
        self.shares = [label(style="muted") for _ in corpora]
        self.form.addRow(
            label("A corpus with weight 3 counts as if its text were there three times.")
        )
        rows = QFormLayout()
        rows.setContentsMargins(0, 0, 0, 0)
        for corpus, box, share in zip(corpora, self.boxes, self.shares, strict=True):
            box.setValue(corpus.weight)
            box.setAccessibleName(corpus.name)
            box.valueChanged.connect(self._show_shares)
            rows.addRow(label(corpus.name[:_LONGEST_LABEL]), row(box, share))
        self._show_shares()
        self.form.addRow(scrolling_form(rows))

    def _weighted(self) -> list[Corpus]:
        pairs = zip(self._corpora, self.boxes, strict=True)
        return [replace(corpus, weight=box.value()) for corpus, box in pairs]

    def _show_shares(self) -> None:
        sizes = [corpus.bytes * corpus.weight for corpus in self._weighted()]
        for share, size in zip(self.shares, sizes, strict=True):
            share.setText(f"{size / sum(sizes):.1%} of the bytes")


class SampleDialog(FormDialog):
    """This dialog draws a random sample of a corpus."""

    def __init__(self, parent: QWidget, corpus: Corpus, draw: Callable[[Sampling], object]) -> None:
        def submit() -> None:
            sampling = Sampling.from_options(self.bytes.text(), self.seed.value())
            if sampling is None or sampling.size >= corpus.bytes:
                raise WorkbenchError(f"The whole corpus has only {as_size(corpus.bytes)}.")
            draw(sampling)

        super().__init__(parent, "Draw a Sample", "Draw", submit)
        self.bytes = QLineEdit(as_size(corpus.bytes // 10))
        self.bytes.selectAll()
        self.seed = QSpinBox(maximum=10**9)
        purpose = f"Random documents of “{corpus.name}” ({as_size(corpus.bytes)}) become a corpus."
        self.form.addRow(label(purpose, wrap=True))
        self.add_row("&Size", self.bytes, "Such as 500 kB or 10 MB.")
        self.add_row("S&eed", self.seed, "The same seed draws the same sample.")
