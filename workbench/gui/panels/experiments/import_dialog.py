"""The import dialog adds a published or exported tokenizer to the project."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.families.catalogue import OPTIONS
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets import dialogs, fields
from workbench.gui.widgets.controls import combo, label, tooltip
from workbench.gui.widgets.dialogs import FileMode
from workbench.gui.widgets.layouts import row
from workbench.project import separate_process
from workbench.project.items import Experiment
from workbench.project.planning import load_options_from
from workbench.project.project import Project
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.options import STATED_OPTIONS

WELL_KNOWN = {
    "GPT-2": "openai-community/gpt2",
    "SmolLM2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "BERT, cased": "google-bert/bert-base-cased",
    "BERT, uncased": "google-bert/bert-base-uncased",
    "BERT, multilingual": "google-bert/bert-base-multilingual-cased",
    "ModernBERT": "answerdotai/ModernBERT-base",
    "T5": "google-t5/t5-small",
    "XLM-RoBERTa": "FacebookAI/xlm-roberta-base",
}
_AS_FOUND: dict[Any, str] = {None: "As the files say"}


class TokenizerImportDialog(dialogs.FormDialog):
    """This dialog asks for a tokenizer's source, and for what its files do not say."""

    def __init__(self, parent: QWidget, workspace: Workspace, source: str = "") -> None:
        super().__init__(parent, "Import a Tokenizer", "Import", self._start, closes=False)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 84))
        self._workspace = workspace
        self._worker = self.add_worker()
        self.source = QLineEdit(source, placeholderText="openai-community/gpt2, or a path")
        self.source.setAccessibleName("Tokenizer")
        self.source.setToolTip(
            tooltip(
                "A name on the Hugging Face Hub, a tokenizer.json or its folder, a SentencePiece "
                "model, tiktoken ranks, GPT-2's files, a BERT vocabulary or subword-nmt codes."
            )
        )
        file, folder = (QPushButton(text, autoDefault=False) for text in ("F&ile…", "F&older…"))
        self.name = QLineEdit(placeholderText="After the model or the file")
        self.known = combo({it: name for name, it in WELL_KNOWN.items()}, "Well known")
        self.known.setPlaceholderText("Choose one, or type any below")
        self.known.setCurrentIndex(-1)
        self.known.currentIndexChanged.connect(
            lambda: self.source.setText(self.known.currentData())
        )
        self.add_row("&Well known", self.known, "These are downloaded from the Hugging Face Hub.")
        self.form.addRow("Tokenizer", row(self.source, file, folder))
        self.add_row("&Name", self.name, "What the project calls it. It is kept for use offline.")
        self.form.addRow(
            label(
                "Only for files that do not say these, such as tiktoken ranks or a vocab.txt:",
                "muted",
            )
        )
        self.inputs: dict[str, fields.Input] = {}
        for name, it in STATED_OPTIONS.items():
            choices: Mapping[Any, str] = (
                {True: "Yes", False: "No"} if it.kind is bool else it.choices
            )
            field = fields.choice(_AS_FOUND | {**choices}) if choices else fields.for_option(it)
            self.inputs[name] = field
            self.add_row(it.label, field.widget, OPTIONS[name].help)

        file.clicked.connect(lambda: dialogs.browse_for(self.source, FileMode.ExistingFile))
        folder.clicked.connect(lambda: dialogs.browse_for(self.source, FileMode.Directory))
        self.finished.connect(self._worker.retire)
        self.source.setFocus()

    def _start(self) -> None:
        workspace, source = self._workspace, self.source.text().strip().strip('"')
        if not source or workspace.project is None:
            raise WorkbenchError("Type a name on the Hub, or choose a file or a folder.")
        values = {name: it.get() for name, it in self.inputs.items()}
        stated = load_options_from({name: it for name, it in values.items() if it != ""})
        source = str(Path(source).expanduser()) if source.startswith("~/") else source
        name = self.name.text().strip() or None

        def job(project: Project) -> Job[tuple[Experiment, Tokenizer]]:
            importing = project.import_tokenizer(source, stated, name, separate_process.load)
            return workspace.kernels.then(importing)

        self.problem.say("")
        workspace.change(job, lambda end: self._show(*end), self._fail, self._worker, "Import")

    def _show(self, experiment: Experiment, tokenizer: Tokenizer) -> None:
        self._workspace.show(experiment, tokenizer)
        self._workspace.remarked.emit(tokenizer.origin)
        self.accept()

    def _fail(self, error: BaseException) -> None:
        self.problem.say(str(error).replace(", such as --split ", " above, such as "))
