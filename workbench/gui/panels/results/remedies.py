"""Two remedies lower a language's cost: extending a tokenizer, and parity-aware BPE."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLayout, QSpinBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.corpus.languages import find_language, language_names
from workbench.families.catalogue import LARGEST_VOCAB_SIZE, OPTIONS
from workbench.families.settings import Settings
from workbench.gui.state.panel import State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import chooser, label, refill
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.layouts import scrolling_form
from workbench.project.items import Corpus, sets_among
from workbench.project.planning import parity_plan
from workbench.training.plan import Plan

_SELECTED = ""
_PURPOSE = (
    "At each step the language that takes the most tokens on the development text chooses the "
    "merge. To train on corpora of your own, select one for each language first."
)


class Remedies:
    """This object opens the remedies' dialogs, with suggestions from the chosen cell of Results."""

    def __init__(
        self, panel: QWidget, state: State, languages: Callable[[], tuple[Corpus, Corpus] | None]
    ) -> None:
        """Declare the commands. `languages` gives the text of the chosen and the reference one."""
        self._panel, self._state, self._languages = panel, state, languages
        self._workspace = state.workspace
        state.suggested_extension = self._suggest
        tip = "Train a BPE that evens out the languages."
        parity = Command("Parit&y-Aware BPE…", self._parity, tip=tip, button_text="Parity…")
        self.actions = [state.commands["adapt/Extend…"], *state.commands.add("train", parity)]

    def _start(self, plan: Plan) -> None:
        self._state.runs.enqueue([plan])

    def _suggest(self) -> tuple[list[Corpus], list[Corpus]] | None:
        shown = self._languages() if self._panel.isVisible() else None
        return ([self._most_text_like(shown[0])], [shown[1]]) if shown else None

    def _most_text_like(self, measured: Corpus) -> Corpus:
        """Return the largest corpus in the same language, if possible not the measured one."""
        language = [str(measured.language)]
        others = [
            corpus
            for corpus in self._workspace.corpora
            if corpus != measured and find_language(corpus.language or corpus.name, language)
        ]
        return max(others, key=lambda corpus: corpus.bytes, default=measured)

    def _parity(self) -> None:
        workspace = self._workspace
        sets = {name: it.members for name, it in sets_among(workspace.corpora).items()}
        if not sets:
            advice = "Add some with Corpus ▸ Add Parallel Folder."
            raise WorkbenchError(f"Parity-aware BPE needs parallel text. {advice}")
        shown = self._languages()
        measured = shown[0].parallel_set if shown else None
        largest = max(sets, key=lambda name: (name != measured, sum(it.bytes for it in sets[name])))
        given = sets, workspace.selected_corpora, largest, self._state.training_settings
        dialogs.open_once(ParityDialog(self._panel, *given, self._start))


class ParityDialog(FormDialog):
    """This dialog trains a parity-aware BPE."""

    def __init__(
        self,
        parent: QWidget,
        sets: Mapping[str, Sequence[Corpus]],
        selected: Sequence[Corpus],
        suggested_set: str | None,
        panel_settings: Callable[[], Settings],
        start: Callable[[Plan], object],
    ) -> None:
        super().__init__(parent, "Parity-Aware BPE", "Train", lambda: start(self._plan()))
        self._sets, self._selected, self._panel_settings = sets, selected, panel_settings
        names = {name: f"{name} ({len(members)} languages)" for name, members in sets.items()}
        own = {_SELECTED: f"The {len(selected)} selected corpora"} if selected[1:] else {}
        self.corpora, self.development = chooser("Train on", "", 34), chooser("Development", "", 34)
        refill(self.corpora, own | names, usual=_SELECTED if own else suggested_set)
        refill(self.development, names, usual=suggested_set)
        self.languages: list[QComboBox] = []
        rows = QFormLayout()
        for corpus in selected if own else ():
            self.languages.append(chooser(f"Language of {corpus.name}", "The language it is in."))
            rows.addRow(label(corpus.name[:40]), self.languages[-1])
        self._rows = scrolling_form(rows)
        self.vocab_size = QSpinBox(minimum=1, maximum=LARGEST_VOCAB_SIZE, singleStep=1000)
        self.vocab_size.setValue(8000)
        self.global_merges = QSpinBox(maximum=LARGEST_VOCAB_SIZE, singleStep=100)
        self.from_panel = QCheckBox("Take the other &options from the Training panel")
        self.form.addRow(label(_PURPOSE, wrap=True))
        self.add_row(
            "&Train on", self.corpora, "A corpus for each language. It need not be parallel."
        )
        self.form.addRow(self._rows)
        self.add_row(
            "&Development text",
            self.development,
            "The parallel text on which each language's cost is measured.",
        )
        self.add_row("&Vocabulary", self.vocab_size, OPTIONS["vocab_size"].help)
        self.add_row("&Global merges", self.global_merges, OPTIONS["global_merges"].help)
        self.add_row(
            "", self.from_panel, "Otherwise it is byte-level BPE with the default pre-tokenizer."
        )

        if layout := self.layout():
            layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

        self.corpora.currentIndexChanged.connect(self._list_languages)
        self.development.currentIndexChanged.connect(self._list_languages)
        self._list_languages()

    def _list_languages(self) -> None:
        self.form.setRowVisible(self._rows, self.corpora.currentData() == _SELECTED)
        keys = [str(corpus.language) for corpus in self._sets[self.development.currentData()]]
        names = {"": "Choose its language", **language_names(keys)}
        for corpus, box in zip(self._selected, self.languages, strict=False):
            usual = box.currentData() or find_language(corpus.language or corpus.name, keys)
            box.clear()
            refill(box, names, usual)

    def _plan(self) -> Plan:
        development = self._sets[self.development.currentData()]
        if self.corpora.currentData() == _SELECTED:
            pairs = zip(self._selected, self.languages, strict=True)
            corpora = [replace(corpus, language=box.currentData()) for corpus, box in pairs]
            for corpus in corpora:
                if not corpus.language:
                    raise WorkbenchError(f"Choose the language of “{corpus.name}”.")
        else:
            corpora = list(self._sets[self.corpora.currentData()])
        options = self._panel_settings().as_json() if self.from_panel.isChecked() else {}
        options.update(vocab_size=self.vocab_size.value(), global_merges=self.global_merges.value())
        return parity_plan(corpora, development, Settings.from_options(**options))
