"""This module counts a corpus's words in one pass, by summing a tally from each worker."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.text.batches import NO_HELD_OUT, Batch, batches
from workbench.text.blocks import Block
from workbench.text.counting import cluster
from workbench.text.counting.tally import STAGE, Tally
from workbench.text.counting.word_counts import counted_words
from workbench.text.counting.word_table import WordTable
from workbench.text.overlap import Overlap
from workbench.text.passages import HeldOut
from workbench.text.pipeline import Pipeline
from workbench.text.sample import Sample
from workbench.text.threads import map_in_order, thread_count

Watch = Callable[[Sequence[Tally], float | None], object]
"""A callback that gets the tallies so far and the share read. It may raise to stop the count."""


def count_words(
    blocks: Iterable[Block],
    pipeline: Pipeline,
    *,
    held_out: HeldOut = NO_HELD_OUT,
    word_counts: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    watch: Watch = lambda *_: None,
) -> Job[WordTable]:
    r"""Split a corpus into words with `pipeline`, and return how often each distinct word occurs.

    With `word_counts`, each line of the corpus is a word and its count. With `scheduler`, the Dask
    cluster at that address does the counting.

    >>> from workbench.base.jobs import finish
    >>> from workbench.text.splits import pattern_for
    >>> pipeline = Pipeline.of(pattern_for("gpt2"))
    >>> table = finish(count_words([Block(b"a cat a cat\xff")], pipeline))
    >>> table.words.texts(), table.counts[:, 0].tolist()
    (['a', ' cat', ' a'], [1, 2, 1])
    """
    threads = thread_count(threads)
    if word_counts:
        # In running text a word follows a space. The other pipelines add or drop it themselves.
        parts = counted_words(blocks, after_space=pipeline.spaces == "kept")
    else:
        parts = batches(blocks, pipeline, held_out)
    sample, overlap = Sample(), Overlap()
    numbered = enumerate(sample.watch(overlap.watch(parts) if held_out.share else parts))
    if scheduler is None:
        threads = threads if pipeline.is_compiled else 1
        total = yield from _in_threads(numbered, pipeline, threads, watch)
    else:
        total = Tally()
        with closing(cluster.count_shards(scheduler, numbered, pipeline)) as shards:
            for counts, progress in shards:
                yield from total.add(counts, progress.fraction) if counts else [progress]
                watch([total], progress.fraction)
    table = replace(total.table(sample.data), overlap=overlap.share)
    if not any(side.bytes for side in table.totals):
        raise WorkbenchError("The corpus is empty: it has no text.")
    return table


def _in_threads(
    numbered: Iterator[tuple[int, Batch]], pipeline: Pipeline, threads: int, watch: Watch
) -> Job[Tally]:
    def count(tally: Tally, item: tuple[int, Batch]) -> None:
        tally.add_batch(item[1], item[0], pipeline)

    tallies = [Tally() for _ in range(threads)]
    with closing(map_in_order(count, numbered, tallies)) as done:
        for (_, batch), _ in done:
            watch(tallies, batch.fraction)
            yield Progress(STAGE, batch.fraction)
    while len(tallies) > 1:
        yield from tallies[0].add(tallies.pop().as_counts(), 1)
    return tallies[0]
