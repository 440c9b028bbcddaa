"""One text's tokens, arranged for display."""

from dataclasses import dataclass

import numpy as np

from workbench.analysis.evaluation import Evaluation
from workbench.corpus.statistics import Meter
from workbench.kernels import Int32s, Int64s
from workbench.models.tokenizer import Tokenizer
from workbench.text.blocks import join_documents


@dataclass(frozen=True)
class Segmentation:
    tokenizer: Tokenizer
    text: str
    ids: Int32s
    offsets: Int64s
    """Each token's (start, end) in code points."""
    evaluation: Evaluation
    is_exact: bool
    """Whether the ids decode to the text."""

    def groups(self) -> Int64s:
        """The bounds, in tokens, of the smallest groups that share no character with another."""
        starts_group = np.ones(len(self.ids) + 1, np.bool)
        starts_group[1:-1] = self.offsets[1:, 0] >= self.offsets[:-1, 1]
        return np.flatnonzero(starts_group)


def segment(tokenizer: Tokenizer, text: str) -> Segmentation:
    encoding = tokenizer.encode(text)
    meter = Meter()
    meter.add(join_documents([text]))
    return Segmentation(
        tokenizer,
        text,
        encoding.id_array,
        encoding.offset_array,
        Evaluation.of(meter.totals, len(encoding)),
        is_exact=tokenizer.decode(encoding.id_array) == text,
    )
