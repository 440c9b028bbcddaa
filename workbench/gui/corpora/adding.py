"""The ways to add a corpus."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import as_size, counted
from workbench.corpus.parallel import SAMPLE_NOTICE, read_parallel, read_sample
from workbench.corpus.reading import ReadingError
from workbench.corpus.samples import SAMPLES
from workbench.gui import dialogs
from workbench.gui.corpora.import_dialog import ImportDialog
from workbench.gui.corpora.request import Request
from workbench.gui.widgets import action
from workbench.gui.workspace import Workspace
from workbench.project.corpora import Corpus
from workbench.project.database import UnusableProjectError
from workbench.project.operations import add_corpus
from workbench.project.parallel_sets import add_set
from workbench.project.project import Project


class CorpusAdder(QObject):
    def __init__(self, panel: QWidget, workspace: Workspace) -> None:
        super().__init__(panel)
        self._panel, self._workspace = panel, workspace
        mode = QFileDialog.FileMode
        self.parallel_action = action(
            panel,
            "Add Para&llel Folder…",
            lambda: self._choose_parallel(mode.Directory),
            tip="A folder with one file for each language, aligned by line.",
        )
        parallel_table_action = action(
            panel,
            "Add Parallel &Table…",
            lambda: self._choose_parallel(mode.ExistingFile),
            tip="A table with one column for each language.",
        )
        self.demo_action = action(panel, "Add Demo Se&ntences", self._add_demo, tip=SAMPLE_NOTICE)
        self.actions = [
            action(panel, "Add &Files…", lambda: self._choose(mode.ExistingFiles), "Ctrl+I"),
            action(panel, "Add Fol&der…", lambda: self._choose(mode.Directory), "Ctrl+Shift+I"),
            action(panel, "Add &Pasted Text…", self._paste, "Ctrl+Shift+V"),
            self.parallel_action,
            parallel_table_action,
            action(panel, "Add Sa&mple Corpora", self.add_samples),
            self.demo_action,
        ]
        workspace.project_changed.connect(self._enable)
        self._enable()

    def offer_files(self, paths: Sequence[Path]) -> None:
        """Together, the files and folders are one corpus."""
        self._offer(Request(tuple(paths)))

    def start(self, request: Request) -> None:
        def job(project: Project) -> Job[tuple[Corpus, str]]:
            files = request.open()
            name, is_given = request.name or files.name, request.name is not None
            corpus = yield from add_corpus(
                project, files, name, name_is_given=is_given, origin=files.origin
            )
            return corpus, str(files.report)

        def parallel_job(project: Project) -> Job[list[Corpus]]:
            text = yield from read_parallel(request.paths[0], request.reading)
            return (yield from add_set(project.database, text, request.name))

        def fail(error: BaseException) -> None:
            # No option of the dialog would mend files that are not aligned.
            mendable = ReadingError if request.is_parallel else WorkbenchError
            if isinstance(error, mendable) and not isinstance(error, UnusableProjectError):
                self._offer(request, error)
            else:
                self._workspace.failed.emit(error)

        project, importer = self._workspace.project, self._workspace.importer
        if project and request.is_parallel:
            importer.enqueue(parallel_job(project), self._show_set, fail)
        elif project:
            importer.enqueue(job(project), lambda end: self.show_added(*end), fail)

    def add_samples(self) -> None:
        def job(project: Project, name: str) -> Job[Corpus]:
            return (yield from add_corpus(project, SAMPLES[name](), name))

        def add(corpus: Corpus) -> None:
            workspace.add_corpora([corpus])

        workspace = self._workspace
        if project := workspace.project:
            for name in SAMPLES:
                workspace.importer.enqueue(job(project, name), add)
            self._add_demo()

    def add_parallel(self, path: Path) -> None:
        self.start(Request((path,), is_parallel=True))

    def _show_set(self, members: list[Corpus]) -> None:
        size = f"{counted(members[0].documents, 'line')} in {len(members):,} languages"
        self._workspace.remarked.emit(f"“{members[0].parallel_set}” has {size}.")
        self._workspace.add_corpora(members)

    def _add_demo(self) -> None:
        def job(project: Project) -> Job[list[Corpus]]:
            return (yield from add_set(project.database, (yield from read_sample())))

        if project := self._workspace.project:
            self._workspace.importer.enqueue(job(project), self._workspace.add_corpora)

    def _choose_parallel(self, mode: QFileDialog.FileMode) -> None:
        def add(paths: Sequence[Path]) -> None:
            self.add_parallel(paths[0])

        dialogs.open_once(dialogs.choose_paths(self._panel, "Add Parallel Text", mode, add))

    def show_added(self, corpus: Corpus, report: str = "") -> None:
        if corpus in self._workspace.corpora:
            remark = f"The project has this text already, as “{corpus.name}”."
        else:
            size = f"{counted(corpus.documents, 'document')}, {as_size(corpus.bytes)}"
            remark = f"Added “{corpus.name}”: {size}."
        self._workspace.remarked.emit(f"{remark} {report}".strip())
        self._workspace.add_corpora([corpus], select=True)

    def _offer(self, request: Request, failure: WorkbenchError | None = None) -> None:
        if self._workspace.project:
            taken = [corpus.name for corpus in self._workspace.corpora]
            dialogs.open_once(ImportDialog(self._panel, request, taken, self.start, failure))

    def _paste(self) -> None:
        self._offer(Request(text=QApplication.clipboard().text()))

    def _choose(self, mode: QFileDialog.FileMode) -> None:
        dialogs.open_once(dialogs.choose_paths(self._panel, "Add a Corpus", mode, self.offer_files))

    def _enable(self) -> None:
        for each in self.actions:
            each.setEnabled(self._workspace.project is not None)
