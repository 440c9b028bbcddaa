"""The BPE model and its history. The three flavours differ only in alphabets and pipelines."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int32s, Int64s, kernel
from workbench.families.merging.model import MergeHistory, MergeModel
from workbench.families.pieces import NO_PIECE
from workbench.reports.table import Column, Table
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import Alphabet, ByteAlphabet
from workbench.tokenizer.display import BETWEEN, RANK, Explanation
from workbench.tokenizer.encoding import Variation, WordTokens
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.vocabulary import Vocabulary


class Bpe(MergeModel):
    """A token's number is its symbol: the alphabet comes first, and then the merges.

    >>> from workbench.text.ragged import ragged_bytes
    >>> a, b = ByteAlphabet().symbols(ragged_bytes(["ab"])).values
    >>> model = Bpe(ByteAlphabet(), np.array([[a, b], [256, a]], np.int32))
    >>> model.pieces(model.split_words(ragged_bytes(["ababb", "aba"])).tokens.values)
    ['ab', 'ab', 'b', 'aba']
    """

    variations = ("dropout", "longest_match")
    marks_word_ends = True

    def __init__(self, alphabet: Alphabet, pairs: Int32s, inherited: int = 0) -> None:
        super().__init__(alphabet, pairs, inherited)
        is_byte_level = isinstance(alphabet, ByteAlphabet)
        self.algorithm = self.flavour(is_byte_level, keeps_spaces=alphabet.marking == "none")

    @staticmethod
    def flavour(is_byte_level: bool, keeps_spaces: bool) -> str:
        """Return the name of the BPE algorithm with such an alphabet."""
        return "byte-bpe" if is_byte_level else "sentencepiece-bpe" if keeps_spaces else "bpe"

    def __len__(self) -> int:
        return self.first_learned + self.steps

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self.rules.expand(numbers)

    def first_symbols(self, number: int, most: int) -> list[int]:
        return self.rules.first_parts(number, most)

    def split_words(self, words: Ragged, variation: Variation | None = None) -> WordTokens:
        symbols = self.alphabet.symbols(words)
        if variation and variation.name == "longest_match":
            numbers = np.arange(len(self.rules.pieces), dtype=np.int32)
            numbers[len(self) :] = NO_PIECE
            return WordTokens(*self.rules.pieces.greedy(symbols, numbers, all_or_nothing=False))
        seed = int(variation.chance.integers(1 << 62)) if variation else 0
        tokens = self.rules.apply(symbols, len(self), variation.value if variation else 0, seed)
        return WordTokens(tokens, self.rules.lengths[tokens.values].astype(np.int32))

    def explain(self, word: Ragged, title: str, vocabulary: Vocabulary) -> Explanation:
        rules, symbols, first = self.rules, self.alphabet.symbols(word), self.alphabet.size

        def tokens_below(limit: int) -> list[int]:
            return list(rules.apply(symbols, limit).values.tolist())

        waiting, made = tokens_below(len(self)), set()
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
        return Explanation(title, "The usual split applies merges in the order learned.", [table])

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"pairs": self.pairs, "inherited": np.array(self.inherited)}

    def history(self, vocabulary: Vocabulary, record: TrainingRecord | None) -> "BpeHistory":
        return BpeHistory(self, vocabulary, record)


class BpeHistory(MergeHistory):
    """Each merge adds one token. One encoding of a text gives its cost at every size."""

    def at_size(self, size: int) -> tuple[MergeModel, int]:
        return self.at_step(size - self.min_size)

    def tokens_saved(self, usage: Int64s) -> Int64s:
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
