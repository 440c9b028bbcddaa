"""These functions make the input widget for each kind of option."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, cast

import regex
from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from workbench.base.errors import WorkbenchError
from workbench.families.options import Option
from workbench.gui.widgets.controls import chooser, tooltip


@dataclass(frozen=True)
class Input:
    """An input is a widget with one way to read, set and watch its value."""

    widget: QWidget
    get: Callable[[], Any]
    set: Callable[[Any], object]
    changed: SignalInstance
    values: Sequence[Any] = ()
    """The values that a drop-down offers."""


def for_option(option: Option) -> Input:
    """Return the input that suits an option's row."""
    if option.choices:
        unset = {None: option.unset or "Unset"} if option.unset or not option.default else {}
        return choice(
            {**option.choices, **unset} if option.place == "main" else unset | {**option.choices}
        )
    if option.kind is bool:
        return switch(option.label)
    if option.kind is float:
        return typed_or_chosen(option.usual, _spell_percent, parse_percent)
    if option.kind is int and option.usual:
        return typed_or_chosen(option.usual, "{:,}".format, parse_size)
    if option.kind is int:
        least = int(option.limits.get("at least", 0))
        return _number(least - bool(option.unset), option.unset)
    if option.kind is tuple:
        return lines()
    box = line(option.unset)
    return replace(box, get=lambda: box.get().strip() or None) if option.unset else box


def add_row(form: QFormLayout, text: str, widget: QWidget, tip: str) -> None:
    """Add an input to a form, with a tooltip on it and on its label."""
    form.addRow(text, widget)
    for each in filter(None, (widget, form.labelForField(widget))):
        each.setToolTip(tooltip(tip))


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


def enable_items(box: QComboBox, are_allowed: Sequence[bool]) -> None:
    """Grey out the items that are not allowed, and leave one that is allowed chosen."""
    for at, is_allowed in enumerate(are_allowed):
        cast(QStandardItemModel, box.model()).item(at).setEnabled(is_allowed)
    if not are_allowed[box.currentIndex()]:
        box.setCurrentIndex(are_allowed.index(True))


def value_or_none(field: Input) -> Any:
    """Return an input's value, or None while its text is half typed."""
    with suppress(WorkbenchError):
        return field.get()
    return None


def switch(text: str) -> Input:
    """Return a check box."""
    box = QCheckBox(text)
    return Input(box, box.isChecked, lambda is_on: box.setChecked(bool(is_on)), box.toggled)


def _number(least: int, unset: str) -> Input:
    """Return a spin box. With a text for `unset`, the least number stands for None."""
    box = QSpinBox(minimum=least, maximum=10**9)
    box.setSpecialValueText(unset)
    return Input(
        box,
        lambda: None if unset and box.value() == least else box.value(),
        lambda value: box.setValue(min(least if value is None else value, box.maximum())),
        box.valueChanged,
    )


def line(placeholder: str = "") -> Input:
    """Return a box for one line of text."""
    box = QLineEdit(maxLength=1 << 20, placeholderText=placeholder)

    def show(text: str | None) -> None:
        box.setText(text or "")
        box.setCursorPosition(0)

    return Input(box, box.text, show, box.textChanged)


def lines(placeholder: str = "One per line") -> Input:
    """Return a box that takes one value on each line."""
    box = QPlainTextEdit(placeholderText=placeholder, tabChangesFocus=True)
    box.setFixedHeight(4 * box.fontMetrics().height())
    shown: tuple[str, tuple[str, ...]] = ("", ())

    def get() -> tuple[str, ...]:
        # Values that were set may hold whitespace that could not be typed here.
        if box.toPlainText() == shown[0]:
            return shown[1]
        return tuple(filter(None, map(str.strip, box.toPlainText().split("\n"))))

    def show(values: tuple[str, ...] | None) -> None:
        nonlocal shown
        shown = ("\n".join(values or ()), tuple(values or ()))
        box.setPlainText(shown[0])

    return Input(box, get, show, box.textChanged)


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


def typed_or_chosen(
    usual: Sequence[Any], spell: Callable[[Any], str], parse: Callable[[str], Any]
) -> Input:
    """Return a box in which a value is typed, or chosen from the usual ones."""
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.addItems([spell(value) for value in usual])
    # It would complete "2" to "2,000".
    box.setCompleter(None)  # type: ignore[arg-type]

    def show(value: Any) -> None:
        box.setCurrentIndex(box.findText(spell(value)))
        box.setEditText(spell(value))

    return Input(box, lambda: parse(box.currentText()), show, box.currentTextChanged)


def parse_sizes(text: str) -> list[int]:
    """Read a list of sizes. A comma groups thousands in 8,000, but not in 500,1000 or 2000,500."""
    sizes = regex.findall(r"\d{1,2}(?:,\d{3})+(?!\d)|\d{3},000|\d+ k\b|[^\s,;]+", text)
    return [parse_size(size) for size in sizes]
