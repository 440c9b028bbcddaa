"""Long work is a generator: it yields progress, and closing it cancels it."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float | None = None
    """How much of the stage is done, if that is known."""


Job: TypeAlias = Generator[Progress, None, T]


def finish(job: Job[T], report: Callable[[Progress], object] = lambda _: None) -> T:
    """Run a job to its end. If `report` raises, the job is closed and cleans up."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            report(progress)


def relabelled(job: Job[T], progress: Progress) -> Job[T]:
    """For one small part of a larger job, whose own stages would only flicker."""
    with closing(job):
        while True:
            try:
                next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            yield progress
