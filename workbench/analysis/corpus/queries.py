"""A query finds a text, a regular expression, a word or some tokens in a batch of a corpus."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import regex

from workbench.analysis.corpus.profile import WHITESPACE_WORDS
from workbench.base.arguments import require_type
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.base.wording import counted
from workbench.text import patterns
from workbench.text.added import AddedText
from workbench.text.batches import Batch, BatchSplitter, LineSplitter
from workbench.text.blocks import (
    DOCUMENT_END,
    byte_offsets,
    to_marked_text,
    to_utf8,
)
from workbench.text.word_boundaries import word_spans_in
from workbench.tokenizer.display import token_text
from workbench.tokenizer.engine import as_documents
from workbench.tokenizer.search import match_rows
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import readable

_NO_SPANS = np.zeros((0, 2), np.int64)
_FEW_TOKENS = 20


@dataclass(frozen=True)
class Query:
    """A query names what is sought, and finds it in a batch of text."""

    title: str
    splitter: BatchSplitter
    """What cuts the text into batches. No occurrence may span one of its cuts."""
    find: Callable[[Batch], Int64s]
    """The function that gives each occurrence's start and end in a batch, in bytes."""


@dataclass(frozen=True)
class Search:
    """A search is what a user types. Its options mean what they mean in grep."""

    text: str
    is_regex: bool = False
    ignore_case: bool = False
    whole_word: bool = False

    def query(self, tokenizer: Tokenizer | None = None) -> Job[Query]:
        """Return the query for the text or, with a tokenizer, for the tokens that it matches."""
        require_type("text to find", self.text, str)
        if not to_utf8(self.text):
            raise WorkbenchError("Give some text to find.")
        if tokenizer is None:
            return self.in_text()
        if self.whole_word:
            raise WorkbenchError("A token is always matched whole, so leave out “whole word”.")
        vocabulary = tokenizer.vocabulary
        flags, pattern = self._pattern()
        whole = rf"{flags}\A(?:{pattern})\Z"
        ids = yield from match_rows(vocabulary.size, vocabulary.spell, whole)
        if not (self.is_regex or len(ids)):
            pieces = tokenizer.pieces(range(vocabulary.size))
            ids = np.flatnonzero([it == self.text for it in pieces])
        if not len(ids) and "·" in self.text:
            return (yield from replace(self, text=self.text.replace("·", " ")).query(tokenizer))
        if not len(ids):
            raise WorkbenchError(
                f"No token matches “{self.text}”. If the token starts with a space, type that too."
            )
        return token_query(tokenizer, *ids.tolist())

    def in_text(self) -> Query:
        """Return the query for the text."""
        flags, pattern = self._pattern()
        pattern = rf"(?<!\w)(?:{pattern})(?!\w)" if self.whole_word else pattern
        compiled, wanted = patterns.compile_pattern(flags + pattern), to_utf8(self.text)

        def find(batch: Batch) -> Int64s:
            if not (self.is_regex or self.ignore_case or wanted in batch.data):
                return _NO_SPANS
            text = to_marked_text(batch.data)
            if self.is_regex:
                spans = [*_by_line(compiled, text)]
            else:
                spans = [it.span() for it in compiled.finditer(text)]
            return byte_offsets(batch.data)[spans] if spans else _NO_SPANS

        kind = "pattern" if self.is_regex else "word" if self.whole_word else "text"
        # As a special token, the text keeps a long line from being cut at its spaces.
        spaces = replace(WHITESPACE_WORDS, added=(AddedText(self.text),))
        splitter = spaces if "\n" in self.text[:-1] else LineSplitter(spaces)
        return Query(f"the {kind} “{readable(wanted[:120])}”", splitter, find)

    def _pattern(self) -> tuple[str, str]:
        if self.is_regex:
            patterns.compile_pattern(self.text)
        return "(?i)" * self.ignore_case, self.text if self.is_regex else regex.escape(self.text)


def _by_line(compiled: regex.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each match that is not empty. The pattern sees one line at a time."""
    lines = text.replace(to_marked_text(DOCUMENT_END), "\n").split("\n")
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    for line, start in zip(lines, starts, strict=False):
        for match in patterns.matches_in(compiled, line):
            if match[0]:
                yield start + match.start(), start + match.end()


def word_query(word: str) -> Query:
    """Return a query for a word between Unicode's word boundaries, as a word list counts it."""
    wanted = to_utf8(word)
    anywhere = Search(word).in_text()

    def find(batch: Batch) -> Int64s:
        if wanted not in batch.data:
            return _NO_SPANS
        spans = word_spans_in(batch.data)
        text = np.frombuffer(batch.data, np.uint8)
        spans = spans.compress(spans[:, 1] - spans[:, 0] == len(wanted), axis=0)
        for at, byte in enumerate(wanted):
            spans = spans.compress(text[spans[:, 0] + at] == byte, axis=0)
        return spans

    return Query(f"the word “{readable(wanted[:120])}”", anywhere.splitter, find)


def token_query(tokenizer: Tokenizer, *ids: int) -> Query:
    """Return a query for the places where encoding gives these tokens, and not just their text."""
    engine, vocabulary = tokenizer.engine, tokenizer.vocabulary
    is_literal = not (engine.may_normalize or vocabulary.unknown_id in ids or ids[_FEW_TOKENS:])

    def may_occur(data: bytes) -> bool:
        spelled: Sequence[bytes] = vocabulary.spell(np.array(ids, np.int32)).data.as_bytes()
        return any(it.lstrip(b" ") in data for it in spelled)

    def find(batch: Batch) -> Int64s:
        if not batch.data or (is_literal and not may_occur(batch.data)):
            return _NO_SPANS
        data = as_documents(batch)
        placed = engine.place_documents(data)
        spans: Int64s = byte_offsets(data)[placed.offsets[np.isin(placed.ids.values, ids)]]
        return np.compress(spans[:, 0] >= len(batch.lead), spans, axis=0) - len(batch.lead)

    one = f"the token “{token_text(vocabulary, ids[0])}”"
    return Query(counted(len(ids), "token") if ids[1:] else one, engine.splitter, find)
