"""Morpheme scores say how well a tokenizer's cuts agree with those of a linguist."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from workbench.analysis.vocabulary.differences import splits_of
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.corpus.reading import Reading
from workbench.corpus.sources import Files
from workbench.reports.table import Column, Table
from workbench.reports.units import COUNT, RATIO
from workbench.text.blocks import DOCUMENT_END
from workbench.tokenizer.tokenizer import Tokenizer

Gold = list[tuple[str, set[int]]]
"""Words, each with the places between its morphs."""
_WORDS_PER_STEP = 5000


class MorphemeScores(NamedTuple):
    """One tokenizer's inner boundaries against the gold ones, pooled over the words."""

    tokenizer: str
    words: int
    precision: float
    recall: float
    f1: float


def read_gold(path: Path, encoding: str = "utf-8") -> Gold:
    """Read lines such as “unkind⇥un @@kind”. A word whose morphs do not spell it is left out."""
    blocks = Files(path, Reading(encoding=encoding, file_type="text"))
    text = b"".join(block.data for block in blocks).replace(DOCUMENT_END, b"\n").decode()
    gold = []
    for line in text.split("\n"):
        word, morphs, *_ = [*map(_unquoted, line.strip().split("\t")), ""]
        if word and "".join(parts := morphs.split(" @@")) == word:
            gold.append((word, set(accumulate(map(len, parts))) - {0, len(word)}))
    if not any(cuts for _, cuts in gold):
        raise WorkbenchError(
            f"{path} has no word that is cut into morphs. Each line needs a word, a tab, and the "
            "word's morphs joined by “ @@”, such as “un @@kind”."
        )
    return gold


def _unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting. A lone quotation mark in a word is text."""
    text = cell.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return text[1:-1].replace('""', '"') if is_quoted else text


def score(name: str, tokenizer: Tokenizer, gold: Gold) -> Job[MorphemeScores]:
    """Encode each word as after a space, and compare the cuts inside it with the gold ones."""
    right = made = 0
    for start in range(0, len(gold), _WORDS_PER_STEP):
        yield Progress("Splitting words", start / len(gold))
        part = gold[start : start + _WORDS_PER_STEP]
        splits = splits_of(tokenizer, [word for word, _ in part])
        for (word, wanted), (_, starts) in zip(part, splits, strict=True):
            cuts = {at for at in starts if 0 < at < len(word)}
            right, made = right + len(cuts & wanted), made + len(cuts)
    needed = sum(len(cuts) for _, cuts in gold)
    return MorphemeScores(
        name, len(gold), right / max(made, 1), right / needed, 2 * right / (made + needed)
    )


def morpheme_table(scores: Sequence[MorphemeScores]) -> Table:
    """Return a row for each tokenizer, with the highest F1 marked."""
    columns = [Column("tokenizer", "Tokenizer"), Column("words", "Words", COUNT)]
    columns += [Column(key, key.capitalize(), RATIO) for key in ("precision", "recall", "f1")]
    highest = max((it.f1 for it in scores), default=0)
    best = [(row, 4) for row, it in enumerate(scores) if it.f1 == highest and scores[1:]]
    note = "Cuts inside words, against the gold file's. Recall alone rewards cutting everywhere."
    return Table("Morpheme boundaries", columns, scores, notes=[note], best=best)
