"""The text pipeline, plainly: `regex` splits, and the `tokenizers` library normalizes."""

import unicodedata
from collections import Counter
from functools import cache
from itertools import pairwise

import regex
from tokenizers import Regex, normalizers

# Gaps in the blocks of ideographs stay in one, because the bert split goes by block.
_BLOCKS = "\uf900-\ufaff\U0002a700-\U0002b81f\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f"
_MASK_NEW_CHARACTERS = normalizers.Sequence(
    [
        normalizers.Replace(Regex(rf"(?=\p{{Cn}})[{_BLOCKS}]"), "\ufa6e"),
        normalizers.Replace(Regex(r"(?!\ufa6e)\p{Cn}"), "\u0378"),
    ]
)
_compiled = cache(regex.compile)


def normalize(text, normalizer):
    if normalizer.options.form == "nfkc":
        text = regex.sub("[㋿🅬]", lambda it: unicodedata.normalize("NFKC", it[0]), text)
    if normalizer.options.strip_accents:
        decomposition = (
            normalizers.NFKD() if normalizer.options.form == "nfkc" else normalizers.NFD()
        )
        text = decomposition.normalize_str(text)
        text = normalizers.Replace(Regex(r"\p{Mn}"), "").normalize_str(text)
    if normalizer.options.form:
        text = getattr(normalizers, normalizer.options.form.upper())().normalize_str(text)
    return normalizers.Lowercase().normalize_str(text) if normalizer.options.lowercase else text


def split(text, pattern):
    masked = _MASK_NEW_CHARACTERS.normalize_str(text).replace("ʕ", "ʖ")
    cuts = {0, len(text)}
    for match in _compiled(pattern).finditer(masked):
        cuts.update(match.span())
    return [text[start:end] for start, end in pairwise(sorted(cuts))]


def words_and_specials(text, pipeline):
    """Words as bytes, and special tokens as strings."""
    longest_first = sorted(pipeline.special_tokens, key=len, reverse=True)
    start = at = 0
    while at <= len(text):
        special = next((token for token in longest_first if text.startswith(token, at)), None)
        if special or at == len(text):
            stretch = normalize(text[start:at], pipeline.normalizer)
            if pipeline.spaces == "prefixed" and stretch:
                stretch = f" {stretch}"
            for part in (
                regex.findall(r"\S+", stretch) if pipeline.spaces == "dropped" else [stretch]
            ):
                yield from (word.encode() for word in split(part, pipeline.pattern))
        if special:
            yield special
            start = at = at + len(special)
        else:
            at += 1


def count_words(documents, pipeline):
    """In order of first occurrence."""
    counts = Counter()
    for text, times in Counter(documents).items():
        for part in words_and_specials(text, pipeline):
            if isinstance(part, bytes):
                counts[part] += times
    return counts
