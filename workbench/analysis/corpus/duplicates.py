"""This module finds the lines that repeat an earlier one, exactly or nearly, and removes them.

Short lines, such as a closing bracket, repeat by their nature. One goes only if it is an exact
repeat and the longer lines around it go too, so a document that is a copy disappears whole.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import regex

from workbench.analysis.corpus.profile import WHITESPACE_WORDS
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.base.wording import as_size, counted, percentage
from workbench.reports.table import Column, Table
from workbench.reports.units import COUNT, Unit
from workbench.text import minhash
from workbench.text.batches import SMALL_PART_BYTES, LineSplitter, batches
from workbench.text.blocks import DOCUMENT_END, Block, in_parts
from workbench.text.passages import Flags

SHORTEST = 24
"""The number of characters from which a line is judged by itself."""

_LINE = regex.compile(rb"[^\n\xff]*+(?:\n\xff?|\xff)|[^\n\xff]+")
_FACTS = np.dtype([("hash", np.int64), ("size", np.int32), ("text", np.int32), ("ends", np.bool)])
_LONGEST_SHOWN = 300
_CUT_SHORT = Unit(lambda line: line[:70] + "…" * (len(line) > 70), is_text=True)


@dataclass(frozen=True)
class Duplicates:
    """The lines of a corpus that repeat others. It holds for the blocks that were searched."""

    is_removed: Flags
    """Whether each line is a duplicate."""
    figures: dict[str, int]
    """The corpus's `lines` and `bytes`, and the `exact`, `near` and `removed_bytes` among them."""
    groups: Table

    @property
    def summary(self) -> str:
        """A sentence that says how much of the corpus the duplicates are."""
        it = self.figures
        if not it["removed_bytes"]:
            return f"None of the {counted(it['lines'], 'line')} is a duplicate."
        share = percentage(it["removed_bytes"] / it["bytes"])
        return (
            f"Of {counted(it['lines'], 'line')}, {it['exact']:,} repeat an earlier one exactly and "
            f"{it['near']:,} nearly. They are {as_size(it['removed_bytes'])}, or {share}."
        )

    def without(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Yield the corpus without the duplicates. A document that has nothing left is dropped."""
        done, is_begun = 0, False
        for lines, fraction in _lines(blocks):
            kept = []
            for line, goes in zip(
                lines, self.is_removed[done:][: len(lines)].tolist(), strict=True
            ):
                ends = line.endswith(DOCUMENT_END)
                kept.append(DOCUMENT_END * (ends and is_begun) if goes else line)
                is_begun = not ends and (is_begun or not goes)
            done += len(lines)
            yield Block(b"".join(kept), fraction)


def find_duplicates(read: Callable[[], Iterable[Block]], top: int) -> Job[Duplicates]:
    """Find the duplicates, and list the `top` lines that have most. The corpus is read twice."""
    parts, signed = [np.zeros(0, _FACTS)], bytearray()
    for lines, fraction in _lines(read()):
        texts = [*map(_text, lines)]
        rows = [
            (hash(text), len(line), len(text), line[-1] == DOCUMENT_END[0])
            for line, text in zip(lines, texts, strict=True)
        ]
        parts.append(np.array(rows, _FACTS))
        longer = compress(texts, parts[-1]["text"] >= SHORTEST)
        signed += minhash.signatures([*longer]).tobytes()
        yield Progress("Reading lines", fraction)
    facts = np.concatenate(parts)
    numbers, is_long = np.arange(len(facts)), facts["text"] >= SHORTEST
    _, firsts, places = np.unique(facts["hash"], return_index=True, return_inverse=True)
    originals = firsts[places]
    is_exact = originals < numbers
    alike = yield from minhash.earliest_alike(
        np.frombuffer(signed, np.uint8).reshape(-1, minhash.VALUES)
    )
    originals[is_long] = np.minimum(originals[is_long], numbers[is_long][alike])
    is_removed = _removed(facts, is_long, originals < numbers)
    while (originals[originals] != originals).any():
        originals = originals[originals]
    is_counted, sizes = is_removed & (facts["text"] > 0), facts["size"] - facts["ends"]
    figures = {
        "lines": np.count_nonzero(facts["text"]),
        "bytes": sizes.sum(),
        "exact": np.count_nonzero(is_counted & is_exact),
        "near": np.count_nonzero(is_counted & ~is_exact),
        "removed_bytes": sizes[is_removed].sum(),
    }
    groups = yield from _groups(read(), np.where(is_counted, originals, -1), is_exact, top)
    return Duplicates(is_removed, {key: int(it) for key, it in figures.items()}, groups)


def _lines(blocks: Iterable[Block]) -> Iterator[tuple[list[bytes], float | None]]:
    """Yield lists of lines, each line with its line end and its document's end."""
    for batch in batches(in_parts(blocks, SMALL_PART_BYTES), LineSplitter(WHITESPACE_WORDS)):
        yield _LINE.findall(batch.data), batch.fraction


def _text(line: bytes) -> str:
    return line.removesuffix(DOCUMENT_END).decode().strip()


def _removed(facts: np.ndarray, is_long: Flags, is_repeat: Flags) -> Flags:
    """Return which lines go: the long repeats, and the short ones among those."""
    documents = np.cumsum(facts["ends"]) - facts["ends"]
    # The two extra places stand for “no long line on this side”.
    owners = np.concatenate([[-1], documents[is_long], [-1]])
    stays = np.concatenate([[False], ~is_repeat[is_long], [False]])
    before = np.cumsum(is_long)
    is_held, has_neighbour = np.zeros((2, len(facts)), np.bool)
    for nearest in (before, before + 1):
        is_beside = owners[nearest] == documents
        is_held |= is_beside & stays[nearest]
        has_neighbour |= is_beside
    is_blank = facts["text"] == 0
    return np.where(is_long, is_repeat, ~is_held & np.where(is_blank, has_neighbour, is_repeat))


def _groups(blocks: Iterable[Block], originals: Int64s, is_exact: Flags, top: int) -> Job[Table]:
    """List the lines that have most copies. `originals` has −1 for each line that is no copy."""
    (copies,) = np.nonzero(originals >= 0)
    near = copies[~is_exact[copies]]
    lines, counts = np.unique(originals[copies], return_counts=True)
    order = np.argsort(-counts, kind="stable")[:top]
    near = near[np.isin(originals[near], lines[order])][::-1]
    variant_of = dict(zip(originals[near].tolist(), near.tolist(), strict=True))
    wanted = sorted({*lines[order].tolist(), *variant_of.values()}, reverse=True)
    texts, done = dict[int | None, str]({None: ""}), 0
    for some, fraction in _lines(blocks) if wanted else ():
        while wanted and wanted[-1] < done + len(some):
            at = wanted.pop()
            texts[at] = _text(some[at - done])[:_LONGEST_SHOWN]
        if not wanted:
            break
        done += len(some)
        yield Progress("Listing the duplicates", fraction)
    listed = zip(lines[order].tolist(), counts[order].tolist(), strict=True)
    columns = [
        Column("copies", "Repeats", COUNT, "How many later lines repeat it.", "0,000,000"),
        Column("line", "Line that stays", _CUT_SHORT),
        Column("variant", "A near-duplicate of it", _CUT_SHORT),
    ]
    rows = [(count, texts[line], texts[variant_of.get(line)]) for line, count in listed]
    return Table("Duplicates", columns, rows)
