"""This module lists each token's text, kind, score, script and use in a corpus."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.reports.units import COUNT, ID, SCORE, SHARE
from workbench.text import neighbours, unicode
from workbench.text.ragged import Ragged
from workbench.text.scripts import SCRIPTS
from workbench.tokenizer.display import token_text
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind

KINDS = tuple(kind.value for kind in Kind)
SCRIPT_NAMES = ("", *(name.replace("_", " ") for name in SCRIPTS), "Mixed")
SCRIPT_TITLES = ("No letters", *SCRIPT_NAMES[1:])
COLUMNS = (
    Column("id", "Id", ID),
    Column("token", "Token"),
    Column("bytes", "Bytes"),
    Column("kind", "Kind", width="unknown"),
    Column("count", "Count", COUNT),
    Column("score", "Score", SCORE),
    Column("script", "Script", width="Devanagari"),
)
_SHOWN_BYTES = 40


@dataclass(frozen=True)
class VocabularyListing:
    """A listed vocabulary has an array for each fact about the tokens, indexed by id."""

    tokenizer: Tokenizer
    data: Ragged
    marks: NDArray[np.bool]
    """Two rows: whether a token continues a word, and whether it ends one."""
    kinds: Int64s
    """Each token's place in `KINDS`."""
    scripts: Int64s
    """Each token's place in `SCRIPT_NAMES`, by its letters."""
    scores: Floats
    """Each token's score, or NaN if it has none."""
    counts: Int64s | None
    """How often each token occurs in a corpus, or None if there is no corpus."""

    def table(self, ids: NDArray[np.intp]) -> Table:
        """Return a row for each of the ids, which is worked out only when it is read."""
        return Table("Vocabulary", COLUMNS, LazyRows(ids, self._row))

    def by_script(self) -> Table:
        """Return how many tokens each script has, the most first, and their share of the use."""
        sizes = np.bincount(self.scripts)
        use = None if self.counts is None else np.bincount(self.scripts, self.counts)
        rows: list[Row] = [("All", len(self.scripts), None)]
        for at in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
            share = None if use is None else float(use[at] / max(use.sum(), 1))
            rows.append((SCRIPT_TITLES[at], int(sizes[at]), share))
        columns = [Column("script", "Script"), Column("tokens", "Tokens", COUNT, width="000,000")]
        return Table("Tokens by script", [*columns, Column("use", "Use", SHARE)], rows)

    def _row(self, at: int) -> Row:
        data = self.data.rows(at, at + 1).compact().values[:_SHOWN_BYTES].tobytes().hex(" ").upper()
        count = None if self.counts is None else int(self.counts[at])
        score = None if np.isnan(self.scores[at]) else float(self.scores[at])
        kind, script = KINDS[self.kinds[at]], SCRIPT_NAMES[self.scripts[at]]
        return at, token_text(self.tokenizer.vocabulary, at), data, kind, count, score, script

    def order_by(self, column: str) -> NDArray[np.intp]:
        """Return the ids in the ascending order of the column that has this key."""
        if column in ("token", "bytes"):
            text, bounds = self.data.values.tobytes(), self.data.bounds.tolist()
            # Sorting fixed-width keys leaves the GIL free, and tokens seldom agree for longer.
            starts = [text[start : min(end, start + 32)] for start, end in pairwise(bounds)]
            keys = np.array(starts, "S32")
            return np.lexsort((keys, self.data.lengths) if column == "bytes" else (keys,))
        values: dict[str, NDArray[np.generic]] = {
            "id": np.arange(len(self.kinds)),
            "kind": np.array(KINDS)[self.kinds],
            "script": np.array(SCRIPT_NAMES)[self.scripts],
            "score": np.nan_to_num(self.scores, nan=-np.inf),
            "count": self.kinds * 0 if self.counts is None else self.counts,
        }
        return np.argsort(values[column], kind="stable")


def describe(
    tokenizer: Tokenizer, counts: Int64s | None, ids: Int32s | None = None
) -> Job[VocabularyListing]:
    """List all ids, with each one's count in a corpus if `counts` is given, or else only `ids`."""
    yield Progress("Listing the vocabulary")
    tokens = tokenizer.vocabulary
    ids = np.arange(tokens.size, dtype=np.int32) if ids is None else ids
    data, *marks = tokens.spell(ids)
    kinds = np.full(len(ids), KINDS.index(Kind.ORDINARY.value))
    kinds[np.isin(ids, tokenizer.vocabulary.byte_ids)] = KINDS.index(Kind.BYTE.value)
    for row in np.flatnonzero(tokens.numbers_of(ids) < 0):
        kinds[row] = KINDS.index(tokens.token(ids[row]).kind.value)
    scripts = np.where(kinds == KINDS.index(Kind.ORDINARY.value), _scripts(data), 0)
    scores = np.append(tokenizer.history.scores, np.nan)[tokens.numbers_of(ids)]
    return VocabularyListing(tokenizer, data, np.array(marks), kinds, scripts, scores, counts)


def _scripts(data: Ragged) -> Int64s:
    # A NUL after each token keeps the parts of characters in its neighbours from joining.
    ends = data.bounds[1:] + np.arange(len(data))
    joined = np.insert(data.values, data.bounds[1:], 0)
    joined[joined == 0] = ord(" ")
    joined[ends] = 0
    codes = unicode.code_points(joined.tobytes().decode(errors="replace"))
    starts = np.append(0, np.flatnonzero(codes == 0)[:-1] + 1)
    scripts = neighbours.script_numbers()[codes].astype(np.int64)
    highest = np.maximum.reduceat(scripts, starts)
    lowest = np.minimum.reduceat(np.where(scripts > 0, scripts, len(SCRIPT_NAMES)), starts)
    return np.where(lowest < highest, len(SCRIPT_NAMES) - 1, highest)
