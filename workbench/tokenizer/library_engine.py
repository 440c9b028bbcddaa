"""The engine that hands each document to a library, and brings the results to our conventions."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, pairwise

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.text.batches import Batch
from workbench.text.blocks import DOCUMENT_END, Block, find_safe_cut, last_word
from workbench.text.ragged import Ragged, bounds_of
from workbench.text.sample import Sample
from workbench.text.totals import Meter
from workbench.tokenizer.display import Explanation
from workbench.tokenizer.encoding import Encoding, Placed, Variation
from workbench.tokenizer.engine import LONGEST_TEXT_BYTES, Engine, Usage, as_documents
from workbench.tokenizer.library import Encoded, LibraryModel
from workbench.tokenizer.spec import Spec


class LibraryEngine(Engine):
    """Runs a spec whose model is a library's. It is its own `splitter`, which tries each cut."""

    counts_by_word, may_normalize, is_compiled = False, True, False

    def __init__(self, spec: Spec, model: LibraryModel) -> None:
        super().__init__(spec)
        self._model, self.splitter = model, self

    def lacks(self, feature: str) -> WorkbenchError:
        return WorkbenchError(f"{self._model.limitation}, so it has no {feature}.")

    def text_settings(self) -> dict[str, object]:
        return {"run_by": self._model.library}

    def encode(self, data: bytes, specials_as_text: bool, variation: Variation | None) -> Encoding:
        text = _limited(data).decode()
        ids, offsets, _ = self._model.encode_one(text, specials_as_text)
        spans = np.array(offsets, np.int64).reshape(-1, 2)
        return Encoding(
            np.array(ids, np.int32), self.vocabulary.pieces, lambda: self._mended(text, ids, spans)
        )

    def explain(self, text: str, position: int) -> Explanation:
        return Explanation("", f"{self._model.limitation}, and does not tell its reasons.")

    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        return _ragged(self._model.encode_all(_texts_in(data), specials_as_text))

    def place_documents(self, data: bytes) -> Placed:
        texts = _texts_in(data)
        encoded = [self._model.encode_one(text, specials_as_text=False) for text in texts]
        ids = _ragged([each.ids for each in encoded])
        offsets = np.array([span for each in encoded for span in each.offsets], np.int64)
        starts = bounds_of(np.array([len(text) + 1 for text in texts], np.int64))[:-1]
        offsets = offsets.reshape(-1, 2) + np.repeat(starts, ids.lengths)[:, None]
        return Placed(ids, offsets, sum(map(self._words_in, encoded)))

    def decode_documents(self, ids: Ragged) -> list[bytes]:
        listed, spans = ids.values.tolist(), pairwise(ids.bounds.tolist())
        return [self._model.decode(listed[start:end]) for start, end in spans]

    def batch_encoder(self, *, specials_as_text: bool = False) -> Callable[[Batch], Ragged]:
        return partial(self._encode_batch, specials_as_text=specials_as_text)

    def usage(self, corpus: Iterable[Block], threads: int | None = None) -> Job[Usage]:
        counts, meter, sample = np.zeros(self.vocabulary.size, np.int64), Meter(), Sample()
        for data, fraction, weight in self.stretches(sample.watch(corpus)):
            meter.add(data, weight)
            np.add.at(counts, self.encode_documents(data).values, weight)
            yield Progress("Encoding", fraction)
        return Usage(counts, meter.totals, sample.data)

    def last_safe_cut(self, data: bytes) -> int:
        """Return the last place inside `data` where cutting a document changes no id, or 0."""
        return find_safe_cut(data, self._is_safe_cut)

    def _is_safe_cut(self, before: bytes, after: bytes) -> bool:
        parts = (Batch(before + after), Batch(before), Batch(after, lead=last_word(before)))
        whole, *halves = (self._encode_batch(part).values for part in parts)
        return np.array_equal(whole, np.concatenate(halves))

    def _encode_batch(self, batch: Batch, *, specials_as_text: bool = False) -> Ragged:
        """Encode a batch after its lead, and take the lead's tokens off again."""
        ids, lead = (
            self.encode_documents(data, specials_as_text=specials_as_text)
            for data in (as_documents(batch), batch.lead and batch.lead + DOCUMENT_END)
        )
        bounds = ids.bounds[: batch.data.count(DOCUMENT_END) + 1] - len(lead.values)
        return Ragged(ids.values[len(lead.values) :], np.maximum(bounds, 0))

    def _words_in(self, encoded: Encoded) -> int:
        """If a library does not tell its words, one begins at each token with a space."""
        if encoded.words is not None:
            return encoded.words
        entries, ids = self._model.entries, encoded.ids
        return sum(entries[at].token.data[:1].isspace() for at in ids[1:]) + bool(ids)

    def _mended(self, text: str, ids: Sequence[int], spans: Int64s) -> Int64s:
        """Bring offsets to our conventions, which the libraries follow only roughly."""
        spans = spans.copy()
        for at in reversed(range(len(ids))):
            (start, end), token = spans[at].tolist(), self._model.entries[ids[at]].token
            is_followed = at + 1 < len(ids) and spans[at + 1, 0] == start
            if token.data == b" " and is_followed and not text[start:end].isspace():
                # The space that is put before a word stands for no text.
                spans[at, 1] = start
            elif start == end and is_followed and token.data != b" ":
                # This is one of several tokens that a single character became.
                spans[at, 1] = min(spans[at + 1, 1], start + 1)
        return np.minimum(np.maximum.accumulate(spans), len(text))


def _texts_in(data: bytes) -> list[str]:
    return [_limited(document).decode() for document in data.split(DOCUMENT_END)[:-1]]


def _ragged(rows: Sequence[Sequence[int]]) -> Ragged:
    lengths = np.array([len(row) for row in rows], np.int64)
    return Ragged(np.fromiter(chain.from_iterable(rows), np.int32), bounds_of(lengths))


def _limited(data: bytes) -> bytes:
    if len(data) > LONGEST_TEXT_BYTES:
        raise WorkbenchError(
            f"This tokenizer's library takes each document whole, and one has over "
            f"{LONGEST_TEXT_BYTES >> 20} MB. Read lines or paragraphs as the documents."
        )
    return data
