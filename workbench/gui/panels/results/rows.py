"""The rows of Results are filtered, sorted and grouped here, and commands act on several."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, cast

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit

from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.results import Results
from workbench.base.errors import WorkbenchError
from workbench.gui.panels.results.grid import Grid, Row
from workbench.gui.panels.results.source import ResultsSource
from workbench.gui.state.panel import State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.fields import parse_sizes
from workbench.gui.widgets.workers import Worker, job_of
from workbench.project.items import Experiment
from workbench.project.project import Project
from workbench.tokenizer.record import training_text

GROUPINGS: dict[str, Callable[[Entry], str]] = {
    "&Algorithm": lambda it: it.family,
    "&Size": lambda it: f"{it.size:,} tokens",
    "&Tags": lambda it: ", ".join(it.tags) or "No tag",
    "&Nothing": lambda it: "",
}


def filtered(entries: Sequence[Entry], query: str) -> list[Entry]:
    """Return the entries whose name, algorithm, size, tags or corpora have every word."""

    def words(it: Entry) -> str:
        known = it.name, it.family, it.algorithm, str(it.size), *it.tags, training_text(it.sources)
        return " ".join(known).casefold()

    wanted = query.casefold().split()
    return [it for it in entries if not wanted or all(map(words(it).__contains__, wanted))]


def in_order(results: Results, metric: str, by: str | int | None, *, reverse: bool) -> list[Entry]:
    """Sort by name, size or a column's number. In a column, what has no sound figure comes last."""
    entries = results.entries
    if isinstance(by, int) and by < len(results.subjects):
        ranked = dict.fromkeys(it for _, it in results.ranked(results.subjects[by], metric))
        return [*ranked][:: -1 if reverse else 1] + [it for it in entries if it not in ranked]
    keys: dict[object, Callable[[Entry], Any]] = {
        "name": lambda it: it.name.casefold(),
        "size": lambda it: it.size,
    }
    return sorted(entries, key=keys[by], reverse=reverse) if by in keys else [*entries]


def grouped(entries: Sequence[Entry], grouping: str, folded: Collection[str]) -> list[Row]:
    """Put the entries under their groups' titles, in the order of each group's first entry."""
    groups = defaultdict(list)
    for entry in entries:
        groups[GROUPINGS[grouping](entry)].append(entry)
    rows: list[Row] = []
    for title, members in groups.items():
        rows += [title] * bool(title)
        rows += [] if title in folded else members
    return rows


class RowCommands:
    """These commands act on all the selected rows, each as one change that can be undone."""

    def __init__(self, state: State, grid: Grid, source: ResultsSource) -> None:
        self._workspace, self._grid, self._source = state.workspace, grid, source
        self._worker = Worker(grid)
        some: dict[str, Any] = {"enabled": lambda: grid.selected and grid.isVisible()}
        self.actions = state.commands.add(
            "rows",
            Command("&Tag…", self._tag, tip="Set the tags of the selected rows.", **some),
            Command("Add &Sizes…", self._resize, tip="Also show them at smaller sizes.", **some),
            Command("&Delete Rows", self._delete, QKeySequence.StandardKey.Delete, **some),
        )

    def _experiments(self, entries: Sequence[Entry]) -> list[Experiment]:
        chosen = {entry.identity for entry in entries}
        return [it for it in self._workspace.experiments if it in chosen]

    def _ask(
        self, title: str, text: str, given: str, tip: str, use: Callable[[str], object]
    ) -> None:
        dialog = dialogs.FormDialog(self._grid, title, "OK", lambda: use(box.text()))
        dialog.add_row(text, box := QLineEdit(given), tip)
        box.setPlaceholderText(tip)
        box.setMinimumWidth(box.fontMetrics().horizontalAdvance(tip) + 20)
        dialogs.open_once(dialog)

    def _tag(self) -> None:
        def tag(text: str) -> None:
            wanted = {it.strip() for it in text.split(",")} - {""}
            change = {"add": wanted - shared, "remove": shared - wanted}
            self._workspace.edit("Tag", lambda project: project.tag(*chosen, **change), chosen)

        if chosen := self._experiments(self._grid.selected):
            shared = set.intersection(*({*it.tags} for it in chosen))
            self._ask("Tag", "&Tags", ", ".join(sorted(shared)), "Such as: paper, second try", tag)

    def _resize(self) -> None:
        def possible(sizes: Sequence[int]) -> set[tuple[int, int]]:
            least = {it: project.load(it).history.min_size for it in chosen}
            found = {(it.id, n) for it in chosen for n in sizes if least[it] <= n < it.vocab_size}
            if not found:
                raise WorkbenchError("None of these experiments has a smaller size of those.")
            return found

        def show(found: set[tuple[int, int]]) -> None:
            self._source.sizes |= found
            self._source.update()

        def add(text: str) -> None:
            sizes = parse_sizes(text)
            self._worker.enqueue(job_of(lambda: possible(sizes)), show)

        chosen, project = (
            self._experiments(self._grid.selected),
            cast(Project, self._workspace.project),
        )
        self._ask("Add Sizes", "&Sizes", "", "Such as: 2000, 8000, 16k", add)

    def _delete(self) -> None:
        """Move experiments to the trash. A row for a smaller size only leaves the table."""
        rows = [(cast(Experiment, it.identity), it.size) for it in self._grid.selected]
        self._source.sizes -= {(it.id, size) for it, size in rows}
        self._source.update()
        if whole := [it for it, size in rows if size == it.vocab_size]:
            self._workspace.delete(whole)
