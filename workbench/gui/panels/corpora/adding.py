"""These commands add a corpus to the project."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import as_size, counted
from workbench.corpus.parallel import SAMPLE_NOTICE, read_parallel, read_sample
from workbench.corpus.reading import ReadingError
from workbench.corpus.sources import SAMPLES
from workbench.gui.panels.corpora.import_dialog import ImportDialog, Request
from workbench.gui.state.changes import add_all
from workbench.gui.state.panel import State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.dialogs import FileMode
from workbench.project.items import Corpus, ParallelSet, UnusableProjectError
from workbench.project.project import Project
from workbench.text.blocks import Block


class CorpusAdder:
    """This object declares the commands that add corpora, and runs the imports."""

    def __init__(self, panel: QWidget, state: State) -> None:
        def choosing(mode: FileMode, *, is_parallel: bool = False) -> Callable[[], object]:
            title = "Add Parallel Text" if is_parallel else "Add a Corpus"
            then = self.add_parallel if is_parallel else self.offer_files
            return partial(dialogs.choose_paths, panel, title, mode, then)

        self._panel, self._workspace = panel, state.workspace
        adding = partial(Command, enabled=lambda: state.workspace.project)
        self.actions = state.commands.add(
            "add corpus",
            adding("Add &Files…", choosing(FileMode.ExistingFiles), "Ctrl+I"),
            adding("Add Fol&der…", choosing(FileMode.Directory), "Ctrl+Shift+I"),
            adding("Add &Pasted Text…", self._paste, "Ctrl+Shift+V"),
            adding(
                "Add Para&llel Folder…",
                choosing(FileMode.Directory, is_parallel=True),
                tip="A folder with one file for each language, aligned by line.",
            ),
            adding(
                "Add Parallel &Table…",
                choosing(FileMode.ExistingFile, is_parallel=True),
                tip="A table with one column for each language.",
            ),
            adding("Add Sa&mple Corpora", partial(self._add_samples, SAMPLES)),
            adding("Add Demo Se&ntences", partial(self._add_samples, {}), tip=SAMPLE_NOTICE),
        )

    def offer_files(self, *paths: Path) -> None:
        """Open the import dialog for files and folders, which together become one corpus."""
        self._offer(Request(paths))

    def start(self, request: Request) -> None:
        """Import what was requested, and reopen the dialog if an option could mend a failure."""

        def job(project: Project) -> Job[tuple[Corpus, str]]:
            files = request.open()
            name, is_given = request.name or files.name, request.name is not None
            corpus = yield from project.add_corpus(
                files, name, name_is_given=is_given, origin=files.origin
            )
            return corpus, str(files.report)

        def parallel_job(project: Project) -> Job[ParallelSet]:
            text = yield from read_parallel(request.paths[0], request.reading)
            return (yield from project.add_parallel(text, request.name))

        def fail(error: BaseException) -> None:
            # No option of the dialog would mend files that are not aligned.
            mendable = ReadingError if request.is_parallel else WorkbenchError
            if isinstance(error, mendable) and not isinstance(error, UnusableProjectError):
                self._offer(request, error)
            else:
                self._workspace.failed.emit(error)

        if request.is_parallel:
            self._workspace.change(parallel_job, self._show_set, fail)
        else:
            self._workspace.change(job, lambda end: self.show_added(*end), fail)

    def _add_samples(self, samples: Mapping[str, Callable[[], Iterable[Block]]]) -> None:
        """Add these sample corpora and the demo sentences, as one change."""

        def job(project: Project) -> Job[object]:
            texts = (project.add_corpus(read(), name) for name, read in samples.items())
            jobs: list[Job[Any]] = [*texts, project.add_parallel((yield from read_sample()))]
            return (yield from add_all(project, jobs))

        self._workspace.change(job, self._workspace.list_now)

    def add_parallel(self, path: Path) -> None:
        """Import a folder or a table as parallel text."""
        self.start(Request((path,), is_parallel=True))

    def _show_set(self, added: ParallelSet) -> None:
        size = f"{counted(added.members[0].documents, 'line')} in {len(added.members):,} languages"
        self._workspace.remarked.emit(f"“{added.name}” has {size}.")
        self._workspace.list_now(added)

    def show_added(self, corpus: Corpus, report: str = "") -> None:
        """Select a corpus that was added, and report it in the status bar."""
        if corpus in self._workspace.corpora:
            remark = f"The project has this text already, as “{corpus.name}”."
        else:
            size = f"{counted(corpus.documents, 'document')}, {as_size(corpus.bytes)}"
            remark = f"Added “{corpus.name}”: {size}."
        self._workspace.remarked.emit(f"{remark} {report}".strip())
        self._workspace.list_now(corpus)
        self._workspace.select_corpora([corpus])

    def _offer(self, request: Request, failure: WorkbenchError | None = None) -> None:
        if self._workspace.project:
            taken = [corpus.name for corpus in self._workspace.corpora]
            dialogs.open_once(ImportDialog(self._panel, request, taken, self.start, failure))

    def _paste(self) -> None:
        self._offer(Request(text=QApplication.clipboard().text()))
