"""The figures behind the size plot. An import has none, so it is measured on a corpus."""

from PySide6.QtCore import QObject, Signal

from workbench.analysis.metrics.evaluation import Evaluation, evaluate
from workbench.analysis.metrics.measured_curves import with_curve
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace
from workbench.project.operations import affordable_text, word_table
from workbench.reports.flags import explained, flagged
from workbench.tokenizer.tokenizer import Tokenizer


class CurveSource(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.worker = Worker(self)
        self._measured: Tokenizer | None = None
        self._subject: object = None
        self.notice = ""
        """What to say in place of an import's curve."""
        self.text_name = ""
        """What an import was measured on."""
        workspace.selection_changed.connect(self._measure)
        workspace.corpora_selected.connect(self._measure)
        self.worker.gave_up.connect(lambda: self._show(None, "Measuring was stopped."))

    @property
    def tokenizer(self) -> Tokenizer | None:
        return self._measured or self._workspace.tokenizer

    def _measure(self) -> None:
        workspace = self._workspace
        project, tokenizer, corpora = (
            workspace.project,
            workspace.tokenizer,
            workspace.selected_corpora,
        )
        is_import = tokenizer is not None and tokenizer.record is None
        subject = (tokenizer, [(it, it.weight) for it in corpora]) if is_import else None
        if subject == self._subject:
            return
        self._subject = subject
        self.worker.cancel()
        self.text_name = listed([corpus.name for corpus in corpora], most=2) * is_import
        if not (project and tokenizer and is_import):
            self._show(None, "")
        elif not corpora:
            self._show(None, "Select a corpus, and this tokenizer will be measured on it.")
        elif tokenizer.limitation:
            blocks, name = affordable_text(project, corpora)
            lead = f"{tokenizer.limitation}, so it has only one size."
            self._show(None, lead)
            job = workspace.kernels.first(evaluate(tokenizer, blocks))
            self.worker.enqueue(job, lambda it: self._show(None, _said(lead, name, it)), self._fail)
        else:

            def measure() -> Job[Tokenizer]:
                table = yield from word_table(project, tokenizer, corpora)
                return (yield from with_curve(tokenizer, table))

            self._show(None, f"Measuring on {self.text_name}…")
            waiting = workspace.kernels.then(measure(), tokenizer.algorithm)
            self.worker.enqueue(waiting, lambda measured: self._show(measured, ""), self._fail)

    def _fail(self, error: BaseException) -> None:
        self._show(None, str(error))

    def _show(self, measured: Tokenizer | None, notice: str) -> None:
        self._measured, self.notice = measured, notice
        self.changed.emit()


def _said(lead: str, text_name: str, result: Evaluation) -> str:
    if result.bytes_per_token is None:
        return f"{lead}\nOn {text_name} it gives no tokens."
    figure = flagged(f"{result.bytes_per_token:.2f}", result.flag)
    return f"{lead}\nOn {text_name}: {figure} bytes per token.\n{explained(result.flag)}".strip()
