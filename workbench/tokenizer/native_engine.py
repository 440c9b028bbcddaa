"""Our own engine: the pipeline cuts text into words, and the model splits each word into tokens."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.text.batches import TRAINING, Batch
from workbench.text.blocks import DROPPED, SPECIAL_TOKEN, Block, to_utf8
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.text.splits import NAMED_PATTERNS
from workbench.text.splitters import WordStarts, whole_stretches
from workbench.tokenizer import decoders
from workbench.tokenizer.display import Explanation
from workbench.tokenizer.encoding import Encoding, Placed, Variation, WordTokens
from workbench.tokenizer.engine import Engine, Usage
from workbench.tokenizer.explaining import explain_word
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.short_texts import ShortTexts
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.text_words import TextWords
from workbench.tokenizer.token_spans import spans_in_words
from workbench.tokenizer.word_cache import WordCache

SHORT_TEXT_BYTES = 2000
"""Up to this length, splitting a word again costs less than finding out that it recurs."""
MOST_BEST_SPLITS = 512
_MOST_BEST_CELLS = 1 << 25


class NativeEngine(Engine):
    """Runs a spec whose model is one of ours."""

    counts_by_word = True

    def __init__(self, spec: Spec, model: SymbolModel) -> None:
        super().__init__(spec)
        self._model, self._pipeline = model, spec.pipeline
        stated = tuple(step for step in spec.splitters if not isinstance(step, WordStarts))
        whole = replace(spec.pipeline, splitters=stated) if model.rounds_to is not None else None
        self.is_sequential = whole is not None and not whole.splits_words
        self._exact = whole if whole and self.is_sequential else spec.pipeline
        """The pipeline for encoding. A model that rounds its sums sees what its library sees."""
        is_plain = self._pipeline.pattern and not isinstance(spec.decoder, decoders.ByPieces)
        self.may_normalize = bool(spec.normalizers or model.alphabet.drops_unknown or not is_plain)
        self.spells_unknown = model.alphabet.spells_unknown
        self._short = ShortTexts(spec, model)
        self._has_lasting_words = self._exact.splits_words and not self.spells_unknown

    def lacks(self, feature: str) -> WorkbenchError:
        variations = self._model.variations
        offered = f" It has {' and '.join(variations)}." if variations else ""
        return WorkbenchError(f"A {self.spec.algorithm} tokenizer has no {feature}.{offered}")

    def text_settings(self) -> dict[str, object]:
        pipeline = self._pipeline
        form, lowercase, strip = pipeline.normalizer.options
        pattern = pipeline.pattern or _names_of(pipeline.splitters)
        split, digits = NAMED_PATTERNS.get(pattern, (pattern, None))
        form = (
            form or "none"
            if pipeline.normalizer.is_of_options
            else _names_of(self.spec.normalizers)
        )
        normalizing = {"normalize": form, "lowercase": lowercase, "strip_accents": strip}
        return {"split": split, "digits": digits, **normalizing}

    def encode(self, data: bytes, specials_as_text: bool, variation: Variation | None) -> Encoding:
        if variation or len(data) > SHORT_TEXT_BYTES or not self._has_lasting_words:
            return self._encode(data, specials_as_text, variation)

        def find_offsets(as_published: bool) -> Int64s:
            traced = self._encode(data, specials_as_text, None)
            return traced.offset_array if as_published else traced.span_array

        ids = self._short.encode(data, specials_as_text)
        return Encoding(ids, self.vocabulary.pieces, find_offsets)

    def decode(self, ids: Iterable[int]) -> bytes:
        if isinstance(self.spec.decoder, decoders.Concatenate):
            return self._short.joined(ids.tolist() if isinstance(ids, np.ndarray) else [*ids])
        return super().decode(ids)

    def _encode(self, data: bytes, specials_as_text: bool, variation: Variation | None) -> Encoding:
        distinct = len(data) > SHORT_TEXT_BYTES and not variation
        words = TextWords(self._exact, data, specials_as_text, distinct=distinct)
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
        return explain_word(self._pipeline, self._model, self.vocabulary, text, position)

    def pre_tokens(self, text: str) -> tuple[str, list[str]]:
        stages = self._pipeline.run(to_utf8(text))

        def with_added(parts: list[bytes]) -> list[str]:
            found = (self._pipeline.special_tokens[at] for at in stages.found.tokens)
            kept = (part for part in parts if part != DROPPED)
            return [next(found) if part == SPECIAL_TOKEN else part.decode() for part in kept]

        normalized = with_added(whole_stretches(stages.normalized).as_bytes())
        return "".join(normalized), with_added(stages.words.as_bytes())

    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        words = TextWords(self._exact, data, specials_as_text, distinct=True)
        tokens, _ = self._model.split_words(words.words)
        return words.by_document(self._ids_by_word(words, tokens))

    def place_documents(self, data: bytes) -> Placed:
        words = TextWords(self._pipeline, data, specials_as_text=False, distinct=True)
        split = self._model.split_words(words.words)
        by_word = self._ids_by_word(words, split.tokens)
        word_count = int(np.count_nonzero(by_word.lengths))
        return Placed(
            words.by_document(by_word),
            words.offsets(spans_in_words(self._model, words.words, split)),
            word_count,
        )

    def decode_documents(self, ids: Ragged) -> list[bytes]:
        return decoders.decode_documents(self.spec.decoder, self.vocabulary, ids)

    def batch_encoder(self, *, specials_as_text: bool = False) -> Callable[[Batch], Ragged]:
        if not self.is_sequential:
            return WordCache(self.spec, self._model, specials_as_text=specials_as_text).encode
        carried = np.zeros(1, self._model.rounds_to)

        def encode(batch: Batch) -> Ragged:
            continued = bool(batch.lead)
            words = TextWords(
                self._exact, batch.data, specials_as_text, distinct=False, continued=continued
            )
            carried[:] *= continued or not batch.data
            tokens, _ = self._model.split_text(words.words, carried)
            return words.by_document(self._ids_by_word(words, tokens))

        return encode

    def usage(self, corpus: Iterable[Block], threads: int | None = None) -> Job[Usage]:
        if not self._exact.splits_words:
            # Each document is one word, so a table of words would hold the whole corpus.
            return (yield from super().usage(corpus))
        table = yield from count_words(corpus, self._pipeline, threads=threads)
        return Usage((yield from self.usage_in(table)), table.totals[TRAINING], table.sample)

    def usage_in(self, table: WordTable) -> Job[Int64s]:
        counts = np.zeros(self.vocabulary.size, np.int64)
        for words, weights, done in table.in_parts():
            tokens, _ = self._model.split_words(words)
            times = np.repeat(weights.sum(axis=1), tokens.lengths)
            np.add.at(counts, self.vocabulary.ids_of(tokens.values), times)
            yield Progress("Counting tokens", done)
        for token, count in table.special_counts.items():
            if (token_id := self.vocabulary.added_ids.get(token)) is not None:
                counts[token_id] += count
        return counts

    def _encoding(self, words: TextWords, split: WordTokens) -> Encoding:
        if words.is_in_order:
            ids = self.vocabulary.ids_of(split.tokens.values)
        else:
            ids = self._ids_by_word(words, split.tokens).values

        def find_offsets(as_published: bool) -> Int64s:
            convention = self._pipeline.convention if as_published else "whole"
            in_words = spans_in_words(
                self._model, words.words, split, as_tokenizers=convention == "tokenizers"
            )
            return words.offsets(in_words, convention)

        return Encoding(ids, self.vocabulary.pieces, find_offsets)

    def _ids_by_word(self, words: TextWords, tokens: Ragged) -> Ragged:
        ids = Ragged(self.vocabulary.ids_of(tokens.values), tokens.bounds)
        return words.in_order(ids, self.spec.found_ids[words.special_tokens])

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


def _names_of(steps: Iterable[object]) -> str:
    names = (
        getattr(it, "form", type(it).__name__) for it in steps if not isinstance(it, WordStarts)
    )
    return ", ".join(names) or "none"
