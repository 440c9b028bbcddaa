"""The blobs of a project are packed and unpacked here. What is damaged raises `ValueError`."""

import io
from collections.abc import Mapping
from typing import Any, BinaryIO, cast
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from workbench.corpus.compression import CHECKED, zstd

_LARGEST_ARRAYS_BYTES = 1 << 30


def unpack(packed: object, most_bytes: int) -> bytes:
    """Decompress a blob of at most so many bytes."""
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
    """Pack arrays like `np.savez`, but without its large copies, which keep the window waiting."""
    packed = io.BytesIO()
    with (
        zstd.ZstdFile(packed, "w", options=CHECKED) as stream,
        ZipFile(cast(BinaryIO, stream), "w") as archive,
    ):
        for name, value in arrays.items():
            array = np.asarray(value, order="C")
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                header = np.lib.format.header_data_from_array_1_0(array)
                np.lib.format.write_array_header_1_0(file, header)
                file.write(array.reshape(-1).view(np.uint8).data)
    return packed.getvalue()


def unpack_arrays(packed: object) -> dict[str, NDArray[Any]]:
    """Return the arrays that `pack_arrays` packed."""
    try:
        return dict(np.load(io.BytesIO(unpack(packed, _LARGEST_ARRAYS_BYTES)), allow_pickle=False))
    except (EOFError, BadZipFile) as error:
        raise ValueError("not an archive of arrays") from error
