"""These functions share work among threads, each of which has a state of its own."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from queue import SimpleQueue
from threading import Event
from typing import TypeVar

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress

MOST_THREADS = 8
"""The default limit on threads. Each has its own word table, and one reader cannot feed more."""

_POLL_SECONDS = 0.05

State = TypeVar("State")
Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(wanted: int | None = None) -> int:
    """Return `wanted` if it is valid, or by default one thread per core up to `MOST_THREADS`."""
    if wanted is not None and not 1 <= wanted <= 256:
        raise WorkbenchError(f"The number of threads must be 1 to 256, not {wanted}.")
    return wanted or min(os.cpu_count() or 1, MOST_THREADS)


def map_in_order(
    work: Callable[[State, Item], Result], items: Iterable[Item], states: Sequence[State]
) -> Generator[tuple[Item, Result | None], None, None]:
    """Run `work` on each item in threads, and yield each item with its result, in order.

    Each call has one of `states` to itself. While a result is slow to come, its item is also
    yielded with None, so that the caller can report progress or stop. An only item is worked on in
    the calling thread, and so is yielded just once.
    """
    items = iter(items)
    first = [*islice(items, 2)]
    if len(first) < 2:
        # One item has nothing to share, and starting a thread takes longer than most small jobs.
        yield from ((item, work(states[0], item)) for item in first)
        return
    idle: SimpleQueue[State] = SimpleQueue()
    for state in states:
        idle.put(state)

    def run(item: Item) -> Result:
        state = idle.get()
        try:
            return work(state, item)
        finally:
            idle.put(state)

    def deliver(most_pending: int) -> Generator[tuple[Item, Result | None], None, None]:
        while len(pending) > most_pending:
            item, future = pending.popleft()
            while not wait([future], _POLL_SECONDS).done:
                yield item, None
            yield item, future.result()

    pending: deque[tuple[Item, Future[Result]]] = deque()
    pool = ThreadPoolExecutor(len(states), thread_name_prefix="batch")
    try:
        for item in chain(first, items):
            pending.append((item, pool.submit(run, item)))
            yield from deliver(2 * len(states))
        yield from deliver(0)
    finally:
        pool.shutdown(cancel_futures=True)


def map_in_lanes(
    work: Callable[[State, Item], Result],
    items: Sequence[Item],
    states: Sequence[State],
    progress: Progress,
) -> Job[list[Result]]:
    """Run `work` on each item in threads, and return the results in order.

    Item `i` always gets the state `i % len(states)`, so sums in the states do not depend on timing.
    """
    if len(items) < 2:
        yield progress
        return [work(states[0], item) for item in items]
    is_closed = Event()

    def run(lane: int) -> list[Result]:
        own = items[lane :: len(states)]
        return [work(states[lane], item) for item in own if not is_closed.is_set()]

    with ThreadPoolExecutor(thread_count(), thread_name_prefix="lane") as pool:
        try:
            lanes = [pool.submit(run, lane) for lane in range(min(len(states), len(items)))]
            yield progress
            while wait(lanes, _POLL_SECONDS).not_done:
                yield progress
        finally:
            is_closed.set()
    results = [iter(lane.result()) for lane in lanes]
    return [next(results[at % len(states)]) for at in range(len(items))]


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> Job[list[Result]]:
    """Run stateless `work` on each item in threads, and return the results in order."""
    return map_in_lanes(lambda _, item: work(item), items, range(thread_count()), progress)
