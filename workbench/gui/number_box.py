"""A spin box for a place in something: a size, a document or a line."""

from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QSpinBox


class NumberBox(QSpinBox):
    """A number out of range becomes the nearest. Qt would drop digits, and read 9000 as 900."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        verdict = super().validate(text, position)
        if verdict[0] == QValidator.State.Invalid and self._number_in(text) is not None:
            return QValidator.State.Intermediate, text, position
        return verdict

    def fixup(self, text: str) -> str:
        if (number := self._number_in(text)) is None:
            return text
        return f"{self.prefix()}{min(max(number, self.minimum()), self.maximum())}"

    def _number_in(self, text: str) -> int | None:
        digits = text.removeprefix(self.prefix()).replace(self.locale().groupSeparator(), "")
        return int(digits) if digits.isdecimal() and len(digits) < 20 else None
