"""The form shows the usual training options in the panel, and the rest in a dialog.

Its fields come from the rows of `OPTIONS`, and only those that apply are shown.
"""

from typing import Any, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLayout, QWidget

from workbench.base.arguments import require_single_tokens
from workbench.families.catalogue import ALGORITHMS, OPTIONS, PRESETS, applicable_options
from workbench.families.options import RATIO_ADVICE, OptionError, blaming
from workbench.families.settings import Settings
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets import fields
from workbench.gui.widgets.commands import Command, action
from workbench.gui.widgets.controls import button, label, tooltip
from workbench.gui.widgets.dialogs import close_button
from workbench.gui.widgets.fields import Input
from workbench.gui.widgets.layouts import STRETCH, bring_to_focus, column, row
from workbench.gui.widgets.workers import Worker, job_of
from workbench.project.items import Experiment
from workbench.project.planning import USUAL_HELD_OUT, seed_texts
from workbench.text.splits import NAMED_PATTERNS, SPLITS, pattern_for

STARTING_SIZE = 5000
"""The size that the form starts with. The first sample corpus has enough pairs for it."""

_OF_NO_PRESET = {"preset", "vocab_size", "held_out", "word_counts", "seed_vocabulary"}


class OptionsForm(QWidget):
    """This form holds an input for each training option."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.inputs: dict[str, fields.Input] = {}
        self._forms: dict[str, QFormLayout] = {}
        self._is_filling = False
        self.seeds = SeedPicker(workspace)
        usual = self._add_rows("main")
        usual.setContentsMargins(0, 0, 0, 0)
        self.setLayout(usual)
        self.more_action = action(
            self,
            Command(
                "More &Options…", self._show_more, tip="Digits, case, special tokens and limits."
            ),
        )
        self.advice = label("Ratio favours rare pairs; try Likelihood.", "advice")
        self.advice.setToolTip(tooltip(RATIO_ADVICE))
        usual.insertRow(list(self.inputs).index("score") + 1, self.advice)
        self._links = row(button(self.more_action, "link"), STRETCH)
        usual.addRow(self._links)

        self.more = QDialog(self)
        self.more.setWindowTitle("More Training Options")
        sides = row(self._add_rows("text"), self._add_rows("algorithm"), spacing=24)
        self.more.setLayout(layout := column(sides, close_button(self.more), margin=12))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

        self._presets = {name: _values_of(Settings.from_options(name)) for name in PRESETS}
        usual_values = {name: OPTIONS[name].default for name in self.inputs}
        start = {"vocab_size": STARTING_SIZE, "held_out": USUAL_HELD_OUT}
        self._fill(usual_values | self._presets["general"] | start)
        for at, it in enumerate(ALGORITHMS.values()):
            box = cast(QComboBox, self.inputs["algorithm"].widget)
            box.setItemData(at, tooltip(it.description), Qt.ItemDataRole.ToolTipRole)
        reactions = {"preset": self._apply_preset, "algorithm": self._apply_algorithm}
        for name, each in self.inputs.items():
            each.changed.connect(reactions.get(name, self._update))

    def add_links(self, *actions: QAction) -> None:
        """Add links to these actions, beside the link to more options."""
        for each in actions:
            self._links.addWidget(button(each, "link"))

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
        own = {name: getattr(settings, name, None) for name in _OF_NO_PRESET}
        self._fill(_values_of(settings) | {name: v for name, v in own.items() if v is not None})

    def point_at(self, error: BaseException) -> None:
        """Focus the field of the option that an error is about, if it is about one."""
        if isinstance(error, OptionError) and (field := self.inputs.get(error.option)):
            field.widget.window().show()
            bring_to_focus(field.widget)

    def _add_rows(self, place: str) -> QFormLayout:
        form = QFormLayout(verticalSpacing=5, horizontalSpacing=8)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for it in (option for option in OPTIONS.values() if option.place == place):
            field = self.seeds.as_input() if it.name == "seed_vocabulary" else fields.for_option(it)
            self.inputs[it.name], self._forms[it.name] = field, form
            fields.add_row(form, "" if it.kind is bool else it.label, field.widget, it.help)
            if place != "main":
                field.widget.setMinimumWidth(self.fontMetrics().horizontalAdvance("x" * 30))
        return form

    def _values(self) -> dict[str, Any]:
        return {name: fields.value_or_none(field) for name, field in self.inputs.items()}

    def _show_more(self) -> None:
        self.more.show()
        self.more.activateWindow()

    def _apply_preset(self) -> None:
        if (preset := self.inputs["preset"].get()) and not self._is_filling:
            self._fill(self._presets[preset])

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
            fields.enable_choices(digits, [None, *SPLITS[split].groupings])
            # A pattern of one's own starts from the split that was chosen last.
            self.inputs["pattern"].set(pattern_for(split, digits.get()))
        applicable = applicable_options(typed := self._values())
        values = {name: typed[name] for name in applicable if name not in _OF_NO_PRESET}
        matches = (name for name, preset in self._presets.items() if _agree(values, preset))
        self.inputs["preset"].set(next(matches, None))
        self._is_filling = False
        for name, each in self.inputs.items():
            self._forms[name].setRowVisible(each.widget, name in applicable)
        is_advised = values.get("score") == "ratio"
        self._forms["score"].setRowVisible(self.advice, is_advised)
        plain = _values_of(Settings.from_options(algorithm=values["algorithm"]))
        inside = (name for name in values if OPTIONS[name].place != "main")
        changed = sum(values[name] != plain.get(name) for name in inside)
        self.more_action.setIconText(f"More options ({changed})…" if changed else "More options…")


def _agree(values: dict[str, Any], preset: dict[str, Any]) -> bool:
    return all(preset.get(name) == value for name, value in values.items())


def _values_of(settings: Settings) -> dict[str, Any]:
    """Return the inputs' values, without those that no preset sets or the algorithm lacks."""
    split, digits = NAMED_PATTERNS.get(settings.pattern, (None, None))
    own = ALGORITHMS[settings.algorithm].options
    names = (name for name, it in OPTIONS.items() if name in own or not it.of)
    values = {name: getattr(settings, name, None) for name in names if name not in _OF_NO_PRESET}
    is_usual = split and digits == SPLITS[split].digits
    return values | {"split": split, "digits": None if is_usual else digits}


class SeedPicker(QComboBox):
    """This drop-down chooses the experiment whose tokens Unigram starts from.

    Settings hold the tokens themselves, so they are read as soon as an experiment is chosen.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(placeholderText="Choose an experiment", minimumContentsLength=18)
        self._workspace = workspace
        self.loader = Worker(self)
        self._listed: list[Experiment] = []
        self._tokens: tuple[str, ...] = ()
        self.currentIndexChanged.connect(self._load)
        workspace.contents_changed.connect(self._list)

    def as_input(self) -> Input:
        """Return the picker as an input whose value is the tokens."""
        return Input(self, lambda: self._tokens, self._show, self.currentIndexChanged)

    def _show(self, tokens: tuple[str, ...]) -> None:
        self.loader.cancel()
        self.setCurrentIndex(-1)
        self._tokens = tokens
        self.setPlaceholderText(
            f"{len(tokens):,} stored tokens" if tokens else "Choose an experiment"
        )

    def _list(self) -> None:
        experiments = self._workspace.experiments
        if _names(experiments[: len(self._listed)]) != _names(self._listed):
            self._show(self._tokens)
            self.clear()
        self._listed = experiments
        self.addItems([experiment.name for experiment in experiments[self.count() :]])

    def _load(self, index: int) -> None:
        if index >= 0 and (project := self._workspace.project):
            experiment, self._tokens = self._listed[index], ()
            job = job_of(lambda: seed_texts(project.load(experiment)))
            self.loader.replace(job, self._keep)

    def _keep(self, tokens: tuple[str, ...]) -> None:
        self._tokens = tokens


def _names(experiments: list[Experiment]) -> list[tuple[Experiment, str]]:
    return [(experiment, experiment.name) for experiment in experiments]
