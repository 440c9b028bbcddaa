"""Every change to the open project goes onto one stack, from which it is undone and redone."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, T
from workbench.base.wording import listed
from workbench.gui.widgets.workers import Backlog, Worker, job_of
from workbench.project.items import (
    Corpus,
    Experiment,
    Item,
    ParallelSet,
    UnusableProjectError,
    details_of,
    sets_among,
)
from workbench.project.outcomes import SavedRun
from workbench.project.project import Project

Row = Corpus | Experiment


class Change(QUndoCommand):
    """A change is the project's rows before and after it.

    With no rows before, they were added or restored. With none after, they were deleted.
    It writes nothing itself, because the stack may move only once a worker's write has succeeded.
    """

    def __init__(self, verb: str, before: list[Row], after: list[Row]) -> None:
        super().__init__(f"{verb} {names_of(before or after)}")
        self.verb, self.before, self.after = verb, before, after


class Changes(QObject):
    """This object keeps the undo stack, and undoes and redoes changes in the order of asking."""

    stepped = Signal(str, object)
    """A change was undone or redone. The arguments are a remark, and the rows that came back."""
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.stack = QUndoStack(self)
        self.writer = Worker(self)
        """The worker for short changes, which not even quitting cancels."""
        self.needed: Callable[[], Sequence[object]] = list
        """The function that returns the texts that runs have yet to read."""
        self._project: Project | None = None
        self._steps = Backlog(self, lambda: self.writer.is_busy)

    def start(self, project: Project) -> None:
        """Forget all changes, because another project has been opened."""
        self._project = project
        self._steps.calls.clear()
        self.stack.clear()

    def record(self, verb: str, before: list[Row], after: list[Row]) -> None:
        """Put a change that has been written onto the stack, unless it concerns nothing."""
        if before or after:
            self.stack.push(Change(verb, before, after))

    def forget(self, purged: Sequence[Row]) -> None:
        """Take rows that are gone for good out of every change, and drop those left empty."""
        changes = [cast(Change, self.stack.command(at)) for at in range(self.stack.count())]
        for it in changes:
            it.before, it.after = ([r for r in s if r not in purged] for s in (it.before, it.after))
        done = sum(bool(it.before or it.after) for it in changes[: self.stack.index()])
        self.stack.clear()
        for it in changes:
            self.record(it.verb, it.before, it.after)
        self.stack.setIndex(done)

    def require_unneeded(self, rows: Sequence[Row]) -> None:
        """Refuse to remove a corpus that a run has yet to read."""
        if needed := [row for row in rows if row in self.needed()]:
            advice = "Stop it, or wait until it has ended."
            raise WorkbenchError(f"A run still needs {names_of(needed)}. {advice}")

    def step(self, *, is_undo: bool) -> None:
        """Undo or redo one change, once all that was asked for before has been written."""
        self._steps.add(partial(self._step, self._project, is_undo))

    def _step(self, project: Project | None, is_undo: bool) -> None:
        def upcoming() -> Change:
            return cast(Change, self.stack.command(self.stack.index() - is_undo))

        def done(rows: list[Row]) -> None:
            if project is not self._project:
                return
            # A run or an import may have ended meanwhile, and put its change on top.
            if change is upcoming():
                self.stack.undo() if is_undo else self.stack.redo()
            elif is_undo:
                self._drop(change)
            else:
                self.record(change.verb, now, wanted)
            self.stepped.emit(f"{'Undid' if is_undo else 'Redid'} {text}.", [] if now else rows)

        def fail(error: BaseException, *, is_final: bool = True) -> None:
            self._steps.calls.clear()
            # A file that cannot be written now may be writable later.
            if is_final and not isinstance(error, UnusableProjectError):
                self._drop(change)
            self.failed.emit(WorkbenchError(f"Cannot {verb} {text}. {error}"))

        if not (project and (change := upcoming())):
            return
        text, verb = change.text(), "undo" if is_undo else "redo"
        now, wanted = (change.after, change.before) if is_undo else (change.before, change.after)
        try:
            self.require_unneeded([] if wanted else now)
        except WorkbenchError as error:
            fail(error, is_final=False)
        else:
            self.writer.enqueue(job_of(lambda: _write(project, now, wanted)), done, fail)

    def _drop(self, change: Change) -> None:
        change.before = change.after = []
        self.forget([])


def _write(project: Project, now: list[Row], wanted: list[Row]) -> list[Row]:
    """Replace the rows `now` with those `wanted`, unless another program has changed them."""
    present = present_rows(project)
    if not now:
        if any(it in present for it in wanted):
            raise WorkbenchError("Another program has restored it meanwhile.")
        return rows_in(project.restore(*items_of(wanted)))
    if any(it not in present for it in now):
        raise WorkbenchError("Another program has deleted it meanwhile.")
    if not wanted:
        project.delete(*items_of([present[it] for it in now]))
    elif any(details_of(present[it]) != details_of(it) for it in now):
        raise WorkbenchError("Another program has changed it meanwhile.")
    else:
        project.revert(*items_of(wanted))
    return wanted


def present_rows(project: Project) -> dict[Row, Row]:
    """Map each row to its present version. An older copy of a row works as its key."""
    return {it: it for it in rows_in([project.corpora(), project.experiments()])}


def rows_in(result: object) -> list[Row]:
    """Return the corpora and experiments anywhere in what a project's method has returned."""
    if isinstance(result, ParallelSet):
        return list(result.members)
    if isinstance(result, SavedRun):
        return [*result.experiments, *result.corpora]
    if isinstance(result, list | tuple):
        return list(dict.fromkeys(row for part in result for row in rows_in(part)))
    return [result] if isinstance(result, Row) else []


def items_of(rows: Sequence[Row]) -> list[Item]:
    """Return the rows as items, in which the corpora of a parallel set are one item."""
    sets = sets_among(it for it in rows if isinstance(it, Corpus))
    return list(dict.fromkeys(sets.get(getattr(it, "parallel_set", ""), it) for it in rows))


def names_of(rows: Sequence[Row]) -> str:
    """Return a short phrase that names the rows, such as “novel” and 2 more."""
    names = (" ".join(it.name.split()) for it in items_of(rows))
    return listed([f"“{it[:30]}…{it[-29:]}”" if it[60:] else f"“{it}”" for it in names], most=1)


def add_all(project: Project, jobs: Iterable[Job[T]]) -> Job[list[T]]:
    """Run jobs that add corpora. If one fails or is stopped, delete what the others added."""
    known, results = project.corpora(), []
    try:
        for job in jobs:
            results.append((yield from job))
    except BaseException:
        with suppress(WorkbenchError):
            project.delete(*items_of([it for it in rows_in(results) if it not in known]))
        raise
    return results
