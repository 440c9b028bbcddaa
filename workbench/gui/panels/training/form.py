"""The form shows the usual training options in the panel, and the rest in a dialog.

Only those that apply to the chosen algorithm are shown.
"""

from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLayout, QWidget

from workbench.base.arguments import require_single_tokens
from workbench.families.catalogue import ALGORITHMS, PRESETS, RATIO_ADVICE
from workbench.families.settings import REMEDY_OPTIONS, Settings
from workbench.families.unigram.seeds import vocabulary_of
from workbench.gui.panels.training import fields, option_rows
from workbench.gui.panels.training.fields import Input
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.commands import Command, action
from workbench.gui.widgets.controls import button, label, tooltip
from workbench.gui.widgets.dialogs import close_button
from workbench.gui.widgets.layouts import STRETCH, column, row
from workbench.gui.widgets.workers import Worker, job_of
from workbench.project.experiments import Experiment, load_experiment
from workbench.project.plans import USUAL_HELD_OUT
from workbench.text.splits import NAMED_PATTERNS, SPLITS, pattern_for

STARTING_SIZE = 5000
"""The size that the form starts with. The first sample corpus has enough pairs for it."""

_OF_SOME_ALGORITHM = {name for algorithm in ALGORITHMS.values() for name in algorithm.options}
_OF_NO_PRESET = {"preset", "vocab_size", "held_out", "word_counts", "seed_vocabulary"}


class OptionsForm(QWidget):
    """This form holds an input for each training option."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.inputs: dict[str, fields.Input] = {}
        self._forms: dict[str, QFormLayout] = {}
        self._is_filling = False
        self.seeds = SeedPicker(workspace)
        usual = self._add_rows(option_rows.usual_rows())
        usual.setContentsMargins(0, 0, 0, 0)
        self.setLayout(usual)
        self.more_action = action(
            self,
            Command(
                "More &Options…", self._show_more, tip="Digits, case, special tokens and limits."
            ),
        )
        self._more_button = button(self.more_action, "link")
        self.advice = label("Ratio favours rare pairs; try Likelihood.", "advice")
        self.advice.setToolTip(tooltip(RATIO_ADVICE))
        usual.insertRow(list(self.inputs).index("score") + 1, self.advice)
        self._links = row(self._more_button, STRETCH)
        usual.addRow(self._links)

        self.more = QDialog(self)
        self.more.setWindowTitle("More Training Options")
        seed_row = (
            "Tokenizer",
            self.seeds.as_input(),
            "The experiment whose tokens are the seeds.",
        )
        special = list(option_rows.algorithm_rows().items())
        special.insert(
            [name for name, _ in special].index("seed_pieces") + 1, ("seed_vocabulary", seed_row)
        )
        sides = row(
            self._add_rows(option_rows.text_rows()), self._add_rows(dict(special)), spacing=24
        )
        for name, _ in special:
            self.inputs[name].widget.setMinimumWidth(self.fontMetrics().horizontalAdvance("x" * 30))
        self.more.setLayout(layout := column(sides, close_button(self.more), margin=12))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

        self._presets = {name: _values_of(Settings.from_options(name)) for name in PRESETS}
        self._fill(
            self._presets["general"] | {"vocab_size": STARTING_SIZE, "held_out": USUAL_HELD_OUT}
        )
        reactions = {"preset": self._apply_preset, "algorithm": self._apply_algorithm}
        for name, each in self.inputs.items():
            each.changed.connect(reactions.get(name, self._update))

    def add_links(self, *actions: QAction) -> None:
        """Add links to these actions, beside the link to more options."""
        for each in actions:
            self._links.addWidget(button(each, "link"))

    def settings(self) -> Settings:
        """Return the settings that the inputs give, or raise an error that names the bad one."""
        options = {name: self.inputs[name].get() for name in self._applicable() - {"preset"}}
        require_single_tokens(options["special_tokens"])
        return Settings.from_options(**options)

    def show_settings(self, settings: Settings) -> None:
        """Set the inputs to these settings."""
        own = {name: getattr(settings, name, None) for name in _OF_NO_PRESET}
        self._fill(_values_of(settings) | {name: v for name, v in own.items() if v is not None})

    def _add_rows(self, rows: dict[str, option_rows.Row]) -> QFormLayout:
        form = QFormLayout()
        form.setVerticalSpacing(5)
        form.setHorizontalSpacing(8)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, (text, each, tip) in rows.items():
            self.inputs[name], self._forms[name] = each, form
            form.addRow(text, each.widget)
            for widget in (each.widget, form.labelForField(each.widget)):
                if widget:
                    widget.setToolTip(tooltip(tip))
        return form

    def _applicable(self) -> set[str]:
        def value(name: str) -> Any:
            return self.inputs[name].get()

        split, algorithm = value("split"), ALGORITHMS[value("algorithm")]
        needless = {
            "split": not algorithm.has_split,
            "pattern": bool(split) or not algorithm.has_split,
            "digits": not (split and algorithm.has_split and len(SPLITS[split].groupings) > 1),
            "held_out": value("word_counts"),
            "seed_vocabulary": value("seed_pieces") != "vocabulary",
            "prune_share": value("pruning") == "cutoff",
            "cutoff": value("pruning") != "cutoff",
        }
        names = self.inputs.keys() - (_OF_SOME_ALGORITHM - algorithm.options.keys())
        return {name for name in names if not needless.get(name)}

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
        for name, value in values.items():
            self.inputs[name].set(value)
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
        applicable = self._applicable()
        values = {
            name: fields.value_or_none(self.inputs[name]) for name in applicable - _OF_NO_PRESET
        }
        matches = (name for name, preset in self._presets.items() if _agree(values, preset))
        self.inputs["preset"].set(next(matches, None))
        self._is_filling = False
        for name, each in self.inputs.items():
            self._forms[name].setRowVisible(each.widget, name in applicable)
        is_advised = values.get("score") == "ratio"
        self._forms["score"].setRowVisible(self.advice, is_advised)
        plain = _values_of(Settings.from_options(algorithm=values["algorithm"]))
        inside = (name for name in values if self.more.isAncestorOf(self.inputs[name].widget))
        changed = sum(values[name] != plain[name] for name in inside)
        self.more_action.setIconText(f"More options ({changed})…" if changed else "More options…")


def _agree(values: dict[str, Any], preset: dict[str, Any]) -> bool:
    return all(preset.get(name) == value for name, value in values.items())


def _values_of(settings: Settings) -> dict[str, Any]:
    """Return the inputs' values, without those that no preset sets or the algorithm lacks."""
    split, digits = NAMED_PATTERNS.get(settings.pattern, (None, None))
    lacking = _OF_SOME_ALGORITHM - ALGORITHMS[settings.algorithm].options.keys()
    lacking.update(REMEDY_OPTIONS, ["longest_passage"])
    values = {name: v for name, v in vars(settings).items() if name not in _OF_NO_PRESET | lacking}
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
            job = job_of(lambda: vocabulary_of(load_experiment(project.database, experiment)))
            self.loader.replace(job, self._keep)

    def _keep(self, tokens: tuple[str, ...]) -> None:
        self._tokens = tokens


def _names(experiments: list[Experiment]) -> list[tuple[Experiment, str]]:
    return [(experiment, experiment.name) for experiment in experiments]
