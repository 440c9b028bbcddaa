"""Texts, strategies and helpers that many tests share."""

import json
import os
import random
from functools import cache
from pathlib import Path

import pytest
from hypothesis import strategies as st

from workbench.analysis.metrics.curves import with_curve
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.settings import Settings
from workbench.text.blocks import Block, from_marked_text, join_documents, to_marked_text
from workbench.text.counting.count import count_words
from workbench.text.normalizer import Normalizer
from workbench.training import run as training

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("WORKBENCH_DATA", ROOT.parent / "shared" / "data"))


def data_path(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in the data folder, which WORKBENCH_DATA names")
    return DATA / name


def shared_hard_strings():
    lines = data_path("hard_strings.jsonl").read_bytes().splitlines()
    return [json.loads(line)["text"] for line in lines]


def invented_prose(lines, *, stems=60, seed=0):
    """Sentences of made-up words, whose frequencies fall with their rank as real ones do."""
    chance = random.Random(seed)
    syllables = [c + v for c in "bdfgklmnprstvz" for v in ("a", "e", "i", "o", "u", "é", "an")]
    made_up = ["".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(stems)]
    words = ["the", "of", "and", "cat's", "1984", "नमस्ते", "猫", *made_up]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    picks = iter(chance.choices(words, weights, k=12 * lines))
    sentences = (" ".join(next(picks) for _ in range(chance.randint(4, 12))) for _ in range(lines))
    return [f"{sentence.capitalize()}.\n" for sentence in sentences]


PROSE = invented_prose(400)

NORMALIZERS = [
    Normalizer.of(form, lowercase, strip_accents)
    for form in (None, "nfc", "nfkc")
    for lowercase in (False, True)
    for strip_accents in (False, True)
]

# One or two of each character class, so that the patterns' corners come up often.
_CORNERS = [
    *"  \t\n\r'sStTlLeErRvVdmſaZǅʰ猫09٣½./!_\u0301\u093e\u200c\u200d\u00a0\u2028\x1f\x85\0😀",
    *("'ll", "'RE", "'Ve", "ʕ", "\U000323b0", "İ", "Σ", "ﬁ", "ﾞ", "\u1112", "\u1161", "\u0323"),
]
tricky_text = st.lists(st.sampled_from(_CORNERS), max_size=24).map("".join)
any_text = st.one_of(tricky_text, st.text(max_size=40))


def train(documents, *, threads=None, **options):
    """Unlike `workbench.train`, it learns from tiny corpora, and does not warn if they run out."""
    if options.get("algorithm") != "unigram" and options.get("preset") != "t5":
        options.setdefault("min_frequency", 1)
    settings = Settings.from_options(**options)
    return finish(training.train(blocks_of(documents), settings, threads=threads))


def in_blocks(documents, characters):
    text = to_marked_text(join_documents(documents))
    starts = range(0, len(text), characters)
    return [Block(from_marked_text(text[start : start + characters])) for start in starts]


def as_list(ragged):
    bounds = ragged.bounds.tolist()
    return [ragged.values[bounds[row] : bounds[row + 1]].tobytes() for row in range(len(ragged))]


@cache
def hub_file(name, file_name="tokenizer.json"):
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file_name))
    except (errors.LocalEntryNotFoundError, errors.HfHubHTTPError):
        pytest.skip(f"the Hub cannot be reached for {name}")


def flores(part="devtest"):
    """Every line of every language."""
    files = sorted(data_path(f"flores200/{part}").iterdir())
    return [line for file in files for line in file.read_bytes().decode().split("\n") if line]


def lines_of(path):
    return path.read_bytes().decode().split("\n")[:-1]


def write_parallel(folder, texts, name="{}.txt"):
    """`texts` has each language's lines."""
    folder.mkdir(parents=True, exist_ok=True)
    for language, lines in texts.items():
        (folder / name.format(language)).write_bytes("".join(f"{it}\n" for it in lines).encode())
    return folder


TRANSLATIONS = {
    "eng_Latn": ["the cat of the house", "the house and the cat", "of the cat"],
    "deu_Latn": ["die Katze des Hauses", "das Haus und die Katze", "der Katze"],
    "hin_Deva": ["घर की बिल्ली", "घर और बिल्ली", "बिल्ली का"],
}


def wheel_file(name):
    """A file of another project's wheel, which .ci/run unpacks."""
    if not (path := ROOT / ".venv/published" / name).exists():
        pytest.skip(f"{name} is not in .venv/published, which .ci/run fills")
    return path


def random_texts(count, extra=(), seed=0):
    """Seeded mixtures of corner cases, words, and any characters of the first planes."""
    chance = random.Random(seed)
    words = [
        "the",
        "The",
        "unbelievable",
        "café",
        "naïve",
        "******",
        "ＡＢ",
        "ﾊﾟ",
        "¨",
        "한국어",
        "कि",
        "▁",
        "##",
        "...",
        "don't",
    ]

    def part():
        if chance.random() < 0.15:
            code = chance.randrange(chance.choice([0x80, 0x800, 0x3400, 0x20000]))
            return chr(code) if not 0xD800 <= code < 0xE000 else " "
        return chance.choice(chance.choice([_CORNERS, words, [" "], [*extra] or words]))

    return ["".join(part() for _ in range(chance.randint(1, 14))) for _ in range(count)]


def count_at_sizes(tokenizer, texts):
    """The sizes of a tokenizer's curve on some texts, and the tokens at each."""
    table = finish(count_words(blocks_of(texts), tokenizer.spec.pipeline))
    record = finish(with_curve(tokenizer, table)).record
    return record.sizes.tolist(), record.tokens.sum(axis=1).tolist()
