"""The lessons train on a small text, and show each step."""

from itertools import zip_longest
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.corpus.sources import blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.families.trainer import Lesson
from workbench.reports.table import Column, Table
from workbench.tokenizer.display import token_text
from workbench.training.run import prepare, train

LARGEST_CORPUS = 20_000
"""The most characters that a lesson takes."""
_AS_TAUGHT: dict[str, Any] = {
    "min_frequency": 1,
    "score": "ratio",
    "character_coverage": 1.0,
    # Fallback bytes would fill the tables.
    "byte_fallback": False,
}
_COMPARED_MERGES = 50

WALKABLE = [name for name, algorithm in ALGORITHMS.items() if algorithm.has_lesson]


def walk_through(text: str, options: dict[str, Any]) -> Job[Lesson]:
    """Train on the lines of `text` with the options as textbooks have them, and show each step."""
    if len(text) > LARGEST_CORPUS:
        raise WorkbenchError(
            f"This view takes up to {LARGEST_CORPUS:,} characters. Add a larger text as a corpus."
        )
    algorithm = ALGORITHMS[options["algorithm"]]
    defaults = {name: value for name, value in _AS_TAUGHT.items() if name in algorithm.options}
    settings = Settings.from_options(vocab_size=3 * LARGEST_CORPUS, **defaults | options)
    trainer = yield from prepare(blocks_of(text.splitlines()), settings, threads=1)
    return (yield from trainer.lesson())


def compare_units(text: str, sentence: str) -> Job[Table]:
    """Split one sentence as words, as characters and as subwords, each trained on `text`."""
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
        columns.append(Column(title.lower(), title))
        summary = [
            f"{tokenizer.vocab_size} in the vocabulary",
            f"{len(ids)} tokens",
            f"{ids.count(tokenizer.vocabulary.unknown_id or 0)} unknown",
        ]
        splits.append(summary + [token_text(tokenizer.vocabulary, token_id) for token_id in ids])
    return Table("Units", columns, list(zip_longest(*splits, fillvalue="")), range(3))
