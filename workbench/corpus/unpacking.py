"""This module decompresses files as they are read, and limits the size that they may unpack to."""

import bz2
import io
import lzma
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any

from xopen import xopen

from workbench.base.errors import WorkbenchError
from workbench.base.wording import as_size
from workbench.corpus.compression import zstd

CHUNK_BYTES = 1 << 16
"""The size of each read. Larger ones fragment the heap, so that memory grows with the file."""

ALWAYS_ALLOWED_BYTES = 100 * 10**6
LARGEST_RATIO = 1000
"""The highest compression ratio allowed. Real text reaches 20 at best, and logs 100."""

_GZIP = b"\x1f\x8b"
_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[], Any]] = {
    re.compile(rb"BZh[1-9]"): bz2.BZ2Decompressor,
    re.compile(rb"\xfd7zXZ\0"): lzma.LZMADecompressor,
    re.compile(rb"\(\xb5/\xfd|P\*M\x18"): zstd.ZstdDecompressor,
}


class DamagedFileError(WorkbenchError):
    """A library could not make sense of the file."""


class SizeLimit:
    """This limits how much one file on disk may unpack to, with all that is nested in it."""

    def __init__(self, name: str, size: int) -> None:
        """Set the limit for a file of `size` bytes. A pipe has the size 0, and no limit."""
        self._name, self._size, self._spent = name, size, 0

    def require(self, size: int) -> None:
        """Raise an error if `size` more bytes, such as a header announces, would pass the limit."""
        limit = max(ALWAYS_ALLOWED_BYTES, LARGEST_RATIO * self._size)
        if self._size and self._spent + size > limit:
            raise WorkbenchError(
                f"{self._name} has {as_size(self._size)}, and unpacks to over {as_size(limit)}. "
                f"The limit is {as_size(ALWAYS_ALLOWED_BYTES)}, or {LARGEST_RATIO:,} times the "
                "file's size. If the text is real, save it uncompressed."
            )

    def spend(self, size: int) -> None:
        """Count `size` unpacked bytes, or raise an error if they pass the limit."""
        self.require(size)
        self._spent += size


@contextmanager
def damage_errors(name: str, label: str) -> Iterator[None]:
    """Turn whatever a library raises for a bad file into a `DamagedFileError`.

    Errors of the operating system, and our own, pass through unchanged.
    """
    try:
        yield
    except WorkbenchError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, 22):
            raise
        reason = str(error).strip().removesuffix(".")[:200] or type(error).__name__
        raise DamagedFileError(
            f"{name} is not {label}, or is damaged or cut short: {reason}."
        ) from error


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    """Return an iterator over the rest of a stream, in chunks."""
    return iter(partial(stream.read, CHUNK_BYTES), b"")


def is_compressed(start: bytes) -> bool:
    """Return whether a file that starts so is compressed with gzip, bzip2, xz or Zstandard."""
    return start.startswith(_GZIP) or any(magic.match(start) for magic in _DECOMPRESSORS)


def unpacked(start: bytes, rest: IO[bytes], name: str) -> Iterator[bytes]:
    """Yield a file's contents, decompressed if need be. `start` has been read from it already."""
    chunks = chain([start], chunks_of(rest))
    new = next((new for magic, new in _DECOMPRESSORS.items() if magic.match(start)), None)
    with damage_errors(name, "a sound archive"):
        if new:
            yield from _streams(chunks, new)
        elif start.startswith(_GZIP):
            with xopen(as_stream(chunks), "rb", threads=0) as stream:
                yield from chunks_of(stream)
        else:
            yield from chunks


def _streams(chunks: Iterator[bytes], new: Callable[[], Any]) -> Iterator[bytes]:
    """Decompress one stream after another, and raise an error if any is damaged.

    `bz2.open` and `lzma.open` silently take a damaged later stream for the end of the file.
    """
    decompressor = new()
    for data in chunks:
        while data or not (decompressor.eof or decompressor.needs_input):
            if decompressor.eof:
                # Streams may be padded with zeros.
                if not (data := data.lstrip(b"\0")):
                    break
                decompressor = new()
            if text := decompressor.decompress(data, CHUNK_BYTES):
                yield text
            data = decompressor.unused_data if decompressor.eof else b""
    if not decompressor.eof:
        raise EOFError("it ends inside a stream")


def as_stream(chunks: Iterable[bytes]) -> IO[bytes]:
    """Wrap chunks of bytes in a readable stream that cannot seek."""
    return io.BufferedReader(_ChunkStream(chunks))


class _ChunkStream(io.RawIOBase):
    """This raw stream reads from an iterable of chunks."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._held = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._held = self._held or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._held))
        buffer[:size], self._held = self._held[:size], self._held[size:]
        return size
