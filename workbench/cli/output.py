"""Results go to standard output, and remarks to standard error."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

from workbench.base.errors import require_new_file
from workbench.reports import renderers
from workbench.reports.table import Table, figure_list

if TYPE_CHECKING:
    from workbench.corpus.sources import Files


def remark(text: str) -> None:
    """Print a remark on standard error."""
    print(text, file=sys.stderr)


def warn(*warnings: str | None) -> None:
    """Print each warning that is not empty as a remark."""
    for warning in filter(None, warnings):
        remark(f"Warning: {warning}")


def remark_on_reading(files: "Files") -> None:
    """Say how files were read, unless there is nothing unusual to say."""
    if not files.report.is_plain:
        remark(str(files.report))


def remark_on_chat(preview: str) -> None:
    """Show what a chat template writes."""
    remark(f"The chat template writes:\n{indent(preview, '    ').rstrip()}")


def show(figures: Mapping[str, Any], *tables: Table, as_json: bool) -> None:
    """Print a result: its figures as JSON, or else its tables, or a list of the figures."""
    if as_json:
        print(renderers.as_json(figures))
    else:
        print(*map(renderers.as_text, tables or [figure_list("", figures)]), sep="\n\n")


def require_reports(
    targets: Sequence[Path] | None,
    inputs: Sequence[Path | str],
    overwrite: bool,
    suffixes: Sequence[str],
) -> None:
    """Refuse, before the work starts, a report that could not or should not be written."""
    from workbench.reports.document import suffix_of

    for target in targets or ():
        suffix_of(target, suffixes)
        require_new_file(target, inputs, overwrite)
