"""The lesson on Unigram shows each E step, M step and pruning, and then the Viterbi lattice."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from workbench.base.kernels import Floats, Int32s
from workbench.base.wording import counted, listed
from workbench.families.lesson import (
    MOST_WORDS_SHOWN,
    Frame,
    counts_of,
    rows_of,
    spelled_out,
    times,
)
from workbench.families.unigram.estimation import Estimation, losses
from workbench.families.unigram.model import PROBABILITIES, Unigram
from workbench.reports.splits import Edge, Lattice, SplitWord, SplitWords
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import SCORE, Unit
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import Alphabet
from workbench.tokenizer.display import PROBABILITY, symbols_text
from workbench.tokenizer.vocabulary import Vocabulary

_LISTED_SPLITS, _LEAST_SHARE, _FEW_WORDS = 3, 0.02, 5
_PIECE, _OUTCOME = Column("piece", "Piece"), Column("outcome", "", width="goes ")
_PROBABILITY = PROBABILITIES._replace(width="Probability")
_EXPECTED = Column("count", "Expected", Unit("{:,.2f}".format), width="Expected")
_LOSS = Unit(lambda it: "unused" if math.isinf(it) else SCORE.spell(it), "unused")
_SUM = Unit("{:.1f}".format, "-00.0")


class Recorder:
    """The trainer tells a recorder of each step, and gets a frame for each."""

    def __init__(self, table: WordTable, alphabet: Alphabet) -> None:
        self.frames: list[Callable[[], Frame]] = []
        self._counts, self._alphabet = counts_of(table), alphabet
        self._round = self._pass = 0

    def estimated(
        self, before: Estimation, counts: Floats, kept: Int32s, after: Estimation
    ) -> None:
        """Note an E step, which gave `counts`, and the M step that followed."""
        if not self.frames:
            self.frames.append(partial(self._seeds, before))
        self._pass += 1
        title = f"Round {self._round}, pass {self._pass}"
        self.frames.append(partial(self._expectation, title, before, counts))
        self.frames.append(partial(self._maximization, title, before, counts, kept, after))

    def pruned(self, state: Estimation, counts: Floats, kept: Int32s, is_by_loss: bool) -> None:
        """Note that a round begins by keeping only some pieces. `counts` are the best splits'."""
        self._round, self._pass = self._round + 1, 0
        title = f"Round {self._round}: pruning"
        self.frames.append(partial(self._pruning, title, state, counts, kept, is_by_loss))

    def finished(self, state: Estimation) -> None:
        """Note the result."""
        caption = f"The vocabulary is down to {counted(len(state), 'piece')}, so training ends. "
        caption += "Each word is shown in its most probable split."
        self.frames.append(partial(self._plain, "The vocabulary", caption, state))

    def _seeds(self, state: Estimation) -> Frame:
        longer = counted(len(state) - self._alphabet.size, "longer substring")
        caption = f"Training starts from {counted(self._alphabet.size, 'character')} and {longer}. "
        caption += "A first guess at a piece's probability is the share of the text that it covers."
        return self._plain("The seed pieces", caption, state)

    def _plain(self, title: str, caption: str, state: Estimation) -> Frame:
        texts, shares = self._texts(state), np.exp(state.lattice.scores[:-1])
        rows = [(texts[at], shares[at].item()) for at in np.argsort(-shares, kind="stable")]
        return Frame(
            title, caption, self._best(state), Table("Pieces", [_PIECE, _PROBABILITY], rows)
        )

    def _expectation(self, title: str, state: Estimation, counts: Floats) -> Frame:
        texts, matches, words = self._texts(state), state.matches, []
        order = np.argsort(-counts, kind="stable").tolist()
        top = next((it for it in order if it >= self._alphabet.size), order[0])
        for at, count in enumerate(self._counts[: MOST_WORDS_SHOWN // _LISTED_SPLITS]):
            best, *others = state.lattice.n_best(matches.rows(at, at + 1).compact(), _LISTED_SPLITS)
            for path, share in [best, *(it for it in others if it[1] >= _LEAST_SHARE)]:
                label = f"{share:.0%} {times(count)}".strip()
                is_first = path is best[0] and len(self._counts) <= _FEW_WORDS
                words.append(
                    _split(path.tolist(), texts, label, {top})._replace(starts_line=is_first)
                )
        caption = "Each word is shared among its splits by their probabilities, and the shares are "
        caption += f"added up for each piece. “{texts[top]}” is expected {counts[top]:,.2f} times."
        rows = [(texts[at], counts[at].item()) for at in order]
        table = Table("Pieces", [_PIECE, _EXPECTED], rows, [order.index(top)])
        return Frame(f"{title}: E step", caption, SplitWords(words), table)

    def _maximization(
        self, title: str, before: Estimation, counts: Floats, kept: Int32s, after: Estimation
    ) -> Frame:
        texts, old = self._texts(before), np.exp(before.lattice.scores[:-1]).tolist()
        new = dict(zip(kept.tolist(), np.exp(after.lattice.scores[:-1]).tolist(), strict=True))
        order = np.argsort(-counts, kind="stable").tolist()
        top = max(new, key=lambda it: new[it] - old[it])
        was, now = PROBABILITY.spell(old[top]), PROBABILITY.spell(new[top])
        caption = "A piece's new probability is its share of all expected counts, after a discount "
        caption += "of about half a count. "
        caption += (
            f"“{texts[top]}” rises from {was} to {now}."
            if new[top] > 1.01 * old[top]
            else "Little changes now."
        )
        if gone := [f"“{texts[at]}”" for at in order if at not in new]:
            caption += f" Dropped as hardly ever expected: {listed(gone, most=3)}."
        rows = [(texts[at], old[at], new.get(at)) for at in order]
        columns = [Column(it.lower(), it, PROBABILITY) for it in ("Before", "After")]
        table = Table("Pieces", [_PIECE, *columns], rows, [order.index(top)])
        words = self._best(after, [kept.tolist().index(top)])
        return Frame(f"{title}: M step", caption, words, table)

    def _pruning(
        self, title: str, state: Estimation, counts: Floats, kept: Int32s, is_by_loss: bool
    ) -> Frame:
        first, texts, staying = self._alphabet.size, self._texts(state), set(kept.tolist())
        loss, shares = losses(state, counts, first).tolist(), np.exp(state.lattice.scores).tolist()
        order = sorted(
            range(first, len(state)),
            key=lambda at: (at in staying, loss[at - first] if is_by_loss else shares[at]),
        )
        going = order[: len(state) - len(kept)]
        rows: list[Row] = [
            (texts[at], shares[at], *[loss[at - first]] * is_by_loss, "goes" * (at not in staying))
            for at in order
        ]
        reason = (
            "A piece's loss is the likelihood that the words would lose without it. The lowest go"
            if is_by_loss
            else "Close to the final size, the least probable pieces go"
        )
        names = listed([f"“{texts[at]}”" for at in going], most=4)
        caption = f"{reason}: {names}. Single characters stay."
        columns = [_PIECE, _PROBABILITY, *[Column("loss", "Loss", _LOSS)] * is_by_loss, _OUTCOME]
        table = Table("Pieces", columns, rows, range(len(going)))
        return Frame(title, caption, self._best(state, going), table)

    def _texts(self, state: Estimation) -> list[str]:
        return [symbols_text(self._alphabet, row) for row in rows_of(state.pieces)]

    def _best(self, state: Estimation, lit: Iterable[int] = ()) -> SplitWords:
        texts, paths = self._texts(state), rows_of(state.lattice.best(state.matches))
        shown = zip(paths[:MOST_WORDS_SHOWN], self._counts, strict=False)
        return SplitWords([_split(path, texts, times(count), {*lit}) for path, count in shown])


def _split(path: Sequence[int], texts: Sequence[str], label: str, lit: set[int]) -> SplitWord:
    places = [(at, at + 1) for at, piece in enumerate(path) if piece in lit]
    return SplitWord([texts[piece] for piece in path], label, places)


def frames_by_viterbi(model: Unigram, vocabulary: Vocabulary, word: Ragged) -> list[Frame]:
    """Show the best path to each position of a word in turn, and then the whole lattice."""
    explanation = model.explain(word, "", vocabulary)
    whole, title = explanation.lattice, "the Viterbi lattice"
    (text,) = word.texts()
    letters = [*text.replace(model.alphabet.space, "·")]
    columns = [_PIECE, *(Column(it.lower(), it, _SUM) for it in ("Before", "Score", "Sum"))]
    sums, paths, frames = [0.0], [list[Edge]()], []
    for end in range(1, whole.length + 1):
        ending = [it for it in whole.edges if it.end == end]
        ending.sort(key=lambda it: (-sums[it.start] - it.score, it.start))
        rows = [(it.text, sums[it.start], it.score, sums[it.start] + it.score) for it in ending]
        best = ending[0]
        sums.append(sums[best.start] + best.score)
        paths.append([*paths[best.start], best])
        edges = [it._replace(is_best=it in paths[end]) for it in whole.edges if it.end <= end]
        caption = (
            f"{len(ending)} pieces end here. Each adds its score to the best sum before it, "
            f"and “{best.text}” wins with {sums[end]:.1f}."
            if ending[1:]
            else f"Only “{best.text}” ends here. Its score brings the best sum to {sums[end]:.1f}."
        )
        if best.text == vocabulary.unknown_token:
            caption = (
                f"No piece has “{letters[end - 1]}”, so every split has the unknown token here."
            )
        words = SplitWords([SplitWord(letters, lit=[(best.start, end)])])
        table = Table("Pieces", columns, rows, [0])
        frames.append(Frame(title, caption, words, table, Lattice(edges, whole.length)))
    pieces = [it.text for it in whole.edges if it.is_best]
    caption = "Going back along the winners gives the most probable split, of "
    caption += f"{counted(len(pieces), 'piece')}: {spelled_out(pieces)}."
    words = SplitWords([SplitWord(pieces)])
    return [*frames, Frame(title, caption, words, explanation.tables[0], whole)]
