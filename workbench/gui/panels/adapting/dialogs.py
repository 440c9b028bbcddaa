"""These dialogs make a new experiment from the tokenizer that is shown."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import regex
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.editing.changes import Adapted
from workbench.editing.edits import StrandedError
from workbench.families.catalogue import LARGEST_VOCAB_SIZE
from workbench.families.extension import Base
from workbench.gui.state.panel import State
from workbench.gui.widgets import dialogs, fields
from workbench.gui.widgets.chat_field import chat_input
from workbench.gui.widgets.controls import label
from workbench.gui.widgets.corpus_choice import CorpusChoice
from workbench.gui.widgets.dialogs import FormDialog
from workbench.project import adapting
from workbench.project.items import Corpus, Experiment
from workbench.project.lookup import Text
from workbench.project.planning import usual_held_out
from workbench.project.project import Project
from workbench.tokenizer import chat
from workbench.tokenizer.record import Role
from workbench.tokenizer.roles import USUAL_NAMES
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.options import EDIT_OPTIONS
from workbench.training.plan import Plan

_CHECK_ON = "The result says how much of this text changed."
_OF_TOKENS = ("add_special", "add_token", "remove")
_RENAME = "Give a token another name, and keep its id. This claims a reserved one."


class _AdaptDialog(FormDialog):
    """What the three dialogs share: the tokenizer as it is when they open, and a text to check."""

    def __init__(self, parent: QWidget, state: State, verb: str, *, closes: bool = False) -> None:
        """Refuse a tokenizer that cannot be adapted, before any window is made."""
        workspace, sized = state.workspace, cast(Tokenizer, state.workspace.sized)
        name = workspace.selection_name + f"@{sized.vocab_size}" * (
            sized is not workspace.tokenizer
        )
        sized.own_model(verb.lower(), name)
        super().__init__(parent, f"{verb} a Tokenizer", verb, self._adapt, closes=closes)
        self._state, self._workspace, self._base = state, workspace, Base(sized, name)
        self._worker = self.add_worker()
        self.finished.connect(self._worker.retire)
        self.check_on = CorpusChoice("Check on", "Nothing")
        self.check_on.offer(workspace.corpora)

    def _adapt(self) -> None:
        raise NotImplementedError

    def _text(self, choice: CorpusChoice) -> Text | None:
        return Text(choice.corpora, self._workspace.project) if choice.corpora else None

    def _keep(self, job: Job[Adapted], done: str) -> None:
        """Run a job, store its result as a change that can be undone, and show that."""

        def store(project: Project) -> Job[list[Experiment]]:
            project.require_writable()
            adapted = yield from workspace.kernels.then(job)
            return project.store_all({f"{self._base.name}, {done}": adapted.tokenizer})

        def show(stored: list[Experiment]) -> None:
            workspace.list_now(stored)
            workspace.select(stored[0])
            workspace.remarked.emit(f"Saved as “{stored[0].name}”.")
            self.accept()

        workspace = self._workspace
        self.problem.say("")
        workspace.change(store, show, self._explain, self._worker)

    def _explain(self, error: BaseException) -> None:
        self.problem.say(str(error))


class ExtendDialog(_AdaptDialog):
    """This dialog queues a run that adds tokens."""

    def __init__(
        self,
        parent: QWidget,
        state: State,
        corpora: Sequence[Corpus],
        check_on: Sequence[Corpus] = (),
    ) -> None:
        super().__init__(parent, state, "Extend", closes=True)
        self.corpus = CorpusChoice("Train on")
        self.corpus.offer(state.workspace.corpora, corpora)
        self.check_on.offer(state.workspace.corpora, check_on)
        self.add = QSpinBox(minimum=1, maximum=LARGEST_VOCAB_SIZE, singleStep=100, suffix=" tokens")
        self.add.setValue(1000)
        purpose = (
            f"New tokens come after the {self._base.tokenizer.vocab_size:,} of "
            f"“{self._base.name}”. Every old id and special token stays."
        )
        self.form.addRow(label(purpose, wrap=True))
        self.add_row("&Train on", self.corpus.box, "The text that should take fewer tokens.")
        self.add_row("&Add", self.add, "The slider then shows every smaller number too.")
        self.add_row("Chec&k on", self.check_on.box, _CHECK_ON)

    def _adapt(self) -> None:
        if not (corpora := self.corpus.corpora):
            raise WorkbenchError("There is no corpus to train on. Add one with Corpus ▸ Add Files.")
        settings = self._base.settings(self.add.value(), held_out=usual_held_out(corpora))
        checked = (replace(it, role=Role.CHECK) for it in self.check_on.corpora)
        plan = Plan((*corpora, *checked, *self._base.tokenizer.inherited_sources), settings)
        self._state.runs.enqueue([plan], self._base)


class TrimDialog(_AdaptDialog):
    """This dialog trims to a corpus, a size, or both."""

    def __init__(self, parent: QWidget, state: State, corpora: Sequence[Corpus]) -> None:
        super().__init__(parent, state, "Trim")
        size = self._base.tokenizer.vocab_size
        self.corpus = CorpusChoice("Trim to", "No corpus")
        self.corpus.offer(state.workspace.corpora, corpora)
        self.vocab_size = fields.line("As many as the corpus needs")
        purpose = (
            f"Of the {size:,} tokens of “{self._base.name}”, the ones that the corpus "
            "needs least are removed. "
            "Without a size, the corpus is split exactly as before."
        )
        self.form.addRow(label(purpose, wrap=True))
        self.add_row(
            "&Trim to",
            self.corpus.box,
            "Without a corpus, the last or least probable tokens are removed.",
        )
        self.add_row("&Vocabulary", self.vocab_size.widget, "The size to reach, such as 8,000.")
        self.add_row("Chec&k on", self.check_on.box, _CHECK_ON)

    def _adapt(self) -> None:
        typed, base = self.vocab_size.get().strip(), self._base
        size = fields.parse_size(typed) if typed else None
        text, check_on = self._text(self.corpus), self._text(self.check_on)
        self._keep(adapting.trim(base.tokenizer, base.name, text, size, check_on), "trimmed")


class EditDialog(_AdaptDialog):
    """This dialog has the tokens to change on the left, and what a model is told on the right."""

    def __init__(self, parent: QWidget, state: State, remove: Sequence[str] = ()) -> None:
        super().__init__(parent, state, "Edit")
        spec, settings = self._base.tokenizer.spec, QFormLayout()
        template = chat_input(lambda: spec.roles, next(iter(chat.templates_of(spec)), None))
        self.inputs = {"chat_template": template}
        self.form.addRow(
            label(
                f"“{self._base.name}” stays as it is, and the result is a new experiment.",
                wrap=True,
            )
        )
        for name, it in EDIT_OPTIONS.items():
            if name != "allow_stranded":
                shown = replace(
                    it, unset=it.unset and ("None" if "_token" in name else "Unchanged")
                )
                field = self.inputs.setdefault(name, fields.for_option(shown))
                form = self.form if name in _OF_TOKENS else settings
                fields.add_row(form, "" if it.kind is bool else it.label, field.widget, it.help)
        self.rename = fields.lines("OLD NEW, one pair per line")
        self.add_row(
            "Rename",
            self.rename.widget,
            f"{_RENAME} If a name has a space, put -> between the two.",
        )
        self.add_row("Chec&k on", self.check_on.box, _CHECK_ON)
        self.beside.addLayout(settings)
        present: dict[str, Any] = {
            f"{role}_token": getattr(spec.roles, role) for role in USUAL_NAMES
        }
        present |= dict(zip(("add_start", "add_end"), map(bool, spec.template.ends), strict=True))
        for name, field in self.inputs.items():
            field.set(present.get(name))
            field.widget.setMinimumWidth(self.fontMetrics().horizontalAdvance("x" * 26))
        self._unchanged = {name: it.get() for name, it in self.inputs.items()}
        self.inputs["remove"].set(tuple(remove))

    def _adapt(self, *, allow_stranded: bool = False) -> None:
        typed = ((name, it.get()) for name, it in self.inputs.items())
        options = {
            name: "" if it is None else it for name, it in typed if it != self._unchanged[name]
        }
        pairs = [
            regex.split(r"\s+(?:->|→)\s+" if regex.search(r"\s(?:->|→)\s", it) else r"\s+", it)
            for it in self.rename.get()
        ]
        options |= {"rename": pairs, "allow_stranded": allow_stranded}
        base, check_on = self._base, self._text(self.check_on)
        self._keep(adapting.edit(base.tokenizer, base.name, options, check_on), "edited")

    def _explain(self, error: BaseException) -> None:
        if isinstance(error, StrandedError):
            again: Callable[[], object] = partial(self._adapt, allow_stranded=True)
            dialogs.ask(self, error.finding, {"Edit Anyway": again})
        else:
            super()._explain(error)
