"""The training options: the usual ones in the panel, and the rest in a dialog."""

from dataclasses import asdict
from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from workbench.gui.training import fields
from workbench.gui.widgets import action, button, tooltip
from workbench.text.splits import NAMED_PATTERNS, SPLITS, pattern_for
from workbench.training.choices import ALGORITHMS, PRESETS
from workbench.training.settings import Settings

STARTING_SIZE = 8000
USUAL_HELD_OUT = 0.05

Row = tuple[str, fields.Input, str]
"""A label, an input and its tooltip."""


def _usual_rows() -> dict[str, Row]:
    return {
        "preset": (
            "Preset",
            fields.choice({name: each.label for name, each in PRESETS.items()} | {None: "Custom"}),
            "Sets the options below to those of a well-known kind of tokenizer.",
        ),
        "algorithm": (
            "Algorithm",
            fields.choice({name: each.label for name, each in ALGORITHMS.items()}),
            "Byte-level BPE starts from the 256 bytes and keeps joining the most frequent pair.",
        ),
        "vocab_size": (
            "Vocabulary",
            fields.vocabulary_size(),
            "How many tokens to reach. Be generous: the slider shows every smaller size too.",
        ),
        "split": (
            "Split",
            fields.choice({name: each.label for name, each in SPLITS.items()} | {None: "Pattern"}),
            "How text is cut into words; no token spans two. The default keeps vowel signs in "
            "their word, which Hindi, Thai and Burmese need.",
        ),
        "pattern": (
            "Pattern",
            fields.line(),
            "A regular expression that matches one word. Text between matches is a word too.",
        ),
        "held_out": (
            "Held out",
            fields.share(),
            "Documents that are measured but not trained on, to show how new text would fare.",
        ),
    }


def _other_rows() -> dict[str, Row]:
    groupings = {"runs": "Whole runs", "threes": "Up to three", "single": "One by one"}
    return {
        "digits": (
            "Digits",
            fields.choice({None: "As the split has them"} | groupings),
            "How many digits may stay together in one word.",
        ),
        "normalize": (
            "Unicode form",
            fields.choice({None: "Unchanged", "nfc": "NFC", "nfkc": "NFKC"}),
            "NFC joins letters with their accents. NFKC also turns ﬁ into fi and ² into 2.",
        ),
        "lowercase": ("", fields.switch("Lowercase"), "Read every capital as a small letter."),
        "strip_accents": (
            "",
            fields.switch("Strip accents"),
            "Read é as e. This also removes many vowel signs of Hindi and Thai.",
        ),
        "special_tokens": (
            "Special tokens",
            fields.lines("One per line, such as <|endoftext|>"),
            "Each gets an id of its own, and is never split or joined.",
        ),
        "special_position": (
            "Their ids",
            fields.choice({"first": "Before all others", "last": "After all others"}),
            "Ids that come first stay the same at every vocabulary size.",
        ),
        "min_frequency": (
            "Minimum frequency",
            fields.number(1),
            "Stop when no pair occurs this often.",
        ),
        "max_token_length": (
            "Longest token",
            fields.number(0, unset="No limit", suffix=" bytes"),
            "Never learn a token of more bytes than this.",
        ),
        "ties": (
            "Ties",
            fields.choice({"lowest-id": "Lowest ids", "first-seen": "First in the corpus"}),
            "Which pair wins when counts are equal. Hugging Face takes the lowest ids.",
        ),
    }


class OptionsForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.inputs: dict[str, fields.Input] = {}
        self._is_filling = False
        self._form = self._add_rows(self, _usual_rows())
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(5)
        self.more = QDialog(self)
        self.more.setWindowTitle("More Training Options")
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.more.reject)
        self._add_rows(self.more, _other_rows()).addRow(close)
        self.more_action = action(
            self, "More &Options…", self._show_more, tip="Digits, case, special tokens and limits."
        )
        self._more_button = button(self.more_action, "link")
        self._form.addRow(self._more_button)

        self._presets = {name: _values_of(Settings.from_options(name)) for name in PRESETS}
        self._fill(self._presets["general"])
        self._fill({"vocab_size": STARTING_SIZE, "held_out": USUAL_HELD_OUT})
        for name, each in self.inputs.items():
            each.changed.connect(self._apply_preset if name == "preset" else self._update)

    def settings(self) -> Settings:
        options = {name: each.get() for name, each in self.inputs.items() if name != "preset"}
        for unused in ("pattern",) if options["split"] else ("digits",):
            del options[unused]
        return Settings.from_options(**options)

    def show_settings(self, settings: Settings) -> None:
        sizes = {"vocab_size": settings.vocab_size, "held_out": settings.held_out}
        self._fill(_values_of(settings) | sizes)

    def _add_rows(self, parent: QWidget, rows: dict[str, Row]) -> QFormLayout:
        form = QFormLayout(parent)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, (text, each, tip) in rows.items():
            self.inputs[name] = each
            form.addRow(text, each.widget)
            for widget in (each.widget, form.labelForField(each.widget)):
                if widget:
                    widget.setToolTip(tooltip(tip))
        return form

    def _show_more(self) -> None:
        self.more.show()
        self.more.activateWindow()

    def _apply_preset(self) -> None:
        if (preset := self.inputs["preset"].get()) and not self._is_filling:
            self._fill(self._presets[preset])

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
        if split := self.inputs["split"].get():
            # A pattern of one's own starts from the split that was chosen last.
            self.inputs["pattern"].set(pattern_for(split, self.inputs["digits"].get()))
        values = {name: self.inputs[name].get() for name in self._presets["general"]}
        matches = (name for name, preset in self._presets.items() if preset == values)
        self.inputs["preset"].set(next(matches, None))
        self._is_filling = False
        self._form.setRowVisible(self.inputs["pattern"].widget, not split)
        self.inputs["digits"].widget.setEnabled(bool(split))
        plain = self._presets["general"]
        changed = sum(
            values[name] != plain[name]
            for name in values
            if self.more.isAncestorOf(self.inputs[name].widget)
        )
        self.more_action.setIconText(
            f"More options ({changed} set)…" if changed else "More options…"
        )


def _values_of(settings: Settings) -> dict[str, Any]:
    """As the inputs hold them, without those that no preset sets."""
    split, digits = NAMED_PATTERNS.get(settings.pattern, (None, None))
    values = asdict(settings) | {
        "split": split,
        "digits": None if split and digits == SPLITS[split].digits else digits,
    }
    del values["vocab_size"], values["held_out"]
    return values
