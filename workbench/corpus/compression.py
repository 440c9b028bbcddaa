"""This module imports Zstandard, which is in the standard library only from Python 3.14 on."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["CHECKED", "compress", "zstd"]

CHECKED: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
"""The options that add a checksum, so that damage cannot pass for data."""


def compress(data: bytes) -> bytes:
    """Compress `data` with Zstandard, adding a checksum."""
    return zstd.compress(data, options=CHECKED)
