"""The list of experiments, with the run in progress at its end."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.gui.export_dialog import ExportDialog
from workbench.gui.tables import Column, Table
from workbench.gui.widgets import action, column
from workbench.gui.workspace import Run, Workspace
from workbench.project.experiments import Experiment
from workbench.training.choices import ALGORITHMS


class ExperimentsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._items: list[Experiment | Run] = []
        self.export_dialog = ExportDialog(self, workspace)
        self.export_action = action(
            self,
            "&Export…",
            self.export_dialog.offer,
            "Ctrl+E",
            "Write the tokenizer's files, at the size that the slider shows.",
        )
        self.table = Table(
            "Experiments",
            [
                Column("Name", self._name),
                Column("Size", self._size, "000,000"),
                Column("B/token", self._bytes_per_token, "B/token"),
            ],
            "Each tokenizer that you train is kept here.",
        )
        # Default names differ at their ends.
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.rows.describe = self._describe
        self.setLayout(column(self.table))

        self.table.rows_chosen.connect(self._choose)
        workspace.contents_changed.connect(self._show)
        workspace.selection_changed.connect(self._show)
        workspace.history_changed.connect(self.table.viewport().update)
        self._show()

    def _choose(self, rows: list[int]) -> None:
        if rows:
            self._workspace.select(self._items[rows[0]])
        else:
            self._show()

    def _show(self) -> None:
        workspace = self._workspace
        running = [workspace.run] if workspace.run else []
        self._items = [*workspace.experiments, *workspace.unsaved, *running]
        self.table.show_rows(len(self._items))
        self.table.select_rows([n for n, it in enumerate(self._items) if it == workspace.selection])
        self.export_action.setEnabled(workspace.sized is not None)

    def _name(self, row: int) -> str:
        item = self._items[row]
        if isinstance(item, Run):
            return "Training…" if item is self._workspace.run else "Not saved"
        return item.name

    def _figures(self, row: int) -> tuple[int, float | None]:
        item = self._items[row]
        if isinstance(item, Experiment):
            return item.vocab_size, item.bytes_per_token
        if item.tokenizer is None:
            return 0, None
        return item.tokenizer.vocab_size, item.tokenizer.bytes_per_token

    def _size(self, row: int) -> str:
        size = self._figures(row)[0]
        return f"{size:,}" if size else ""

    def _bytes_per_token(self, row: int) -> str:
        value = self._figures(row)[1]
        return "" if value is None else f"{value:.2f}"

    def _describe(self, row: int) -> str:
        item = self._items[row]
        lines = [self._name(row)]
        if isinstance(item, Experiment) and item.algorithm in ALGORITHMS:
            lines.append(f"{ALGORITHMS[item.algorithm].label}, {item.created[:10]}")
        if item.corpora:
            lines.append(f"Trained on: {', '.join(corpus.name for corpus in item.corpora)}")
        return "\n".join([*lines, "B/token is bytes per token, on held-out text if there is any."])
