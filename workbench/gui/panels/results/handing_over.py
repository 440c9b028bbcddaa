"""These commands copy the results, and save them as a table, a figure or a report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QRectF
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from workbench.analysis.comparison.report import Comparison
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.staging import write_whole
from workbench.gui.state.panel import State, saved_choice
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.charts import pictures
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import combo, tooltip
from workbench.gui.widgets.layouts import bring_to_front
from workbench.gui.widgets.workers import Worker, job_of
from workbench.reports.renderers import as_tsv

_TABLES = {"tex": "LaTeX tables", "md": "Markdown tables", "csv": "CSV data of every metric"}
_FIGURES = {"pdf": "PDF for a paper", "svg": "SVG drawing", "png": "PNG picture"}


class HandingOver:
    """This object writes the rows that pass the filter, once all their cells are measured."""

    def __init__(self, panel: QWidget, state: State, comparison: Callable[[], Comparison]) -> None:
        def saving(text: str, kinds: dict[str, str], tip: str, short: str) -> Command:
            offer = partial(self._offer, text.replace("&", "").rstrip("…"), kinds)
            return Command(text, offer, tip=tip, button_text=short, enabled=has_cells)

        def has_cells() -> bool:
            return bool(state.workspace.experiments and state.workspace.corpora)

        self._panel, self._workspace, self._comparison = panel, state.workspace, comparison
        self._folder, self.worker = Path(), Worker(panel)
        self.width = combo({"page": "Page wide", "column": "Column wide"}, "Width of the figure")
        self.width.setToolTip(tooltip("A saved figure is 6.75 or 3.3 inches wide."))
        state.saved["figure width"] = saved_choice(self.width)
        tip = "Copy the table, for a spreadsheet."
        self.copy, self.table, self.figure, self.report = state.commands.add(
            "handing over",
            Command("&Copy the Table", self._copy, tip=tip, button_text="Copy", enabled=has_cells),
            saving("Save the &Table…", _TABLES, "As LaTeX, Markdown or CSV.", "Save Table…"),
            saving("Save the &Figure…", _FIGURES, "As PDF, SVG or PNG.", "Save Figure…"),
            saving("Save a &Report…", {"html": "Report"}, "One HTML file to hand on.", "Report…"),
        )

    def _ready(self) -> Comparison:
        comparison = self._comparison()
        if not (
            self._panel.isVisible() and comparison.measured.entries and comparison.measured.texts
        ):
            bring_to_front(self._panel)
            raise WorkbenchError("Choose the rows and the texts in Results first.")
        return comparison

    def _copy(self) -> None:
        def job() -> Job[str]:
            yield from comparison.measured.fill()
            return as_tsv(comparison.tables()[0])

        def copy(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._workspace.remarked.emit("Copied the table.")

        comparison = self._ready()
        self.worker.enqueue(job(), copy)

    def _offer(self, title: str, kinds: dict[str, str]) -> None:
        def save(path: Path) -> None:
            if (suffix := path.suffix[1:].lower()) not in kinds:
                suffix = dialog.defaultSuffix()
            self._folder = path.parent
            self.worker.enqueue(contents(suffix), partial(self._write, path, suffix))

        def contents(suffix: str) -> Job[bytes]:
            yield from comparison.measured.fill()
            return (yield from comparison.written("svg" if kinds is _FIGURES else suffix, width))

        comparison, width = self._ready(), self.width.currentData()
        filters = {f"{name} (*.{suffix})": suffix for suffix, name in kinds.items()}
        suggested = str(self._folder / "results")
        dialog = dialogs.choose_paths(
            self._panel, title, dialogs.FileMode.AnyFile, save, filters, suggested=suggested
        )

    def _write(self, path: Path, suffix: str, data: bytes) -> None:
        if suffix in ("pdf", "png"):
            drawing = QSvgRenderer(QByteArray(data))
            size = drawing.defaultSize()
            area = QRectF(0, 0, size.width(), size.height())
            data = pictures.of_painting(lambda it: drawing.render(it, area), size, suffix)
        job = job_of(partial(write_whole, path, data))
        self.worker.enqueue(job, lambda _: self._workspace.remarked.emit(f"Saved {path}."))
