"""The dialog that trains a parity-aware BPE."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLayout, QSpinBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.corpus.languages import find_language, language_names
from workbench.families.catalogue import LARGEST_VOCAB_SIZE
from workbench.families.settings import Settings
from workbench.gui.dialogs import FormDialog
from workbench.gui.widgets import chooser, label, refill, scrolling_form
from workbench.project.corpora import Corpus
from workbench.project.plans import Plan, parity_plan

_SELECTED = ""
_PURPOSE = (
    "At each step the language that takes the most tokens on the development text chooses the "
    "merge. To train on corpora of your own, select one for each language first."
)


class ParityDialog(FormDialog):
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
            "&Development text", self.development, "Parallel text that shows who pays most."
        )
        self.add_row(
            "&Vocabulary", self.vocab_size, "The slider then shows every smaller size too."
        )
        self.add_row("&Global merges", self.global_merges, "So many ordinary merges come first.")
        self.add_row("", self.from_panel, "Otherwise it is byte-level BPE with the default split.")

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
