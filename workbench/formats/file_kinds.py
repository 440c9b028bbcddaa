"""Whether a file that an export would replace is of the same kind as the new one."""

from collections.abc import Callable
from pathlib import Path

import regex
import webencodings

from workbench.base.errors import WorkbenchError
from workbench.formats.bert import UNKNOWN_TOKENS
from workbench.formats.source import read_bytes, read_json, read_lines

RANK = regex.compile(r"[A-Za-z0-9+/]+=* \d+")
"""A line of tiktoken's ranks."""

_START_BYTES = 1 << 16
_SCORED_PIECE = regex.compile(r".+\t(?:0|-\d[\d.e+-]*)")
_TABLE_HEADING = "id,token,bytes,kind,score,script"


def is_of_kind(file: Path, usual_name: str) -> bool:
    """A file is of a kind if it has that kind's usual name or contents, or has nothing to lose."""
    if file.name.lower() == usual_name or not file.stat().st_size:
        return True
    try:
        return _TESTS[usual_name](file)
    except WorkbenchError:
        return False


def _first_lines(file: Path) -> list[str]:
    data = read_bytes(file, _START_BYTES)
    lines: list[str] = regex.split(r"\r?\n", webencodings.decode(data, "utf-8")[0].rstrip("\r\n"))
    is_cut = len(data) == _START_BYTES and len(lines) > 1
    return lines[:-1] if is_cut else lines


def _is_sentencepiece_model(file: Path) -> bool:
    from workbench.formats.sentencepiece_reading import parse

    return read_bytes(file, 1) == b"\n" and bool(parse(read_bytes(file)).pieces)


def _is_ranks(file: Path) -> bool:
    """Word counts look alike, but base64 comes in fours, and ranks do not repeat."""
    lines = _first_lines(file)
    ranks = {line.split()[1] for line in lines if RANK.fullmatch(line) and line.index(" ") % 4 == 0}
    return len(ranks) == len(lines)


def _is_bert_vocabulary(file: Path) -> bool:
    """A corpus may have an unknown token on a line too, but its lines repeat or have spaces."""
    lines = _first_lines(file)
    tokens = {line for line in lines if len(line.split()) == 1}
    return len(tokens) > 0.9 * len(lines) and not set(UNKNOWN_TOKENS).isdisjoint(read_lines(file))


def _is_codes(file: Path) -> bool:
    """Each line joins two parts, which are characters or the results of earlier lines."""
    lines = _first_lines(file)
    made = {"", "</w>"}
    for line in lines[lines[0].startswith("#version:") :]:
        parts = line.split(" ")
        if len(parts) != 2 or any(it not in made and it.removesuffix("</w>")[1:] for it in parts):
            return False
        made.add("".join(parts))
    # GPT-2's merges are written alike, but have Ġ for a space and no ends of words.
    return any(it.endswith("</w>") for it in made - {"</w>"}) or not any("Ġ" in it for it in made)


_TESTS: dict[str, Callable[[Path], bool]] = {
    "tokenizer.model": _is_sentencepiece_model,
    "tokenizer.vocab": lambda file: all(map(_SCORED_PIECE.fullmatch, _first_lines(file))),
    "ranks.tiktoken": _is_ranks,
    "ranks.json": lambda file: "pat_str" in read_json(file),
    "vocab.txt": _is_bert_vocabulary,
    "codes.txt": _is_codes,
    "vocabulary.csv": lambda file: _first_lines(file)[0].replace('"', "") == _TABLE_HEADING,
}
"""By the usual name of each file that may be given another."""
