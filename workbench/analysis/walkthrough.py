"""Training on a small corpus, step by step: how its words are split, and what wins next."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from typing import Any, cast

from workbench.analysis.explanations import percent
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.corpus.sources import blocks_of
from workbench.families.bpe.model import Bpe
from workbench.families.catalogue import ALGORITHMS
from workbench.families.merging.history import merged_text
from workbench.families.settings import Settings
from workbench.families.trainer import Trainer
from workbench.families.unigram.model import Unigram
from workbench.families.unigram.trainer import UnigramTrainer
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.display import BETWEEN, Section, score_text, token_text
from workbench.training.run import prepare, train

LARGEST_CORPUS = 20_000
_AS_TAUGHT: dict[str, Any] = {
    "min_frequency": 1,
    "score": "ratio",
    "character_coverage": 1.0,
    # Fallback bytes would fill the tables.
    "byte_fallback": False,
}
"""In characters."""
MOST_MERGES = 1000

_COMPARED_MERGES = 50
_WORD_COLUMNS = [("The corpus now", None), ("Times", "000,000")]
_FORMULAS: dict[str, Callable[[int, int, int, int], float]] = {
    "ratio": lambda pair, left, right, _: pair / (left * right),
    "likelihood": lambda pair, left, right, total: pair * math.log(total * pair / (left * right)),
}


@dataclass(frozen=True)
class Frame:
    caption: str
    words: Section
    candidates: Section
    learned: Sequence[str] = ()
    """The tokens that merges have made, the newest first."""


@dataclass(frozen=True)
class Walkthrough:
    steps: int
    frame: Callable[[int], Frame]
    """After so many steps."""


def walk_through(text: str, options: dict[str, Any]) -> Job[Walkthrough]:
    """The real trainer takes the steps. The tables are worked out from its words as they stand."""
    if len(text) > LARGEST_CORPUS:
        raise WorkbenchError(
            f"This view takes up to {LARGEST_CORPUS:,} characters. Add a larger text as a corpus."
        )
    algorithm = ALGORITHMS[options["algorithm"]]
    defaults = {name: value for name, value in _AS_TAUGHT.items() if name in algorithm.options}
    settings = Settings.from_options(vocab_size=3 * LARGEST_CORPUS, **defaults | options)
    trainer = yield from prepare(blocks_of(text.splitlines()), settings, threads=1)
    return (yield from _WALKS[algorithm.family](trainer))


def _words_section(table: WordTable, tokens: Ragged, text_of: Callable[[int], str]) -> Section:
    spans = pairwise(tokens.bounds.tolist())
    split = (BETWEEN.join(map(text_of, tokens.values[start:end].tolist())) for start, end in spans)
    counts = (f"{count:,}" for count in table.counts[:, TRAINING].tolist())
    return Section(_WORD_COLUMNS, list(zip(split, counts, strict=True)), split_column=0)


def _walk_merges(trainer: Trainer) -> Job[Walkthrough]:
    yield from trainer.advance(MOST_MERGES)
    tokenizer, table = trainer.snapshot(), trainer.table
    rules, formula = cast(Bpe, tokenizer).rules, _FORMULAS.get(trainer.settings.score or "")
    start = tokenizer.alphabet.symbols(table.words)

    def text_of(symbol: int) -> str:
        return merged_text(tokenizer, rules, symbol)

    def frame(step: int) -> Frame:
        tokens = rules.apply(start, rules.alphabet_size + step)
        symbols: Counter[int] = Counter()
        pairs: Counter[tuple[int, int]] = Counter()
        for row, times in enumerate(table.counts[:, TRAINING].tolist()):
            word = tokens.rows(row, row + 1).compact().values.tolist()
            for symbol in word:
                symbols[symbol] += times
            for pair in pairwise(word):
                pairs[pair] += times
        total = symbols.total()
        scores = {
            (a, b): formula(count, symbols[a], symbols[b], total) if formula else count
            for (a, b), count in pairs.items()
        }
        words = _words_section(table, tokens, text_of)
        winner = tuple(rules.pairs[step].tolist()) if step < len(rules.pairs) else None
        ranked = sorted(scores, key=lambda pair: (pair != winner, -scores[pair]))
        tied = [pair for pair in ranked if winner and scores[pair] == scores[ranked[0]]]
        rows = []
        for a, b in ranked:
            scored = [f"{symbols[a]:,} · {symbols[b]:,}", score_text(scores[a, b])] * bool(formula)
            outcome = "next" if (a, b) == winner else "tied" if (a, b) in tied else ""
            rows.append((f"{text_of(a)} + {text_of(b)}", f"{pairs[a, b]:,}", *scored, outcome))
        scoring = [("Parts", "000 · 000"), ("Score", "0.00000")] * bool(formula)
        columns = [("Pair", None), ("Count", "Count"), *scoring, ("", "next ")]
        caption = f"After {step} merge{'s' * (step != 1)}. "
        if winner:
            caption += f"Next: {rows[0][0]} → {text_of(rules.alphabet_size + step)}"
            caption += f", which wins a tie of {len(tied)}." if len(tied) > 1 else "."
        else:
            caption += "This view goes no further." if pairs else "No pair is left."
        learned = [text_of(rules.alphabet_size + merge) for merge in reversed(range(step))]
        return Frame(caption, words, Section(columns, rows, range(len(tied))), learned)

    return Walkthrough(len(rules.pairs), frame)


def _walk_rounds(unpruned: Trainer) -> Job[Walkthrough]:
    # A size that leaves room for only a few pieces gives several rounds to watch.
    size = unpruned.snapshot().min_size * 5 // 4
    trainer = UnigramTrainer(unpruned.table, replace(unpruned.settings, vocab_size=size))
    yield from trainer.set_up()
    rounds = [(trainer.snapshot(), trainer.losses())]
    while not trainer.is_finished:
        yield from trainer.advance(1)
        rounds.append((trainer.snapshot(), trainer.losses()))

    def pieces_of(tokenizer: Unigram) -> list[bytes]:
        return [tokenizer.token(token_id).data for token_id in tokenizer.layout.ordinary]

    def frame(step: int) -> Frame:
        tokenizer, losses = rounds[step]
        ids, pieces = tokenizer.layout.ordinary, pieces_of(tokenizer)
        staying = set(pieces_of(rounds[min(step + 1, len(rounds) - 1)][0]))
        order = sorted(
            range(len(pieces)),
            key=lambda n: (pieces[n] in staying, losses.get(pieces[n], math.inf)),
        )
        rows = [
            (
                token_text(tokenizer, ids[number]),
                percent(math.exp(tokenizer.scores[number])),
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
        tokens, _ = tokenizer.split_words(trainer.table.words, None)
        tokens = Ragged(tokenizer.ids_of(tokens.values), tokens.bounds)
        words = _words_section(trainer.table, tokens, lambda each: token_text(tokenizer, each))
        return Frame(caption, words, Section(columns, rows, range(going)))

    return Walkthrough(len(rounds) - 1, frame)


def _loss_text(loss: float | None) -> str:
    return "" if loss is None else "unused" if math.isinf(loss) else score_text(loss)


_WALKS = {"bpe": _walk_merges, "wordpiece": _walk_merges, "unigram": _walk_rounds}
WALKABLE = [name for name, algorithm in ALGORITHMS.items() if algorithm.family in _WALKS]


def compare_units(text: str, sentence: str) -> Job[Section]:
    """One sentence as words, as characters and as subwords, each trained on `text`."""
    columns, splits = [], []
    subwords = {
        "algorithm": "sentencepiece-bpe",
        "byte_fallback": False,
        "vocab_size": len(set(text.lower())) + _COMPARED_MERGES,
    }
    kinds: dict[str, dict[str, Any]] = {
        "Words": {"algorithm": "word"},
        "Characters": {"algorithm": "char"},
        "Subwords": subwords,
    }
    for title, options in kinds.items():
        settings = Settings.from_options(lowercase=True, min_frequency=1, **options)
        tokenizer = yield from train(blocks_of(text.splitlines()), settings, threads=1)
        ids = tokenizer.encode(sentence).ids
        columns.append((title, None))
        summary = [
            f"{tokenizer.vocab_size} in the vocabulary",
            f"{len(ids)} tokens",
            f"{ids.count(tokenizer.unknown_id or 0)} unknown",
        ]
        splits.append(summary + [token_text(tokenizer, token_id) for token_id in ids])
    return Section(columns, list(zip_longest(*splits, fillvalue="")), range(3))
