"""The dialog that extends the selected tokenizer."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QSpinBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.families.bpe.extension import Extension
from workbench.families.catalogue import LARGEST_VOCAB_SIZE
from workbench.gui.dialogs import FormDialog
from workbench.gui.widgets import chooser, label, refill
from workbench.project.corpora import Corpus
from workbench.project.operations import mix_name
from workbench.project.plans import Plan, usual_held_out


class ExtendDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        base: Extension,
        corpora: Sequence[Corpus],
        suggested: tuple[Sequence[Corpus], Corpus | None],
        start: Callable[[Plan], object],
    ) -> None:
        """`suggested` has what to train on, and what to check."""
        super().__init__(parent, "Extend a Tokenizer", "Extend", lambda: start(self._plan()))
        self._base = base
        mix, checked = tuple(suggested[0]), suggested[1]
        self._choices: dict[str, tuple[Corpus, ...]] = {str(it.id): (it,) for it in corpora}
        names = {key: only.name for key, (only,) in self._choices.items()}
        self.corpus, self.check_on = chooser("Train on", "", 34), chooser("Check on", "", 34)
        refill(self.check_on, {"": "Nothing", **names}, usual=checked and str(checked.id))
        if len(mix) > 1:
            self._choices["mix"] = mix
            refill(self.corpus, {"mix": f"The selected corpora ({mix_name(mix)})", **names})
        else:
            refill(self.corpus, names, usual=str(mix[0].id) if mix else None)
        self.add = QSpinBox(minimum=1, maximum=LARGEST_VOCAB_SIZE, singleStep=100, suffix=" tokens")
        self.add.setValue(1000)
        purpose = (
            f"Merging goes on from the {base.base.vocab_size:,} tokens of “{base.name}”. "
            "Every old id and special token stays."
        )
        self.form.addRow(label(purpose, wrap=True))
        self.add_row("&Train on", self.corpus, "Text that is to become cheaper.")
        self.add_row("&Add", self.add, "The slider then shows every smaller number too.")
        self.add_row("Chec&k on", self.check_on, "The result says how much of this text changed.")

    def _plan(self) -> Plan:
        if not (corpora := self._choices.get(self.corpus.currentData())):
            raise WorkbenchError("There is no corpus to train on. Add one with Corpus ▸ Add Files.")
        settings = self._base.settings(self.add.value(), held_out=usual_held_out(corpora))
        check_on = self._choices.get(self.check_on.currentData(), ())
        return Plan(corpora, settings, base=self._base, check_on=check_on)
