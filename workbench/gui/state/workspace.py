"""The workspace holds the open project, the selection and the size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, T
from workbench.families.extension import Base
from workbench.gui.state.changes import Changes, Row, items_of, names_of, present_rows, rows_in
from workbench.gui.state.jobs import KernelLoader
from workbench.gui.widgets.workers import OnError, Worker, job_of
from workbench.project.items import Corpus, Experiment, Item
from workbench.project.project import Project
from workbench.tokenizer.record import Role, Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.plan import Plan

Contents = tuple[Project, list[Corpus], list[Experiment], list[Item]]
_DELAY_MS = 300


def _ignore(_: object) -> None:
    pass


@dataclass(eq=False)
class Run:
    """A run is a plan that is queued or being trained, or whose result could not be saved."""

    plan: Plan
    base: Base | None = None
    """The tokenizer that the plan extends."""
    is_watched: bool = True
    """Whether it is shown as soon as it has something to show."""
    is_stranded: bool = False
    """Whether another project has been opened since."""
    tokenizer: Tokenizer | None = None
    """The tokenizer so far, or None while words are counted."""
    results: dict[str, Tokenizer] = field(default_factory=dict)
    """The tokenizers that could not be saved, by name."""
    previous: "Experiment | Run | None" = None
    """The selection to show again if the run comes to nothing."""

    @property
    def sources(self) -> tuple[Source, ...]:
        """The texts that the run's plan uses."""
        return self.plan.sources

    @property
    def corpora(self) -> tuple[Corpus, ...]:
        """The corpora that the run trains on, or none if they are in another project."""
        training = () if self.is_stranded else self.plan.having(Role.TRAINING)
        return tuple(it for it in training if isinstance(it, Corpus))


class Workspace(QObject):
    """The workspace tells the panels what to show, and makes every change to the project."""

    project_changed = Signal()
    contents_changed = Signal()
    corpora_selected = Signal()
    selection_changed = Signal()
    """Another experiment or run is shown. `history_changed` follows."""
    history_changed = Signal()
    size_changed = Signal()
    """`sized` is another tokenizer now."""
    word_chosen = Signal(object, object)
    """A word was clicked. The arguments are a text and a position in it."""
    step_chosen = Signal(object, object)
    """A step was clicked. The arguments are a history and a step of it."""
    sought = Signal(object)
    """A query is to be shown in the corpus. None asks the user for one."""
    failed = Signal(object)
    remarked = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.corpora: list[Corpus] = []
        self.experiments: list[Experiment] = []
        self.trash: list[Item] = []
        self.selected_corpora: list[Corpus] = []
        self._expects_run = False
        self.selection: Experiment | Run | None = None
        self.tokenizer: Tokenizer | None = None
        """The selected tokenizer, with all its history."""
        self.sized: Tokenizer | None = None
        """The selected tokenizer at the size that the slider shows."""
        self.kernels = KernelLoader(self)
        self.importer = Worker(self)
        self._opener, self._lister, self._loader = Worker(self), Worker(self), Worker(self)
        self.changes = Changes(self)
        self.changes.failed.connect(self.failed)
        self.changes.stepped.connect(self._show_step)
        self.writer = self.changes.writer
        self.tidier = Worker(self)
        self._watcher = QFileSystemWatcher(self)
        # One write by another program is often followed by more, so they are listed together.
        self._soon = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._watcher.fileChanged.connect(lambda: self._soon.isActive() or self._soon.start())
        self._soon.timeout.connect(self._follow_file)

    def open_project(
        self,
        path: Path,
        *,
        create: bool = False,
        then: Callable[[], object] = lambda: None,
        on_error: OnError = None,
    ) -> None:
        """Open a project in the background, show it, and call `then`."""

        def switch(contents: Contents) -> None:
            was_importing = self.importer.is_busy
            for worker in (self.importer, self._lister, self._loader, self.tidier):
                worker.cancel()
            if watched := self._watcher.files():
                self._watcher.removePaths(watched)
            self._watcher.addPath(str(contents[0].path))
            self.selected_corpora = []
            self.project, self.corpora, self.experiments, self.trash = contents
            self.changes.start(contents[0])
            self.show(None, None)
            self.project_changed.emit()
            self.contents_changed.emit()
            self.select_corpora(self.corpora[:1])
            self.show_latest()
            if was_importing:
                self.remarked.emit("The import was stopped, because a project was opened.")
            # If this fails, it is tried again another time.
            self.tidier.enqueue(contents[0].remove_leftovers(), _ignore, _ignore)
            # A write may have ended after the listing, and before the watching began.
            self.refresh(_ignore)
            then()

        job = job_of(lambda: _contents(Project.open(path, create=create)))
        self._opener.replace(job, switch, on_error)

    def refresh(self, on_error: OnError = None) -> None:
        """List the project's contents again."""
        if project := self.project:
            self._lister.replace(job_of(lambda: _contents(project)), self._update, on_error)

    def change(
        self,
        job: Callable[[Project], Job[T]],
        then: Callable[[T], object],
        on_error: OnError = None,
        worker: Worker | None = None,
        verb: str = "Add",
        before: Sequence[Item] = (),
    ) -> None:
        """Run a job that changes the open project, as one change that can be undone.

        `before` has the items that the job changes or deletes, and its result has those that it
        leaves or adds. It runs in the importer, which opening another project cancels, unless
        another worker is given.
        """

        def changing(project: Project) -> Job[tuple[T, list[Row], list[Row]]]:
            present = present_rows(project)
            old = [present[it] for it in rows_in(before) if it in present]
            result = yield from job(project)
            # Adding text that the project has returns its corpus, which undoing must spare.
            return result, old, [it for it in rows_in(result) if it in old or it not in present]

        def finish(end: tuple[T, list[Row], list[Row]]) -> None:
            if self.project is project:
                self.changes.record(verb, *end[1:])
                self.refresh(_ignore)
            then(end[0])

        if project := self.project:
            (worker or self.importer).enqueue(changing(project), finish, on_error)

    def edit(
        self, verb: str, write: Callable[[Project], object], before: Sequence[Item] = ()
    ) -> None:
        """Make a short change, which not even quitting cancels, and report it."""

        def report(result: object) -> None:
            after = rows_in(result)
            if self.project is project and not (before and after):
                names = names_of(after or rows_in(before))
                moved = f"Moved {names} to the trash, which Edit ▸ Trash opens."
                self._show_step(f"The project now has {names}." if after else moved, after)

        project = self.project
        self.change(lambda it: job_of(lambda: write(it)), report, None, self.writer, verb, before)

    def delete(self, rows: Sequence[Row]) -> None:
        """Move corpora and experiments to the trash, unless a run needs one."""
        self.changes.require_unneeded(rows)
        self.edit("Delete", lambda project: bool(project.delete(*items_of(rows))), rows)

    def set_details(self, item: Item, name: str, note: str) -> None:
        """Give an item a name and a note."""
        new = {"name": name, "note": note if note != item.note else None}
        verb = "Annotate" if name == item.name else "Rename"
        self.edit(verb, lambda project: project.set_details(item, **new), [item])

    def empty_trash(self) -> None:
        """Remove what is in the trash for good, together with the changes that need it."""

        def job(project: Project) -> Job[list[Row]]:
            purged = rows_in(project.trash())
            yield from project.emptying_trash()
            return purged

        def finish(purged: list[Row]) -> None:
            self.changes.forget(purged)
            self._show_step("The trash is empty.", [])

        if self.project:
            self.writer.enqueue(job(self.project), finish)

    def _show_step(self, remark: str, added: Sequence[Row]) -> None:
        """Report a change, and select what it has brought into the project."""
        self.remarked.emit(remark)
        self.refresh(_ignore)
        self.list_now(added)
        if experiments := [it for it in added if isinstance(it, Experiment)]:
            self.select(experiments[-1])

    def _follow_file(self) -> None:
        if any(worker.is_busy for worker in (self.importer, self.writer, self._lister)):
            self._soon.start()
        else:
            self.refresh(_ignore)

    def _update(self, contents: Contents) -> None:
        """Take a new listing, in which the selection may have been renamed or deleted."""
        _, self.corpora, self.experiments, self.trash = contents
        before = self.selected_corpora
        present = {corpus: corpus for corpus in self.corpora}
        self.selected_corpora = [present[it].used_as(it) for it in before if it in present]
        is_gone = isinstance(self.selection, Experiment) and self.selection not in self.experiments
        self.selection = next((e for e in self.experiments if e == self.selection), self.selection)
        self.contents_changed.emit()
        if [*map(vars, before)] != [*map(vars, self.selected_corpora)]:
            self.select_corpora(self.selected_corpora or self.corpora[:1])
        is_vacant = not (self.selection or self._expects_run or self._loader.is_busy)
        if is_gone or (is_vacant and self.experiments):
            self.show_latest()

    def show_latest(self) -> None:
        """Select the newest experiment, or nothing if there is none."""
        self.show(None, None)
        if self.experiments:
            self.select(self.experiments[-1])

    @property
    def is_awaiting_corpus(self) -> bool:
        """Whether a project is being opened or a corpus imported."""
        return self._opener.is_busy or self.importer.is_busy

    def list_now(self, added: object) -> None:
        """List the rows in a job's result at once, before the project is read again."""
        new = [it for it in rows_in(added) if it not in (*self.corpora, *self.experiments)]
        self.corpora = [
            *self.corpora,
            *(it.used_as(Source()) for it in new if isinstance(it, Corpus)),
        ]
        self.experiments = [*self.experiments, *(it for it in new if isinstance(it, Experiment))]
        self.contents_changed.emit()
        if self.corpora and not self.selected_corpora:
            first = items_of(self.corpora)[0]
            self.select_corpora([it for it in self.corpora if it in rows_in(first)])

    def select_corpora(self, corpora: Sequence[Corpus]) -> None:
        """Select these corpora, with the weights that they carry."""
        self.selected_corpora = list(corpora)
        self.corpora_selected.emit()

    def select(
        self, item: Experiment | Run, *, size: int | None = None, corpora: Sequence[Corpus] = ()
    ) -> None:
        """Load and show an item. Its own corpora are selected with it, unless others are given."""

        def fail(error: BaseException) -> None:
            # It is selected all the same, so that it can be deleted.
            self.show(item, None)
            self.failed.emit(error)

        def load(project: Project, experiment: Experiment) -> Tokenizer | None:
            try:
                return project.load(experiment)
            except WorkbenchError:
                # An undo that follows a redo at once may have deleted it again.
                if experiment in project.experiments():
                    raise
                return None

        def show_loaded(tokenizer: Tokenizer | None) -> None:
            if isinstance(item, Experiment) and not (tokenizer and item in self.experiments):
                self.refresh(_ignore)
                return
            if corpora or item.corpora:
                self.select_corpora(corpora or item.corpora)
            self.show(item, tokenizer, size)

        if isinstance(item, Run):
            show_loaded(item.tokenizer)
        elif project := self.project:
            self._loader.replace(job_of(partial(load, project, item)), show_loaded, fail)

    def show(
        self, item: Experiment | Run | None, tokenizer: Tokenizer | None, size: int | None = None
    ) -> None:
        """Make a loaded tokenizer the selection, at the nearest size to `size` or else whole."""
        self._loader.cancel()
        self.selection, self.tokenizer = item, tokenizer
        self.sized = _nearest(tokenizer, size) if tokenizer and size else tokenizer
        self._announce_selection()

    def _announce_selection(self) -> None:
        self.selection_changed.emit()
        self.history_changed.emit()
        self.size_changed.emit()

    def invitation(self, to_train: str) -> str:
        """Return what an empty view says: `to_train`, unless a run has begun."""
        return "The run is starting…" if self._expects_run else to_train

    def expect_run(self, is_expected: bool) -> None:
        """Note whether a run is under way, which changes what the empty views say."""
        self._expects_run = is_expected
        if self.tokenizer is None:
            self._announce_selection()

    def show_growth(self, tokenizer: Tokenizer) -> None:
        """Show a later state of the selected run. The size follows, unless it was moved back."""
        is_following = self.sized is self.tokenizer or (
            self.sized is not None and self.sized.vocab_size > tokenizer.history.max_size
        )
        self.tokenizer = tokenizer
        if is_following:
            self.sized = tokenizer
        self.history_changed.emit()
        if is_following:
            self.size_changed.emit()

    def set_size(self, size: int) -> None:
        """Show the selected tokenizer at the nearest size that it has."""
        if self.tokenizer and self.sized:
            sized = _nearest(self.tokenizer, size)
            if sized.vocab_size != self.sized.vocab_size:
                self.sized = sized
                self.size_changed.emit()

    def set_step(self, steps: int | None) -> None:
        """Show the tokenizer after so many steps of its history, or else as it ended."""
        if tokenizer := self.tokenizer:
            self.sized = tokenizer if steps is None else tokenizer.at_step(steps)
            self.size_changed.emit()

    @property
    def has_sizes(self) -> bool:
        """Whether the selected tokenizer can be shown at other sizes."""
        return self.tokenizer is not None and self.tokenizer.history.is_resizable

    @property
    def selection_name(self) -> str:
        """The name of the selected experiment or run."""
        if isinstance(self.selection, Run):
            return self.selection.plan.title
        return self.selection.name if self.selection else ""

    @property
    def largest_size(self) -> int:
        """The size at which axes end. During training, it is the size that is aimed for."""
        selection = self.selection
        target = selection.plan.settings.vocab_size if isinstance(selection, Run) else 0
        return max(target, self.tokenizer.history.max_size if self.tokenizer else 0)


def _nearest(tokenizer: Tokenizer, size: int) -> Tokenizer:
    return tokenizer.at_size(max(tokenizer.history.min_size, min(size, tokenizer.history.max_size)))


def _contents(project: Project) -> Contents:
    return project, project.corpora(), project.experiments(), project.trash()
