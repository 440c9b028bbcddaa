"""Sources are mixed by their shares of the bytes. None is repeated: the others give samples."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.wording import percentage
from workbench.corpus.sampling import SMALLEST_BYTES, Sampling
from workbench.corpus.sources import Files, text_bytes
from workbench.tokenizer.record import Role, Source
from workbench.training.plan import Plan

_TOLERANCE = 0.011
"""Shares may miss 100% by this much, as three of 33% do."""


def completed_shares(sources: Sequence[Source]) -> list[float]:
    """Return each source's share. Those without one divide what is left equally."""
    stated, open_ones = (
        sum(it.share or 0 for it in sources),
        sum(it.share is None for it in sources),
    )
    if any(it.weight != 1 for it in sources):
        raise WorkbenchError("Give the sources either shares or weights.")
    if (stated >= 1) if open_ones else (abs(stated - 1) > _TOLERANCE):
        rest = ", which leaves nothing for the other text" if open_ones else ", and not to 100%"
        raise WorkbenchError(f"The shares add up to {percentage(stated)}{rest}.")
    shares = [it.share or (1 - stated) / open_ones for it in sources]
    return [share / sum(shares) for share in shares]


def sample_sizes(sizes: Sequence[int], shares: Sequence[float]) -> list[int]:
    """Return how many bytes each source gives to the largest mix that repeats nothing.

    >>> sample_sizes([600, 1000], [0.75, 0.25])
    [600, 200]
    """
    total = min(size / share for size, share in zip(sizes, shares, strict=True))
    return [round(total * share) for share in shares]


def mixed(plan: Plan) -> Job[Plan]:
    """Return the plan with samples in place of shares. The scarcest source is read whole."""
    training = plan.having(Role.TRAINING)
    if all(it.share is None for it in training):
        return plan
    if plan.settings.word_counts:
        raise WorkbenchError("Word counts cannot be mixed by shares of the bytes. Give weights.")
    shares, sizes = completed_shares(training), []
    for source in training:
        sizes.append((yield from _size_of(source)))
    sources = []
    for source, size, wanted in zip(training, sizes, sample_sizes(sizes, shares), strict=True):
        if wanted < SMALLEST_BYTES:
            raise WorkbenchError(f"The mix would have only {wanted} bytes of “{source.name}”.")
        if wanted < size:
            reading = replace(source.reading, sample=wanted)
            source = replace(source, reading=reading, sha256="" if source.files else source.sha256)
        sources.append(replace(source, share=None))
    return replace(
        plan, sources=(*sources, *(it for it in plan.sources if it.role != Role.TRAINING))
    )


def _size_of(source: Source) -> Job[int]:
    sampling, size = Sampling.from_options(source.reading.sample, source.reading.seed), source.bytes
    if "-" in source.files or not (source.files or source.sha256):
        raise WorkbenchError("A mix reads each source twice, so it needs files or corpora.")
    if source.files:
        size = 0
        for block in Files(source.files, replace(source.reading, sample=None, seed=None)).parts():
            size += text_bytes(block.data)
            yield Progress("Measuring the sources", block.fraction)
    return min(size, sampling.size) if sampling else size
