"""Choosing the characters of an alphabet."""

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.families.settings import Settings
from workbench.text import unicode
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.alphabets import CharacterAlphabet

_BYTE_TOKEN_CHARACTERS = "<>x0123456789ABCDEF"


def count_characters(table: WordTable) -> Job[Int64s]:
    """Count each code point in the training text, up to the highest that occurs."""
    counts = np.zeros(1, np.int64)
    for words, weights, done in table.in_parts():
        codes = unicode.code_points(words.values.tobytes().decode())
        lengths = words.sums(words.values & 0xC0 != 0x80)
        counts = np.pad(counts, (0, max(int(codes.max(initial=0)) + 1 - len(counts), 0)))
        np.add.at(counts, codes, np.repeat(weights[:, TRAINING], lengths))
        yield Progress("Counting characters", done)
    return counts


def choose_alphabet(table: WordTable, settings: Settings, marking: str) -> Job[CharacterAlphabet]:
    """Choose the commonest characters, until they cover the share of the text that is asked for."""
    counts = yield from count_characters(table)
    is_prefixed = settings.pipeline.spaces == "prefixed"
    if is_prefixed:
        # SentencePiece's files cannot hold NUL.
        counts[0] = 0
    present = np.flatnonzero(counts > 0)
    commonest = present[np.argsort(-counts[present], kind="stable")]
    covered_before = np.cumsum(counts[commonest]) - counts[commonest]
    chosen = commonest[covered_before < (settings.character_coverage or 1) * counts.sum()]
    # With these as pieces, libraries never take a typed "<0x41>" for the byte.
    required = " " * is_prefixed + _BYTE_TOKEN_CHARACTERS * _needs_byte_spelling(settings)
    alphabet = CharacterAlphabet(
        np.union1d(chosen, unicode.code_points(required)).astype(np.int32),
        marking,
        byte_fallback=bool(settings.byte_fallback),
        fuses_unknown=is_prefixed,
    )
    what = "the bytes and " * alphabet.byte_fallback + "this corpus's characters"
    settings.require_room_for(alphabet.size, f"{what} (a lower character coverage needs fewer)")
    return alphabet


def _needs_byte_spelling(settings: Settings) -> bool:
    """Only a model that scores its pieces could prefer a byte token to the text that spells it."""
    return bool(settings.byte_fallback and settings.pruning)
