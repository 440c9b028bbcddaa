"""Zstandard, which joined the standard library in Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["CHECKED", "compress", "zstd"]

CHECKED: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
"""The options that add a checksum, so that damage cannot pass for data."""


def compress(data: bytes) -> bytes:
    return zstd.compress(data, options=CHECKED)
