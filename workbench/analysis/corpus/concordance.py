"""A concordance counts the occurrences of something in a corpus, and lists them in context."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from workbench.analysis.corpus.characters import shown_text
from workbench.analysis.corpus.queries import Query
from workbench.base.errors import require_choice
from workbench.base.jobs import Job, Progress
from workbench.base.wording import counted
from workbench.reports.document import Document, Reportable, Section
from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.reports.units import COUNT, Unit
from workbench.text.batches import Batch, batches
from workbench.text.blocks import DOCUMENT_END, Block, count_documents, in_parts

MOST_LISTED = 10_000
ORDERS = {"corpus": "In corpus order", "left": "By left context", "right": "By right context"}

_CONTEXT_BYTES = 240
_BATCH_BYTES = 1 << 17
_LONGEST_MATCH = 40
_BLANK = regex.compile(r"[\s\p{Cc}]")
_WORDS_ON = {"left": regex.compile(r"(?r)\w+"), "right": regex.compile(r"\w+")}


class Occurrence(NamedTuple):
    """An occurrence is one match with the text around it."""

    document: int
    """The number of its document, from 1."""
    line: int
    """The number of its line in the document, from 1."""
    start: int
    """The offset of the match in its document, in bytes."""
    before: str
    match: str
    after: str


@dataclass(frozen=True, repr=False)
class Concordance(Reportable):
    """The result of `workbench.concordance`."""

    title: str
    count: int
    """The number of occurrences in the whole corpus."""
    occurrences: Sequence[Occurrence]
    """The first of them, which may have been sorted."""

    @property
    def summary(self) -> str:
        """A sentence that gives the count."""
        listed = len(self.occurrences)
        first = f" The list has only the first {listed:,}." * (0 < listed < self.count)
        return f"{counted(self.count, 'occurrence')} of {self.title}.{first}"

    def sorted_by(self, order: str) -> "Concordance":
        """Sort by the words on one side of the match, the nearest first, in any letter case."""

        def key(it: Occurrence) -> list[str]:
            return _WORDS_ON[order].findall((it.before if order == "left" else it.after).casefold())

        if require_choice("order", order, ORDERS) not in _WORDS_ON:
            return self
        return replace(self, occurrences=sorted(self.occurrences, key=key))

    def table(self, context: int = _CONTEXT_BYTES) -> Table:
        """Return a row for each occurrence, with so many characters of context on each side."""

        def row(at: int) -> Row:
            it = self.occurrences[at]
            return it.document, it.line, it.before[-context:], it.match, it.after[:context]

        def shown(match: str) -> str:
            return shown_text(match[:_LONGEST_MATCH].encode()) + "…" * (len(match) > _LONGEST_MATCH)

        one_line = Unit(lambda text: _BLANK.sub(" ", text), is_text=True)
        longest = shown(max((it.match for it in self.occurrences), key=len, default=""))
        widest = max("Match", longest, key=len) + "0"
        columns = [
            Column("document", "Document", COUNT, width="00,000,000"),
            Column("line", "Line", COUNT, "Its line in the document.", "000,000"),
            Column("before", "Before", one_line, style="before"),
            Column("match", "Match", Unit(shown, is_text=True), width=widest, style="match"),
            Column("after", "After", one_line),
        ]
        rows = LazyRows(range(len(self.occurrences)), row)
        return Table("Concordance", columns, rows, notes=[self.summary])

    def document(self) -> Document:
        return Document("Concordance", [Section("Concordance", parts=[self.table(context=36)])])


@dataclass(frozen=True, kw_only=True)
class Found(Progress):
    """This progress report carries what has been found so far."""

    so_far: Concordance


class _Place(NamedTuple):
    document: int
    line: int
    start: int

    def after(self, data: bytes) -> "_Place":
        """Return the place that follows these bytes of the corpus."""
        _, ended, rest = data.rpartition(DOCUMENT_END)
        document, line, start = (self.document + count_documents(data), 1, 0) if ended else self
        return _Place(document, line + rest.count(b"\n"), start + len(rest))


def find_occurrences(
    blocks: Iterable[Block], query: Query, most: int = MOST_LISTED
) -> Job[Concordance]:
    """Count all occurrences, and keep the first `most`."""
    listed: list[Occurrence] = []
    count, place = 0, _Place(1, 1, 0)
    for before, batch, after in _with_context(
        batches(in_parts(blocks, _BATCH_BYTES), query.splitter)
    ):
        data, spans = batch.data, query.find(batch)
        around, passed = before + data + after, 0
        for start, end in spans[: most - len(listed)].tolist():
            place, passed = place.after(data[passed:start]), max(passed, start)
            left, right = len(before) + start, len(before) + end
            parts = (
                around[max(left - _CONTEXT_BYTES, 0) : left].rpartition(DOCUMENT_END)[2],
                data[start:end],
                around[right : right + _CONTEXT_BYTES].partition(DOCUMENT_END)[0],
            )
            listed.append(Occurrence(*place, *(it.decode(errors="ignore") for it in parts)))
        count, place = count + len(spans), place.after(data[passed:])
        so_far = Concordance(query.title, count, tuple(listed))
        yield Found("Searching the corpus", batch.fraction, so_far=so_far)
    return Concordance(query.title, count, listed)


def _with_context(parts: Iterable[Batch]) -> Iterator[tuple[bytes, Batch, bytes]]:
    """Yield each batch between a little of the text before and after it."""
    before, held = b"", Batch(b"")
    for batch in parts:
        if batch.data:
            yield before, held, batch.data[:_CONTEXT_BYTES]
            before, held = held.data[-_CONTEXT_BYTES:], batch
        else:
            yield b"", batch, b""
    yield before, held, b""
