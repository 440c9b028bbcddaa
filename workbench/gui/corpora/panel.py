"""The project's corpora: choosing them, a look at their text, and what can be done to them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.wording import as_size, counted, listed
from workbench.corpus.sampling import Sampling
from workbench.gui import dialogs
from workbench.gui.corpora.adding import CorpusAdder
from workbench.gui.corpora.listing import Listing
from workbench.gui.corpora.mixing import SampleDialog, WeightsDialog
from workbench.gui.details import DetailsDialog
from workbench.gui.table_model import Column
from workbench.gui.tables import Table
from workbench.gui.widgets import OneLine, action, button, column, menu_button, row
from workbench.gui.workers import Worker, job_of
from workbench.gui.workspace import Workspace
from workbench.project.corpora import INHERITED, Corpus, describe_corpus
from workbench.project.imports import delete_corpora
from workbench.project.operations import add_sample, duplicate_corpus, preview_of
from workbench.project.parallel_sets import rename_set

_LINES_WITH_PREVIEW = 11


class CorporaPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._previewer = Worker(self)
        self.adder = CorpusAdder(self, workspace)
        self._weights_action = action(
            self, "&Weights…", self._weigh, tip="Let some of the selected corpora count for more."
        )
        self._delete_action = action(
            self, "De&lete…", self._delete, QKeySequence.StandardKey.Delete
        )
        self._listing = Listing()
        self._details = action(self, "&Rename or Annotate…", self._describe, "F2")
        self._fold_action = action(self, "F&old or Unfold", self._fold, "Space")
        self.item_actions = [
            self._details,
            self._fold_action,
            self._weights_action,
            action(self, "Draw a &Sample…", self._sample),
            action(self, "D&uplicate", self._duplicate),
            self._delete_action,
        ]
        self.buttons = (
            menu_button(
                "Add…",
                self.adder.actions,
                "Copy text into the project. You can also drop it on the window.",
            ),
            menu_button("⋯", self.item_actions, "More that can be done to the selected corpora."),
        )
        self.table = Table(
            "Corpora",
            [
                Column("Name", self._name),
                Column("Size", self._size, "000.0 MB"),
            ],
            "Drop text files, tables or a folder here, or press Add.",
        )
        self.table.rows.describe = self._tip
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.table.offer(self.item_actions)
        self.totals = OneLine("muted")
        self._weights_button = button(self._weights_action, "link")
        self.preview = QPlainTextEdit(readOnly=True)
        self.preview.setObjectName("preview")
        self.preview.setAccessibleName("The start of the corpus")
        self.preview.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.preview.document().setDocumentMargin(0)
        self.preview.setFixedHeight(2 * self.fontMetrics().height() + 2)
        totals = row(self.totals, self._weights_button)
        totals.setStretch(0, 1)
        self.setLayout(column(self.table, totals, self.preview))

        self.table.rows_chosen.connect(self._choose)
        self.table.doubleClicked.connect(self._open)
        workspace.contents_changed.connect(self._show_list)
        workspace.corpora_selected.connect(self._show_selection)
        self._show_selection()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_preview()

    def _fit_preview(self) -> None:
        """On a small screen the list needs its room, and so do several selected corpora."""
        is_low = self.height() < _LINES_WITH_PREVIEW * self.fontMetrics().height()
        self.preview.setHidden(is_low or len(self._workspace.selected_corpora) > 1)

    def _name(self, at: int) -> str:
        listed_row = self._listing.rows[at]
        if listed_row.is_set:
            sign = "▾" if listed_row.parallel_set in self._listing.unfolded else "▸"
            return f"{sign} {listed_row.parallel_set} ({len(listed_row.corpora)})"
        corpus = self._as_selected(listed_row.corpora[0])
        name = corpus.name
        if listed_row.parallel_set:
            name = name.removeprefix(f"{listed_row.parallel_set}/")
        name = name if corpus.weight == 1 else f"{corpus.weight:,} × {name}"
        return "    " * bool(listed_row.parallel_set) + name

    def _size(self, at: int) -> str:
        return as_size(sum(corpus.bytes for corpus in self._listing.rows[at].corpora))

    def _tip(self, at: int) -> str:
        listed_row = self._listing.rows[at]
        corpus = listed_row.corpora[0]
        name, advice = corpus.name, "Select several to train on them together."
        if listed_row.is_set:
            name, advice = str(corpus.parallel_set), "Parallel text. Double-click to see its files."
        return "\n".join(filter(None, (name, corpus.note[:500], advice)))

    def _open(self) -> None:
        (self._fold_action if self._fold_action.isEnabled() else self._details).trigger()

    def _fold(self) -> None:
        self._listing.unfolded ^= {self._listing.set_that_is(self._workspace.selected_corpora)}
        self._show_list()

    def _as_selected(self, corpus: Corpus) -> Corpus:
        return next((it for it in self._workspace.selected_corpora if it == corpus), corpus)

    def _choose(self, rows: list[int]) -> None:
        """Weights last while several corpora are selected."""
        chosen = self._listing.corpora_in(rows)
        self._workspace.select_corpora([*map(self._as_selected, chosen)] if chosen[1:] else chosen)

    def _show_list(self) -> None:
        chosen = self._listing.arrange(self._workspace.corpora, self._workspace.selected_corpora)
        self.table.show_rows(len(self._listing.rows))
        self.table.select_rows(chosen)

    def _show_selection(self) -> None:
        project, chosen = self._workspace.project, self._workspace.selected_corpora
        self._show_list()
        for each in self.item_actions:
            each.setEnabled(len(chosen) == 1)
        is_set = self._listing.set_that_is(chosen) is not None
        self._fold_action.setEnabled(is_set)
        self._details.setEnabled(is_set or len(chosen) == 1)
        self._delete_action.setEnabled(bool(chosen))
        self._weights_action.setEnabled(len(chosen) > 1)
        self._weights_button.setVisible(len(chosen) > 1)
        self._previewer.cancel()
        self.preview.clear()
        self._fit_preview()
        self.totals.clear()
        if project and chosen:
            documents = counted(sum(corpus.documents for corpus in chosen), "document")
            words = counted(sum(corpus.words for corpus in chosen), "word")
            self.totals.setText(words if chosen[1:] else f"{documents}, {words}")
            self._previewer.enqueue(
                job_of(lambda: preview_of(project, chosen[0])), self.preview.setPlainText
            )

    def _weigh(self) -> None:
        workspace = self._workspace
        dialogs.open_once(WeightsDialog(self, workspace.selected_corpora, workspace.select_corpora))

    def _sample(self) -> None:
        def draw(sampling: Sampling) -> None:
            if project := workspace.project:
                workspace.importer.enqueue(
                    add_sample(project, corpus, sampling), self.adder.show_added
                )

        workspace, corpus = self._workspace, self._workspace.selected_corpora[0]
        dialogs.open_once(SampleDialog(self, corpus, draw))

    def _duplicate(self) -> None:
        workspace = self._workspace
        if project := workspace.project:
            job = duplicate_corpus(project, workspace.selected_corpora[0])
            workspace.importer.enqueue(job, self.adder.show_added)

    def _describe(self) -> None:
        def save(name: str, note: str) -> None:
            if parallel_set:
                workspace.change(lambda database: rename_set(database, chosen, name, note))
            else:
                workspace.change(lambda database: describe_corpus(database, first, name, note))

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
        name = parallel_set or first.name
        dialogs.open_once(DetailsDialog(self, name, first.note, facts, taken, save))

    def _users(self, corpora: list[Corpus]) -> list[str]:
        return [
            f"“{experiment.name}”"
            for experiment in self._workspace.experiments
            if any(it in corpora and it.role != INHERITED for it in experiment.sources)
        ]

    def _delete(self) -> None:
        workspace, chosen = self._workspace, self._workspace.selected_corpora
        names = listed([f"“{corpus.name}”" for corpus in chosen], most=5)
        coming = workspace.queue + ([workspace.run.plan] if workspace.run else [])
        if any(
            corpus in (*run.corpora, *run.development, *run.check_on)
            for run in coming
            for corpus in chosen
        ):
            advice = "Stop it, or wait until it has ended."
            workspace.failed.emit(WorkbenchError(f"A run still needs {names}. {advice}"))
            return
        users, them = self._users(chosen), "them" if chosen[1:] else "it"
        consequence = (
            f"{counted(len(users), 'experiment')} trained on {them} will stay, but cannot be rerun "
            f"unless the project has the same text: {listed(users, most=8)}."
            if users
            else f"No experiment depends on {them}."
        )
        dialogs.ask(
            self,
            f"Delete {names} from the project? This cannot be undone.\n\n{consequence}",
            "Delete",
            lambda: workspace.change(
                lambda database: delete_corpora(database, chosen), lambda _: workspace.tidy()
            ),
        )
