"""This module finds where a word, a piece of text or a token occurs in a corpus."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import regex

from workbench.analysis.corpus.profile import WHITESPACE_WORDS
from workbench.base.jobs import Job, Progress
from workbench.text.added import AddedText
from workbench.text.batches import Batch, BatchSplitter, batches
from workbench.text.blocks import (
    DOCUMENT_END,
    Block,
    from_marked_text,
    in_parts,
    to_marked_text,
    to_utf8,
)
from workbench.text.ragged import bounds_of
from workbench.text.unicode import code_points
from workbench.text.word_boundaries import word_spans
from workbench.tokenizer.display import token_text
from workbench.tokenizer.engine import as_documents
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import readable

MOST_OCCURRENCES = 1000

_CONTEXT_BYTES = 240
_BATCH_BYTES = 1 << 17

Spans = Iterator[tuple[int, int]]


@dataclass(frozen=True)
class Query:
    """A query names what is sought, and finds it in a batch of text."""

    title: str
    splitter: BatchSplitter
    """What cuts the text into batches. No occurrence may span one of its cuts."""
    find: Callable[[Batch], Spans]
    """The function that yields each occurrence's start and end in a batch, in bytes."""


@dataclass(frozen=True)
class Occurrence:
    """An occurrence is one match with the text around it."""

    document: int
    start: int
    """The offset of the match in its document, in bytes."""
    before: str
    match: str
    after: str


@dataclass(frozen=True, kw_only=True)
class Found(Progress):
    """This progress report carries the occurrences that have been found so far."""

    so_far: tuple[Occurrence, ...]


def text_query(text: str, *, is_word: bool = False) -> Query:
    """Return a query for text anywhere, or for a word between Unicode's word boundaries."""
    wanted, compiled = to_utf8(text), regex.compile(regex.escape(text))

    def find(batch: Batch) -> Spans:
        if wanted in batch.data:
            marked, done, position = to_marked_text(batch.data), 0, 0
            words = dict(word_spans(code_points(marked)).tolist()) if is_word else {}
            for match in compiled.finditer(marked, overlapped=is_word):
                if is_word and words.get(match.start()) != match.end():
                    continue
                position += len(from_marked_text(marked[done : match.start()]))
                done = match.start()
                yield position, position + len(wanted)

    title = f"the {'word' if is_word else 'text'} “{readable(wanted[:120])}”"
    # As a special token, the text keeps a long document from being cut at its spaces.
    return Query(title, replace(WHITESPACE_WORDS, added=(AddedText(text),)), find)


def token_query(tokenizer: Tokenizer, token_id: int) -> Query:
    """Return a query for the places where encoding gives a token, and not just its text."""
    engine, vocabulary = tokenizer.engine, tokenizer.vocabulary

    def find(batch: Batch) -> Spans:
        is_literal = not engine.may_normalize and token_id != vocabulary.unknown_id
        spelled = vocabulary.spell(np.array([token_id], np.int32)).data.values.tobytes()
        if not batch.data or (is_literal and spelled.lstrip(b" ") not in batch.data):
            return
        data = as_documents(batch)
        ids = engine.encode_documents(data)
        documents = data.split(DOCUMENT_END)
        starts = bounds_of(np.array([len(document) + 1 for document in documents]))
        for number in np.flatnonzero(ids.sums(ids.values == token_id)):
            text = np.frombuffer(documents[number], np.uint8)
            byte_of = np.append(np.flatnonzero(text & 0xC0 != 0x80), len(text))
            encoding = tokenizer.encode(documents[number].decode())
            spans = byte_of[encoding.span_array[encoding.id_array == token_id]]
            spans += starts[number] - len(batch.lead)
            yield from ((start, end) for start, end in spans.tolist() if start >= 0)

    return Query(f"the token “{token_text(vocabulary, token_id)}”", engine.splitter, find)


def find_occurrences(blocks: Iterable[Block], query: Query) -> Job[list[Occurrence]]:
    """Return the first `MOST_OCCURRENCES` occurrences, and one more if there are more."""
    found: list[Occurrence] = []
    document = begun = 0
    for batch in batches(in_parts(blocks, _BATCH_BYTES), query.splitter):
        data = batch.data
        for start, end in islice(query.find(batch), MOST_OCCURRENCES + 1 - len(found)):
            first = data.rfind(DOCUMENT_END, 0, start) + 1
            before = data[max(start - _CONTEXT_BYTES, first) : start]
            after = data[end : end + _CONTEXT_BYTES].partition(DOCUMENT_END)[0]
            texts = (part.decode(errors="ignore") for part in (before, data[start:end], after))
            number = document + data.count(DOCUMENT_END, 0, start)
            found.append(Occurrence(number, start - first + (0 if first else begun), *texts))
        if len(found) > MOST_OCCURRENCES:
            break
        last = data.rfind(DOCUMENT_END) + 1
        document += data.count(DOCUMENT_END)
        begun = len(data) - last + (0 if last else begun)
        yield Found("Searching the corpus", batch.fraction, so_far=tuple(found))
    return found
