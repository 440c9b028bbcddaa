"""The BPE model and its history. The three flavours differ only in alphabets and pipelines."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int32s, Int64s, kernel
from workbench.families.merging.model import MergeHistory, MergeModel
from workbench.families.pieces import NO_PIECE, Pieces
from workbench.reports.table import Column, Table
from workbench.text.ragged import Ragged, concatenate, empty_rows
from workbench.tokenizer.alphabets import UNKNOWN, Alphabet
from workbench.tokenizer.display import BETWEEN, RANK, Explanation
from workbench.tokenizer.encoding import Variation, WordTokens
from workbench.tokenizer.model import NONE_NEW, NewTokens
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.vocabulary import Vocabulary


class Bpe(MergeModel):
    """A token's number is its symbol: the alphabet comes first, and then the merges.

    >>> from workbench.text.ragged import ragged_bytes
    >>> from workbench.tokenizer.alphabets import ByteAlphabet
    >>> a, b = ByteAlphabet().symbols(ragged_bytes(["ab"])).values
    >>> model = Bpe(ByteAlphabet(), np.array([[a, b], [256, a]], np.int32))
    >>> model.pieces(model.split_words(ragged_bytes(["ababb", "aba"])).tokens.values)
    ['ab', 'ab', 'b', 'aba']
    """

    variations = ("dropout", "longest_match")
    marks_word_ends = True

    def __init__(
        self,
        alphabet: Alphabet,
        pairs: Int32s,
        inherited: int = 0,
        *,
        ranks: Int32s | None = None,
        whole: Int32s | None = None,
        whole_bounds: Int64s | None = None,
    ) -> None:
        """A published model may have tokens that no merge makes. Only a `whole` word gives those.

        They are rows of symbols. Their numbers come after the merges, and every size has them.
        """
        super().__init__(alphabet, pairs, inherited, ranks)
        self.whole = None
        if whole is not None and whole_bounds is not None:
            self.whole = Pieces(Ragged(whole, whole_bounds), alphabet.size)
        self.algorithm = self.flavour(alphabet.of_bytes, keeps_spaces=alphabet.marking == "none")

    @staticmethod
    def flavour(is_byte_level: bool, keeps_spaces: bool) -> str:
        """Return the name of the BPE algorithm with such an alphabet."""
        return "byte-bpe" if is_byte_level else "sentencepiece-bpe" if keeps_spaces else "bpe"

    def __len__(self) -> int:
        return self.first_count + self.steps

    @property
    def first_count(self) -> int:
        return self.first_learned + len(self.whole or ())

    @property
    def symbol_count(self) -> int:
        """How many tokens are symbols, which all are but the whole words."""
        return self.first_learned + self.steps

    def after(self, steps: int) -> Self:
        other = super().after(steps)
        if self.ids is not None:
            other.ids = np.delete(self.ids, slice(other.symbol_count, self.symbol_count))
        return other

    @property
    def parts(self) -> Ragged:
        merged = Ragged(self.pairs.ravel(), 2 * np.arange(len(self.pairs) + 1))
        whole = [self.whole.rows] if self.whole else []
        return concatenate([empty_rows(self.alphabet.size), merged, *whole])

    def changed(self, ids: Int32s, new: NewTokens = NONE_NEW) -> Self:
        single_ids, merged_ids, whole_ids = np.split(ids, [self.alphabet.size, self.symbol_count])
        keys = np.append(self.alphabet.keys[single_ids >= 0], new.keys.values)
        single_ids = np.append(single_ids[single_ids >= 0], new.ids)[keys.argsort()]
        alphabet, is_kept = self.alphabet.with_keys(np.sort(keys)), merged_ids >= 0
        symbol_of = np.append(
            alphabet.keys.searchsorted(self.alphabet.keys), alphabet.size + is_kept.cumsum() - 1
        ).astype(np.int32)
        arrays: dict[str, Any] = {"pairs": symbol_of[self.pairs[is_kept]]}
        if self.rules.ranks is not None:
            arrays["ranks"] = self.rules.ranks[: len(is_kept)][is_kept]
        if self.whole and (rows := self.whole.rows.take(np.flatnonzero(whole_ids >= 0))):
            arrays |= {"whole": symbol_of[rows.values], "whole_bounds": rows.bounds}
        ids = np.concatenate([single_ids, merged_ids[is_kept], whole_ids[whole_ids >= 0]])
        return type(self)(alphabet, **arrays).with_ids(ids)

    def extended(self, pairs: Int32s, ids: Int32s) -> "Bpe":
        """Return the model with more merges, which apply last. `ids` has the old, then the new."""
        arrays: dict[str, Any] = self.arrays()
        arrays |= {"pairs": np.concatenate([self.pairs, pairs]), "inherited": len(self.pairs)}
        if "ranks" in arrays:
            later = arrays["ranks"].max(initial=0) + 1 + np.arange(len(pairs), dtype=np.int32)
            arrays["ranks"] = np.append(arrays["ranks"], later)
        symbols, whole, new = np.split(ids, [self.symbol_count, len(self)])
        return Bpe(self.alphabet, **arrays).with_ids(np.concatenate([symbols, new, whole]))

    def symbols_of(self, numbers: Int32s) -> Ragged:
        if not self.whole:
            return self.rules.expand(numbers)
        is_merged = numbers < self.symbol_count
        rows = np.where(
            is_merged, len(self.whole) + is_merged.cumsum() - 1, numbers - self.symbol_count
        )
        return concatenate([self.whole.rows, self.rules.expand(numbers[is_merged])]).take(rows)

    def first_symbols(self, number: int, most: int) -> list[int]:
        if self.whole and number >= self.symbol_count:
            return self.whole.first_symbols(number - self.symbol_count, most)
        return self.rules.first_parts(number, most)

    def split_words(self, words: Ragged, variation: Variation | None = None) -> WordTokens:
        symbols, limit = self.alphabet.symbols(words), self.symbol_count
        if variation and variation.name == "longest_match":
            numbers = np.arange(len(self.rules.pieces), dtype=np.int32)
            numbers[limit:] = NO_PIECE
            return WordTokens(*self.rules.pieces.greedy(symbols, numbers, all_or_nothing=False))
        seed = int(variation.chance.integers(1 << 62)) if variation else 0
        tokens = self.rules.apply(symbols, limit, variation.value if variation else 0, seed)
        lengths = self.rules.lengths.take(tokens.values).astype(np.int32)
        if not self.whole or (variation and variation.value):
            return WordTokens(tokens, lengths)
        found = self.whole.look_up(symbols)
        if self.alphabet.drops_unknown:
            starts, ends = self.alphabet.spans(words)
            found[symbols.sums(ends - starts) < words.lengths] = UNKNOWN
        (rows,) = (found != UNKNOWN).nonzero()
        is_kept, firsts = (found == UNKNOWN).repeat(tokens.lengths), tokens.bounds[rows]
        is_kept[firsts], tokens.values[firsts] = True, limit + found[rows]
        lengths[firsts] = symbols.lengths[rows]
        return WordTokens(tokens.keeping(is_kept), lengths[is_kept])

    def split_symbols(self, rows: Ragged) -> Ragged:
        return self.rules.apply(rows, self.symbol_count)

    def explain(self, word: Ragged, title: str, vocabulary: Vocabulary) -> Explanation:
        rules, symbols, first = self.rules, self.alphabet.symbols(word), self.alphabet.size

        def tokens_below(limit: int) -> list[int]:
            return list(rules.apply(symbols, limit).values.tolist())

        waiting, made = tokens_below(self.symbol_count), set()
        while waiting:
            if (symbol := waiting.pop()) >= first:
                made.add(symbol)
                waiting += rules.pairs[symbol - first].tolist()
        text_of = partial(self.symbol_text, unknown=vocabulary.unknown_token)
        rows = [
            (limit - first or None, BETWEEN.join(map(text_of, tokens_below(limit))))
            for limit in [first, *(symbol + 1 for symbol in sorted(made))]
        ]
        columns = [RANK._replace(title="Merge"), Column("pieces", "Pieces")]
        table = Table("Merges", columns, rows, [len(rows) - 1])
        note = "The merges are applied in the order in which they were learned."
        if self.whole and self.whole.look_up(symbols)[0] != UNKNOWN:
            note = "The whole word is a token, so these merges are not needed. None would make it."
        return Explanation(title, note, [table])

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, Any] = {"pairs": self.pairs, "inherited": np.array(self.inherited)}
        if self.rules.ranks is not None:
            arrays["ranks"] = self.rules.ranks[: len(self.pairs)]
        if self.whole:
            arrays |= {"whole": self.whole.rows.values, "whole_bounds": self.whole.rows.bounds}
        return arrays

    def history(self, vocabulary: Vocabulary, record: TrainingRecord | None) -> "BpeHistory":
        return BpeHistory(self, vocabulary, record)


class BpeHistory(MergeHistory):
    """Each merge adds one token. One encoding of a text gives its cost at every size."""

    def at_size(self, size: int) -> tuple[MergeModel, int]:
        return self.at_step(size - self.min_size)

    def tokens_saved(self, usage: Int64s) -> Int64s | None:
        is_shared = len(self.vocabulary.added) < len(self.vocabulary.added_ids)
        if (
            self.model.rules.ranks is not None
            or len(self.model) > len(self.model.pairs) + self.model.alphabet.size
            or is_shared
        ):
            return None
        made = usage[self.vocabulary.ordinary_ids]
        _add_to_parts(np.array(self.model.pairs, np.int32), made)
        return made[self.model.first_learned :]


@kernel
def _add_to_parts(pairs: Int32s, made: Int64s) -> None:
    """Add each token's count to those of its parts, which gives how often each was made."""
    first = len(made) - len(pairs)
    for rank in range(len(pairs) - 1, -1, -1):
        made[pairs[rank, 0]] += made[first + rank]
        made[pairs[rank, 1]] += made[first + rank]
