"""This module streams the values of a JSON array, or of a file that has one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.corpus.open_file import OpenFile
from workbench.corpus.reading import LONGEST_ROW

_BLANK = re.compile(r"[ \t\r\n\ufeff]*")
_LINE = re.compile(r"[^\r\n]*")
_LONGEST_TOKEN = len(r"\ud83d\ude00")


class Number(str):
    """This keeps a JSON number as the file spells it."""


_DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number)


class Value(NamedTuple):
    """This is one parsed value with its line number, or the fault that kept it from parsing."""

    line: int
    content: Any
    fault: str | None = None


def values(file: OpenFile, *, is_lines: bool) -> Iterator[Value]:
    """Yield a file's rows. A top-level array gives its items or, with `is_lines`, is one row."""
    text = _Text(file)
    while first := text.next_character():
        if first == "[" and not is_lines:
            yield from _items(text)
            continue
        is_lines = True
        value = text.take_value()
        if value.fault:
            text.skip_line()
        yield value


def _items(text: "_Text") -> Iterator[Value]:
    """Yield an array's items.

    A broken one is an error, since nothing shows where the next begins.
    """
    while True:
        text.skip(1)
        if text.next_character() == "]":
            break
        value = text.take_value()
        if value.fault:
            raise WorkbenchError(f"{text.name}, line {value.line:,}, {value.fault}.")
        yield value
        following = text.next_character()
        if following == "]":
            break
        if following != ",":
            fault = "lacks a comma between two items" if following else "ends inside an array"
            raise WorkbenchError(f"{text.name}, line {text.line:,}, {fault}.")
    text.skip(1)


class _Text:
    """This buffers the part of a file that is being parsed."""

    def __init__(self, file: OpenFile) -> None:
        self.name, self.line = file.name, 1
        self._coming = file.texts()
        self._held, self._at = "", 0

    def next_character(self) -> str:
        """Skip whitespace and return the next character without taking it, or "" at the end."""
        self._skip_all(_BLANK)
        return self._held[self._at : self._at + 1]

    def skip(self, characters: int) -> None:
        """Move past this many characters, counting the lines."""
        self.line += self._held.count("\n", self._at, self._at + characters)
        self._at += characters

    def skip_line(self) -> None:
        """Move to the end of the current line."""
        self._skip_all(_LINE)

    def take_value(self) -> Value:
        """Parse the next value and move past it, or return its fault and stay."""
        while True:
            try:
                content, end = _DECODER.raw_decode(self._held, self._at)
            except RecursionError:
                return Value(self.line, None, "is nested too deeply")
            except json.JSONDecodeError as error:
                may_go_on = error.pos + _LONGEST_TOKEN >= len(self._held)
                if (may_go_on or error.msg.startswith("Unterminated")) and self._read_more():
                    continue
                lines = self._held.count("\n", self._at, error.pos)
                place = f" on line {self.line + lines:,}" if lines else ""
                reason = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                return Value(self.line, None, f"is not valid JSON ({reason}{place})")
            if end + _LONGEST_TOKEN < len(self._held) or not self._read_more():
                value = Value(self.line, content)
                self.skip(end - self._at)
                return value

    def _skip_all(self, pattern: re.Pattern[str]) -> None:
        while match := pattern.match(self._held, self._at):
            self.skip(match.end() - self._at)
            if self._at < len(self._held) or not self._read_more():
                return

    def _read_more(self) -> bool:
        """At least double the buffer, so a long value is not parsed over and over.

        Return False if the file has ended.
        """
        held = len(self._held) - self._at
        if held > LONGEST_ROW:
            raise WorkbenchError(
                f"{self.name}, line {self.line:,}, begins a value of over {LONGEST_ROW:,} "
                "characters. Save the rows as JSON Lines, or as an array with nothing around it."
            )
        parts, added = [], 0
        for part in self._coming:
            parts.append(part)
            added += len(part)
            if added > held:
                break
        if added:
            self._held, self._at = "".join([self._held[self._at :], *parts]), 0
        return added > 0
