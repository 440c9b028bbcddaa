"""A trained tokenizer has its size curves in its record. Those of an import are measured here."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.analysis.metrics.curves import with_curve
from workbench.analysis.metrics.evaluation import evaluate
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.gui.state.jobs import MEASURING_STOPPED, ViewJob
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.texts import compression_text
from workbench.project.excerpts import affordable_text
from workbench.project.items import Corpus
from workbench.project.project import Project
from workbench.reports.flags import explained
from workbench.tokenizer.tokenizer import Tokenizer

_Measuring = Job[tuple[Tokenizer | None, str]]
_NO_TOKENS = " it gives no tokens."


class CurveSource(QObject):
    """This object supplies the plot's curves. An import has none, so it is measured on a corpus."""

    changed = Signal()

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.worker = ViewJob(
            parent,
            self._measure,
            lambda it: self._show(*it),
            partial(self._show, None),
            stopped=MEASURING_STOPPED,
            when_hidden=True,
        )
        self._measured: Tokenizer | None = None
        self._subject: object = None
        self.notice = ""
        """The text to show in place of an import's curve."""
        self.text_name = ""
        """The name of the text that an import was measured on."""
        workspace.selection_changed.connect(self._follow)
        workspace.corpora_selected.connect(self._follow)

    @property
    def tokenizer(self) -> Tokenizer | None:
        """The selected tokenizer, with its measured curve if it is an import."""
        return self._measured or self._workspace.tokenizer

    def _follow(self) -> None:
        tokenizer, corpora = self._workspace.tokenizer, self._workspace.selected_corpora
        is_import = tokenizer is not None and tokenizer.record is None
        subject = (tokenizer, [(it, it.weight) for it in corpora]) if is_import else None
        if subject != self._subject:
            self._subject = subject
            self.text_name = listed([corpus.name for corpus in corpora], most=2) * is_import
            self.worker.restart()

    def _measure(self) -> _Measuring | None:
        workspace, corpora = self._workspace, self._workspace.selected_corpora
        project, tokenizer = workspace.project, workspace.tokenizer
        if not (project and tokenizer and self._subject and corpora):
            advice = "Select a corpus, and this tokenizer will be measured on it."
            self._show(None, advice * bool(self._subject))
            return None
        if tokenizer.history.is_resizable:
            self._show(None, f"Measuring on {self.text_name}…")
            return workspace.kernels.then(_curve(project, tokenizer, corpora), tokenizer.algorithm)
        self._show(None, tokenizer.history.notice)
        return workspace.kernels.first(_only_figure(project, tokenizer, corpora))

    def _show(self, measured: Tokenizer | None, notice: str) -> None:
        self._measured, self.notice = measured, notice
        self.changed.emit()


def _curve(project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> _Measuring:
    table = yield from project.word_table(tokenizer, corpora)
    return (yield from with_curve(tokenizer, table)), ""


def _only_figure(project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> _Measuring:
    blocks, name = affordable_text(project, corpora)
    result = yield from evaluate(tokenizer, blocks)
    figure = f": {compression_text(result)} bytes per token.\n{explained(result.flag)}".strip()
    return None, f"{tokenizer.history.notice}\nOn {name}{figure if result.tokens else _NO_TOKENS}"
