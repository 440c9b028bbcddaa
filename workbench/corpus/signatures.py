"""This module recognises what a file is from its first bytes."""

import json
import re
from contextlib import suppress
from pathlib import PurePath

from workbench.corpus.decoding import preview_text
from workbench.corpus.reading import FILE_TYPES, type_by_name, unpacked_name
from workbench.corpus.report import Skip

_SIGNATURES = {
    "pdf": re.compile(rb"%PDF-\d"),
    "parquet": re.compile(rb"PAR1\x15"),
    "arrow": re.compile(rb"ARROW1\0|\xff{4}..\0\0", re.DOTALL),
    "tar": re.compile(rb".{257}ustar(?:\x0000|  \0)", re.DOTALL),
}
_ZIP = b"PK\x03\x04"
_CONTROLS = re.compile(r"[\0-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROLS = 0.1
_WIDE_TEXT = re.compile(rb"(?:\xff\xfe)?\0{0,3}(?:[\t\n\r -\xff](?:\0{3}|\0)){4}")
_JSON_ROW = re.compile(r'\{\s*"[^"\n]*"\s*:')
_HTML = re.compile(r"\s*<(?:!doctype html|html)\b", re.IGNORECASE)

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)+(?:[\w+/]{16}|\w[\w-]+:)"
    r"|\A(?:-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-\d)"
)
_EXPORT = re.compile(
    r'#version: 0\.\d\n|id,token,bytes,kind,score,script\n|\{\s*"pat_str":|IQ== \d+\nIg== \d+\n'
    r'|\{\s*"version": ?"1\.0",\s*"(?:truncation|added_tokens|normalizer|model)":'
)


def type_of(path: PurePath, start: bytes, encoding: str) -> str:
    """Return the file type that the name shows or, failing that, that the contents show."""
    if (named := type_by_name(path)) != "text":
        return named
    if found := next((name for name, magic in _SIGNATURES.items() if magic.match(start)), None):
        return found
    # Under another extension, a zip file is the container of some other program's format.
    if not unpacked_name(path).suffix and start.startswith(_ZIP):
        return "zip"
    text = preview_text(start, encoding)
    if not unpacked_name(path).suffix and _HTML.match(text):
        return "html"
    return "jsonl" if _has_json_rows(text) else "text"


def binary_kind(path: PurePath, start: bytes, encoding: str, *, is_strict: bool) -> str | None:
    """Describe what a binary file is, or return None for text.

    Unless `is_strict`, text may have some NULs.
    """
    text = preview_text(start, encoding)
    if not _CONTROLS.search(text):
        return None
    import puremagic

    kinds = []
    with suppress(puremagic.PureError):
        kinds = [
            it for it in puremagic.magic_string(start, path.name) if it.byte_match.strip(b"\0")
        ]
    if kinds and not kinds[0].mime_type.startswith("text/") and ("\0" in text or "\ufffd" in text):
        return f"{kinds[0].name} ({kinds[0].extension})".removesuffix(" ()")
    controls = max(len(_CONTROLS.findall(it)) / max(len(it), 40) for it in (text[:128], text))
    return "binary data" if controls > _MOST_CONTROLS or (is_strict and "\0" in text) else None


def may_be_wide_text(start: bytes) -> bool:
    """Return whether NULs alternate with other bytes, as they do in UTF-16 and UTF-32."""
    return _WIDE_TEXT.match(start) is not None


def reason_to_skip(start: bytes, file_type: str, encoding: str) -> Skip | None:
    """Return why to skip a file that holds a private key or an exported tokenizer, or else None."""
    text = "" if FILE_TYPES[file_type].is_binary else preview_text(start, encoding)
    if _PRIVATE_KEY.search(text) and file_type in ("text", "json"):
        return Skip.SECRET
    return Skip.TOKENIZER if _EXPORT.match(text[:200].replace("\r\n", "\n")) else None


def _has_json_rows(text: str) -> bool:
    """Return whether the first lines are JSON objects. The last one may be cut short."""
    if not _JSON_ROW.match(text := text.strip()):
        return False
    *whole, last = [line for line in text.split("\n", 3)[:3] if line.strip()]
    try:
        return all(isinstance(json.loads(line), dict) for line in whole) and last[0] == "{"
    except (ValueError, RecursionError):
        return False
