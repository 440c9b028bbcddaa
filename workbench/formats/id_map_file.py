"""id_map.json lies beside the export of a tokenizer that has a parent."""

import itertools
import json
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.formats.source import read_text
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.id_map import IdMap, Parent

FILE_NAME = "id_map.json"


class _Document(msgspec.Struct):
    old_size: int
    sources: list[list[int]]
    parent: str = "its parent"


def contents_of(parent: Parent) -> str:
    """Return the text of the file."""
    document = _Document(parent.id_map.old_size, parent.id_map.sources, parent.name)
    return json.dumps(msgspec.structs.asdict(document), separators=(",", ":")) + "\n"


def parent_beside(main: Path, size: int) -> Parent | None:
    """Return what the file beside a tokenizer says, unless it cannot be about one of this size."""
    with suppress(WorkbenchError, msgspec.MsgspecError, OverflowError):
        document = msgspec.json.decode(read_text(main.with_name(FILE_NAME)), type=_Document)
        if len(document.sources) == size:
            ids = np.array([*itertools.chain(*document.sources)], np.int32)
            bounds = bounds_of(np.array([*map(len, document.sources)], np.int64))
            return Parent(document.parent, IdMap(document.old_size, Ragged(ids, bounds)))
    return None
