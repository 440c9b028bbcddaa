"""Finding the word at a place in a text, for its model to explain."""

import numpy as np

from workbench.text.blocks import character_start, to_utf8
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged
from workbench.tokenizer.display import Explanation, shown
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.text_words import TextWords
from workbench.tokenizer.token_spans import spans_in_words
from workbench.tokenizer.tokens import Kind, Token
from workbench.tokenizer.vocabulary import Vocabulary

LONGEST_EXPLAINED_BYTES = 200
_AROUND_BYTES = 40


def explain_word(
    pipeline: Pipeline, model: SymbolModel, vocabulary: Vocabulary, text: str, position: int
) -> Explanation | None:
    """Say why the word at a code point, or just before it, is split as it is."""
    start = max(position - 2 * LONGEST_EXPLAINED_BYTES, 0)
    near = to_utf8(text[start : position + 2 * LONGEST_EXPLAINED_BYTES])
    words, position = (
        TextWords(pipeline, near, specials_as_text=False, distinct=False),
        position - start,
    )
    spans = words.spans()
    rows = np.flatnonzero((spans[:, 0] <= position) & (position <= spans[:, 1]))
    if not len(rows):
        return None
    word = words.words.take(rows[-1:])
    is_long = len(word.values) > LONGEST_EXPLAINED_BYTES or not pipeline.splits_words
    is_long |= len(word.values.tobytes().split()) > 1
    if is_long and model.alphabet.marking == "none":
        word = _part_at(model, words, int(rows[-1]), position)
    data = word.values.tobytes().replace(model.alphabet.space.encode(), b" ")
    title = shown(Token(Kind.ORDINARY, data[:LONGEST_EXPLAINED_BYTES]))
    if len(data) > LONGEST_EXPLAINED_BYTES:
        note = f"Words of over {LONGEST_EXPLAINED_BYTES} bytes are not explained."
        return Explanation(title, note)
    return model.explain(word, title, vocabulary)


def _part_at(model: SymbolModel, words: TextWords, row: int, position: int) -> Ragged:
    """Return the tokens of a long word that lie around a position, up to the nearest spaces.

    Text that is cut between two tokens splits into the same tokens again.
    """
    in_words = spans_in_words(model, words.words, model.split_words(words.words))
    tokens = slice(*in_words[0].bounds[row : row + 2])
    clicked = max(int(words.of_words(in_words)[tokens, 0].searchsorted(position, "right")) - 1, 0)
    data, space = words.words.rows(row, row + 1).as_bytes()[0], model.alphabet.space.encode()
    starts = [*in_words[0].values[tokens].tolist(), len(data)]
    cuts = sorted({0, *(cut for cut in starts if character_start(data, cut) == cut)})
    at = min(starts[clicked], len(data) - 1)
    start, end = max(cut for cut in cuts if cut <= at), min(cut for cut in cuts if cut > at)
    for cut in (cut for cut in reversed(cuts) if at - _AROUND_BYTES <= cut <= at):
        start = start if data.startswith(space, start) else cut
    for cut in (cut for cut in cuts if at < cut <= at + _AROUND_BYTES):
        end = end if data.startswith(space, end) else cut
    # One token can be longer than that, such as a run of unknown characters.
    part = data[start : min(end, character_start(data, start + 3 * _AROUND_BYTES))]
    return Ragged(np.frombuffer(bytearray(part), np.uint8), np.array([0, len(part)]))
