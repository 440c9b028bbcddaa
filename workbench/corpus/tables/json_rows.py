"""This module reads JSON and JSON Lines as a table whose rows are objects, lists or strings."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from workbench.base.errors import WorkbenchError
from workbench.corpus.open_file import Chooser, OpenFile, Rows
from workbench.corpus.reading import LONGEST_ROW
from workbench.corpus.tables.columns import is_named
from workbench.text.blocks import in_groups

_BLANK = re.compile(r"[ \t\r\n\ufeff]*")
_LINE = re.compile(r"[^\r\n]*")
_LONGEST_TOKEN = len(r"\ud83d\ude00")
_SAMPLED_ROWS = 100
_SAMPLED_CHARACTERS = 1 << 20
_DEEPEST = 12


class Number(str):
    """This keeps a JSON number as the file spells it."""


_DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number)


class Value(NamedTuple):
    """This is one parsed value with its line number, or the fault that kept it from parsing."""

    line: int
    content: Any
    fault: str | None = None


def _values(text: "_Text", *, is_lines: bool) -> Iterator[Value]:
    """Yield a file's rows. A top-level array gives its items or, with `is_lines`, is one row."""
    while first := text.next_character():
        if first == "[" and not is_lines:
            yield from _items(text)
            continue
        is_lines = True
        value = text.take_value()
        if value.fault:
            text.skip_all(_LINE)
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
        self._is_uniform = True
        """Whether the lines in the buffer may be worth parsing all at once."""

    def next_character(self) -> str:
        """Skip whitespace and return the next character without taking it, or "" at the end."""
        self.skip_all(_BLANK)
        return self._held[self._at : self._at + 1]

    def skip(self, characters: int) -> None:
        """Move past this many characters, counting the lines."""
        self.line += self._held.count("\n", self._at, self._at + characters)
        self._at += characters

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

    def take_lines(self, decoder: msgspec.json.Decoder[Any]) -> list[Any]:
        """Parse all the whole lines in the buffer and move past them, if each suits `decoder`."""
        if self._is_uniform and (end := self._held.rfind("\n") + 1) > self._at:
            try:
                rows = decoder.decode_lines(self._held[self._at : end])
            except (ValueError, RecursionError):
                self._is_uniform = False
            else:
                self.skip(end - self._at)
                return rows
        return []

    def skip_all(self, pattern: re.Pattern[str]) -> None:
        """Move past all that the pattern matches, even beyond the buffer's end."""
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
        if more := "".join(next(in_groups(self._coming, len, held + 1), [])):
            self._held, self._at = self._held[self._at :] + more, 0
            self._is_uniform = True
        return bool(more)


def read_json(file: OpenFile, file_type: str, choose: Chooser) -> Rows:
    """Yield the rows of a JSON or JSON Lines file, with the columns that `choose` picks."""
    rows = _values(text := _Text(file), is_lines=file_type == "jsonl")
    sample, sizes = _sample(rows)
    if len(sample) == 1 and file_type == "jsonl" and isinstance(sample[0].content, list):
        rows = (Value(sample[0].line, item) for item in sample[0].content)
        sample, sizes = _sample(rows)
    for row in sample:
        if row.fault and not file.reading.skip_bad_rows:
            file.bad_row(row.line, row.fault)
    names = [name for name in sizes if name]
    has_text = _with_text(names, sizes, is_wrapped=len(sample) == 1)
    chosen = [names[at] for at in choose(file, names, has_text)] if names else [""]
    if file.takes_runs and len(chosen) == 1 and chosen[0]:
        rows = _with_runs(rows, text, chosen[0])
    for line, content, fault in chain(sample, rows):
        if type(content) is _Run:
            yield line, [content]
            continue
        texts = []
        for name in () if fault else chosen:
            if (found := _texts(content, name)) is None:
                fault = f"has no text under “{name}”" if name else "is not text"
                break
            texts.append(found)
        if fault:
            file.bad_row(line, fault)
        yield line, [] if fault else texts


class _Run(list[str]):
    """The texts of consecutive rows."""


def _with_runs(rows: Iterator[Value], text: _Text, name: str) -> Iterator[Value]:
    """Yield the rows. Where lines are objects with a string under `name`, yield many as a run."""
    try:
        decoder = msgspec.json.Decoder(
            msgspec.defstruct("Row", [("text", str)], rename={"text": name}, gc=False)
        )
    except ValueError:
        # msgspec takes no key that would need an escape.
        yield from rows
        return
    for row in rows:
        yield row
        line = text.line
        if run := text.take_lines(decoder):
            yield Value(line, _Run([it.text for it in run]))


def _cells(row: Any) -> Iterator[tuple[str, Any]]:
    """Return a row's cells with their column names. A row like ["en", "Hello"] numbers them."""
    if isinstance(row, list) and not any(isinstance(cell, dict | list) for cell in row):
        return ((str(number), cell) for number, cell in enumerate(row, start=1))
    return _leaves(row)


def _sample(rows: Iterator[Value]) -> tuple[list[Value], Counter[str]]:
    """Return the first rows, and how much text each of their columns has."""
    sample: list[Value] = []
    sizes: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for row in rows:
        sample.append(row)
        own: Counter[str] = Counter()
        for name, cell in _cells(row.content):
            own[name] += 1 + len(cell) if type(cell) is str else 0
        for spelling, size in own.items():
            # Rows may spell one column differently.
            name = spellings.setdefault(spelling.casefold(), spelling)
            sizes[spelling if name in own else name] += size
        if len(sample) == _SAMPLED_ROWS or (sample[1:] and sizes.total() > _SAMPLED_CHARACTERS):
            break
    return sample, sizes


def _with_text(names: list[str], sizes: Counter[str], *, is_wrapped: bool) -> list[bool]:
    """Return whether each column may be the text.

    A nested field called "text" is the only one if it is the largest, or in the only list of rows.
    """
    inner = [name for name in names if is_named(name.rpartition(".")[2], None)]
    if len(inner) == 1:
        (name,) = inner
        beside = (other for other in names if not other.startswith(name.partition(".")[0] + "."))
        is_table = is_wrapped and name.count(".") == 1 and all(sizes[it] < 40 for it in beside)
        if is_table or sizes[name] == max(sizes.values()):
            return [other == name for other in names]
    return [sizes[name] > 0 for name in names]


def _texts(row: Any, name: str) -> list[str] | None:
    """Return a row's texts in a column, or None if it has no such column of text.

    Null is an empty text. A number counts as text, as it would in CSV.
    """
    if row in (None, {}, []):
        return [""]
    if not name:
        return [row] if type(row) is str else None
    if isinstance(row, dict) and isinstance(row.get(name), str):
        return [row[name]]
    cells = list(_cells(row))
    found = [cell for at, cell in cells if at == name]
    found = found or [cell for at, cell in cells if is_named(at, name)]
    if not found and any(cell is None and name.startswith(f"{at}.") for at, cell in cells):
        return [""]
    is_text = found and all(cell is None or isinstance(cell, str) for cell in found)
    return [cell or "" for cell in found] if is_text else None


def _leaves(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield each innermost value of a nested row, with the dotted name of its column.

    The items of a list share their column, so one row may have many cells in it.

    >>> list(_leaves({"id": 1, "turns": [{"text": "Hi"}, {"text": "Bye"}]}))
    [('id', 1), ('turns.text', 'Hi'), ('turns.text', 'Bye')]
    """
    # pandas writes a column as an object whose keys are the rows' numbers.
    if isinstance(value, dict) and value and all(map(str.isdecimal, value)):
        value = list(value.values())
    if depth > _DEEPEST or not value or not isinstance(value, dict | list):
        yield name, None if value in ({}, []) else value
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, name, depth + 1)
    else:
        for key, inner in value.items():
            # What is said in a turn of a chat is either a string, or a list of typed parts.
            if key == "content" and isinstance(inner, list) and all(map(_is_part, inner)):
                inner = [_text_of_part(part) for part in inner]
            yield from _leaves(inner, f"{name}.{key}" if name else key, depth + 1)


def _text_of_part(part: dict[str, Any]) -> Any:
    """Return the text of a part of a chat message. A tool's result may hold a list of parts."""
    inner = part.get("text") or part.get("thinking") or part.get("content")
    if isinstance(inner, list):
        return [each.get("text") for each in inner if _is_part(each)]
    return inner if isinstance(inner, str) else None


def _is_part(item: Any) -> bool:
    return isinstance(item, dict) and "type" in item
