"""Parquet."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any

import pyarrow as pa
from pyarrow import parquet

from workbench.corpus.columns import choose_column
from workbench.corpus.decoding import MARKING
from workbench.corpus.nesting import leaves
from workbench.corpus.open_file import Cells, OpenFile
from workbench.errors import WorkbenchError

_ROWS_PER_BATCH = 256
_BUFFER_BYTES = 1 << 20


def read_cells(file: OpenFile, _: str) -> Cells:
    file.row_noun = "row"
    with ExitStack() as stack:
        stream: IO[bytes] = file.raw
        # The index is at the end, so what is packed or piped must be laid out first.
        if file.unpacked is not file.raw or not stream.seekable():
            stream = stack.enter_context(TemporaryFile())
            for chunk in file.chunks():
                stream.write(chunk)
                yield 0, None
        number = 0
        try:
            for number, cells in enumerate(_column(file, stream), start=1):
                for cell in cells:
                    yield number, cell.decode(errors=MARKING) if isinstance(cell, bytes) else cell
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            place = f" after row {number:,}" if number else ""
            raise WorkbenchError(
                f"{file.name} is not Parquet, or is damaged or cut short{place}: "
                f"{str(error).strip()}"
            ) from error


def _column(file: OpenFile, stream: IO[bytes]) -> Iterator[list[bytes | str]]:
    """Each row's cells, of which a list holds several."""
    table = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    columns = [(top, *leaf) for top in table.schema_arrow for leaf in _leaves(top.name, top.type)]
    names, kinds = [name for _, name, _ in columns], [kind for *_, kind in columns]
    top, name, kind = columns[choose_column(file, names, [*map(_is_text, kinds)])]
    for batch in table.iter_batches(_ROWS_PER_BATCH, columns=[top.name], use_threads=False):
        cells = batch.column(0)
        if pa.types.is_nested(top.type):
            for row in cells.to_pylist():
                found = [cell for at, cell in leaves(row, top.name) if at == name]
                yield ["" if cell is None else str(cell) for cell in found] or [""]
            continue
        if not _is_text(kind) and "binary" not in str(kind):
            cells = cells.cast(pa.large_string())
        # As bytes, so that one row that is not UTF-8 does not fail its whole batch.
        yield from ([cell or b""] for cell in cells.cast(pa.large_binary()).to_pylist())


def _leaves(name: str, kind: Any) -> list[tuple[str, Any]]:
    if pa.types.is_struct(kind):
        return [leaf for inner in kind for leaf in _leaves(f"{name}.{inner.name}", inner.type)]
    is_list = pa.types.is_nested(kind) and hasattr(kind, "value_type")
    return _leaves(name, kind.value_type) if is_list else [(name, kind)]


def _is_text(kind: Any) -> bool:
    values = kind.value_type if pa.types.is_dictionary(kind) else kind
    return values in (pa.string(), pa.large_string(), pa.string_view())
