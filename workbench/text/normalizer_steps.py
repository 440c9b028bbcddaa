"""The steps that change text before it is split.

Those that `tokenizers` has too keep its names and fields, and give its results and offsets.
"""

from functools import cache, lru_cache, partial

import numpy as np
from msgspec import Struct

from workbench.base.kernels import Bytes, Int64s
from workbench.text import clusters, normal_forms, patterns, unicode
from workbench.text.blocks import LOWEST_MARKER
from workbench.text.character_map import compiled_map
from workbench.text.clusters import Changed
from workbench.text.literals import Literals
from workbench.text.splits import IDEOGRAPH_BLOCKS
from workbench.text.traced import Text, character_indexes
from workbench.text.unicode import Form

_NMT_REMOVED = "".join(map(chr, [*range(1, 9), 0xB, *range(0xE, 0x20), 0x7F, 0x8F, 0x9F]))
_NMT_SPACES = "\t\n\f\r\u1680\u200b\u200c\u200d\u200e\u200f\u2028\u2029\u2581\ufeff\ufffd"


class Step(Struct, frozen=True, tag=True):
    """A step changes each cluster by itself, unless it overrides `apply`."""

    def apply(self, text: Text) -> Text:
        """Return the changed text."""
        return clusters.rewrite(text, _classes_of(self), partial(_changed_by, self))

    def classes(self) -> Bytes:
        """Return the table by which `clusters.find` finds what the step changes."""
        raise NotImplementedError

    def changed(self, cluster: str) -> Changed:
        """Return what becomes of such a cluster. By default it is removed."""
        return "", ()


@lru_cache(maxsize=32)
def _classes_of(step: Step) -> Bytes:
    return step.classes()


@lru_cache(maxsize=1 << 16)
def _changed_by(step: Step, cluster: str) -> Changed:
    return step.changed(cluster)


def _expanded(text: str) -> Changed:
    return text, [0] * len(text)


class UnicodeForm(Step, frozen=True):
    """Bring text into one of Unicode's normal forms."""

    form: Form

    def apply(self, text: Text) -> Text:
        if text.sources is not None:
            return super().apply(text)
        # Finding each character's origin takes far longer than normalizing.
        normalized = partial(unicode.normal_form, self.form)
        return clusters.rewrite(text, _classes_of(self), lambda it: (normalized(it), ()))

    def classes(self) -> Bytes:
        return normal_forms.classes(self.form)

    def changed(self, cluster: str) -> Changed:
        return normal_forms.changed(self.form, cluster)


class StripMarks(Step, frozen=True):
    """Remove nonspacing marks, such as the accents of decomposed letters."""

    def classes(self) -> Bytes:
        return unicode.members("nonspacing_marks")


class StripAccents(Step, frozen=True):
    """Remove all marks that an old version of Unicode knows, the spacing ones too."""

    def classes(self) -> Bytes:
        return unicode.members("accents")


class Lowercase(Step, frozen=True):
    """Replace each capital by its small letter."""

    def apply(self, text: Text) -> Text:
        # ASCII's capitals are by far the commonest, and each keeps its place.
        return super().apply(text._replace(data=text.data.lower()))

    def classes(self) -> Bytes:
        return unicode.members("capitals")

    def changed(self, cluster: str) -> Changed:
        return _expanded(unicode.lowercase(cluster))


class Nmt(Step, frozen=True):
    """Remove control characters, and replace line ends and invisible characters by spaces."""

    def classes(self) -> Bytes:
        return unicode.table_of(_NMT_REMOVED + _NMT_SPACES)

    def changed(self, cluster: str) -> Changed:
        return _expanded(" " * (cluster in _NMT_SPACES))


class Replace(Step, frozen=True):
    """Replace a text, or the matches of a pattern."""

    pattern: str
    content: str
    is_literal: bool = True

    def apply(self, text: Text) -> Text:
        return text.replaced(*matches(text, self.pattern, self.is_literal), self.content.encode())


class Prepend(Step, frozen=True):
    """Put a text before a document, and after each added token."""

    prepend: str

    def apply(self, text: Text) -> Text:
        return text.prefixed(text.beginnings(), self.prepend.encode())


class Strip(Step, frozen=True):
    """Remove whitespace at the ends of a document, and beside each added token."""

    strip_left: bool
    strip_right: bool

    def apply(self, text: Text) -> Text:
        starts, ends = clusters.find(text.data, unicode.members("whitespace"))
        if not len(starts):
            return text
        is_gap = starts[1:] != ends[:-1]
        starts, ends = starts[np.append(True, is_gap)], ends[np.append(is_gap, True)]
        is_left = np.isin(starts, text.beginnings()) & self.strip_left
        is_outer = is_left | np.isin(ends, text.stretches()[1]) & self.strip_right
        return text.replaced(starts[is_outer], ends[is_outer], b"")


class BertNormalizer(Step, frozen=True):
    """Clean text as BERT does. Unless stated, accents are stripped if the text is lowercased."""

    clean_text: bool = True
    handle_chinese_chars: bool = True
    strip_accents: bool | None = None
    lowercase: bool = True

    @property
    def strips_accents(self) -> bool:
        """Whether accents are stripped."""
        return self.lowercase if self.strip_accents is None else self.strip_accents

    def apply(self, text: Text) -> Text:
        text = super().apply(text)
        if self.strips_accents:
            text = _BertMarks().apply(UnicodeForm("NFD").apply(text))
        return Lowercase().apply(text) if self.lowercase else text

    def classes(self) -> Bytes:
        table = (unicode.members("bert_controls") | unicode.members("whitespace")) * self.clean_text
        for first, last in IDEOGRAPH_BLOCKS * self.handle_chinese_chars:
            table[first : last + 1] = 1
        table[ord(" ")] = 0
        return table

    def changed(self, cluster: str) -> Changed:
        if unicode.members("bert_controls")[ord(cluster)]:
            return "", ()
        return _expanded(" " if unicode.members("whitespace")[ord(cluster)] else f" {cluster} ")


class _BertMarks(Step, frozen=True):
    def classes(self) -> Bytes:
        return unicode.members("bert_marks")


class Precompiled(Step, frozen=True, cache_hash=True):
    """Apply a SentencePiece character map, given in base64, the way that `tokenizers` does."""

    precompiled_charsmap: str

    def apply(self, text: Text) -> Text:
        if text.sources is None:
            return super().apply(text)
        characters = Text.traced(text.data)
        changed = super().apply(characters)
        by_character = text.sources[text.array & 0xC0 != 0x80]
        origins = _after_removals(characters, changed)[character_indexes(changed.data)]
        return text._replace(data=changed.data, sources=by_character[origins])

    def classes(self) -> Bytes:
        return compiled_map(self.precompiled_charsmap).grapheme_classes

    def changed(self, cluster: str) -> Changed:
        return compiled_map(self.precompiled_charsmap).by_graphemes(cluster)


def _after_removals(old: Text, new: Text) -> Int64s:
    """Return each new character's origin, shifted as the library shifts it beside removed ones."""
    assert old.sources is not None
    assert new.sources is not None
    is_lead = new.array & 0xC0 != 0x80
    origins, is_marker = new.sources[is_lead], new.array[is_lead] >= LOWEST_MARKER
    # The last of several characters that one became takes the place of a removed one after it.
    steps = np.diff(origins, prepend=-1, append=old.sources[-1:] + 1)
    origins += (steps[:-1] == 0) & (steps[1:] > 1)
    # It forgets those that it removes at the start of a stretch, so all the others lag behind.
    stretch = is_marker.cumsum()
    is_first = np.append(True, is_marker[:-1])[: len(origins)] & ~is_marker
    lags = np.zeros(len(origins) + 1, np.int64)
    lags[stretch[is_first]] = steps[:-1][is_first] - 1
    return np.asarray(origins - lags[stretch] * ~is_marker)


class SentencePieceRules(Step, frozen=True, cache_hash=True):
    """Normalize as SentencePiece does: by a character map in base64, with ▁ for each space."""

    precompiled_charsmap: str
    add_dummy_prefix: bool
    remove_extra_whitespaces: bool

    def apply(self, text: Text) -> Text:
        return compiled_map(self.precompiled_charsmap).by_longest_match(
            text, adds_prefix=self.add_dummy_prefix, trims_spaces=self.remove_extra_whitespaces
        )


NormalizerStep = (
    UnicodeForm
    | StripMarks
    | StripAccents
    | Lowercase
    | Nmt
    | Replace
    | Prepend
    | Strip
    | BertNormalizer
    | Precompiled
    | SentencePieceRules
)


def matches(
    text: Text, pattern: str, is_literal: bool, *, may_scan: bool = False
) -> tuple[Int64s, Int64s]:
    """Return the starts and the ends of a pattern's matches, or of a literal text.

    A tokenizer may have hundreds of replacements, which would take too long to compile.
    """
    if not is_literal:
        return patterns.find(text.data, pattern, may_scan=may_scan)
    return _literal(pattern).find(text.data)[:2]


@cache
def _literal(text: str) -> Literals:
    return Literals([text])
