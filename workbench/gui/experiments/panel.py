"""The list of experiments, with the run in progress and the queue at its end."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.families.catalogue import ALGORITHMS
from workbench.gui import dialogs
from workbench.gui.experiments.export_dialog import ExportDialog
from workbench.gui.experiments.import_dialog import TokenizerImportDialog
from workbench.gui.experiments.managing import ExperimentActions
from workbench.gui.run import Run
from workbench.gui.table_model import Column
from workbench.gui.tables import Table
from workbench.gui.widgets import action, button, column, menu_button
from workbench.gui.workspace import Workspace
from workbench.project.corpora import training_text
from workbench.project.experiments import Experiment
from workbench.project.plans import Plan
from workbench.reports.flags import explained, flagged
from workbench.tokenizer.tokenizer import Tokenizer


class ExperimentsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._items: list[Experiment | Run | Plan] = []
        self._queued: Plan | None = None
        """It can be chosen in order to delete it, but has nothing for other panels to show."""
        self.managing = ExperimentActions(self, workspace)
        self.export_dialog = ExportDialog(self, workspace)
        self.export_action = action(
            self,
            "&Export…",
            self.export_dialog.offer,
            "Ctrl+Shift+E",
            "Write the tokenizer's files, at the size that the slider shows.",
        )
        self.import_action = action(self, "&Import a Tokenizer…", self.offer_import, "Ctrl+T")
        self.buttons = (
            button(self.export_action),
            menu_button(
                "⋯", [self.import_action, *self.managing.all], "Import, rename, rerun and more."
            ),
        )
        self.table = Table(
            "Experiments",
            [
                Column("Name", self._name, shorter=self._short_name),
                Column("Size", self._size, "000,000"),
                Column("B/token", self._bytes_per_token, "B/token"),
            ],
            "Each tokenizer that you train or import is kept here.",
        )
        # Default names differ at their ends.
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.rows.describe = self._describe
        self.table.colours = lambda row, theme: (
            theme.muted if isinstance(self._items[row], Plan) else theme.text,
            theme.card,
        )
        self.table.offer(self.managing.all)
        self.setLayout(column(self.table))

        self.table.rows_chosen.connect(self._choose)
        workspace.contents_changed.connect(self._show)
        self.table.doubleClicked.connect(self.managing.details.trigger)
        workspace.queue_changed.connect(self._show)
        workspace.selection_changed.connect(self._show)
        workspace.history_changed.connect(self.table.viewport().update)
        self._show()

    def offer_import(self, source: str = "") -> None:
        dialogs.open_once(TokenizerImportDialog(self, self._workspace, source))

    def _choose(self, rows: list[int]) -> None:
        item = self._items[rows[0]] if rows else None
        self._queued = item if isinstance(item, Plan) else None
        if item is None or isinstance(item, Plan) or item == self._workspace.selection:
            self._show()
        else:
            # Until it has loaded, the actions would apply to the one before.
            self.managing.suspend()
        if isinstance(item, Experiment | Run):
            self._workspace.select(item)

    def _show(self) -> None:
        workspace = self._workspace
        running = [workspace.run] if workspace.run else []
        self._items = [*workspace.experiments, *workspace.unsaved, *running, *workspace.queue]
        self._queued = self._queued if self._queued in workspace.queue else None
        chosen = self._queued or workspace.selection
        self.table.show_rows(len(self._items))
        self.table.select_rows([at for at, item in enumerate(self._items) if item == chosen])
        self.export_action.setEnabled(workspace.sized is not None)
        self.import_action.setEnabled(workspace.project is not None)
        self.managing.apply_to(self._queued)

    def _name(self, row: int) -> str:
        item = self._items[row]
        if isinstance(item, Plan):
            return f"Queued: {item.settings.algorithm}"
        if isinstance(item, Run):
            return "Training…" if item is self._workspace.run else "Not saved"
        return item.name

    def _short_name(self, row: int) -> str:
        """The next column has the size."""
        stem, size, rest = self._name(row).rpartition(f" at {self._size(row)}")
        return f"{stem}…" if size and not rest else self._name(row)

    def _measured(self, row: int) -> Experiment | Tokenizer | None:
        item = self._items[row]
        return item.tokenizer if isinstance(item, Run) else None if isinstance(item, Plan) else item

    def _size(self, row: int) -> str:
        item = self._items[row]
        sized = item.settings if isinstance(item, Plan) else self._measured(row)
        return f"{sized.vocab_size:,}" if sized else ""

    def _bytes_per_token(self, row: int) -> str:
        measured = self._measured(row)
        if measured is None or measured.bytes_per_token is None:
            return ""
        return flagged(f"{measured.bytes_per_token:.2f}", measured.flag)

    def _describe(self, row: int) -> str:
        item = self._items[row]
        lines = [self._name(row)]
        if isinstance(item, Experiment) and item.algorithm in ALGORITHMS:
            lines.append(f"{ALGORITHMS[item.algorithm].label}, {item.created[:10]}")
        if isinstance(item, Experiment) and item.note:
            lines.append(item.note[:500])
        if corpora := training_text(item.sources):
            lines.append(f"Corpora: {corpora}")
        if (measured := self._measured(row)) and measured.bytes_per_token:
            share = measured.held_out_share
            text = f"the held-out {share:.1%} of the text" if share else "the training text"
            lines += [f"B/token is bytes per token on {text}.", explained(measured.flag)]
        return "\n".join(filter(None, lines))
