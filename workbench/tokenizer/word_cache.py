"""Encoding a corpus is quick because each distinct word is split only once."""

import numpy as np

from workbench.base.kernels import Int32s, Int64s, kernel, with_capacity
from workbench.text.batches import Batch
from workbench.text.blocks import BLOCK_BYTES, DOCUMENT_END, MARKERS, SPECIAL_TOKEN, count_documents
from workbench.text.ragged import Ragged
from workbench.text.word_set import WordSet
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec

_MOST_REMEMBERED_BYTES = 1 << 25
_MOSTLY_NEW = 0.7
_ALWAYS_COPIED = 4
_END, _SPECIAL = MARKERS.index(DOCUMENT_END), MARKERS.index(SPECIAL_TOKEN)


class WordCache:
    """Encodes batch after batch, splitting each distinct word once. Each thread needs its own."""

    def __init__(self, spec: Spec, model: SymbolModel, *, specials_as_text: bool) -> None:
        self._spec, self._model, self._specials_as_text = spec, model, specials_as_text
        self._forget()

    def encode(self, batch: Batch) -> Ragged:
        """Return the ids by document. One that goes on in the next batch has no bound yet."""
        before = self._words.words.bounds[-1]
        stages = self._spec.pipeline.run(
            batch.data, specials_as_text=self._specials_as_text, continued=bool(batch.lead)
        )
        numbers, specials = self._number(stages.words), self._spec.found_ids[stages.found.tokens]
        # A word has at most one token for each byte, and one for its end.
        ids = np.empty(len(stages.split.data) + len(numbers) + _ALWAYS_COPIED, np.int32)
        bounds = np.zeros(count_documents(batch.data) + 1, np.int64)
        count = _gather(numbers, (self._ids, self._bounds), specials, (ids, bounds))
        size = self._words.words.bounds[-1]
        # In text without spaces few words recur, and a growing table would only be slower.
        if size > _MOST_REMEMBERED_BYTES or size - before > _MOSTLY_NEW * max(
            len(batch.data), BLOCK_BYTES
        ):
            self._forget()
        return Ragged(ids[:count], bounds)

    def _forget(self) -> None:
        self._words = WordSet.with_markers()
        self._ids, self._bounds = (
            np.zeros(_ALWAYS_COPIED, np.int32),
            np.zeros(len(MARKERS) + 1, np.int64),
        )

    def _number(self, words: Ragged) -> Int32s:
        known, numbers = len(self._words), self._words.add(words)
        new = self._words.words.rows(known, len(self._words))
        if len(new):
            tokens, _ = self._model.split_words(new.compact())
            bounds = self._bounds[known] + tokens.bounds
            self._ids = with_capacity(self._ids, bounds[-1] + _ALWAYS_COPIED)
            self._bounds = with_capacity(self._bounds, known + len(bounds))
            self._ids[bounds[0] : bounds[-1]] = self._spec.vocabulary.ids_of(tokens.values)
            self._bounds[known : known + len(bounds)] = bounds
        return numbers


@kernel
def _gather(
    numbers: Int32s, known: tuple[Int32s, Int64s], specials: Int32s, result: tuple[Int32s, Int64s]
) -> int:
    """Write the words' ids and the documents' bounds, and return how many ids there are."""
    known_ids, known_bounds = known
    ids, bounds = result
    written = documents = special = 0
    for word in numbers:
        start, end = known_bounds[np.uint64(word)], known_bounds[np.uint64(word + 1)]
        # Most words have only a few tokens. Copying so many in any case spares the CPU a branch.
        for offset in range(_ALWAYS_COPIED):
            ids[np.uint64(written + offset)] = known_ids[np.uint64(start + offset)]
        for offset in range(_ALWAYS_COPIED, end - start):
            ids[np.uint64(written + offset)] = known_ids[np.uint64(start + offset)]
        written += end - start
        if word == _END:
            documents += 1
            bounds[documents] = written
        elif word == _SPECIAL:
            ids[written] = specials[special]
            written, special = written + 1, special + 1
    return written
