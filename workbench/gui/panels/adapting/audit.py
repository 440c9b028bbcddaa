"""The Audit tab lists the findings about the tokenizer that is shown, and how to mend each."""

from typing import NamedTuple

from workbench.analysis.audit.findings import Audit, Finding, audit
from workbench.base.jobs import Job
from workbench.gui.panels.adapting.dialogs import EditDialog, ExtendDialog, TrimDialog
from workbench.gui.state.jobs import Measurement
from workbench.gui.state.panel import Panel, State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command, go_to
from workbench.gui.widgets.controls import Notice, button, label
from workbench.gui.widgets.corpus_choice import CorpusChoice
from workbench.gui.widgets.layouts import STRETCH, column, row
from workbench.gui.widgets.tables import TableView
from workbench.project.lookup import Text
from workbench.reports.table import NO_TABLE, Table
from workbench.tokenizer.tokenizer import Tokenizer

_VERBS = {"remove": "Remove These…", "trim": "Trim…", "extend": "Extend…"}


class _Audited(NamedTuple):
    audit: Audit
    summary: Table


class AuditPanel(Panel):
    """This panel has the findings, the tokens of the chosen one, and the probes."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._audit: Audit | None = None
        self._name = "secrets"
        tip = "Open the edit that mends the finding which is chosen in Audit."
        (self._mending,) = state.commands.add(
            "adapt", Command("&Mend the Finding…", self._mend, tip=tip, enabled=self._can_mend)
        )
        self.text = CorpusChoice("Audit with", "No corpus")
        self.findings, self.tokens = TableView("Findings"), TableView("Tokens of the finding")
        self.probes = TableView("Probes", is_selectable=False)
        self.why, self.notes = Notice(""), Notice("muted")
        self.measurement = Measurement(self, workspace.kernels, self._run, self._show)
        controls = row(label("Audit with"), self.text.box, STRETCH, self.measurement)
        self._button = button(self._mending)
        left = column(self.findings, self.why, row(self._button, STRETCH), stretch=[1])
        right = column(self.probes, self.notes, stretch=[1])
        self.lay_out(
            column(
                controls,
                row(left, self.tokens, right, stretch=[4, 4, 5], spacing=12),
                stretch=[0, 1],
            )
        )

        state.commands.add("go to", go_to("A&udit", self.findings, "Ctrl+Shift+U"))
        workspace.selection_changed.connect(self._forget)
        workspace.contents_changed.connect(
            lambda: self.text.offer(workspace.corpora, self.text.corpora)
        )
        workspace.size_changed.connect(self.measurement.job.refresh)
        self.text.box.currentIndexChanged.connect(self.measurement.job.reset)
        self.findings.rows_chosen.connect(self._choose)
        self._forget()

    @property
    def _finding(self) -> Finding | None:
        return self._audit.findings[self._name] if self._audit else None

    def _forget(self) -> None:
        selection = self._workspace.selection
        self.text.offer(self._workspace.corpora, selection.corpora if selection else ())
        self.measurement.job.reset()

    def _run(self) -> Job[_Audited] | None:
        def job(sized: Tokenizer) -> Job[_Audited]:
            found = yield from audit(sized, text)
            return _Audited(found, found.summary())

        if (sized := self._workspace.sized) is None:
            return None
        text = Text(self.text.corpora, self._workspace.project) if self.text.corpora else None
        return job(sized)

    def _show(self, found: _Audited | None) -> None:
        is_first, self._audit = self._audit is None, found.audit if found else None
        invitation = self._workspace.invitation("Press Train (F5), or import a tokenizer (Ctrl+T).")
        self.findings.empty_text = "" if self._workspace.sized else invitation
        self.findings.show_table(found.summary if found else NO_TABLE)
        self.probes.show_table(found.audit.probes if found else NO_TABLE)
        self.notes.say(" ".join(found.audit.probes.notes) if found else "")
        if found:
            names = [*found.audit.findings]
            if is_first:
                # Secrets come last in the list, and matter most.
                present = [it for it in names if found.audit.findings[it].count]
                self._name = "secrets" if "secrets" in present else [*present, *names][0]
            self.findings.select_rows([names.index(self._name)])
        self._show_finding()

    def _choose(self, rows: list[int]) -> None:
        if rows and self._audit:
            self._name = [*self._audit.findings][rows[0]]
            self._show_finding()

    def _show_finding(self) -> None:
        found, table = self._finding, self._audit.tokens(self._name) if self._audit else NO_TABLE
        self.tokens.clear()
        self.tokens.show_table(table)
        self.tokens.empty_text = (
            ("Choose a corpus above." if found.count is None else "None was found.")
            if found
            else ""
        )
        self.why.say(" ".join(table.notes[: 1 + self._can_mend()]))
        self._mending.setIconText(_VERBS[found.kind.remedy] if found else "")
        self._button.setVisible(self._can_mend())
        self._state.commands.refresh()

    def _can_mend(self) -> bool:
        is_current = self._audit and self._audit.tokenizer is self._workspace.sized
        return bool(is_current and self._finding and self._finding.count)

    def _mend(self) -> None:
        if not (self._audit and (found := self._finding)):
            return
        if found.kind.remedy == "remove":
            dialogs.open_once(
                EditDialog(self, self._state, self._audit.tokenizer.pieces(found.ids))
            )
        else:
            make = TrimDialog if found.kind.remedy == "trim" else ExtendDialog
            dialogs.open_once(
                make(self, self._state, self.text.corpora or self._workspace.selected_corpora)
            )
