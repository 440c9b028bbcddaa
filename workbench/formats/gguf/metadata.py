"""Reading and writing the metadata of a GGUF file, which come before any tensor.

The `gguf` package takes many seconds for a large vocabulary, and trusts the counts in a file.
"""

import mmap
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.formats.source import LARGEST_FILE_BYTES, Json
from workbench.tokenizer.library import LARGEST_ID

MAGIC = b"GGUF"
MOST_KEYS = 100_000

_NUMBERS = {
    0: "B",
    1: "b",
    2: "H",
    3: "h",
    4: "I",
    5: "i",
    6: "f",
    7: "?",
    10: "Q",
    11: "q",
    12: "d",
}
_STRING, _ARRAY = 8, 9
_LENGTH = struct.Struct("<Q")
_ALIGNMENT = 32
_DAMAGED = "It is a GGUF file that is damaged or cut short."


def read(path: Path) -> Json:
    """Return the metadata whose keys begin with `tokenizer.`, without that beginning."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        try:
            return _Reader(data).metadata()
        except (struct.error, KeyError, UnicodeDecodeError, OverflowError) as error:
            raise WorkbenchError(_DAMAGED) from error


class _Reader:
    def __init__(self, data: mmap.mmap) -> None:
        self._data, self._at, self._end = data, len(MAGIC), min(len(data), LARGEST_FILE_BYTES)

    def metadata(self) -> Json:
        if (version := self._number("I")) not in (2, 3):
            raise WorkbenchError(
                f"It is GGUF version {version}. Only little-endian versions 2 and 3 are read."
            )
        found, (_, count) = {}, (self._number("Q"), self._number("Q"))
        if count > MOST_KEYS:
            raise WorkbenchError(_DAMAGED)
        for _ in range(count):
            key = self._string()
            value = self._value(self._number("I"))
            if key.startswith("tokenizer."):
                found[key.removeprefix("tokenizer.")] = value
        return found

    def _take(self, size: int) -> bytes:
        if self._at + size > self._end:
            raise WorkbenchError(_DAMAGED)
        self._at += size
        return self._data[self._at - size : self._at]

    def _number(self, code: str) -> Any:
        return struct.unpack(f"<{code}", self._take(struct.calcsize(code)))[0]

    def _string(self) -> str:
        return self._take(_LENGTH.unpack(self._take(_LENGTH.size))[0]).decode()

    def _value(self, kind: int) -> Any:
        if kind != _ARRAY:
            return self._string() if kind == _STRING else self._number(_NUMBERS[kind])
        kind, count = self._number("I"), self._number("Q")
        if kind != _STRING:
            # Like llama.cpp, this takes no arrays of arrays.
            dtype = np.dtype(f"<{_NUMBERS[kind]}")
            return np.frombuffer(self._take(count * dtype.itemsize), dtype)
        if count > LARGEST_ID + 1:
            raise WorkbenchError(_DAMAGED)
        return [self._string() for _ in range(count)]


def written(metadata: Mapping[str, Any]) -> bytes:
    """Return a file with no tensors. A value is a text, a list of texts, an array or an id."""
    parts = [MAGIC, struct.pack("<IQQ", 3, 0, len(metadata))]
    for key, value in metadata.items():
        parts.append(_text(key))
        match value:
            case str():
                parts += [struct.pack("<I", _STRING), _text(value)]
            case list():
                parts += [struct.pack("<IIQ", _ARRAY, _STRING, len(value)), *map(_text, value)]
            case np.ndarray():
                kind = _kind_of({"u": "B", "i": "i", "f": "f"}[value.dtype.kind])
                values = value.astype(f"<{_NUMBERS[kind]}").tobytes()
                parts += [struct.pack("<IIQ", _ARRAY, kind, len(value)), values]
            case _:
                code = "?" if isinstance(value, bool) else "I"
                parts.append(struct.pack(f"<I{code}", _kind_of(code), value))
    data = b"".join(parts)
    return data + bytes(-len(data) % _ALIGNMENT)


def _kind_of(code: str) -> int:
    return next(kind for kind, other in _NUMBERS.items() if other == code)


def _text(text: str) -> bytes:
    return _LENGTH.pack(len(data := text.encode())) + data
