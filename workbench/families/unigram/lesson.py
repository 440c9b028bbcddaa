"""The lesson on pruning, which lists every piece with its probability and its loss."""

import math
from collections.abc import Sequence
from typing import cast

from workbench.families.lesson import Frame, Lesson, words_table
from workbench.families.unigram.model import Unigram
from workbench.reports.table import Column, Table
from workbench.reports.units import SCORE, Unit
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.display import PROBABILITY, token_text
from workbench.tokenizer.tokenizer import Tokenizer

_COLUMNS = [
    Column("piece", "Piece"),
    Column("probability", "Probability", PROBABILITY),
    Column(
        "loss", "Loss", Unit(lambda it: "unused" if math.isinf(it) else SCORE.spell(it), "0.00000")
    ),
    Column("outcome", "", width="goes "),
]


def pruning_lesson(
    rounds: Sequence[tuple[Tokenizer, dict[bytes, float]]], table: WordTable
) -> Lesson:
    """Show rounds of training on `table`, each with what removing a piece would then cost."""

    def pieces_of(tokenizer: Tokenizer) -> list[bytes]:
        return [tokenizer.vocabulary.token(at).data for at in tokenizer.vocabulary.ordinary_ids]

    def frame(step: int) -> Frame:
        tokenizer, losses = rounds[step]
        model, vocabulary = cast(Unigram, tokenizer.spec.model), tokenizer.vocabulary
        ids, pieces, scores = vocabulary.ordinary_ids, pieces_of(tokenizer), model.scores
        staying = set(pieces_of(rounds[min(step + 1, len(rounds) - 1)][0]))
        order = sorted(
            range(len(pieces)),
            key=lambda n: (pieces[n] in staying, losses.get(pieces[n], math.inf)),
        )
        rows = [
            (
                token_text(vocabulary, ids[number]),
                math.exp(scores[number]),
                losses.get(pieces[number]),
                "" if pieces[number] in staying else "goes",
            )
            for number in order
        ]
        going = len(pieces) - len(staying)
        assert tokenizer.record is not None
        likelihood = tokenizer.record.steps["log_likelihood"][-1]
        caption = f"Round {step}: {len(pieces)} pieces, log-likelihood {likelihood:,.1f}. "
        caption += f"The next round removes {going}." if going else "That is the last."
        tokens, _ = model.split_words(table.words)
        tokens = Ragged(vocabulary.ids_of(tokens.values), tokens.bounds)
        words = words_table(table, tokens, lambda each: token_text(vocabulary, each))
        return Frame(caption, words, Table("Pieces", _COLUMNS, rows, range(going)))

    return Lesson(len(rounds) - 1, frame)
