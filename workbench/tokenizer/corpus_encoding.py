"""Encoding a whole corpus: in threads, each of which splits a distinct word only once."""

from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s, Int64s, kernel, with_room
from workbench.text.batches import Batch, batches
from workbench.text.blocks import DOCUMENT_END, MARKERS, SPECIAL_TOKEN, Block
from workbench.text.counting.word_set import WordSet
from workbench.text.ragged import Ragged
from workbench.text.threads import in_order, thread_count
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.stretches import encode_batch, splitter_of
from workbench.tokenizer.tokenizer import Tokenizer

_MOST_REMEMBERED_BYTES = 1 << 25
_END, _SPECIAL = MARKERS.index(DOCUMENT_END), MARKERS.index(SPECIAL_TOKEN)


class EncodedCorpus(NamedTuple):
    """Document `i` has `ids[bounds[i]:bounds[i + 1]]`."""

    ids: Int32s
    bounds: Int64s


class BatchEncoder:
    """For one thread. The last document of a batch may go on in the next, and has no bound yet."""

    def __init__(self, tokenizer: Tokenizer, *, specials_as_text: bool) -> None:
        self._tokenizer, self._specials_as_text = tokenizer, specials_as_text
        self._forget()

    def encode(self, batch: Batch) -> Ragged:
        tokenizer, pipeline = self._tokenizer, self._tokenizer.pipeline
        if isinstance(tokenizer, ForeignTokenizer):
            return encode_batch(tokenizer, batch, specials_as_text=self._specials_as_text)
        if self._words.words.bounds[-1] > _MOST_REMEMBERED_BYTES:
            self._forget()
        marked, found = batch.data, list[bytes]()
        if not self._specials_as_text:
            marked, found = pipeline.cut_special_tokens(batch.data)
        numbers = self._number(pipeline.split(marked, continued=bool(batch.lead)))
        id_of = tokenizer.special_ids if found else {}
        specials = np.array([id_of[token.decode()] for token in found], np.int32)
        count, documents = _measure(numbers, self._bounds)
        ids, bounds = np.empty(count + len(specials), np.int32), np.zeros(documents + 1, np.int64)
        _gather(numbers, (self._ids, self._bounds), specials, (ids, bounds))
        return Ragged(ids, bounds)

    def _forget(self) -> None:
        self._words = WordSet.with_markers()
        self._ids, self._bounds = np.zeros(0, np.int32), np.zeros(len(MARKERS) + 1, np.int64)

    def _number(self, words: Ragged) -> Int32s:
        known, numbers = len(self._words), self._words.add(words)
        new = self._words.words.rows(known, len(self._words))
        if len(new):
            tokens, _ = self._tokenizer.split_words(new.compact(), None)
            bounds = self._bounds[known] + tokens.bounds
            self._ids = with_room(self._ids, bounds[-1])
            self._bounds = with_room(self._bounds, known + len(bounds))
            self._ids[bounds[0] : bounds[-1]] = self._tokenizer.ids_of(tokens.values)
            self._bounds[known : known + len(bounds)] = bounds
        return numbers


def encode_corpus(
    tokenizer: Tokenizer, corpus: Iterable[Block], *, specials_as_text: bool, threads: int | None
) -> Job[EncodedCorpus]:
    count = thread_count(threads) if tokenizer.pipeline.is_compiled else 1
    encoders = [BatchEncoder(tokenizer, specials_as_text=specials_as_text) for _ in range(count)]
    ids, bounds, done = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)], 0
    cut = batches(corpus, splitter_of(tokenizer))
    with closing(in_order(BatchEncoder.encode, cut, encoders)) as results:
        for batch, encoded in results:
            if encoded is not None:
                ids.append(encoded.values)
                bounds.append(done + encoded.bounds[1:])
                done += len(encoded.values)
            yield Progress("Encoding", batch.fraction)
    return EncodedCorpus(np.concatenate(ids), np.concatenate(bounds))


@kernel
def _measure(numbers: Int32s, bounds: Int64s) -> tuple[int, int]:
    """How many ordinary tokens the words take, and how many documents end."""
    tokens = documents = 0
    for word in numbers:
        tokens += bounds[word + 1] - bounds[word]
        documents += word == _END
    return tokens, documents


@kernel
def _gather(
    numbers: Int32s, known: tuple[Int32s, Int64s], specials: Int32s, result: tuple[Int32s, Int64s]
) -> None:
    known_ids, known_bounds = known
    ids, bounds = result
    written = documents = special = 0
    for word in numbers:
        for at in range(known_bounds[word], known_bounds[word + 1]):
            ids[written] = known_ids[at]
            written += 1
        if word == _END:
            documents += 1
            bounds[documents] = written
        elif word == _SPECIAL:
            ids[written] = specials[special]
            written, special = written + 1, special + 1
