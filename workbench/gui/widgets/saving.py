"""Any plot or table can be saved if its widget has a method `savable`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import regex
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QToolButton, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.staging import write_whole
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command, action
from workbench.gui.widgets.controls import tooltip
from workbench.gui.widgets.dialogs import FileMode
from workbench.gui.widgets.workers import Worker, job_of
from workbench.reports.document import Reportable
from workbench.reports.markup import as_latex, as_markdown
from workbench.reports.renderers import as_csv, as_sheet
from workbench.reports.table import Row, Table

_KINDS = {
    "png": "PNG picture (*.png)",
    "pdf": "PDF for a paper (*.pdf)",
    "svg": "SVG drawing (*.svg)",
    "csv": "CSV data (*.csv)",
    "md": "Markdown table (*.md)",
    "tex": "LaTeX table (*.tex)",
}
_MARKUP = {"md": as_markdown, "tex": as_latex}
_PICTURES = ("png", "pdf", "svg")
_ROWS_PER_STEP = 200


@dataclass(frozen=True)
class Savable:
    """A savable holds what is needed to save one plot or table."""

    title: str
    table: Callable[[], Table]
    """The function that gives the data. It is called, and the rows are read, in a worker."""
    draw: Callable[[str], bytes] | None = None
    """The function that gives a plot's picture for the suffix png, pdf or svg."""


@runtime_checkable
class CanBeSaved(Protocol):
    """A widget can be saved if it has this method."""

    def savable(self) -> Savable:
        """Return what is needed to save the widget as it is now."""


def offer_saving(widget: QWidget) -> None:
    """Put Save As into a widget's context menu."""
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    widget.addAction(action(widget, Command("&Save As…", partial(save, widget))))


def save_button(area: QWidget) -> QToolButton:
    """Return a button that saves the first plot or table that is visible in an area."""
    widget = QToolButton()
    widget.setText("Save…")
    widget.setToolTip(
        tooltip("Save this plot as PNG, PDF or SVG, or its data or this table as CSV.")
    )
    widget.clicked.connect(lambda: save(next(_savables(area), None)))
    return widget


def save(widget: QWidget | None) -> None:
    """Ask where to save a widget, through the saver of its window."""
    if isinstance(widget, CanBeSaved) and (saver := _saver_of(widget)):
        saver.offer(widget)


def save_report(widget: QWidget, title: str, result: Reportable) -> None:
    """Ask where to save a result's document, through the saver of a widget's window."""
    if saver := _saver_of(widget):
        saver.offer_report(title, result)


def _saver_of(owner: QObject | None) -> "Saver | None":
    while owner and not owner.findChild(Saver):
        owner = owner.parent()
    return owner.findChild(Saver) if owner else None


def _savables(area: QWidget) -> Iterator[Any]:
    widgets = area, *area.findChildren(QWidget)
    return (it for it in widgets if it.isVisible() and isinstance(it, CanBeSaved))


def _written(table: Table, suffix: str, stage: str) -> Job[bytes]:
    rows: list[Row] = []
    while len(rows) < len(table.rows):
        yield Progress(stage, len(rows) / len(table.rows))
        rows += table.rows[len(rows) : len(rows) + _ROWS_PER_STEP]
    whole = replace(table, rows=rows)
    return _MARKUP[suffix](whole).encode() if suffix in _MARKUP else as_csv(as_sheet(whole))


class Saver(QObject):
    """The saver asks for a path, and writes a plot or a table in the background."""

    def __init__(self, window: QWidget, remark: Callable[[str], object]) -> None:
        super().__init__(window)
        self._window, self._remark = window, remark
        self._folder = Path()
        self.worker = Worker(self)

    def offer(self, subject: CanBeSaved) -> None:
        """Ask where to save a plot or a table, and save it there."""

        def save_to(path: Path) -> None:
            self._folder = path.parent
            self._save(subject.savable(), path, dialog.defaultSuffix())

        savable = subject.savable()
        title = f"Save “{savable.title}”"
        filters = {
            name: kind for kind, name in _KINDS.items() if savable.draw or kind not in _PICTURES
        }
        path = self._folder / regex.sub(r"[^\w -]+", "", savable.title)[:80]
        dialog = dialogs.choose_paths(
            self._window, title, FileMode.AnyFile, save_to, filters, suggested=str(path)
        )

    def offer_report(self, title: str, result: Reportable) -> None:
        """Ask where to save a result's document, and save it there."""

        def save_to(path: Path) -> None:
            typed, self._folder = path.suffix[1:].lower(), path.parent
            suffix = typed if typed in filters.values() else dialog.defaultSuffix()
            job = job_of(lambda: write_whole(path, result.document().written(suffix)), "Saving")
            self.worker.enqueue(job, lambda _: self._remark(f"Saved {path}."))

        filters = {{"html": "Web page (*.html)", **_KINDS}[it]: it for it in result.suffixes}
        suggested = str(self._folder / title.split()[-1].lower())
        dialog = dialogs.choose_paths(
            self._window, title, FileMode.AnyFile, save_to, filters, suggested=suggested
        )

    def _save(self, savable: Savable, path: Path, chosen: str) -> None:
        """Save in the format of the path's suffix if that is known, or else in the `chosen` one."""
        suffix = path.suffix[1:].lower() if path.suffix[1:].lower() in _KINDS else chosen
        picture = savable.draw(suffix) if savable.draw and suffix in _PICTURES else None

        def job() -> Job[None]:
            table = savable.table()
            if not table.rows:
                raise WorkbenchError(f"“{savable.title}” is empty, so nothing was saved.")
            if picture is None and suffix in _PICTURES:
                raise WorkbenchError(
                    f"A table is saved as CSV, Markdown or LaTeX, so it cannot be {path.name}."
                )
            write_whole(
                path, picture or (yield from _written(table, suffix, f"Saving {path.name}"))
            )

        self.worker.enqueue(job(), lambda _: self._remark(f"Saved {path}."))

    def commands(self) -> Iterator[Command]:
        """Yield a command that saves each plot and table on screen."""
        for widget in _savables(self._window):
            savable = widget.savable()
            text = f"{'Plot' if savable.draw else 'Table'}: {savable.title}…"
            yield Command(text.replace("&", "&&"), partial(self.offer, widget))
