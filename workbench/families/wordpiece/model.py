"""The WordPiece model splits a word by the longest known prefix. Its history shows scores."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int32s, Int64s
from workbench.families.merging.model import MergeHistory, MergeModel
from workbench.families.pieces import NO_PIECE, Pieces, singles_and_longer
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import MIXED, SCORE, YES_NO
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import UNKNOWN, Alphabet
from workbench.tokenizer.display import RANK, TIMES, Explanation, symbols_text
from workbench.tokenizer.encoding import Variation, WordTokens
from workbench.tokenizer.model import NONE_NEW, NewTokens
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.vocabulary import Vocabulary

NEVER = np.iinfo(np.int32).max
"""The value of `dropped_at` for a piece that no merge removes."""
_NO_SYMBOLS = np.zeros(0, np.int32)


class WordPiece(MergeModel):
    """Its tokens are the alphabet and the learned pieces that have not been dropped."""

    algorithm = "wordpiece"

    def __init__(
        self,
        alphabet: Alphabet,
        *,
        pairs: Int32s,
        dropped_at: Int32s,
        listed: Int32s | None = None,
        listed_bounds: Int64s | None = None,
        absent: Int32s = _NO_SYMBOLS,
        longest_word: int = 0,
    ) -> None:
        """`dropped_at` has, for each learned piece, the merge that removes it, or `NEVER`.

        A file holds no merges, so its pieces are `listed` as rows of symbols instead. It may
        have no token for the `absent` symbols. If it has a `longest_word`, then as in `tokenizers`
        a word with more symbols is unknown, and one that is typed with ## continues another.
        """
        super().__init__(alphabet, pairs)
        self._listed, self._absent, self.longest_word = None, absent, int(longest_word)
        if listed is not None and listed_bounds is not None:
            self._listed = Pieces.after_alphabet(Ragged(listed, listed_bounds), alphabet.size)
            self.steps = len(self._listed) - alphabet.size
        learned = self.steps
        if dropped_at.shape != (learned,) or (dropped_at <= np.arange(learned)).any():
            raise WorkbenchError("The used-up pieces do not fit the merges.")
        self._dropped_at = dropped_at
        drops = np.bincount(dropped_at[dropped_at < learned], minlength=learned)
        self._survivors = np.cumsum(1 - drops)
        self._drop_used_up()

    def __len__(self) -> int:
        return len(self._kept)

    @property
    def first_count(self) -> int:
        return self.first_learned - len(self._absent)

    @property
    def pool(self) -> Pieces:
        """Every piece of the history, by its symbol."""
        return self._listed or self.rules.pieces

    @property
    def symbols(self) -> Int32s:
        return self._kept

    @property
    def learned_counts(self) -> Int64s:
        return self._survivors[: self.steps]

    def after(self, steps: int) -> Self:
        other = super().after(steps)
        other._drop_used_up()
        return other

    def changed(self, ids: Int32s, new: NewTokens = NONE_NEW) -> Self:
        alphabet, rows, ids = self._listed_after(ids, new, "#" * bool(self.longest_word))
        singles, longer = singles_and_longer(rows)
        listed, symbols = rows.take(longer), np.arange(alphabet.size, dtype=np.int32)
        model = type(self)(
            alphabet,
            pairs=self.pairs[:0],
            dropped_at=np.full(len(listed), NEVER, np.int32),
            listed=listed.values,
            listed_bounds=listed.bounds,
            absent=np.setdiff1d(symbols, rows.take(singles).values),
            longest_word=self.longest_word,
        )
        return model.with_ids(ids[np.append(singles, longer)])

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self.pool.rows.take(self._kept[numbers])

    def first_symbols(self, number: int, most: int) -> list[int]:
        piece = int(self._kept[number])
        if self._listed:
            return self._listed.first_symbols(piece, most)
        return self.rules.first_parts(piece, most)

    def split_words(self, words: Ragged, variation: Variation | None = None) -> WordTokens:
        symbols = self.alphabet.symbols(words)
        if not self.longest_word:
            return self.split_whole(symbols)
        typed = self._typed_as_continuing(words, symbols)
        symbols.values[symbols.bounds[:-1][symbols.lengths > self.longest_word]] = UNKNOWN
        typed = typed[symbols.lengths[typed] <= self.longest_word]
        if not len(typed):
            return self.split_whole(symbols)
        is_kept = np.ones(len(symbols.values), np.bool)
        is_kept[symbols.bounds[typed]] = is_kept[symbols.bounds[typed] + 1] = False
        tokens, lengths = self.split_whole(symbols.keeping(is_kept))
        lengths[tokens.bounds[typed]] += 2
        return WordTokens(tokens, lengths)

    def _typed_as_continuing(self, words: Ragged, symbols: Ragged) -> Int64s:
        """Return the words that start with ## and then with the text of a continuing piece."""
        starts, rows = words.bounds[:-1], np.flatnonzero(symbols.lengths > 2)
        for offset in range(2):
            rows = rows[words.values[starts[rows] + offset] == ord("#")]
        if not len(rows):
            return rows
        rests = Ragged(
            symbols.values,
            np.column_stack([symbols.bounds[rows] + 2, symbols.bounds[rows + 1]]).ravel(),
        )
        tokens, _ = self.pool.greedy(
            rests.take(np.arange(0, len(rests), 2)), self._numbers, all_or_nothing=False
        )
        return np.compress(tokens.values[tokens.bounds[:-1]] != UNKNOWN, rows)

    def split_symbols(self, rows: Ragged) -> Ragged:
        return self.split_whole(rows).tokens

    def split_whole(self, words: Ragged) -> WordTokens:
        """Split words that are rows of symbols. One with no split is a single unknown token."""
        return WordTokens(*self.pool.greedy(words, self._numbers, all_or_nothing=True))

    def explain(self, word: Ragged, title: str, vocabulary: Vocabulary) -> Explanation:
        symbols = self.alphabet.symbols(word).values
        rows, marked, start = [], [], 0
        note = "The longest prefix in the vocabulary is taken, and then the same for the rest."
        unknown = vocabulary.unknown_token
        if len(symbols) > self.longest_word > 0:
            return Explanation(
                title, f"A word of over {self.longest_word} characters is {unknown}."
            )
        while start < len(symbols):
            known = start + int(np.argmax(np.append(symbols[start:], UNKNOWN) == UNKNOWN))
            rest = Ragged(symbols, np.array([start, known]))
            tokens, lengths = self.pool.greedy(rest, self._numbers, all_or_nothing=False)
            if start == known or tokens.values[0] == UNKNOWN:
                note = f"The vocabulary lacks a character, so the word is {unknown}."
                break
            end = start + int(lengths[0])
            for tried in range(known, end - 1, -1):
                prefix = symbols_text(self.alphabet, symbols[start:tried].tolist())
                rows.append((prefix, tried == end))
            marked.append(len(rows) - 1)
            start = end
        columns = [Column("prefix", "Prefix tried"), Column("is_piece", "A piece?", YES_NO)]
        return Explanation(title, note, [Table("Prefixes", columns, rows, marked)])

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {"pairs": self.pairs, "dropped_at": self._dropped_at[: self.steps]}
        if not self._listed:
            return arrays
        rows = self._listed.rows.rows(self.alphabet.size, self.alphabet.size + self.steps).compact()
        arrays |= {"absent": self._absent, "longest_word": np.array(self.longest_word)}
        return {**arrays, "listed": rows.values, "listed_bounds": rows.bounds}

    def history(self, vocabulary: Vocabulary, record: TrainingRecord | None) -> "ScoredHistory":
        return ScoredHistory(self, vocabulary, record)

    def _drop_used_up(self) -> None:
        """Number the pieces of the pool that are left after `steps`."""
        size, steps = self.alphabet.size, self.steps
        is_kept = np.append(np.ones(size, np.bool), self._dropped_at[:steps] >= steps)
        is_kept[self._absent] = False
        self._kept = np.flatnonzero(is_kept).astype(np.int32)
        self._numbers = np.full(size + len(self._dropped_at), NO_PIECE, np.int32)
        self._numbers[self._kept] = np.arange(len(self._kept))


class ScoredHistory(MergeHistory):
    """Shows each merge's score and used-up pieces. If those are dropped, sizes repeat or fall."""

    _figures = (TIMES._replace(width="0,000,000"), Column("score", "Score", SCORE))

    @property
    def max_size(self) -> int:
        return int(self.sizes.max(initial=self.min_size))

    def details(self, step: int) -> Explanation:
        details = super().details(step)
        if "part_counts" not in self.steps:
            return details
        left, right = self.steps["part_counts"][step].tolist()
        counts = (
            f"The pair's count is {self._count(step):,}; its parts' are {left:,} and {right:,}."
        )
        return Explanation(details.title, f"{counts} {details.note}", details.tables)

    def _columns(self) -> list[Column]:
        if "contenders" not in self.steps:
            return super()._columns()[:2]
        return [
            RANK._replace(width="00,000"),
            Column("pair", "Pair († used up)"),
            Column("counts", "Count (parts)", MIXED, width="0000 (0000, 000k)"),
            Column("score", "Score", SCORE, width="0.000000"),
        ]

    def _row(self, step: int) -> Row:
        if "contenders" not in self.steps:
            return super()._row(step)[:2]
        parts = zip(self.model.rules.pairs[step], self.steps["used_up"][step].tolist(), strict=True)
        pair = " + ".join(self.model.symbol_text(it) + "†" * is_used_up for it, is_used_up in parts)
        count = _short(self.steps["count"][step])
        left, right = map(_short, self.steps["part_counts"][step])
        score = float(self.steps["contenders"][step, 0]["score"])
        return self._rank(step), pair, f"{count} ({left}, {right})", score


def _short(count: int) -> str:
    if count >= 10**6:
        return f"{count / 10**6:.1f}M"
    return f"{count // 1000}k" if count >= 10**4 else str(count)
