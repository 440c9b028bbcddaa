"""These functions make the input widget for each kind of training option."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, cast

import regex
from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.gui.widgets.controls import chooser


@dataclass(frozen=True)
class Input:
    """An input is a widget with one way to read, set and watch its value."""

    widget: QWidget
    get: Callable[[], Any]
    set: Callable[[Any], object]
    changed: SignalInstance
    values: Sequence[Any] = ()
    """The values that a drop-down offers."""


def choice(labels: Mapping[Any, str]) -> Input:
    """Return a drop-down of labelled values."""
    box = chooser("", "", 8)
    box.addItems(list(labels.values()))
    values = list(labels)
    return Input(
        box,
        lambda: values[box.currentIndex()],
        lambda value: box.setCurrentIndex(values.index(value)),
        box.currentIndexChanged,
        values,
    )


def enable_choices(choices: Input, allowed: Sequence[Any]) -> None:
    """Grey out the values that are not allowed, and leave one that is allowed chosen."""
    model = cast(QStandardItemModel, cast(QComboBox, choices.widget).model())
    for row, value in enumerate(choices.values):
        model.item(row).setEnabled(value in allowed)
    if choices.get() not in allowed:
        choices.set(allowed[0])


def value_or_none(field: Input) -> Any:
    """Return an input's value, or None while its text is half typed."""
    with suppress(WorkbenchError):
        return field.get()
    return None


def switch(text: str) -> Input:
    """Return a check box."""
    box = QCheckBox(text)
    return Input(box, box.isChecked, box.setChecked, box.toggled)


def number(least: int, *, unset: str = "") -> Input:
    """Return a spin box. With a text for `unset`, the least number stands for None."""
    box = QSpinBox(minimum=least, maximum=10**9)
    box.setSpecialValueText(unset)
    return Input(
        box,
        lambda: None if unset and box.value() == least else box.value(),
        lambda value: box.setValue(min(value or least, box.maximum())),
        box.valueChanged,
    )


def line() -> Input:
    """Return a box for one line of text."""
    box = QLineEdit(maxLength=1 << 20)

    def show(text: str) -> None:
        box.setText(text)
        box.setCursorPosition(0)

    return Input(box, box.text, show, box.textChanged)


def lines(placeholder: str) -> Input:
    """Return a box that takes one value on each line."""
    box = QPlainTextEdit(placeholderText=placeholder, tabChangesFocus=True)
    box.setFixedHeight(5 * box.fontMetrics().height())
    shown: tuple[str, tuple[str, ...]] = ("", ())

    def get() -> tuple[str, ...]:
        # Values that were set may hold whitespace that could not be typed here.
        if box.toPlainText() == shown[0]:
            return shown[1]
        return tuple(filter(None, map(str.strip, box.toPlainText().split("\n"))))

    def show(values: tuple[str, ...]) -> None:
        nonlocal shown
        shown = ("\n".join(values), tuple(values))
        box.setPlainText(shown[0])

    return Input(box, get, show, box.textChanged)


def vocabulary_size() -> Input:
    """Return a box in which a vocabulary size is typed or chosen."""
    sizes = (500, 1000, 2000, 4000, 8000, 16_000, 32_000, 50_000, 100_000, 200_000)
    return _typed_or_chosen(sizes, "{:,}".format, parse_size)


def percentage(*usual: float) -> Input:
    """Return a box in which a share is typed or chosen as a percentage."""
    return _typed_or_chosen(usual, _spell_percent, parse_percent)


def _spell_percent(share: float) -> str:
    return f"{(100 * Decimal(str(share))).normalize():f} %"


def parse_size(text: str) -> int:
    """Read a size such as 32000, 32,000, 32.000, 32 000 or 32k."""
    match = regex.fullmatch(r"(\d{1,12}|\d{1,3}(?:[,.'\s]\d{3}){1,3})\s*([kK]?)", text.strip())
    if match is None:
        raise WorkbenchError(f"The vocabulary size “{text}” is not a whole number, such as 8,000.")
    return int(regex.sub(r"\D", "", match[1])) * (1000 if match[2] else 1)


def parse_percent(text: str) -> float:
    """Read a percentage such as 2.5 or 2,5 %, and return it as a share."""
    match = regex.fullmatch(r"(\d{1,3}(?:[.,]\d+)?)\s*%?", text.strip())
    if match is None or float(match[1].replace(",", ".")) > 100:
        raise WorkbenchError(f"“{text}” is not a percentage from 0 to 100.")
    return float(match[1].replace(",", ".") + "e-2")


def _typed_or_chosen(
    usual: tuple[float, ...], spell: Callable[[Any], str], parse: Callable[[str], Any]
) -> Input:
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.addItems([spell(value) for value in usual])
    # It would complete "2" to "2,000".
    box.setCompleter(None)  # type: ignore[arg-type]

    def show(value: Any) -> None:
        box.setCurrentIndex(box.findText(spell(value)))
        box.setEditText(spell(value))

    return Input(box, lambda: parse(box.currentText()), show, box.currentTextChanged)
