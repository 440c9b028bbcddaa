"""A template says which special tokens surround one text or a pair, and gives the type ids."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Self

import numpy as np
from msgspec import Struct, structs

from workbench.base.kernels import Int64s
from workbench.text import unicode
from workbench.tokenizer.encoding import Encoding
from workbench.tokenizer.vocabulary import Vocabulary


class Part(Struct, frozen=True, array_like=True):
    """An added token's text, or 0 or 1 for the tokens of the first or the second text."""

    content: str | int
    type_id: int = 0


class Template(Struct, frozen=True, omit_defaults=True):
    """The parts of an encoding. By default nothing is added, and a second text has the type 1.

    >>> [part.content for part in Template.around("[CLS]", "[SEP]").pair]
    ['[CLS]', 0, '[SEP]', 1, '[SEP]']
    """

    single: tuple[Part, ...] = (Part(0),)
    pair: tuple[Part, ...] = (Part(0), Part(1, 1))
    trims_offsets: bool = False
    """Whether offsets leave out a token's spaces, as RoBERTa's do."""
    keeps_first_space: bool = False
    """Whether such offsets keep one space at the start of a text, which may be a prefix."""

    @classmethod
    def around(cls, start: str | None, end: str | None) -> Self:
        """Return the template that puts these tokens before and after a text."""

        def parts(before: str | None, text: int) -> tuple[Part, ...]:
            return tuple(Part(it, text) for it in (before, text, end) if it is not None)

        # As in BERT, an end token separates a pair. Without one, each text starts anew.
        return cls(parts(start, 0), parts(start, 0) + parts(None if end else start, 1))

    @property
    def ends(self) -> tuple[str | None, str | None]:
        """The outermost tokens that it puts before and after one text."""
        first, last = (self.single[at].content for at in (0, -1))
        return first if isinstance(first, str) else None, last if isinstance(last, str) else None

    @property
    def tokens(self) -> list[str]:
        """The added tokens that it names."""
        contents = dict.fromkeys(part.content for part in (*self.single, *self.pair))
        return [content for content in contents if isinstance(content, str)]

    def with_ends(self, start: str | None, end: str | None) -> Self:
        """Return this template if it has these `ends`, and else one that adds just these."""
        if (start, end) == self.ends:
            return self
        plain = self.around(start, end)
        return structs.replace(self, single=plain.single, pair=plain.pair)

    def apply(
        self,
        encodings: Sequence[Encoding],
        texts: Sequence[str],
        vocabulary: Vocabulary,
        *,
        add_special_tokens: bool,
    ) -> Encoding:
        """Join the encodings of one text or of two. Offsets refer to each token's own text."""
        parts = self.pair if len(texts) > 1 else self.single
        if parts != _ALONE and not add_special_tokens:
            parts = tuple(it for it in parts if isinstance(it.content, int))
        if parts == _ALONE and not self.trims_offsets:
            return encodings[0]

        def encoding_of(content: str | int) -> Encoding:
            if isinstance(content, int):
                return self._trimmed(encodings[content], texts[content], vocabulary)
            ids = np.array([vocabulary.added_ids[content]], np.int32)
            return Encoding(ids, vocabulary.pieces, lambda _: np.zeros((1, 2), np.int64))

        return Encoding.joined([(encoding_of(it.content), it.type_id) for it in parts])

    def _trimmed(self, encoding: Encoding, text: str, vocabulary: Vocabulary) -> Encoding:
        def find_offsets(as_published: bool) -> Int64s:
            if not (as_published and self.trims_offsets):
                return encoding.offset_array if as_published else encoding.span_array
            added, trimmed = set(vocabulary.added_ids.values()), []
            pieces = vocabulary.pieces(encoding.id_array, as_in_files=True)
            for at, (start, end) in enumerate(encoding.offsets):
                piece = text[start:end] if encoding.ids[at] in added else pieces[at]
                before, after = _spaces_at_start(piece), _spaces_at_start(piece[::-1])
                if not (before == 1 and self.keeps_first_space and 0 in (at, start)):
                    start = min(start + before, end)
                trimmed.append((start, max(end - after, start) if end >= after else end))
            return np.array(trimmed, np.int64).reshape(-1, 2)

        return Encoding(encoding.id_array, lambda _: encoding.pieces, find_offsets)


_ALONE = (Part(0),)


def _spaces_at_start(piece: str) -> int:
    spaces = unicode.members("whitespace")
    return len([*takewhile(lambda it: it == "Ġ" or spaces[ord(it)], piece)])
