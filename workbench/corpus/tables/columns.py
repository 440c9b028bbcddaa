"""This module chooses which columns of a table to read: the text, or a word and its count."""

from collections import Counter
from collections.abc import Sequence

import regex

from workbench.base.wording import listed
from workbench.corpus.open_file import OpenFile
from workbench.corpus.reading import ReadingError
from workbench.text.counting.word_counts import COUNT_HEADING

USUAL_NAME = "text"

_TURN = regex.compile(r"(?:(.*)\.)?(?:content(?:\.text)?|value)")
_USUAL_CHATS = ("messages", "conversation", "conversations")
_ABOUT_A_TURN = regex.compile(r"role|from|type|name|(?:\w+_)?id")
_WORD_HEADING = regex.compile(r"(?:word|token)s?", regex.IGNORECASE)
_INDEX_HEADING = regex.compile(r"#|id|index|rank|no\.?|nr\.?", regex.IGNORECASE)


def is_named(name: str, wanted: str | None) -> bool:
    """Return whether `name` is `wanted` (by default "text"), ignoring case and outer spaces."""
    return name.strip().casefold() == (wanted or USUAL_NAME).strip().casefold()


def text_columns(file: OpenFile, names: Sequence[str], has_text: Sequence[bool]) -> list[int]:
    """Return the indexes of the columns to read as text, or raise an error if that is unclear.

    They are the user's columns, or else the one called "text", a chat's turns, or the only one with
    text.
    """
    # A column goes by its number where its name would not single it out.
    uses = Counter(names)
    labels = [name if name and uses[name] == 1 else str(at + 1) for at, name in enumerate(names)]
    file.report.columns, chosen = labels, []
    for wanted in file.reading.columns or [None]:
        found = _candidates(wanted, names, labels, has_text)
        if not (found or wanted):
            found = [at for at in range(len(names)) if has_text[at] or len(names) == 1]
        if len(found) != 1:
            raise _column_error(file, wanted, is_ambiguous=bool(found))
        chosen += found
    if not file.reading.columns and _chat_of(names[chosen[0]], names) is not None:
        others = (name for at, name in enumerate(names) if has_text[at] and at not in chosen)
        unread = (name for name in others if not _ABOUT_A_TURN.fullmatch(name.rpartition(".")[2]))
        file.report.columns_unread |= dict.fromkeys(unread)
    return record_columns(file, names, list(dict.fromkeys(chosen)))


def word_and_count(file: OpenFile, names: Sequence[str], has_text: Sequence[bool]) -> list[int]:
    """Return the indexes of the word column and the count column.

    A table of one column has both in each cell, and gives one index.
    """
    headed = [bool(_WORD_HEADING.fullmatch(name.strip())) for name in names]
    word, *stated = text_columns(file, names, headed if any(headed) else has_text)
    numbers = [at for at in range(len(names)) if at != word and not has_text[at]]
    numbers = [at for at in numbers if not _INDEX_HEADING.fullmatch(names[at].strip())]
    for found in (
        stated,
        [at for at in numbers if COUNT_HEADING.fullmatch(names[at].strip())],
        [at for at in numbers if names[at]] or numbers,
    ):
        if len(found) == 1 or len(names) == 1:
            return record_columns(file, names, [word, *found])
    cause = f"{file.name} has no one column of counts. Give the words' column, and then theirs."
    raise ReadingError(cause, "column", file.report.columns)


def record_columns(file: OpenFile, names: Sequence[str], chosen: list[int]) -> list[int]:
    """Record the chosen columns in the file's report, and return them."""
    for at in chosen:
        is_unique = names[at] and names.count(names[at]) == 1
        shown = f"the column “{names[at][:60]}”" if is_unique else f"column {at + 1}"
        file.report.columns_read[shown] = None
    return chosen


def _candidates(
    wanted: str | None, names: Sequence[str], labels: Sequence[str], has_text: Sequence[bool]
) -> list[int]:
    places = range(len(names))
    chats = [(at, _chat_of(names[at], names)) for at in places if has_text[at]]
    turns = [(at, chat) for at, chat in chats if chat is not None]
    # The JSON reader names a turn's parts “content”, where Arrow has “content.text”.
    parts_of = wanted.removesuffix(".text") if wanted else None
    return (
        [at for at in places if labels[at] == wanted]
        or [at for at in places if is_named(names[at], wanted)]
        or [at for at in places if str(at + 1) == (wanted or "").strip()]
        or [at for at, chat in turns if wanted in (None, chat) or names[at] == parts_of]
    )


def _chat_of(name: str, names: Sequence[str]) -> str | None:
    """Return the name of the chat whose messages this column holds, or None if it holds none."""
    if (turn := _TURN.fullmatch(name)) is None:
        return None
    chat = turn[1] or ""
    has_speakers = any(f"{chat}.{it}".lstrip(".") in names for it in ("role", "from"))
    return chat if has_speakers or chat.rpartition(".")[2].lower() in _USUAL_CHATS else None


def _column_error(file: OpenFile, wanted: str | None, *, is_ambiguous: bool) -> ReadingError:
    fault = f"no column “{wanted}”" if wanted else "no column of text"
    fault = "several columns that may hold the text" if is_ambiguous else fault
    columns = listed([f"“{label[:60]}”" for label in file.report.columns], most=40) or "none"
    cause = f"{file.name} has {fault}. Its columns are {columns}."
    return ReadingError(cause, "column", file.report.columns)
