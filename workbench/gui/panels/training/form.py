"""The form shows the usual training options in the panel, and the rest in a dialog.

Its fields come from the rows of `OPTIONS`, and only those that apply are shown.
"""

from collections.abc import Sequence
from typing import Any, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLayout, QWidget

from workbench.base.arguments import require_single_tokens
from workbench.families.catalogue import ALGORITHMS, OPTIONS, PRESETS, applicable_options
from workbench.families.options import OptionError, blaming
from workbench.families.settings import Settings
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets import fields
from workbench.gui.widgets.chat_field import chat_input
from workbench.gui.widgets.controls import chooser, label, refill, tooltip
from workbench.gui.widgets.dialogs import close_button
from workbench.gui.widgets.layouts import STRETCH, bring_to_focus, column, row
from workbench.gui.widgets.workers import Worker, job_of
from workbench.project.planning import USUAL_HELD_OUT, seed_texts
from workbench.text.splits import NAMED_PATTERNS, SPLITS, pattern_for

STARTING_SIZE = 5000
"""The size that the form starts with. The first sample corpus has enough pairs for it."""

_OF_NO_PRESET = {"preset", "vocab_size", "held_out", "word_counts", "seed_vocabulary"}


class OptionsForm(QWidget):
    """This form holds an input for each training option."""

    def __init__(self, seeds: fields.Input, more_action: QAction) -> None:
        """Make the inputs. The text of `more_action` counts the options set in the dialog."""
        super().__init__()
        self._more_action = more_action
        template = chat_input(lambda: self.settings(chat_template=None).named_roles)
        self.inputs = {"seed_vocabulary": seeds, "chat_template": template}
        self._forms: dict[str, QFormLayout] = {}
        self._is_filling = False
        usual = self._add_rows("main")
        usual.setContentsMargins(0, 0, 0, 0)
        self.setLayout(usual)
        self.advice = label("Ratio favours rare pairs; try Likelihood.", "advice")
        self.advice.setToolTip(tooltip(OPTIONS["score"].advice["ratio"]))
        usual.insertRow(list(self._forms).index("score") + 1, self.advice)

        self.more = QDialog(self)
        self.more.setWindowTitle("More Training Options")
        places = ("text", "algorithm", "model")
        sides = row(*(column(self._add_rows(it), STRETCH) for it in places), spacing=24)
        self.more.setLayout(layout := column(sides, close_button(self.more), margin=12))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

        self._presets = {name: _values_of(Settings.from_options(name)) for name in PRESETS}
        self.show_settings(Settings.from_options(vocab_size=STARTING_SIZE, held_out=USUAL_HELD_OUT))
        for at, it in enumerate(ALGORITHMS.values()):
            box = cast(QComboBox, self.inputs["algorithm"].widget)
            box.setItemData(at, tooltip(it.description), Qt.ItemDataRole.ToolTipRole)
        reactions = {"preset": self._apply_preset, "algorithm": self._apply_algorithm}
        for name, each in self.inputs.items():
            each.changed.connect(reactions.get(name, self._update))

    def settings(self, **hidden: Any) -> Settings:
        """Return the settings of the inputs and of options that have none, or an `OptionError`."""
        options = {}
        for name in applicable_options(self._values()):
            with blaming(name):
                options[name] = self.inputs[name].get()
        with blaming("special_tokens"):
            require_single_tokens(options["special_tokens"])
        return Settings.from_options(**options | hidden | {"preset": None})

    def show_settings(self, settings: Settings) -> None:
        """Set the inputs to these settings."""
        self._fill(_values_of(settings))

    def point_at(self, error: BaseException) -> None:
        """Focus the field of the option that an error is about, if it is about one."""
        if isinstance(error, OptionError) and (field := self.inputs.get(error.option)):
            field.widget.window().show()
            bring_to_focus(field.widget)

    def _add_rows(self, place: str) -> QFormLayout:
        form = QFormLayout(verticalSpacing=5, horizontalSpacing=8)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for it in (option for option in OPTIONS.values() if option.place == place):
            field = self.inputs.get(it.name) or fields.for_option(it)
            self.inputs[it.name], self._forms[it.name] = field, form
            fields.add_row(form, "" if it.kind is bool else it.label, field.widget, it.help)
            if place != "main":
                field.widget.setMinimumWidth(self.fontMetrics().horizontalAdvance("x" * 26))
        return form

    def _values(self) -> dict[str, Any]:
        return {name: fields.value_or_none(field) for name, field in self.inputs.items()}

    def show_more(self) -> None:
        """Open the dialog that has the other options."""
        self.more.show()
        self.more.activateWindow()

    def _apply_preset(self) -> None:
        if (preset := self.inputs["preset"].get()) and not self._is_filling:
            self._fill({k: v for k, v in self._presets[preset].items() if k not in _OF_NO_PRESET})

    def _apply_algorithm(self) -> None:
        """Set the split and the algorithm's own options to the algorithm's defaults."""
        if not self._is_filling:
            algorithm = ALGORITHMS[self.inputs["algorithm"].get()]
            self._fill(algorithm.options | {"split": algorithm.split, "digits": None})

    def _fill(self, values: dict[str, Any]) -> None:
        self._is_filling = True
        for name in values.keys() & self.inputs:
            self.inputs[name].set(values[name])
        self._is_filling = False
        self._update()

    def _update(self) -> None:
        """Name the preset that the options amount to, and show only what applies."""
        if self._is_filling:
            return
        self._is_filling = True
        split, digits = self.inputs["split"].get(), self.inputs["digits"]
        if split:
            allowed = [it in (None, *SPLITS[split].groupings) for it in digits.values]
            fields.enable_items(cast(QComboBox, digits.widget), allowed)
            # A pattern of one's own starts from the split that was chosen last.
            self.inputs["pattern"].set(pattern_for(split, digits.get()))
        applicable = applicable_options(typed := self._values())
        values = {name: typed[name] for name in applicable if name not in _OF_NO_PRESET}
        matches = (
            name for name, preset in self._presets.items() if values.items() <= preset.items()
        )
        self.inputs["preset"].set(next(matches, None))
        self._is_filling = False
        for name, each in self.inputs.items():
            self._forms[name].setRowVisible(each.widget, name in applicable)
        is_advised = values.get("score") == "ratio"
        self._forms["score"].setRowVisible(self.advice, is_advised)
        plain = _values_of(Settings.from_options(algorithm=values["algorithm"]))
        inside = (name for name in values if OPTIONS[name].place != "main")
        changed = sum(values[name] != plain[name] for name in inside)
        self._more_action.setIconText(f"More options ({changed})…" if changed else "More options…")


def _values_of(settings: Settings) -> dict[str, Any]:
    """Return a value for every input. An option that the algorithm lacks has its default."""
    split, digits = NAMED_PATTERNS.get(settings.pattern, (None, None))
    values = {name: it.default for name, it in OPTIONS.items()}
    values |= {name: value for name, value in vars(settings).items() if value is not None}
    is_usual = split and digits == SPLITS[split].digits
    return values | {"split": split, "digits": None if is_usual else digits}


def seed_input(workspace: Workspace, loader: Worker) -> fields.Input:
    """Return a drop-down of experiments, whose value is the seed tokens that `loader` reads.

    Settings hold the tokens themselves, so they are read as soon as an experiment is chosen.
    """

    def list_experiments() -> None:
        first = f"{len(stored):,} stored tokens" if stored else "Choose an experiment"
        refill(box, {0: first} | {it.id: it.name for it in workspace.experiments})

    def show(tokens: Sequence[str]) -> None:
        stored[:] = tokens
        box.setCurrentIndex(0)
        list_experiments()

    def load(index: int) -> None:
        loader.cancel()
        chosen.clear()
        if index > 0 and (project := workspace.project):
            experiment = workspace.experiments[index - 1]
            loader.enqueue(job_of(lambda: seed_texts(project.load(experiment))), chosen.extend)

    stored: list[str] = []
    chosen: list[str] = []
    box = chooser("", "", 18)
    box.currentIndexChanged.connect(load)
    workspace.contents_changed.connect(list_experiments)
    changed = box.currentIndexChanged
    return fields.Input(box, lambda: tuple(chosen if box.currentData() else stored), show, changed)
