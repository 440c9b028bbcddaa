"""This module counts words on a Dask cluster, whose workers need this package but no corpus."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Progress
from workbench.base.version import VERSION
from workbench.text.batches import Batch
from workbench.text.blocks import in_groups
from workbench.text.counting.tally import STAGE, Tally, TallyCounts
from workbench.text.pipeline import Pipeline

CONNECTION_SECONDS = 10
SHARD_BYTES = 6 << 20
"""The size of a task's text. One batch more is still below the size at which Dask warns."""

Shard = list[tuple[int, Batch]]
Step = tuple[TallyCounts | None, Progress]


def count_shard(shard: Shard, pipeline: Pipeline, version: str) -> TallyCounts:
    """Count one shard's words on a worker, which must have the client's `version`."""
    if version != VERSION:
        raise WorkbenchError(f"A worker has version {VERSION} of this program, not {version}.")
    tally = Tally()
    for number, batch in shard:
        tally.add_batch(batch, number, pipeline)
    return tally.as_counts()


def count_shards(
    address: str, numbered: Iterable[tuple[int, Batch]], pipeline: Pipeline
) -> Generator[Step, None, None]:
    """Yield each shard's counts as they arrive, and None while waiting, each with the progress.

    A shard travels inside its task, so the scheduler can hand it out again if a worker dies.
    """
    try:
        dask: Any = import_module("distributed")
    except ImportError as error:
        advice = "Install this program with its extra: pip install '.[cluster]'."
        raise WorkbenchError(f"Counting on a cluster needs Dask. {advice}") from error
    pending: set[Any] = set()

    def collect(spare: int, fraction: float | None) -> Iterator[Step]:
        """Yield results until at most `spare` tasks are pending per thread of the cluster."""
        while len(pending) > spare * (threads := sum(client.nthreads().values())):
            time.sleep(0.02)
            for future in [each for each in pending if each.done()]:
                # A result that died with its worker is counted again, and waited for again.
                with suppress(TimeoutError):
                    yield future.result(timeout=1), Progress(STAGE, fraction)
                    pending.remove(future)
            yield None, Progress(STAGE if threads else "Waiting for a worker", fraction)

    try:
        with dask.Client(address, timeout=CONNECTION_SECONDS, set_as_default=False) as client:
            for shard in in_groups(numbered, lambda it: len(it[1].data), SHARD_BYTES, most=256):
                pending.add(client.submit(count_shard, shard, pipeline, VERSION, pure=False))
                yield from collect(2, shard[-1][1].fraction)
            yield from collect(0, 1)
    except WorkbenchError:
        raise
    # Dask passes on whatever fails in a worker or on the way there.
    except Exception as error:
        raise WorkbenchError(f"The Dask cluster at {address} cannot count: {error}") from error
