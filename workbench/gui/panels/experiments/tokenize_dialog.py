"""The tokenize dialog writes a corpus's ids to files that a model can be trained on."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.wording import counted
from workbench.formats.targets import WouldOverwriteError
from workbench.formats.token_files import TokenFiles, tokenize
from workbench.gui.state.folders import export_folder
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets import dialogs, fields
from workbench.gui.widgets.controls import label
from workbench.gui.widgets.corpus_choice import CorpusChoice
from workbench.gui.widgets.layouts import holding, row
from workbench.project.lookup import Text
from workbench.project.project import Project
from workbench.tokenizer.record import Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.options import TOKENIZE_OPTIONS


class TokenizeDialog(dialogs.FormDialog):
    """This dialog asks for a corpus and a file, and stays open to report the result."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Tokenize a Corpus", "&Tokenize", self._tokenize, closes=False)
        self.cancel_button.setText("Close")
        self.setMinimumWidth(640)
        self._workspace, self._worker = workspace, self.add_worker()
        self._project, self._tokenizer = (
            cast(Project, workspace.project),
            cast(Tokenizer, workspace.sized),
        )
        self.corpus, self.outcome = CorpusChoice("Corpus"), label(wrap=True)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().height())
        self.corpus.offer(workspace.corpora, workspace.selected_corpora)
        self.path = QLineEdit(str(export_folder(self._project.path) / "tokens.npy"))
        self.path.setAccessibleName("File")
        browse = QPushButton("&Browse…", autoDefault=False)
        subject = f"{workspace.selection_name}, at size {self._tokenizer.vocab_size:,}"
        self.form.addRow("Tokenizer", label(subject, wrap=True))
        self.add_row("&Corpus", self.corpus.box, "Each of its documents is encoded by itself.")
        self.add_row("File", holding(row(self.path, browse)), "A .npy file, or a .bin of raw ids.")
        self.inputs = {name: fields.for_option(it) for name, it in TOKENIZE_OPTIONS.items()}
        for name, it in TOKENIZE_OPTIONS.items():
            self.add_row("" if it.kind is bool else it.label, self.inputs[name].widget, it.help)
        self.inputs["end_token"].set(self._tokenizer.spec.roles.end)
        self.form.addRow(self.outcome)

        browse.clicked.connect(lambda: dialogs.browse_for(self.path, dialogs.FileMode.AnyFile))
        self.finished.connect(self._worker.retire)

    def _tokenize(self, *, overwrite: bool = False) -> None:
        def fail(error: BaseException) -> None:
            if isinstance(error, WouldOverwriteError):
                dialogs.ask(
                    self, error.question, {"Replace": partial(self._tokenize, overwrite=True)}
                )
            else:
                self.problem.say(str(error))

        if not self.corpus.corpora:
            raise WorkbenchError("There is no corpus to tokenize. Add one with Corpus ▸ Add Files.")
        path = export_folder(self._project.path) / Path(self.path.text().strip()).expanduser()
        options = {name: it.get() for name, it in self.inputs.items()}
        options["end_token"] = options["end_token"] or ""
        text = Text([it.used_as(Source()) for it in self.corpus.corpora], self._project).once()
        job = tokenize(self._tokenizer, text, path, overwrite=overwrite, **options)
        self.problem.say("")
        self.outcome.setText("")
        self._worker.replace(self._workspace.kernels.then(job), self._report, fail)

    def _report(self, written: TokenFiles) -> None:
        amount = f"{counted(written.tokens, 'token')} of {counted(written.documents, 'document')}"
        files = written.files[0].name + f" and {len(written.files) - 1:,} more" * bool(
            written.files[1:]
        )
        index = f"{written.index.name} has the start of each document."
        self.outcome.setText(f"✓ Wrote {amount} as {written.dtype} to {files}. {index}")
        self.problem.say(" ".join(written.warnings))
