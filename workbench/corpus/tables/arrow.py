"""This module reads Parquet and Arrow, the formats in which `datasets` saves its shards."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import compute, parquet

from workbench.corpus.decoding import MARK_ERRORS, UNDECODABLE
from workbench.corpus.open_file import Chooser, OpenFile, Rows
from workbench.text.ragged import bounds_of

_ROWS_PER_BATCH = 256
_BUFFER_BYTES = 1 << 20
_BYTES_PER_VALUE = 64
"""The bytes that even an empty value counts against the limit on unpacked size."""


class _Column(NamedTuple):
    """This is an innermost column: the field names that lead to it, and its Arrow type."""

    path: tuple[str, ...]
    kind: Any


def read_parquet(file: OpenFile, _: str, choose: Chooser) -> Rows:
    """Yield the rows of a Parquet file, with the columns that `choose` picks."""
    metadata = parquet.read_metadata(file.stream)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    file.size_limit.require(
        sum(chunk.total_uncompressed_size + chunk.num_values for chunk in chunks)
        + _BYTES_PER_VALUE * metadata.num_rows
    )
    table = parquet.ParquetFile(
        file.stream,
        metadata=metadata,
        read_dictionary=_may_repeat_without_bound(chunks),
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
    )

    def batches(names: list[str] | None) -> Iterator[Any]:
        for group in range(len(groups)):
            yield from table.iter_batches(_ROWS_PER_BATCH, [group], names, use_threads=False)

    columns = _chosen(file, table.schema_arrow, choose, next(batches(None), None))
    yield from _rows(file, columns, batches(list({column.path[0] for column in columns})))


def _may_repeat_without_bound(chunks: list[Any]) -> set[str]:
    """Return the columns to read as dictionaries, so that values are measured before they repeat.

    That is slow for a large column of ordinary text, in which no value is far larger than the file.
    """
    coded = [it for it in chunks if it.has_dictionary_page]
    large = {it.path_in_schema for it in coded if it.total_uncompressed_size > _BUFFER_BYTES}
    dense = (it for it in coded if it.total_uncompressed_size > 20 * it.total_compressed_size)
    return {it.path_in_schema for it in coded} - large | {it.path_in_schema for it in dense}


def read_arrow(file: OpenFile, _: str, choose: Chooser) -> Rows:
    """Yield the rows of an Arrow file or stream, with the columns that `choose` picks."""

    def batches() -> Iterator[Any]:
        file.stream.seek(0)
        if is_indexed:
            reader = pa.ipc.open_file(file.stream)
            stored = map(reader.get_batch, range(reader.num_record_batches))
        else:
            stored = pa.ipc.open_stream(file.stream)
        for batch in stored:
            # The library trusts the offsets in a batch unless it is asked to check them.
            batch.validate(full=True)
            starts = range(0, len(batch), _ROWS_PER_BATCH)
            yield from (batch.slice(at, _ROWS_PER_BATCH) for at in starts)

    is_indexed = file.start.startswith(b"ARROW1")
    if (first := next(batches(), None)) is not None:
        yield from _rows(file, _chosen(file, first.schema, choose, first), batches())


def _chosen(file: OpenFile, schema: Any, choose: Chooser, first_batch: Any) -> list[_Column]:
    def has_text(column: _Column) -> bool:
        if "binary" not in str(column.kind) or first_batch is None:
            return "string" in str(column.kind)
        texts = [text for row in _texts(file, column, first_batch.slice(0, 8)) for text in row]
        return any(texts) and not any("\0" in text or UNDECODABLE in text for text in texts)

    columns = [leaf for top in schema for leaf in _leaves((top.name,), top.type)]
    names = [".".join(column.path) for column in columns]
    return [columns[at] for at in choose(file, names, [*map(has_text, columns)])]


def _leaves(path: tuple[str, ...], kind: Any) -> list[_Column]:
    if pa.types.is_struct(kind):
        return [leaf for inner in kind for leaf in _leaves((*path, inner.name), inner.type)]
    if pa.types.is_map(kind):
        return []
    return _leaves(path, kind.value_type) if _is_list(kind) else [_Column(path, kind)]


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_nested(kind)) and hasattr(kind, "value_type")


def _rows(file: OpenFile, columns: list[_Column], batches: Iterable[Any]) -> Rows:
    file.row_noun = "row"
    by_batch = ([_texts(file, column, batch) for column in columns] for batch in batches)
    rows = (list(row) for texts in by_batch for row in zip(*texts, strict=True))
    return enumerate(rows, start=1)


def _texts(file: OpenFile, column: _Column, batch: Any) -> list[list[str]]:
    """Return each row's texts in one column. A cell that is a list gives several."""
    cells, inner = batch.column(column.path[0]), list(column.path[1:])
    bounds = np.arange(len(cells) + 1)
    while pa.types.is_nested(cells.type):
        if _is_list(cells.type):
            lengths = compute.list_value_length(cells).fill_null(0).to_numpy()
            cells, bounds = compute.list_flatten(cells), bounds_of(lengths)[bounds]
        else:
            cells = compute.struct_field(cells, [inner.pop(0)])
    if pa.types.is_dictionary(cells.type):
        values = _as_bytes(cells.dictionary)
        file.size_limit.require(_size(compute.binary_length(values).take(cells.indices)))
        cells = values.take(cells.indices)
    cells = _as_bytes(cells)
    file.size_limit.spend(_size(compute.binary_length(cells)) + _BYTES_PER_VALUE * len(cells))
    texts = [(cell or b"").decode(errors=MARK_ERRORS) for cell in cells.to_pylist()]
    return [texts[start:end] or [""] for start, end in pairwise(bounds.tolist())]


def _as_bytes(cells: Any) -> Any:
    """Cast cells to bytes, so that one row that is not UTF-8 does not fail its whole batch."""
    is_text = "string" in str(cells.type) or "binary" in str(cells.type)
    return (cells if is_text else cells.cast(pa.large_string())).cast(pa.large_binary())


def _size(lengths: Any) -> int:
    return int(compute.sum(lengths).as_py() or 0)
