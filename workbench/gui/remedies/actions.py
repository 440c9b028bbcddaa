"""Offering the two remedies, with what the Languages tab shows as their suggestion."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from workbench.base.errors import WorkbenchError
from workbench.corpus.languages import find_language
from workbench.families.bpe.extension import Extension
from workbench.families.settings import Settings
from workbench.gui import dialogs
from workbench.gui.lineup import Lineup
from workbench.gui.remedies.extending import ExtendDialog
from workbench.gui.remedies.parity import ParityDialog
from workbench.gui.widgets import action
from workbench.gui.workspace import Workspace
from workbench.project.corpora import Corpus
from workbench.project.parallel_sets import sets_among
from workbench.project.plans import Plan, inherited_from


class Remedies(QObject):
    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        lineup: Lineup,
        panel_settings: Callable[[], Settings],
        languages: Callable[[], tuple[Corpus, Corpus] | None],
    ) -> None:
        """`languages` gives the text of the one that is being looked at, and of the reference."""
        super().__init__(window)
        self._window, self._workspace, self._lineup = window, workspace, lineup
        self._panel_settings, self._languages = panel_settings, languages
        self.extend_action = action(
            window, "E&xtend…", self._extend, tip="Add tokens to this tokenizer, keeping its ids."
        )
        self.parity_action = action(
            window,
            "Parit&y-Aware BPE…",
            self._parity,
            tip="Train a BPE that evens out the languages.",
        )
        self.parity_action.setIconText("Parity…")
        workspace.selection_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.extend_action.setEnabled(self._workspace.sized is not None)

    def _start(self, plan: Plan) -> None:
        self._lineup.keep_selected()
        self._workspace.enqueue([plan])

    def _extend(self) -> None:
        workspace, sized = self._workspace, self._workspace.sized
        if sized is None:
            return
        cut = f" at {sized.vocab_size:,}" * (sized is not workspace.tokenizer)
        try:
            base = Extension.of(sized, workspace.selection_name + cut)
        except WorkbenchError as error:
            workspace.failed.emit(error)
            return
        corpora, check_on = workspace.selected_corpora, None
        if shown := self._languages():
            corpora, check_on = [self._most_text_like(shown[0])], shown[1]
        inherited = inherited_from(
            workspace.selection.sources if workspace.selection else (), sized
        )

        def start(plan: Plan) -> None:
            self._start(replace(plan, inherited=inherited))

        suggested = corpora, check_on
        dialogs.open_once(ExtendDialog(self._window, base, workspace.corpora, suggested, start))

    def _most_text_like(self, measured: Corpus) -> Corpus:
        """In the same language, and if possible not the text that the result is measured on."""
        language = [str(measured.language)]
        others = [
            corpus
            for corpus in self._workspace.corpora
            if corpus != measured and find_language(corpus.language or corpus.name, language)
        ]
        return max(others, key=lambda corpus: corpus.bytes, default=measured)

    def _parity(self) -> None:
        workspace, sets = self._workspace, sets_among(self._workspace.corpora)
        if not sets:
            advice = "Add some with Corpus ▸ Add Parallel Folder."
            workspace.failed.emit(WorkbenchError(f"Parity-aware BPE needs parallel text. {advice}"))
            return
        shown = self._languages()
        measured = shown[0].parallel_set if shown else None
        largest = max(sets, key=lambda name: (name != measured, sum(it.bytes for it in sets[name])))
        selected = workspace.selected_corpora
        dialogs.open_once(
            ParityDialog(self._window, sets, selected, largest, self._panel_settings, self._start)
        )
