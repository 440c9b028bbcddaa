"""This module shows a job's progress as a bar in a terminal or a notebook."""

from workbench.base.jobs import Job, Progress, T, finish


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
