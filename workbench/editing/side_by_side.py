"""These tables set an adapted tokenizer beside its parent."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.reports.units import ID
from workbench.tokenizer.display import TOKEN, split_text, token_text
from workbench.tokenizer.id_map import IdMap
from workbench.tokenizer.tokenizer import Tokenizer

_LONGEST_SPLIT = 40


def changed_splits(before: Tokenizer, after: Tokenizer, lines: Sequence[str]) -> Table:
    """Return a row for each distinct word of the lines that is split in another way."""
    new_ids, pairs = cast(IdMap, after.id_map).new_ids, dict[tuple[str, str], None]()
    for line in lines:
        sides = before.encode(line), after.encode(line)
        old, new = ({end: at for at, (_, end) in enumerate(it.offsets, start=1)} for it in sides)
        # Where both end a token at the end of a word, the two splits are in step again.
        ends = (it for it in sorted(old.keys() & new) if not line[it : it + 1].isalnum())
        cuts = [(0, 0), *((old[it], new[it]) for it in ends), (len(sides[0]), len(sides[1]))]
        for (old_start, new_start), (old_end, new_end) in pairwise(cuts):
            was, now = sides[0].ids[old_start:old_end], sides[1].ids[new_start:new_end]
            if new_ids[was].tolist() != now:
                pairs[_split(before, was), _split(after, now)] = None
    columns = [Column(it.lower(), it, style="tokens") for it in ("Before", "After")]
    return Table("Changed splits", columns, [*pairs])


def changed_tokens(before: Tokenizer, after: Tokenizer) -> Table:
    """Return a row for each token that is new or renamed, and then for each that is removed."""
    id_map, old, new = cast(IdMap, after.id_map), before.vocabulary, after.vocabulary
    new_ids = id_map.new_ids
    is_added = ~np.isin(np.arange(after.vocab_size), new_ids)
    is_renamed = np.zeros(after.vocab_size, np.bool)
    is_renamed[[at for text, at in new.added_ids.items() if text not in old.added_ids]] = True
    present, removed = np.flatnonzero(is_added | is_renamed), np.flatnonzero(new_ids < 0)

    def row(at: int) -> Row:
        if at >= len(present):
            return (
                "Removed",
                (old_id := int(removed[at - len(present)])),
                token_text(old, old_id),
                "",
            )
        new_id = int(present[at])
        start, end = id_map.rows.bounds[new_id : new_id + 2]
        spelled = _split(before, id_map.rows.values[start:end].tolist())
        return "Added" if is_added[new_id] else "Renamed", new_id, token_text(new, new_id), spelled

    columns = [
        Column("change", "Change", width="Renamed "),
        Column("id", "Id", ID, "A removed token has its old id here.", width="000,000"),
        TOKEN,
        Column(
            "was",
            "Was",
            description="The old tokens from which its embedding is made.",
            style="tokens",
        ),
    ]
    return Table("Changed tokens", columns, LazyRows(range(len(present) + len(removed)), row))


def _split(tokenizer: Tokenizer, ids: Sequence[int]) -> str:
    return split_text(tokenizer.vocabulary, ids[:_LONGEST_SPLIT])
