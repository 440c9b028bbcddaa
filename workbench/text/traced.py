"""Text on its way through a pipeline, which can remember where each of its bytes came from."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Bytes, Int64s, kernel
from workbench.text.blocks import DOCUMENT_END, DROPPED, LOWEST_MARKER
from workbench.text.ragged import Ragged, bounds_of


class Text(NamedTuple):
    """UTF-8 with markers. The text between two markers is a stretch, and steps treat each alone.

    >>> text = Text.traced("né".encode()).replaced(np.array([0]), np.array([1]), b"caf")
    >>> text.data.decode(), text.sources.tolist()
    ('café', [0, 0, 0, 1, 1])
    """

    data: bytes
    sources: Int64s | None = None
    """For each byte, the index of its character in the original text, if that is being traced.

    A prefix that stands for no text has the complement (`~`) of the next character's index.
    """
    continued: bool = False
    """Whether it goes on with a document that has begun elsewhere."""
    original: bytes = b""
    """The text that `sources` refer to."""

    @classmethod
    def traced(cls, data: bytes, *, continued: bool = False) -> "Text":
        """Return an original text, whose bytes will be traced."""
        return cls(data, character_indexes(data), continued, data)

    @property
    def array(self) -> Bytes:
        """The bytes as a read-only array."""
        return np.frombuffer(self.data, np.uint8)

    def stretches(self) -> tuple[Int64s, Int64s]:
        """Return the starts and the ends of the stretches."""
        is_text = np.zeros(len(self.data) + 2, np.bool)
        np.less(self.array, LOWEST_MARKER, out=is_text[1:-1])
        (edges,) = (is_text[1:] != is_text[:-1]).nonzero()
        return edges[::2].copy(), edges[1::2].copy()

    def beginnings(self) -> Int64s:
        """Return the starts of the stretches, without one that only continues a document."""
        starts, _ = self.stretches()
        return starts[1:] if self.continued and len(starts) and starts[0] == 0 else starts

    def begins_document(self, places: Int64s) -> NDArray[np.bool]:
        """Return whether the byte at each place comes from a document's first character."""
        assert self.sources is not None, "only a traced text knows"
        original = np.frombuffer(self.original, np.uint8)
        is_first = np.append(
            not self.continued, original[original & 0xC0 != 0x80] == DOCUMENT_END[0]
        )
        return np.asarray(is_first[np.maximum(self.sources[places], ~self.sources[places])])

    def rewritten(
        self, starts: Int64s, ends: Int64s, new: Ragged, sources: Callable[[Int64s], Int64s]
    ) -> "Text":
        """Replace ascending spans by the rows of `new`.

        `sources` gets those of the present bytes, and returns those of the new ones.
        """
        data = _spliced(self.array, starts, ends, new).tobytes()
        if self.sources is None:
            return self._replace(data=data)
        traced = Ragged(sources(self.sources), new.bounds)
        return self._replace(data=data, sources=_spliced(self.sources, starts, ends, traced))

    def replaced(self, starts: Int64s, ends: Int64s, new: bytes) -> "Text":
        """Replace ascending spans by one text, which comes from each span's last character."""
        if not len(starts):
            return self
        is_first = (ends == 0) | (self.array[ends - 1] >= LOWEST_MARKER)
        last = np.minimum(ends - 1 + is_first, len(self.data) - 1)
        rows = _repeated(new, len(starts))
        return self.rewritten(starts, ends, rows, lambda it: it[last].repeat(len(new)))

    def prefixed(self, places: Int64s, prefix: bytes) -> "Text":
        """Put a prefix before the characters at these places."""

        def sources(present: Int64s) -> Int64s:
            return np.minimum(present[places], ~present[places]).repeat(len(prefix))

        return self.rewritten(places, places, _repeated(prefix, len(places)), sources)

    def cut(self, places: Int64s) -> "Text":
        """End a stretch at each of these places, so that the next step keeps to the cuts."""
        inside = places[(places > 0) & (places < len(self.data))]
        inside = inside[np.maximum(self.array[inside - 1], self.array[inside]) < LOWEST_MARKER]
        return self.replaced(inside, inside, DROPPED)


def character_indexes(data: bytes) -> Int64s:
    """Return the index of the character that each byte belongs to."""
    return bounds_of(np.frombuffer(data, np.uint8) & 0xC0 != 0x80)[1:] - 1


def _repeated(data: bytes, times: int) -> Ragged:
    return Ragged(
        np.frombuffer(bytearray(data * times), np.uint8), np.arange(times + 1) * len(data)
    )


def _spliced(values: NDArray[Any], starts: Int64s, ends: Int64s, new: Ragged) -> NDArray[Any]:
    result = np.empty(len(values) + new.bounds[-1] - bounds_of(ends - starts)[-1], values.dtype)
    _splice(values, (starts, ends), (new.values, new.bounds), result)
    return result


@kernel
def _splice(
    values: NDArray[Any],
    spans: tuple[Int64s, Int64s],
    new: tuple[NDArray[Any], Int64s],
    result: NDArray[Any],
) -> None:
    (starts, ends), (new_values, new_bounds) = spans, new
    read = written = 0
    for span in range(len(starts) + 1):
        for at in range(read, starts[span] if span < len(starts) else len(values)):
            result[np.uint64(written)] = values[np.uint64(at)]
            written += 1
        if span < len(starts):
            for at in range(new_bounds[span], new_bounds[span + 1]):
                result[written] = new_values[at]
                written += 1
            read = ends[span]
