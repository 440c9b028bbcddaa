"""The lesson on WordPiece encodes a word by taking the longest known prefix, again and again."""

from dataclasses import replace

from workbench.base.wording import counted
from workbench.families.lesson import Frame, spelled_out
from workbench.families.wordpiece.model import WordPiece
from workbench.reports.splits import SplitWord, SplitWords
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import UNKNOWN
from workbench.tokenizer.vocabulary import Vocabulary

_TITLE = "longest match"


def frames_by_prefix(model: WordPiece, vocabulary: Vocabulary, word: Ragged) -> list[Frame]:
    """Return a frame for each piece that is taken, and one for the result."""
    symbols, (text,) = model.alphabet.symbols(word).values.tolist(), word.texts()
    if UNKNOWN in symbols:
        at, unknown = symbols.index(UNKNOWN), str(vocabulary.unknown_token)
        caption = (
            f"The vocabulary lacks the character “{text[at]}”, so the whole word is {unknown}."
        )
        return [Frame(_TITLE, caption, SplitWords([SplitWord([*text], lit=[(at, at + 1)])]))]
    (tried,) = model.explain(word, text, vocabulary).tables
    frames, pieces, done, first = [], list[str](), 0, 0
    for last in tried.marked:
        # Each row tries one character less than the row before it.
        rows = tried.rows[first : last + 1]
        end, piece = len(symbols) - len(rows) + 1, str(rows[-1][0])
        tokens = [*pieces, *map(model.symbol_text, symbols[done:])]
        words = SplitWords([SplitWord(tokens, lit=[(len(pieces), len(pieces) + end - done)])])
        caption = f"“{rows[0][0]}” is not in the vocabulary. Its longest known prefix is “{piece}”."
        caption = caption if rows[1:] else f"All that is left, “{piece}”, is in the vocabulary."
        table = replace(tried, rows=rows, marked=[len(rows) - 1])
        frames.append(Frame(_TITLE, caption, words, table))
        pieces, done, first = [*pieces, piece], end, last + 1
    caption = f"The word is {counted(len(pieces), 'token')}: {spelled_out(pieces)}."
    return [*frames, Frame(_TITLE, caption, SplitWords([SplitWord(pieces)]))]
