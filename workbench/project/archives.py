"""The blobs of a project. What is damaged raises `ValueError`."""

import io
from collections.abc import Mapping
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from workbench.corpus.compression import compress, zstd

_LARGEST_ARRAYS_BYTES = 1 << 30


def unpack(packed: object, most_bytes: int) -> bytes:
    if not isinstance(packed, bytes):
        raise ValueError("not a blob")
    unpacker = zstd.ZstdDecompressor()
    try:
        data = unpacker.decompress(packed, most_bytes)
    except zstd.ZstdError as error:
        raise ValueError("not Zstandard") from error
    if not unpacker.eof:
        raise ValueError("cut short or too large")
    return data


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return compress(archive.getvalue())


def unpack_arrays(packed: object) -> dict[str, NDArray[Any]]:
    try:
        return dict(np.load(io.BytesIO(unpack(packed, _LARGEST_ARRAYS_BYTES)), allow_pickle=False))
    except (EOFError, BadZipFile) as error:
        raise ValueError("not an archive of arrays") from error
