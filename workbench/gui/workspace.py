"""What the panels share: the open project, the selection and the size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.gui.workers import KernelLoader, Worker, job_of
from workbench.models.tokenizer import Tokenizer
from workbench.project.corpora import Corpus
from workbench.project.experiments import Experiment, load_experiment
from workbench.project.operations import default_name
from workbench.project.project import Project

Contents = tuple[Project, list[Corpus], list[Experiment]]


@dataclass(eq=False)
class Run:
    """A tokenizer that is being trained, or could not be saved."""

    corpora: tuple[Corpus, ...]
    target_size: int
    tokenizer: Tokenizer | None = None
    """Absent while words are counted."""
    previous: "Experiment | Run | None" = None
    """What to show again if the run comes to nothing."""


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
    failed = Signal(object)
    remarked = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.corpora: list[Corpus] = []
        self.experiments: list[Experiment] = []
        self.selected_corpora: list[Corpus] = []
        self.run: Run | None = None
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
            for worker in (self.importer, self._lister, self._loader):
                worker.cancel()
            self.project, self.corpora, self.experiments = contents
            self.run = None
            for run in self.unsaved:
                run.corpora = ()
            self.show(None, None)
            self.project_changed.emit()
            self.contents_changed.emit()
            self.select_corpora(self.corpora[:1])
            if self.experiments:
                self.select(self.experiments[-1])
            if was_importing:
                self.remarked.emit("The import was stopped, because a project was opened.")
            then()

        job = job_of(lambda: _contents(Project.open(path, create=create)))
        self._opener.replace(job, switch, on_error)

    def refresh(self) -> None:
        """List the project's contents again."""

        def update(contents: Contents) -> None:
            _, self.corpora, self.experiments = contents
            self.contents_changed.emit()

        if project := self.project:
            self._lister.replace(job_of(lambda: _contents(project)), update)

    @property
    def is_awaiting_corpus(self) -> bool:
        return self._opener.is_busy or self.importer.is_busy

    def add_corpus(self, corpus: Corpus, *, select: bool) -> None:
        if corpus not in self.corpora:
            self.corpora = [*self.corpora, corpus]
            self.contents_changed.emit()
        if select:
            self.select_corpora([corpus])
        self.refresh()

    def select_corpora(self, corpora: Sequence[Corpus]) -> None:
        self.selected_corpora = list(corpora)
        self.corpora_selected.emit()

    def select(self, item: Experiment | Run) -> None:
        def show_loaded(tokenizer: Tokenizer | None) -> None:
            if item.corpora:
                self.select_corpora(item.corpora)
            self.show(item, tokenizer)

        if isinstance(item, Run):
            show_loaded(item.tokenizer)
        elif project := self.project:
            job = job_of(lambda: load_experiment(project.database, item))
            self._loader.replace(job, show_loaded)

    def show(
        self, item: Experiment | Run | None, tokenizer: Tokenizer | None, size: int | None = None
    ) -> None:
        self._loader.cancel()
        self.selection, self.tokenizer = item, tokenizer
        self.sized = _nearest(tokenizer, size) if tokenizer and size else tokenizer
        self.selection_changed.emit()
        self.history_changed.emit()
        self.size_changed.emit()

    def begin_run(self, run: Run) -> None:
        """What is on show stays there until the run has something to show."""
        self.run, run.previous = run, self.selection
        self.contents_changed.emit()

    def extend_run(self, tokenizer: Tokenizer) -> None:
        """The size follows the run, unless the user has moved it back."""
        run = self.run
        if run is None or run.tokenizer is tokenizer:
            return
        is_first, run.tokenizer = run.tokenizer is None, tokenizer
        if is_first:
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

    def end_run(self, saved: Experiment | None) -> None:
        """Put the run's experiment in its place, or else just drop the run."""
        run, self.run = self.run, None
        if run and saved and saved not in self.experiments:
            self.experiments = [*self.experiments, saved]
        self.contents_changed.emit()
        if run and self.selection is run:
            if saved and self.sized:
                self.show(saved, run.tokenizer, self.sized.vocab_size)
            else:
                self.show(None, None)
                if run.previous:
                    self.select(run.previous)
        self.refresh()

    def set_aside(self, run: Run, tokenizer: Tokenizer) -> None:
        """Keep a finished run that could not be saved."""
        run.tokenizer = tokenizer
        if run is not self.run:
            run.corpora = ()
        self.run = None
        self.unsaved.append(run)
        self.contents_changed.emit()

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
        if isinstance(self.selection, Run) and self.tokenizer:
            return default_name(self.tokenizer, self.selection.corpora)
        return self.selection.name if isinstance(self.selection, Experiment) else ""

    @property
    def largest_size(self) -> int:
        """Where axes end: while training, at the size that is aimed for."""
        target = self.selection.target_size if isinstance(self.selection, Run) else 0
        return max(target, self.tokenizer.max_size if self.tokenizer else 0)


def _nearest(tokenizer: Tokenizer, size: int) -> Tokenizer:
    return tokenizer.at_size(max(tokenizer.min_size, min(size, tokenizer.max_size)))


def _contents(project: Project) -> Contents:
    return project, project.corpora(), project.experiments()
