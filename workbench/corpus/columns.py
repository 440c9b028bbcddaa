"""Which column of a table holds the text."""

from collections import Counter
from collections.abc import Sequence

from workbench.corpus.open_file import OpenFile
from workbench.corpus.reading import ReadingError
from workbench.wording import listed

USUAL_NAME = "text"


def is_named(name: str, wanted: str | None) -> bool:
    return name.strip().casefold() == (wanted or USUAL_NAME).strip().casefold()


def choose_column(file: OpenFile, names: Sequence[str], has_text: Sequence[bool]) -> int:
    """The one that the user names or numbers, the one called text, or the only one with text."""
    wanted, places = file.reading.column, range(len(names))
    # A column goes by its number where its name would not single it out.
    uses = Counter(names)
    labels = [name if name and uses[name] == 1 else str(at + 1) for at, name in enumerate(names)]
    file.report.columns = labels
    found = [at for at in places if labels[at] == wanted] or [
        at for at in places if is_named(names[at], wanted)
    ]
    if not found and wanted:
        found = [at for at in places if str(at + 1) == wanted.strip()]
    elif not found:
        found = [at for at in places if has_text[at] or len(names) == 1]
    if len(found) == 1:
        label = labels[found[0]]
        shown = f"the column “{label[:60]}”" if label == names[found[0]] else f"column {label}"
        file.report.columns_read[shown] = None
        return found[0]
    if found:
        fault = "several columns that may hold the text"
    else:
        fault = f"no column “{wanted}”" if wanted else "no column of text"
    columns = listed([f"“{label[:60]}”" for label in labels], most=40) or "none"
    raise ReadingError(f"{file.name} has {fault}. Its columns are {columns}.", "column")
