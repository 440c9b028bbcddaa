"""The lesson on pruning, which lists every piece with its probability and its loss."""

import math
from collections.abc import Sequence
from typing import cast

from workbench.families.lesson import Frame, Lesson, words_section
from workbench.families.unigram.model import Unigram
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.display import Section, percent, score_text, token_text
from workbench.tokenizer.tokenizer import Tokenizer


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
                percent(math.exp(scores[number])),
                _loss_text(losses.get(pieces[number])),
                "" if pieces[number] in staying else "goes",
            )
            for number in order
        ]
        columns = [
            ("Piece", None),
            ("Probability", "Probability"),
            ("Loss", "0.00000"),
            ("", "goes "),
        ]
        going = len(pieces) - len(staying)
        assert tokenizer.record is not None
        likelihood = tokenizer.record.steps["log_likelihood"][-1]
        caption = f"Round {step}: {len(pieces)} pieces, log-likelihood {likelihood:,.1f}. "
        caption += f"The next round removes {going}." if going else "That is the last."
        tokens, _ = model.split_words(table.words)
        tokens = Ragged(vocabulary.ids_of(tokens.values), tokens.bounds)
        words = words_section(table, tokens, lambda each: token_text(vocabulary, each))
        return Frame(caption, words, Section(columns, rows, range(going)))

    return Lesson(len(rounds) - 1, frame)


def _loss_text(loss: float | None) -> str:
    return "" if loss is None else "unused" if math.isinf(loss) else score_text(loss)
