"""SentencePiece holds a normalizer as a table of replacements, of which the longest applies.

This module makes such a table from one of our normalizers.
"""

import unicodedata
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

import numpy as np
import sentencepiece

from workbench.formats.sentencepiece.library import schema
from workbench.text import unicode
from workbench.text.normalizer import Normalizer

_SYLLABLES = range(0xAC00, 0xD7A4)


@cache
def character_map_of(normalizer: Normalizer) -> str:
    """Return a normalizer's table as SentencePiece compiles it, in base64."""
    sentencepiece.set_min_log_level(2)
    compiled = sentencepiece.SentencePieceNormalizer(norm_map=[*_replacements(normalizer).items()])
    rules = schema.NormalizerSpec.FromString(compiled.serialized_normalizer_spec())
    return b64encode(rules.precompiled_charsmap).decode()


def _replacements(normalizer: Normalizer) -> dict[str, str]:
    """Return the table that comes nearest to a normalizer.

    No table can hold all that Unicode's normal forms do, since they sort runs of marks of any
    length. This one has every character, every composition, and every pair of one script's marks.
    """
    characters = _characters()
    table = _changed(normalizer, characters)
    form, _, strips_accents = normalizer.options
    if form or strips_accents:
        sequences = sorted(_sequences(Normalizer.of(form), characters), key=len)
        # Shorter rules come first, so that a rule is added only where they go wrong.
        for sequence, result in zip(sequences, _applied(normalizer, sequences), strict=True):
            if _by_table(table, sequence) != result:
                table[sequence] = result
    return table


def _characters() -> list[str]:
    codes, _ = unicode.assigned_characters()
    # Lowercasing knows newer letters than the splits do.
    every = np.r_[1:0xD800, 0xE000:0x20000, codes[codes >= 0x20000]]
    return list(unicode.as_text(every.astype(np.uint32)))


def _applied(normalizer: Normalizer, texts: Iterable[str]) -> list[str]:
    return normalizer.apply("\0".join(texts)).split("\0")


def _changed(normalizer: Normalizer, texts: list[str]) -> dict[str, str]:
    pairs = zip(texts, _applied(normalizer, texts), strict=True)
    return {text: result for text, result in pairs if result != text}


def _sequences(form: Normalizer, characters: list[str]) -> Iterator[str]:
    spellings = defaultdict(list)
    for character, result in _changed(form, characters).items():
        spellings[result].append(character)
    compositions = dict(_compositions(characters))
    composing = _by_block({second for _, second in compositions if unicodedata.combining(second)})
    for (first, second), whole in compositions.items():
        yield from map("".join, product([first, *spellings[first]], [second, *spellings[second]]))
        yield unicodedata.normalize("NFD", whole)
        if unicodedata.combining(second):
            for other in composing[ord(second) >> 8]:
                yield from (first + other + second, first + second + other, whole + other)
    for marks in _by_block(filter(unicodedata.combining, characters)).values():
        yield from map("".join, product(marks, repeat=2))


def _compositions(characters: list[str]) -> Iterator[tuple[tuple[str, str], str]]:
    for syllable in map(chr, _SYLLABLES):
        letters = unicodedata.normalize("NFD", syllable)
        yield (unicodedata.normalize("NFC", letters[:-1]), letters[-1]), syllable
    for character in filter(unicodedata.decomposition, characters):
        codes = unicodedata.decomposition(character).split()
        if len(codes) == 2 and not codes[0].startswith("<"):
            yield (chr(int(codes[0], 16)), chr(int(codes[1], 16))), character


def _by_block(marks: Iterable[str]) -> dict[int, list[str]]:
    blocks = defaultdict(list)
    for mark in marks:
        blocks[ord(mark) >> 8].append(mark)
    return blocks


def _by_table(table: dict[str, str], text: str) -> str:
    result = ""
    while text:
        start = text
        while start not in table and len(start) > 1:
            start = start[:-1]
        result += table.get(start, start)
        text = text[len(start) :]
    return result
