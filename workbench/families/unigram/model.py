"""The Unigram model takes a word's most probable split. Its history is the rounds of pruning."""

from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.families.pieces import NO_PIECE, Pieces, singles_and_longer
from workbench.families.unigram.lattice import Lattice
from workbench.reports import splits
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import COUNT, ID
from workbench.text.ragged import Ragged, bounds_of, ragged_bytes
from workbench.tokenizer.alphabets import BYTE_PIECE_CHARACTERS, UNKNOWN, Alphabet, Spelled
from workbench.tokenizer.display import BETWEEN, PROBABILITY, Explanation, shown, token_text
from workbench.tokenizer.encoding import Variation, WordTokens
from workbench.tokenizer.history import History
from workbench.tokenizer.model import NONE_NEW, NewTokens, SymbolModel
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokens import Kind, Token
from workbench.tokenizer.vocabulary import Vocabulary

UNKNOWN_PENALTY = 10
"""In both libraries, an unknown character scores this much less than the least probable piece."""
PROBABILITIES = Column("probability", "Probability", PROBABILITY)
_LISTED_SPLITS = 5


class Unigram(SymbolModel):
    """Its tokens are the fallback bytes, and then the pieces from the most probable down."""

    algorithm = "unigram"
    variations = ("alpha", "nbest")
    joins_unknown_runs = True

    def __init__(
        self,
        alphabet: Alphabet,
        *,
        longer: Int32s,
        longer_bounds: Int64s,
        round_scores: NDArray[np.floating],
        count: Int64s,
        unknown_score: NDArray[np.floating] | None = None,
    ) -> None:
        """The pool is the alphabet and the `longer` pieces, and `count` of them are in use.

        `round_scores` has a row for each of the last rounds. Minus infinity marks a removed piece.

        A published model has an `unknown_score` for each character that is no piece, and makes
        one token of a run of them. Its sums have that score's precision. Its tokens are its
        single symbols and then the longer pieces, so that each smaller size is its first tokens.
        """
        super().__init__(alphabet)
        self.pool = Pieces.after_alphabet(Ragged(longer, longer_bounds), alphabet.size)
        self._round_scores, self.unknown_score = round_scores, unknown_score
        # Sums in float64 are exact if the scores are no finer than float32.
        if unknown_score is not None and (
            unknown_score.itemsize == 4 or (round_scores.astype(np.float32) != round_scores).any()
        ):
            self.rounds_to = unknown_score.dtype
        self._absent = np.flatnonzero(~np.isfinite(round_scores[0, : alphabet.size]))
        self.min_count = alphabet.size - len(self._absent)
        self.round_counts = np.isfinite(round_scores).sum(axis=1)
        """How many pieces each of those rounds has, the largest first."""
        if (
            round_scores.shape[1] != len(self.pool)
            or (unknown_score is None and not np.isfinite(round_scores[:, : alphabet.size]).all())
            or not self.min_count <= count <= self.round_counts[0]
        ):
            raise WorkbenchError("The scores do not fit the pieces.")
        self._lattice: tuple[Lattice, Int32s] | None
        self._rankings: dict[int, Int32s] = {}
        self._keep(int(count))

    def __len__(self) -> int:
        return len(self._kept)

    @property
    def scores(self) -> Floats:
        """Each token's log-probability. The fallback bytes have NaN."""
        scores: Floats = self._round_scores[self._round, self._kept].astype(np.float64)
        scores[: self.alphabet.first_mergeable] = np.nan
        return scores

    @property
    def precedence(self) -> Floats:
        return np.nan_to_num(self.scores)

    @property
    def is_essential(self) -> NDArray[np.bool]:
        spelling = [*map(ord, BYTE_PIECE_CHARACTERS * bool(self.alphabet.first_mergeable))]
        return super().is_essential | np.isin(self.character_keys, spelling)

    @property
    def parts(self) -> Ragged:
        """With byte fallback, a character that is no token becomes bytes before any piece fits."""
        if not self.alphabet.first_mergeable:
            return super().parts
        rows, number_of = self.pool.rows.take(self._kept), np.zeros(len(self.pool), np.int32)
        number_of[self._kept] = np.arange(len(self))
        numbers = Ragged(number_of[rows.values], rows.bounds)
        return numbers.keeping((rows.lengths > 1).repeat(rows.lengths))

    def changed(self, ids: Int32s, new: NewTokens = NONE_NEW) -> Self:
        scores = self._round_scores[self._round, self._kept][ids >= 0]
        scores = np.append(scores, new.scores.astype(scores.dtype))
        least = min(np.nanmin(self.scores[ids >= 0], initial=0), new.scores.min(initial=0))
        unknown = np.zeros(()) if self.unknown_score is None else self.unknown_score
        is_usual = np.isclose(unknown + UNKNOWN_PENALTY, np.nanmin(self.scores))
        if is_usual or self.unknown_score is None:
            unknown = np.array(least - UNKNOWN_PENALTY, unknown.dtype)
        alphabet, rows, ids = self._listed_after(ids, new)
        singles, longer = singles_and_longer(rows)
        listed, by_symbol = rows.take(longer), np.full(alphabet.size, -np.inf, scores.dtype)
        by_symbol[rows.take(singles).values] = scores[singles]
        model = type(self)(
            alphabet,
            longer=listed.values,
            longer_bounds=listed.bounds,
            round_scores=np.append(by_symbol, scores[longer])[None],
            count=np.array(len(ids)),
            unknown_score=unknown,
        )
        return model.with_ids(ids[np.append(singles, longer)])

    @property
    def pool_scores(self) -> Floats:
        """The scores of a `changed` model's pool. A symbol that is no token scores as unknown."""
        scores: Floats = self._round_scores[0].astype(np.float64)
        scores[self._absent] = self.unknown_score
        scores[: self.alphabet.first_mergeable] = 0
        return scores

    def trimmed(self, count: int) -> Self:
        """Return a copy with so many tokens."""
        other = copy(self)
        other._keep(count)
        return other

    def lattice_of(self, words: Ragged) -> tuple[Lattice, Ragged]:
        """Return the lattice of the tokens, and the longest token at each place in the words."""
        return self._lattice_over(self.alphabet.symbols(words))

    def _lattice_over(self, symbols: Ragged) -> tuple[Lattice, Ragged]:
        if self._lattice is None:
            unknown = np.float64(0) if self.unknown_score is None else self.unknown_score
            scores = np.append(self._round_scores[self._round], unknown).astype(unknown.dtype)
            scores[self._absent] = unknown
            # The bytes of one unknown character share its score.
            fallback = self.alphabet.spell(
                self.pool.rows.rows(0, self.alphabet.first_mergeable).compact()
            )
            scores[: len(fallback.data)] = unknown * (fallback.data.values & 0xC0 != 0x80)
            whole = Lattice(self.pool.parents, self.pool.lengths, scores)
            self._lattice = whole.keeping(np.append(self._kept, self._absent).astype(np.int32))
        lattice, replacements = self._lattice
        matches = self.pool.longest_matches(symbols)
        return lattice, Ragged(replacements[matches.values], matches.bounds)

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self.pool.rows.take(self._kept[numbers])

    def first_symbols(self, number: int, most: int) -> list[int]:
        return self.pool.first_symbols(int(self._kept[number]), most)

    def split_words(self, words: Ragged, variation: Variation | None = None) -> WordTokens:
        lattice, matches = self.lattice_of(words)
        if variation:
            tokens = lattice.sample(matches, variation.value, variation.chance)
        else:
            tokens = lattice.best(matches)
        return self._with_unknown(tokens, lattice.lengths[tokens.values])

    def split_symbols(self, rows: Ragged) -> Ragged:
        lattice, matches = self._lattice_over(rows)
        tokens = lattice.best(matches)
        return self._with_unknown(tokens, lattice.lengths[tokens.values]).tokens

    def split_text(self, stretches: Ragged, carried: NDArray[np.floating]) -> WordTokens:
        lattice, matches = self.lattice_of(stretches)
        tokens = lattice.best(matches, carried)
        return self._with_unknown(tokens, lattice.lengths[tokens.values])

    def _with_unknown(self, tokens: Ragged, lengths: Int32s) -> WordTokens:
        """Make one unknown token of each run of characters that a published model lacks."""
        if self.unknown_score is None:
            return WordTokens(tokens, lengths)
        is_unknown = (tokens.values == UNKNOWN) | (tokens.values >= len(self))
        if not is_unknown.any():
            return WordTokens(tokens, lengths)
        is_kept = ~(is_unknown & np.roll(is_unknown, 1))
        is_kept[tokens.bounds[:-1]], tokens.values[is_unknown] = True, UNKNOWN
        return WordTokens(
            tokens.keeping(is_kept),
            np.add.reduceat(lengths, np.flatnonzero(is_kept), dtype=np.int32),
        )

    def best_splits(self, words: Ragged, n: int) -> list[tuple[WordTokens, float]]:
        lattice, matches = self.lattice_of(words)
        found = []
        for path, probability in lattice.n_best(matches, n):
            lengths = lattice.lengths[path]
            tokens = Ragged(path, bounds_of(lengths).searchsorted(matches.bounds))
            found.append((self._with_unknown(tokens, lengths), probability))
        return found

    def explain(self, word: Ragged, title: str, vocabulary: Vocabulary) -> Explanation:
        lattice, matches = self.lattice_of(word)

        def text_of(piece: int) -> str:
            number = np.array([piece if piece < len(self) else UNKNOWN], np.int32)
            return token_text(vocabulary, int(vocabulary.ids_of(number)[0]))

        best = lattice.best(matches).values
        best_spans = set(pairwise([0, *np.cumsum(lattice.lengths[best]).tolist()]))
        edges = []
        for start, piece in enumerate(matches.values.tolist()):
            while piece != NO_PIECE:
                end, score = start + int(lattice.lengths[piece]), float(lattice.scores[piece])
                is_best = (start, end) in best_spans
                edges.append(splits.Edge(start, end, text_of(piece), score, is_best))
                piece = int(lattice.parents[piece])
        rows = [
            (BETWEEN.join(map(text_of, path.tolist())), probability)
            for path, probability in lattice.n_best(matches, _LISTED_SPLITS)
        ]
        table = Table("Best splits", [Column("split", "Best splits"), PROBABILITIES], rows, [0])
        note = "The chosen split is the path whose scores have the highest sum."
        return Explanation(title, note, [table], splits.Lattice(edges, len(matches.values)))

    def arrays(self) -> dict[str, NDArray[Any]]:
        longer = self.pool.rows.rows(self.alphabet.size, len(self.pool)).compact()
        published = {} if self.unknown_score is None else {"unknown_score": self.unknown_score}
        return published | {
            "longer": longer.values,
            "longer_bounds": longer.bounds,
            "round_scores": self._round_scores,
            "count": np.array(len(self)),
        }

    def history(self, vocabulary: Vocabulary, record: TrainingRecord | None) -> "RoundHistory":
        return RoundHistory(self, vocabulary, record)

    def _keep(self, count: int) -> None:
        """Keep `count` pieces: the most probable of the smallest round that has enough."""
        self._round = int(np.flatnonzero(self.round_counts >= count)[-1])
        if self._round not in self._rankings:
            scores = self._round_scores[self._round].copy()
            scores[: self.alphabet.first_mergeable] = np.inf
            ranking = np.argsort(-scores, kind="stable").astype(np.int32)
            is_published = self.unknown_score is not None
            self._rankings[self._round] = (
                np.flatnonzero(scores > -np.inf).astype(np.int32) if is_published else ranking
            )
        ranking = self._rankings[self._round]
        is_symbol = ranking < self.alphabet.size
        self._kept = ranking[is_symbol | (np.cumsum(~is_symbol) <= count - self.min_count)]
        self._lattice = None


class RoundHistory(History[Unigram]):
    """Each step is one round. The table has every round, also those below the present size."""

    def __len__(self) -> int:
        return len(self._rounds)

    @property
    def min_size(self) -> int:
        return self.model.min_count + len(self.vocabulary.added)

    @property
    def max_size(self) -> int:
        return int(self.model.round_counts[0]) + len(self.vocabulary.added)

    @cached_property
    def sizes(self) -> Int64s:
        return np.compress(self._rounds >= self.vocabulary.size, self._rounds)

    @property
    def notice(self) -> str:
        is_trimmed = len(self.model) not in self.model.round_counts
        return "Trimmed from a larger round, so this approximates a fresh run." * is_trimmed

    @property
    def scores(self) -> Floats:
        return self.model.scores

    def at_size(self, size: int) -> tuple[Unigram, None]:
        count = size - len(self.vocabulary.added)
        return self.model if count == len(self.model) else self.model.trimmed(count), None

    def at_step(self, steps: int) -> tuple[Unigram, None]:
        """Return the model after a round, or the largest that was kept if that one was not."""
        size = int(self._rounds[max(steps - 1, 0)]) if len(self) else self.max_size
        return self.at_size(min(size, self.max_size))

    @property
    def _rounds(self) -> Int64s:
        return self.steps.get("size", np.zeros(0, np.int64))

    def details(self, step: int) -> Explanation:
        removed, count = self._removed(step), self._removed_count(step)
        note = f"The log-likelihood after it is {self.steps['log_likelihood'][step]:,.1f}."
        if not step:
            return Explanation("Round 0: the seed pieces", note)
        is_all = len(removed) == count
        title = "Removed" if is_all else f"The {len(removed)} most probable it removed"
        table = Table("Removed pieces", [Column("piece", title)], [(piece,) for piece in removed])
        return Explanation(f"Round {step}: {count:,} pieces removed", note, [table])

    def _columns(self) -> list[Column]:
        return [
            Column("round", "Round", ID, width="Round"),
            Column("size", "Size", COUNT, width="0,000,000"),
            Column("removed", "Removed", COUNT, width="Removed"),
            Column("examples", "Such as"),
        ]

    def _row(self, step: int) -> Row:
        if not step:
            return 0, int(self._rounds[0]), None, "the seeds"
        examples = " ".join(self._removed(step)[:6])
        return step, int(self._rounds[step]), self._removed_count(step), examples

    def _removed_count(self, step: int) -> int:
        return int(self._rounds[max(step - 1, 0)] - self._rounds[step])

    def _removed(self, step: int) -> list[str]:
        pieces = filter(None, self.steps["removed"][step].tolist())
        return [shown(Token(Kind.ORDINARY, piece.encode())) for piece in pieces]

    def _spell(self, steps: Int32s) -> Spelled:
        lists = ragged_bytes("\0".join(self.steps["removed"][step].tolist()) for step in steps)
        return Spelled(lists, *np.zeros((2, len(steps)), np.bool))
