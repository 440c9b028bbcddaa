"""Long work is a generator: it yields progress, and closing it cancels it.

`finish` runs one to its end, and `finish_with_bar` also shows its progress in the terminal.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Step = TypeVar("Step")


@dataclass(frozen=True)
class Progress:
    """A job yields this to name its current stage and say how far that has come."""

    stage: str
    fraction: float | None = None
    """The share of the stage that is done, from 0 to 1, or None if that is unknown."""


Job: TypeAlias = Generator[Progress, None, T]


def finish(job: Job[T], report: Callable[[Progress], object] = lambda _: None) -> T:
    """Run a job to its end and return its result.

    `report` is called with each `Progress`. If it raises, the job is closed and cleans up.

    >>> def add(numbers):
    ...     yield Progress("Adding")
    ...     return sum(numbers)
    >>> finish(add([1, 2]), print)
    Progress(stage='Adding', fraction=None)
    3
    """
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            report(progress)


def relabelled(job: Generator[object, None, T], progress: Step) -> Generator[Step, None, T]:
    """Run `job`, but yield `progress` in place of each of its own reports.

    Use it for a small part of a larger job, whose own stages would only flicker.
    """
    with closing(job):
        while True:
            try:
                next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            yield progress


def finish_with_bar(job: Job[T], *, show: bool = True) -> T:
    """Run a job, with a bar on standard error if that is a terminal or a notebook."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    if not (show and (console.is_terminal or console.is_jupyter)):
        return finish(job)

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    stage = "Starting"
    bar = display.add_task(stage, total=None)

    def report(progress: Progress) -> None:
        nonlocal stage, bar
        if progress.stage != stage:
            stage = progress.stage
            display.remove_task(bar)
            bar = display.add_task(stage, total=None if progress.fraction is None else 1)
        display.update(bar, completed=progress.fraction)

    with display:
        return finish(job, report)
