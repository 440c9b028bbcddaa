"""The Corpora panel lists and selects the corpora, and has the commands that act on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import as_size, counted, listed
from workbench.corpus.sampling import Sampling
from workbench.gui.panels.corpora.adding import CorpusAdder
from workbench.gui.panels.corpora.mix_dialog import MixDialog
from workbench.gui.state.changes import items_of
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command, go_to
from workbench.gui.widgets.controls import OneLine, button, label, menu_button
from workbench.gui.widgets.dialogs import DetailsDialog, FormDialog
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import job_of
from workbench.project.excerpts import preview_of
from workbench.project.items import Corpus, ParallelSet, sets_among
from workbench.reports.table import Column, Table
from workbench.reports.units import BYTES
from workbench.tokenizer.record import Role

_COLUMNS = Column("name", "Name"), Column("size", "Size", BYTES)


def _corpora_in(item: Corpus | ParallelSet) -> Sequence[Corpus]:
    return item.members if isinstance(item, ParallelSet) else [item]


class CorporaPanel(Panel):
    """This panel shows the list of corpora, and the start of the selected one."""

    heading = "Corpora"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self.adder = CorpusAdder(self, state)
        self._rows: list[Corpus | ParallelSet] = []
        """The rows of the list, in which a parallel set is one row until it is unfolded."""
        self._unfolded: set[str | None] = set()

        def selected() -> int:
            return len(workspace.selected_corpora)

        def is_set() -> bool:
            return selected() > 1 and self._selected_row() is not None

        tip = "Give the selected corpora their shares of the bytes, or weights."
        actions = state.commands.add(
            "corpus",
            Command("&Rename or Annotate…", self._describe, "F2", enabled=self._selected_row),
            Command("F&old or Unfold", self._fold, "Space", enabled=is_set),
            Command("&Mix…", self._weigh, tip=tip, enabled=lambda: selected() > 1),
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

    def _selected_row(self) -> Corpus | ParallelSet | None:
        chosen = set(self._workspace.selected_corpora)
        return next((it for it in self._rows if set(_corpora_in(it)) == chosen), None)

    def _name(self, item: Corpus | ParallelSet) -> str:
        if isinstance(item, ParallelSet):
            return (
                f"{'▾' if item.name in self._unfolded else '▸'} {item.name} ({len(item.members)})"
            )
        used, is_member = self._as_selected(item), item.parallel_set in self._unfolded
        amount = f"{used.share:.0%} " if used.share else f"{used.weight:,} × " * (used.weight > 1)
        name = item.name.removeprefix(f"{item.parallel_set}/") if is_member else item.name
        return "    " * is_member + amount + name

    def _tip(self, at: int) -> str:
        item, advice = self._rows[at], "Select several to train on them together."
        if isinstance(item, ParallelSet):
            advice = "Parallel text. Double-click to see its files."
        return "\n".join(filter(None, (item.name, item.note[:500], advice)))

    def take_drop(self, paths: Sequence[Path]) -> bool:
        self.adder.offer_files(*paths)
        return True

    def _fold(self) -> None:
        self._unfolded ^= {self._workspace.selected_corpora[0].parallel_set}
        self._show_list()

    def _as_selected(self, corpus: Corpus) -> Corpus:
        return next((it for it in self._workspace.selected_corpora if it == corpus), corpus)

    def _choose(self, rows: list[int]) -> None:
        """Select the rows' corpora, which keep their weights while there are several.

        Shares hold only for the corpora that they were given for.
        """
        chosen = list(dict.fromkeys(it for at in rows for it in _corpora_in(self._rows[at])))
        weighted = [replace(self._as_selected(it), share=None) for it in chosen]
        self._workspace.select_corpora(weighted if chosen[1:] else chosen)

    def _show_list(self) -> None:
        """List the corpora, and mark those selected. A partly selected set unfolds."""
        sets, chosen = sets_among(self._workspace.corpora), set(self._workspace.selected_corpora)
        whole = {name for name, it in sets.items() if chosen.issuperset(it.members)}
        self._unfolded |= {corpus.parallel_set for corpus in chosen} - whole
        self._unfolded &= sets.keys()
        self._rows = []
        for corpus in self._workspace.corpora:
            if (its := sets.get(corpus.parallel_set or "")) and corpus == its.members[0]:
                self._rows.append(its)
            if not its or its.name in self._unfolded:
                self._rows.append(corpus)
        rows = [(self._name(it), sum(c.bytes for c in _corpora_in(it))) for it in self._rows]
        self.table.show_table(Table("Corpora", _COLUMNS, rows, describe=self._tip))
        marked = [
            *(sets[it] for it in whole),
            *(it for it in chosen if it.parallel_set not in whole),
        ]
        self.table.select_rows([at for at, it in enumerate(self._rows) if it in marked])

    def _show_selection(self) -> None:
        project, chosen = self._workspace.project, self._workspace.selected_corpora
        self._show_list()
        self._weights_button.setVisible(len(chosen) > 1)
        self.preview.clear()
        self.preview.setHidden(len(self._workspace.selected_corpora) > 1)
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
        dialogs.open_once(MixDialog(self, workspace.selected_corpora, workspace.select_corpora))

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
        first = chosen[0]
        size = counted(sum(corpus.bytes for corpus in chosen), "byte")
        languages = listed([corpus.language for corpus in chosen if corpus.language], most=1000)
        facts = {
            "Size": f"{counted(sum(corpus.documents for corpus in chosen), 'document')}, {size}",
            "Origin": first.origin or "not recorded",
            **({"Languages": languages} if chosen[1:] else {"SHA-256": first.sha256}),
            "Used by": listed(self._users(chosen)) or "no experiment",
        }
        taken = [it for each in workspace.corpora for it in (each.name, each.parallel_set or "")]
        dialogs.open_once(
            DetailsDialog(self, items_of(chosen)[0], facts, taken, workspace.set_details)
        )

    def _users(self, corpora: list[Corpus]) -> list[str]:
        return [
            f"“{experiment.name}”"
            for experiment in self._workspace.experiments
            if any(it in corpora and it.role != Role.INHERITED for it in experiment.sources)
        ]

    def _delete(self) -> None:
        self._workspace.delete(self._workspace.selected_corpora)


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
