"""Our own engine: the pipeline cuts text into words, and the model splits each word into tokens."""

from collections.abc import Callable, Iterable

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s, Int64s, kernel, with_capacity
from workbench.text.batches import TRAINING, Batch
from workbench.text.blocks import DOCUMENT_END, MARKERS, SPECIAL_TOKEN, Block, to_utf8
from workbench.text.counting.count import count_words
from workbench.text.counting.word_set import WordSet
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged, bounds_of
from workbench.text.splits import NAMED_PATTERNS
from workbench.tokenizer import decoders
from workbench.tokenizer.display import Explanation, shown
from workbench.tokenizer.encoding import Encoding, Placed, Variation, WordTokens
from workbench.tokenizer.engine import Engine, Usage
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.text_words import TextWords
from workbench.tokenizer.tokens import Kind, Token

SHORT_TEXT_BYTES = 2000
"""Up to this length, splitting a word again costs less than finding out that it recurs."""
LONGEST_EXPLAINED_BYTES = 200
MOST_BEST_SPLITS = 512
_MOST_BEST_CELLS = 1 << 25
_MOST_REMEMBERED_BYTES = 1 << 25
_END, _SPECIAL = MARKERS.index(DOCUMENT_END), MARKERS.index(SPECIAL_TOKEN)


class NativeEngine(Engine):
    """Runs a spec whose model is one of ours."""

    counts_by_word = True

    def __init__(self, spec: Spec, model: SymbolModel) -> None:
        super().__init__(spec)
        self._model, self._pipeline = model, spec.pipeline
        self.may_normalize = bool(spec.normalizers)
        self.spells_unknown = model.alphabet.spells_unknown

    def lacks(self, feature: str) -> WorkbenchError:
        variations = self._model.variations
        offered = f" It has {' and '.join(variations)}." if variations else ""
        return WorkbenchError(f"A {self.spec.algorithm} tokenizer has no {feature}.{offered}")

    def text_settings(self) -> dict[str, object]:
        form, lowercase, strip = self._pipeline.normalizer.options
        split, digits = NAMED_PATTERNS.get(self._pipeline.pattern, (self._pipeline.pattern, None))
        normalizing = {"normalize": form or "none", "lowercase": lowercase, "strip_accents": strip}
        return {"split": split, "digits": digits, **normalizing}

    def encode(self, data: bytes, specials_as_text: bool, variation: Variation | None) -> Encoding:
        distinct = len(data) > SHORT_TEXT_BYTES and not variation
        words = TextWords(self._pipeline, data, specials_as_text, distinct=distinct)
        encoding = self._encoding(words, self._model.split_words(words.words, variation))
        if self.spells_unknown and self.vocabulary.unknown_id in encoding.id_array:
            encoding.pieces = self._with_unknown_spelled(encoding, words, data.decode())
        return encoding

    def nbest(self, data: bytes, n: int, specials_as_text: bool) -> list[tuple[Encoding, float]]:
        if "nbest" not in self._model.variations:
            raise self.lacks("nbest")
        if not 1 <= n <= MOST_BEST_SPLITS:
            raise WorkbenchError(f"Ask for 1 to {MOST_BEST_SPLITS} best splits, not {n}.")
        if n * len(data.decode()) > _MOST_BEST_CELLS:
            raise WorkbenchError(f"The text is too long for its {n} best splits. Ask for fewer.")
        words = TextWords(self._pipeline, data, specials_as_text, distinct=False)
        splits = self._model.best_splits(words.words, n)
        return [(self._encoding(words, split), probability) for split, probability in splits]

    def explain(self, text: str, position: int) -> Explanation | None:
        start = max(position - 2 * LONGEST_EXPLAINED_BYTES, 0)
        near = to_utf8(text[start : position + 2 * LONGEST_EXPLAINED_BYTES])
        words = TextWords(self._pipeline, near, specials_as_text=False, distinct=False)
        if (word := words.word_at(position - start)) is None:
            return None
        data = word.values.tobytes()
        title = shown(Token(Kind.ORDINARY, data[:LONGEST_EXPLAINED_BYTES]))
        if len(data) > LONGEST_EXPLAINED_BYTES:
            note = f"Words of over {LONGEST_EXPLAINED_BYTES} bytes are not explained."
            return Explanation(title, note)
        return self._model.explain(word, title, self.vocabulary)

    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        words = TextWords(self._pipeline, data, specials_as_text, distinct=True)
        tokens, _ = self._model.split_words(words.words)
        return words.by_document(self._ids_by_word(words, tokens))

    def place_documents(self, data: bytes) -> Placed:
        words = TextWords(self._pipeline, data, specials_as_text=False, distinct=True)
        split = self._model.split_words(words.words)
        by_word = self._ids_by_word(words, split.tokens)
        word_count = int(np.count_nonzero(by_word.lengths))
        return Placed(words.by_document(by_word), self._offsets(words, split), word_count)

    def decode_documents(self, ids: Ragged) -> list[bytes]:
        return decoders.decode_documents(self.spec.decoder, self.vocabulary, ids)

    def batch_encoder(self, *, specials_as_text: bool = False) -> Callable[[Batch], Ragged]:
        return WordCache(self.spec, self._model, specials_as_text=specials_as_text).encode

    def usage(self, corpus: Iterable[Block], threads: int | None = None) -> Job[Usage]:
        table = yield from count_words(corpus, self._pipeline, threads=threads)
        return Usage((yield from self.usage_in(table)), table.totals[TRAINING], table.sample)

    def usage_in(self, table: WordTable) -> Job[Int64s]:
        counts = np.zeros(self.vocabulary.size, np.int64)
        for words, weights, done in table.in_parts():
            tokens, _ = self._model.split_words(words)
            times = np.repeat(weights.sum(axis=1), tokens.lengths)
            np.add.at(counts, self.vocabulary.ids_of(tokens.values), times)
            yield Progress("Counting tokens", done)
        for token, token_id in self.vocabulary.special_ids.items():
            counts[token_id] += table.special_counts.get(token, 0)
        return counts

    def _encoding(self, words: TextWords, split: WordTokens) -> Encoding:
        if words.is_in_order:
            ids = self.vocabulary.ids_of(split.tokens.values)
        else:
            ids = self._ids_by_word(words, split.tokens).values
        return Encoding(ids, self.vocabulary.pieces, lambda: self._offsets(words, split))

    def _offsets(self, words: TextWords, split: WordTokens) -> Int64s:
        bounds = bounds_of(self._model.alphabet.widths(words.words))[bounds_of(split.lengths)]
        return words.offsets(Ragged(np.diff(bounds).astype(np.int32), split.tokens.bounds))

    def _ids_by_word(self, words: TextWords, tokens: Ragged) -> Ragged:
        ids = Ragged(self.vocabulary.ids_of(tokens.values), tokens.bounds)
        id_of = self.vocabulary.special_ids
        return words.in_order(ids, [id_of[token.decode()] for token in words.special_tokens])

    def _with_unknown_spelled(self, encoding: Encoding, words: TextWords, text: str) -> list[str]:
        """Give each unknown character as its own piece, with a fused end of word if it has one."""
        word_ends = set(words.spans()[:, 1].tolist())
        is_fused = self._model.alphabet.marking == "fused"
        spans = zip(encoding.pieces, encoding.offsets, strict=True)
        return [
            text[start:end] + "</w>" * (is_fused and end in word_ends)
            if token_id == self.vocabulary.unknown_id
            else piece
            for token_id, (piece, (start, end)) in zip(encoding.ids, spans, strict=True)
        ]


class WordCache:
    """Encodes batch after batch, splitting each distinct word once. Each thread needs its own."""

    def __init__(self, spec: Spec, model: SymbolModel, *, specials_as_text: bool) -> None:
        self._spec, self._model, self._specials_as_text = spec, model, specials_as_text
        self._forget()

    def encode(self, batch: Batch) -> Ragged:
        """Return the ids by document. One that goes on in the next batch has no bound yet."""
        pipeline, id_of = self._spec.pipeline, self._spec.vocabulary.special_ids
        if self._words.words.bounds[-1] > _MOST_REMEMBERED_BYTES:
            self._forget()
        marked, found = batch.data, list[bytes]()
        if not self._specials_as_text:
            marked, found = pipeline.cut_special_tokens(batch.data)
        numbers = self._number(pipeline.split(marked, continued=bool(batch.lead)))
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
            tokens, _ = self._model.split_words(new.compact())
            bounds = self._bounds[known] + tokens.bounds
            self._ids = with_capacity(self._ids, bounds[-1])
            self._bounds = with_capacity(self._bounds, known + len(bounds))
            self._ids[bounds[0] : bounds[-1]] = self._spec.vocabulary.ids_of(tokens.values)
            self._bounds[known : known + len(bounds)] = bounds
        return numbers


@kernel
def _measure(numbers: Int32s, bounds: Int64s) -> tuple[int, int]:
    """Return how many ordinary tokens the words take, and how many documents end."""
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
