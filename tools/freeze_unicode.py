"""Write resources/unicode.json by probing the `tokenizers` library with every character.

Saved tokenizers depend on that file. Its tables are frozen: this script records how they were
made.
"""

import json
import unicodedata
from itertools import groupby
from pathlib import Path

from tokenizers import Regex, normalizers, pre_tokenizers

CHARACTERS = [chr(code) for code in range(0x110000) if not 0xD800 <= code <= 0xDFFF]


def as_ranges(characters):
    codes = enumerate(sorted(map(ord, characters)))
    runs = [[code for _, code in run] for _, run in groupby(codes, lambda at: at[1] - at[0])]
    return [[run[0], run[-1]] for run in runs]


def matching(pattern):
    return normalizers.Replace(Regex(f"[^{pattern}]+"), "").normalize_str("".join(CHARACTERS))


def unknown_to_normalization():
    decompose = normalizers.NFKD().normalize_str
    for character in CHARACTERS:
        # Marks of the highest and the lowest class reveal the character's own.
        probe = f"a\u0345{character}\u0334"
        if unicodedata.category(character) == "Cn":
            yield character
        elif decompose(probe) != unicodedata.normalize("NFKD", probe):
            # Its canonical parts must not compose into it either.
            yield from {character, *unicodedata.normalize("NFD", character)}


def removed_by(normalizer):
    return [it for it in CHARACTERS if not normalizer.normalize_str(it)]


def cut_out_by(splitter):
    return [it for it in CHARACTERS if len(splitter.pre_tokenize_str(f"a{it}a")) == 3]


def words_of_whitespace():
    split = pre_tokenizers.Whitespace().pre_tokenize_str
    return [it for it in CHARACTERS if len(split(f"a{it}a")) == 1]


lowercase = normalizers.Lowercase().normalize_str
tables = {
    "unassigned": as_ranges(matching(r"\p{Cn}")),
    "nonspacing_marks": as_ranges(matching(r"\p{Mn}")),
    "unknown_to_normalization": as_ranges(set(unknown_to_normalization())),
    "lowercase": [[ord(c), *map(ord, lowercase(c))] for c in CHARACTERS if lowercase(c) != c],
    "bert_controls": as_ranges(removed_by(normalizers.BertNormalizer(True, False, False, False))),
    "bert_marks": as_ranges(removed_by(normalizers.BertNormalizer(False, False, True, False))),
    "accents": as_ranges(removed_by(normalizers.StripAccents())),
    "punctuation": as_ranges(cut_out_by(pre_tokenizers.Punctuation())),
    "digits": as_ranges(cut_out_by(pre_tokenizers.Digits())),
    "word": as_ranges(words_of_whitespace()),
}
rows = ",\n".join(f'"{name}":{json.dumps(t, separators=(",", ":"))}' for name, t in tables.items())
target = Path(__file__).parents[1] / "resources" / "unicode.json"
target.write_text(f"{{\n{rows}\n}}\n", encoding="utf-8")
