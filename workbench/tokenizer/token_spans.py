"""Where tokens lie in their words, and where `tokenizers` says that they lie."""

import numpy as np

from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.alphabets import Spans
from workbench.tokenizer.encoding import WordTokens
from workbench.tokenizer.model import SymbolModel


def spans_in_words(
    model: SymbolModel, words: Ragged, split: WordTokens, *, as_tokenizers: bool = False
) -> tuple[Ragged, Ragged]:
    """Return each token's start and end in the bytes of its word, with a row for each word."""
    words, tokens, bounds = words.compact(), split.tokens, bounds_of(split.lengths)
    symbols = starts, ends = model.alphabet.spans(words)
    first, after = starts[bounds[:-1]], ends[bounds[1:] - 1]
    if as_tokenizers and model.alphabet.drops_unknown:
        first, after = _without_gaps(words, symbols, split, of_bytes=model.alphabet.of_bytes)
    if as_tokenizers and model.joins_unknown_runs and model.alphabet.first_mergeable:
        # Each fallback byte covers the whole run of unknown characters.
        is_byte = tokens.values < model.alphabet.first_mergeable
        begins = ~(is_byte & np.roll(is_byte, 1))
        begins[tokens.bounds[:-1]] = True
        runs = begins.cumsum() - 1
        first, after = first[begins][runs], after[np.roll(begins, -1)][runs]
    word_starts = words.bounds[:-1].repeat(tokens.lengths)
    inside = [(places - word_starts).astype(np.int32) for places in (first, after)]
    return Ragged(inside[0], tokens.bounds), Ragged(inside[1], tokens.bounds)


def _without_gaps(words: Ragged, symbols: Spans, split: WordTokens, *, of_bytes: bool) -> Spans:
    """Return the spans that the library gives, which does not count the symbols that it drops."""
    # It counts in GPT-2's spelling, where a byte takes two unless it is a visible ASCII character.
    places = bounds_of(1 + of_bytes * ((words.values <= 32) | (words.values >= 127)))
    counted = bounds_of(places[symbols[1]] - places[symbols[0]])[bounds_of(split.lengths)]
    shifts = (places[words.bounds[:-1]] - counted[split.tokens.bounds[:-1]]).repeat(
        split.tokens.lengths
    )
    return places.searchsorted(counted[:-1] + shifts, "right") - 1, places.searchsorted(
        counted[1:] + shifts
    )
