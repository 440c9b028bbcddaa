"""This module arranges one text's tokens for display."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import regex

from workbench.analysis.metrics.evaluation import Evaluation
from workbench.base.kernels import Int32s, Int64s
from workbench.text.blocks import join_documents
from workbench.text.ragged import Ragged
from workbench.text.totals import Meter
from workbench.tokenizer.display import Explanation
from workbench.tokenizer.fidelity import Fidelity
from workbench.tokenizer.tokenizer import Tokenizer

LONGEST_SHOWN = 100_000
"""The most characters of a pasted text that are shown. The figures cover the rest too."""
_STAGED = 32
"""The most characters whose stages are shown."""


@dataclass(frozen=True)
class Segmentation:
    """A segmentation holds a text with its tokens and its figures."""

    tokenizer: Tokenizer
    text: str
    ids: Int32s
    offsets: Int64s
    """Each token's (start, end) in code points."""
    evaluation: Evaluation
    is_exact: bool
    """Whether the ids decode to the text."""
    groups: Int64s
    """The bounds of the groups of tokens that are drawn as one, such as é's two bytes, or कि."""
    probabilities: tuple[float, ...]
    """The probabilities of the best splits, if those were asked for."""


def segment(tokenizer: Tokenizer, text: str, options: Mapping[str, Any] = {}) -> Segmentation:
    """Encode a text for display.

    `options` are those of `encode`, or `nbest` with the `rank` of the split to show.
    """
    probabilities: tuple[float, ...] = ()
    if "nbest" in options:
        encodings, probabilities = zip(*tokenizer.nbest(text, options["nbest"]), strict=True)
        encoding = encodings[min(options.get("rank", 0), len(encodings) - 1)]
    else:
        encoding = tokenizer.encode(text, **options)
    unknown = int(np.count_nonzero(encoding.id_array == tokenizer.vocabulary.unknown_id))
    meter = Meter()
    meter.add(data := join_documents([text]))
    fidelity = Fidelity(tokenizer.engine)
    is_exact = fidelity.add(data, Ragged(encoding.id_array, np.array([0, len(encoding)])))
    return Segmentation(
        tokenizer,
        text,
        encoding.id_array,
        encoding.span_array,
        Evaluation.of(meter.totals, len(encoding), unknown, fidelity.flag),
        is_exact=is_exact,
        groups=_groups(text, encoding.span_array),
        probabilities=probabilities,
    )


def explain_with_stages(tokenizer: Tokenizer, text: str, position: int) -> Explanation | None:
    """Explain the word at a code point, and show the stages of the text that it is in.

    That text reaches to the nearest spaces, or is the whole line if that is short.
    """
    if (explanation := tokenizer.engine.explain(text, position)) is None:
        return None
    before = text[max(position - _STAGED, 0) : position].rpartition("\n")[2]
    after = text[position : position + _STAGED].partition("\n")[0]
    if len(before + after) >= _STAGED:
        before = "".join(before.rpartition(" ")[1:])[-_STAGED // 2 :]
        after = (after[:1] + after[1:].partition(" ")[0])[: _STAGED // 2]
    stages = tokenizer.stages(before + after).table()
    return replace(explanation, tables=[*explanation.tables, stages])


def _groups(text: str, offsets: Int64s) -> Int64s:
    starts_group = np.ones(len(offsets) + 1, np.bool)
    starts_group[1:-1] = offsets[1:, 0] >= offsets[:-1, 1]
    if not text.isascii():
        starts_cluster = np.ones(len(text) + 1, np.bool)
        for cluster in regex.finditer(r"\X", text[:LONGEST_SHOWN]):
            if cluster.end() - cluster.start() > 1:
                starts_cluster[cluster.start() + 1 : cluster.end()] = False
        starts_group[1:-1] &= starts_cluster[offsets[1:, 0]]
    return np.flatnonzero(starts_group)
