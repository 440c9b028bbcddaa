"""Parquet."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow import parquet

from workbench.corpus.columns import choose_column
from workbench.corpus.decoding import MARKING
from workbench.corpus.open_file import Cells, OpenFile
from workbench.errors import WorkbenchError

_ROWS_PER_BATCH = 256
_BUFFER_BYTES = 1 << 20


def read_cells(file: OpenFile, _: str) -> Cells:
    file.row_noun = "row"
    with ExitStack() as stack:
        stream = file.raw
        # The index is at the end, so what is packed or piped must be laid out first.
        if file.unpacked is not file.raw or not stream.seekable():
            stream = stack.enter_context(TemporaryFile())
            for chunk in file.chunks():
                stream.write(chunk)
                yield 0, None
        number = 0
        try:
            for number, cell in enumerate(_column(file, stream), start=1):
                yield number, (cell or b"").decode(errors=MARKING)
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            place = f" after row {number:,}" if number else ""
            raise WorkbenchError(
                f"{file.name} is not Parquet, or is damaged or cut short{place}: "
                f"{str(error).strip()}"
            ) from error


def _column(file: OpenFile, stream: BinaryIO) -> Iterator[bytes | None]:
    table = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    fields = [leaf for field in table.schema_arrow for leaf in _leaves(field)]
    field = fields[
        choose_column(file, [f.name for f in fields], [_is_text(f.type) for f in fields])
    ]
    if pa.types.is_nested(field.type):
        raise WorkbenchError(f"The column “{field.name}” of {file.name} holds lists, not text.")
    for batch in table.iter_batches(_ROWS_PER_BATCH, columns=[field.name], use_threads=False):
        cells = batch.column(0)
        while pa.types.is_struct(cells.type):
            cells = cells.flatten()[0]
        if not _is_text(cells.type) and "binary" not in str(cells.type):
            cells = cells.cast(pa.large_string())
        yield from cells.cast(pa.large_binary()).to_pylist()


def _leaves(field: Any) -> list[Any]:
    """Those of a structure go by names such as translation.en."""
    if not pa.types.is_struct(field.type):
        return [field]
    return [leaf for inner in field.flatten() for leaf in _leaves(inner)]


def _is_text(kind: Any) -> bool:
    values = kind.value_type if pa.types.is_dictionary(kind) else kind
    return values in (pa.string(), pa.large_string(), pa.string_view())
