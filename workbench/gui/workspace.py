"""What the panels share: the open project, the selection and the size."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.base.jobs import T
from workbench.gui.file_watcher import FileWatcher
from workbench.gui.run import Run
from workbench.gui.workers import KernelLoader, Worker, job_of
from workbench.project.corpora import Corpus
from workbench.project.database import Database
from workbench.project.experiments import Experiment, load_experiment
from workbench.project.imports import sweep_up
from workbench.project.plans import Plan
from workbench.project.project import Project
from workbench.tokenizer.tokenizer import Tokenizer

Contents = tuple[Project, list[Corpus], list[Experiment]]


class Workspace(QObject):
    project_changed = Signal()
    contents_changed = Signal()
    corpora_selected = Signal()
    selection_changed = Signal()
    """Another experiment or run is shown. `history_changed` follows."""
    history_changed = Signal()
    size_changed = Signal()
    """`sized` is another tokenizer now."""
    word_chosen = Signal(object, object)
    """A text, and a position in it."""
    step_chosen = Signal(object, object)
    """A history, and a step of it."""
    sought = Signal(object)
    """A query to show in the corpus, or `None` to ask for one."""
    queue_changed = Signal()
    run_saved = Signal(object, object)
    """Its plan, and the largest experiment that came of it."""
    failed = Signal(object)
    remarked = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.corpora: list[Corpus] = []
        self.experiments: list[Experiment] = []
        self.selected_corpora: list[Corpus] = []
        self.run: Run | None = None
        self.queue: list[Plan] = []
        self.latest: Experiment | None = None
        """What the last run was saved as."""
        self.unsaved: list[Run] = []
        """They outlast the project, so that they can be kept in another."""
        self.selection: Experiment | Run | None = None
        self.tokenizer: Tokenizer | None = None
        """The selection, with all its history."""
        self.sized: Tokenizer | None = None
        """The same at the size that the slider shows."""
        self.kernels = KernelLoader(self)
        self.importer = Worker(self)
        self._opener, self._lister, self._loader = Worker(self), Worker(self), Worker(self)
        self.writer = Worker(self)
        """For short changes, which not even quitting cancels."""
        self.tidier = Worker(self)
        self._watcher = FileWatcher(self, (self.importer, self.writer, self._lister))
        self._watcher.changed.connect(lambda: self.refresh(_ignore))

    def open_project(
        self,
        path: Path,
        *,
        create: bool = False,
        then: Callable[[], object] = lambda: None,
        on_error: Callable[[BaseException], object] | None = None,
    ) -> None:
        def switch(contents: Contents) -> None:
            was_importing = self.importer.is_busy
            for worker in (self.importer, self._lister, self._loader, self.tidier):
                worker.cancel()
            self._watcher.watch(contents[0].path)
            self.selected_corpora, self.queue = [], []
            self.project, self.corpora, self.experiments = contents
            self.run = None
            for run in self.unsaved:
                run.is_stranded = True
            self.show(None, None)
            self.project_changed.emit()
            self.contents_changed.emit()
            self.select_corpora(self.corpora[:1])
            if self.experiments:
                self.select(self.experiments[-1])
            if was_importing:
                self.remarked.emit("The import was stopped, because a project was opened.")
            self.tidy()
            # A write may have ended after the listing, and before the watching began.
            self.refresh(_ignore)
            then()

        job = job_of(lambda: _contents(Project.open(path, create=create)))
        self._opener.replace(job, switch, on_error)

    def refresh(self, on_error: Callable[[BaseException], object] | None = None) -> None:
        """List the project's contents again."""
        if project := self.project:
            self._lister.replace(job_of(lambda: _contents(project)), self._update, on_error)

    def change(
        self, write: Callable[[Database], T], then: Callable[[T], object] = lambda _: None
    ) -> None:
        def show(result: T) -> None:
            if self.project is project:
                self.refresh()
                then(result)

        if project := self.project:
            self.writer.enqueue(job_of(lambda: write(project.database)), show)

    def tidy(self) -> None:
        """Free the space of deleted corpora. If that fails, it is tried again another time."""
        if self.project:
            self.tidier.enqueue(sweep_up(self.project.database), _ignore, _ignore)

    def enqueue(self, plans: Sequence[Plan]) -> None:
        self.set_queue([*self.queue, *plans])

    def set_queue(self, plans: Sequence[Plan]) -> None:
        self.queue = list(plans)
        self.queue_changed.emit()

    def _update(self, contents: Contents) -> None:
        """What is selected may have been renamed or deleted."""
        _, self.corpora, self.experiments = contents
        before = self.selected_corpora
        self.selected_corpora = [
            replace(corpus, weight=chosen.weight)
            for chosen in before
            for corpus in self.corpora
            if corpus == chosen
        ]
        is_gone = isinstance(self.selection, Experiment) and self.selection not in self.experiments
        self.selection = next((e for e in self.experiments if e == self.selection), self.selection)
        self.contents_changed.emit()
        if [*map(vars, before)] != [*map(vars, self.selected_corpora)]:
            self.select_corpora(self.selected_corpora or self.corpora[:1])
        is_vacant = not (self.selection or self.run or self._loader.is_busy)
        if is_gone or (is_vacant and self.experiments):
            self._show_latest()

    def _show_latest(self) -> None:
        self.show(None, None)
        if self.experiments:
            self.select(self.experiments[-1])

    @property
    def is_awaiting_corpus(self) -> bool:
        return self._opener.is_busy or self.importer.is_busy

    def add_corpora(self, corpora: Sequence[Corpus], *, select: bool = False) -> None:
        """They are selected in any case if nothing is."""
        if new := [corpus for corpus in corpora if corpus not in self.corpora]:
            self.corpora = [*self.corpora, *new]
            self.contents_changed.emit()
        if select or not self.selected_corpora:
            self.select_corpora(corpora)
        self.refresh()

    def select_corpora(self, corpora: Sequence[Corpus]) -> None:
        self.selected_corpora = list(corpora)
        self.corpora_selected.emit()

    def select(
        self, item: Experiment | Run, *, size: int | None = None, corpora: Sequence[Corpus] = ()
    ) -> None:
        """Its own corpora are selected with it, unless others are given."""

        def fail(error: BaseException) -> None:
            # It is selected all the same, so that it can be deleted.
            self.show(item, None)
            self.failed.emit(error)

        def show_loaded(tokenizer: Tokenizer | None) -> None:
            if corpora or item.corpora:
                self.select_corpora(corpora or item.corpora)
            self.show(item, tokenizer, size)

        if isinstance(item, Run):
            show_loaded(item.tokenizer)
        elif project := self.project:
            job = job_of(lambda: load_experiment(project.database, item))
            self._loader.replace(job, show_loaded, fail)

    def show(
        self, item: Experiment | Run | None, tokenizer: Tokenizer | None, size: int | None = None
    ) -> None:
        self._loader.cancel()
        self.selection, self.tokenizer = item, tokenizer
        self.sized = _nearest(tokenizer, size) if tokenizer and size else tokenizer
        self._announce_selection()

    def _announce_selection(self) -> None:
        self.selection_changed.emit()
        self.history_changed.emit()
        self.size_changed.emit()

    def invitation(self, to_train: str) -> str:
        """What a view says while there is no tokenizer: this, unless a run has begun."""
        return "The run is starting…" if self.run else to_train

    def begin_run(self, run: Run) -> None:
        """What is on show stays there until the run has something to show."""
        self.run, run.previous, self.latest = run, self.selection, None
        self._announce_run()

    def _announce_run(self) -> None:
        self.contents_changed.emit()
        if self.tokenizer is None:
            # The empty views have another invitation now.
            self._announce_selection()

    def extend_run(self, tokenizer: Tokenizer) -> None:
        """The size follows the run, unless the user has moved it back."""
        run = self.run
        if run is None or run.tokenizer is tokenizer:
            return
        is_first, run.tokenizer = run.tokenizer is None, tokenizer
        if is_first and (run.takes_stage or self.selection is run):
            self.show(run, tokenizer)
        elif self.selection is run:
            is_following = self.sized is self.tokenizer or (
                self.sized is not None and self.sized.vocab_size > tokenizer.max_size
            )
            self.tokenizer = tokenizer
            if is_following:
                self.sized = tokenizer
            self.history_changed.emit()
            if is_following:
                self.size_changed.emit()

    def end_run(self, saved: Sequence[Experiment]) -> None:
        """Put the run's experiments in its place, or else just drop the run."""
        run, self.run = self.run, None
        if run and saved:
            self.experiments = [*self.experiments, *(e for e in saved if e not in self.experiments)]
            self.latest = saved[-1]
            self.run_saved.emit(run.plan, saved[-1])
        self._announce_run()
        if run and self.selection is run:
            if saved and self.sized:
                self.show(saved[-1], run.tokenizer, self.sized.vocab_size)
            else:
                self.show(None, None)
                if run.previous in [*self.experiments, *self.unsaved] and run.previous:
                    self.select(run.previous)
        self.refresh()

    def set_aside(self, run: Run, results: dict[str, Tokenizer]) -> None:
        """Keep a finished run that could not be saved."""
        run.results, run.tokenizer = results, [*results.values()][-1]
        if run is not self.run:
            run.is_stranded = True
        self.run = None
        self.unsaved.append(run)
        self._announce_run()

    def discard(self, unsaved: Run) -> None:
        self.unsaved = [run for run in self.unsaved if run is not unsaved]
        self.contents_changed.emit()
        if self.selection is unsaved:
            self._show_latest()
        self.refresh(_ignore)

    def set_size(self, size: int) -> None:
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
    def selection_name(self) -> str:
        if isinstance(self.selection, Run):
            return self.selection.plan.title
        return self.selection.name if self.selection else ""

    @property
    def largest_size(self) -> int:
        """Where axes end: while training, at the size that is aimed for."""
        selection = self.selection
        target = selection.plan.settings.vocab_size if isinstance(selection, Run) else 0
        return max(target, self.tokenizer.max_size if self.tokenizer else 0)


def _ignore(_: object) -> None:
    pass


def _nearest(tokenizer: Tokenizer, size: int) -> Tokenizer:
    return tokenizer.at_size(max(tokenizer.min_size, min(size, tokenizer.max_size)))


def _contents(project: Project) -> Contents:
    return project, project.corpora(), project.experiments()
