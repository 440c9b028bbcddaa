"""The Adapt tab has the commands that adapt a tokenizer, and sets one beside its parent."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QDialog

from workbench.base.jobs import Job
from workbench.editing.changes import Check, change_in
from workbench.editing.side_by_side import changed_splits, changed_tokens
from workbench.families.extension import at_named_size
from workbench.gui.panels.adapting.dialogs import EditDialog, ExtendDialog, TrimDialog
from workbench.gui.state.jobs import Measurement
from workbench.gui.state.panel import Panel, State
from workbench.gui.state.workspace import Run
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command, go_to
from workbench.gui.widgets.controls import Notice, button, label, search_box
from workbench.gui.widgets.corpus_choice import CorpusChoice
from workbench.gui.widgets.layouts import STRETCH, bring_to_front, column, holding, row
from workbench.gui.widgets.tables import TableView
from workbench.project.excerpts import affordable_text
from workbench.project.items import Experiment
from workbench.reports.table import Table
from workbench.tokenizer.tokenizer import Tokenizer

_INVITATION = "Extend, trim or edit this tokenizer, and the result is shown here beside it."


class _Comparison(NamedTuple):
    before: Tokenizer
    after: Tokenizer
    splits: Table
    tokens: Table
    sentence: str
    examples: list[str]


class AdaptPanel(Panel):
    """This panel shows which splits and which tokens differ from those of the parent."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._known: _Comparison | None = None
        of_tokenizer = partial(Command, enabled=lambda: workspace.sized)
        actions = state.commands.add(
            "adapt",
            of_tokenizer(
                "E&xtend…",
                self._extend,
                tip="Add tokens that new text needs, and keep every id.",
            ),
            of_tokenizer(
                "&Trim…",
                partial(self._open, lambda: TrimDialog(self, state, workspace.selected_corpora)),
                tip="Remove the tokens that a corpus needs least.",
            ),
            of_tokenizer(
                "Edit To&kens…",
                partial(self._open, lambda: EditDialog(self, state)),
                tip="Add, remove and rename tokens, or set the roles and the chat template.",
            ),
        )
        self.origin, self.change = Notice(""), Notice("muted")
        self.text, self.typed = (
            CorpusChoice("Compare on", "No corpus"),
            search_box("Or type a text"),
        )
        self.splits, self.tokens = TableView("Changed splits"), TableView("Changed tokens")
        self.measurement = Measurement(self, workspace.kernels, self._compare, self._show)
        self._controls = holding(
            row(label("Compare on"), self.text.box, self.typed, stretch=[0, 1, 2])
        )
        tables = row(self.splits, self.tokens, stretch=[3, 2])
        commands = row(*map(button, actions), STRETCH, self.measurement)
        self.lay_out(
            column(
                commands, self.origin, self._controls, self.change, tables, stretch=[0, 0, 0, 0, 1]
            )
        )

        state.commands.add("go to", go_to("&Adapt", self.splits, "Ctrl+Shift+A"))
        workspace.selection_changed.connect(self._forget)
        workspace.contents_changed.connect(
            lambda: self.text.offer(workspace.corpora, self.text.corpora)
        )
        workspace.size_changed.connect(self.measurement.job.refresh)
        self.text.box.currentIndexChanged.connect(self._restart)
        self.typed.textChanged.connect(self.measurement.job.refresh)
        self._forget()

    def _open(self, make: Callable[[], QDialog]) -> None:
        dialogs.open_once(dialog := make())
        dialog.accepted.connect(lambda: bring_to_front(self))

    def _extend(self) -> None:
        state = self._state
        if suggested := state.suggested_extension():
            dialogs.open_once(ExtendDialog(self.window(), state, *suggested))
        else:
            self._open(lambda: ExtendDialog(self, state, state.workspace.selected_corpora))

    def _forget(self) -> None:
        workspace, selection = self._workspace, self._workspace.selection
        own = selection.corpora if selection else ()
        self.text.offer(workspace.corpora, own or workspace.selected_corpora)
        self._restart()

    def _restart(self) -> None:
        self._known = None
        self.measurement.job.reset()

    def _parent(self) -> Callable[[], Tokenizer] | None:
        """Return the function that loads the selection's parent, if the project has that."""
        workspace, selection = self._workspace, self._workspace.selection
        if isinstance(selection, Run):
            return partial(getattr, selection.base, "tokenizer") if selection.base else None
        number = selection.parent_id if isinstance(selection, Experiment) else None
        found = next((it for it in workspace.experiments if it.id == number), None)
        return partial(workspace.project.load, found) if workspace.project and found else None

    def _compare(self) -> Job[_Comparison] | None:
        after, project, load = self._workspace.sized, self._workspace.project, self._parent()
        if not (after and after.parent and project and load):
            self._show(None)
            return None
        known, typed, corpora = self._known, self.typed.text(), self.text.corpora
        old_size = after.parent.id_map.old_size

        def job() -> Job[_Comparison]:
            found = known
            if not (found and found.after is after):
                before, change = known.before if known else at_named_size(load(), old_size), None
                if corpora:
                    blocks, name = affordable_text(project, corpora)
                    change = yield from change_in(before, after, Check(name, blocks))
                tokens, examples = (
                    changed_tokens(before, after),
                    [*change.examples] if change else [],
                )
                found = _Comparison(before, after, tokens, tokens, str(change or ""), examples)
            lines = [typed] if typed else found.examples
            return found._replace(splits=changed_splits(found.before, after, lines))

        return job()

    def _show(self, found: _Comparison | None) -> None:
        self._known, sized = found, self._workspace.sized
        parent = sized.parent if sized else None
        self.origin.say(sized.origin if sized and parent else "")
        self.change.say(
            found.sentence if found and found.sentence not in self.origin.text() else ""
        )
        for widget in (self._controls, self.tokens):
            widget.setVisible(bool(parent and self._parent()))
        self.tokens.empty_text = "Every token is as it was." if found else ""
        self.splits.empty_text = self._why_empty(sized, found is not None)
        for view in (self.splits, self.tokens):
            view.show_table(Table("", []))
        if found:
            self.splits.show_table(found.splits)
            self.tokens.show_table(found.tokens)

    def _why_empty(self, sized: Tokenizer | None, is_compared: bool) -> str:
        if sized is None:
            return self._workspace.invitation("Press Train (F5), or import a tokenizer (Ctrl+T).")
        if sized.parent is None:
            return _INVITATION
        if self._parent() is None:
            return f"The project does not have “{sized.parent.name}”, which this was made from."
        has_text = self.typed.text() or self.text.corpora
        return (
            "This text is split as before." if has_text else "Choose or type a text."
        ) * is_compared
