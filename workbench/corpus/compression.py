"""Zstandard, which joined the standard library in Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["compress", "zstd"]


def compress(data: bytes) -> bytes:
    """With a checksum, so that damage cannot pass for data."""
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})
