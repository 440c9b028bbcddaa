"""Why a word is split as it is."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from workbench.families.bpe.model import Bpe
from workbench.families.catalogue import ALGORITHMS
from workbench.families.merging.history import merged_text
from workbench.families.pieces import NO_PIECE
from workbench.families.unigram.model import Unigram
from workbench.families.wordpiece.model import WordPiece
from workbench.text.blocks import to_utf8
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import UNKNOWN
from workbench.tokenizer.display import BETWEEN, Section, shown, symbols_text, token_text
from workbench.tokenizer.text_words import TextWords
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token

LONGEST_WORD_BYTES = 200

_CONTEXT = 2 * LONGEST_WORD_BYTES
_LISTED_SPLITS = 5


class Edge(NamedTuple):
    """A piece, between two positions of a word."""

    start: int
    end: int
    text: str
    score: float
    is_best: bool


@dataclass(frozen=True)
class Explanation:
    title: str
    note: str
    sections: list[Section]
    lattice: tuple[Edge, ...] = ()


def explain_word_at(tokenizer: Tokenizer, text: str, position: int) -> Explanation | None:
    """`position` is in code points. There is nothing to say outside a word."""
    if tokenizer.limitation:
        return Explanation("", f"{tokenizer.limitation}, and does not tell its reasons.", [])
    start = max(position - _CONTEXT, 0)
    near = to_utf8(text[start : position + _CONTEXT])
    words = TextWords(tokenizer.pipeline, near, specials_as_text=False, distinct=False)
    word = words.word_at(position - start)
    if word is None:
        return None
    data = word.values.tobytes()
    title = shown(Token(Kind.ORDINARY, data[:LONGEST_WORD_BYTES]))
    if len(data) > LONGEST_WORD_BYTES:
        return Explanation(
            title, f"Words of over {LONGEST_WORD_BYTES} bytes are not explained.", []
        )
    return _EXPLAINERS[ALGORITHMS[tokenizer.algorithm].family](tokenizer, word, title)


def _merges_in_order(tokenizer: Bpe, word: Ragged, title: str) -> Explanation:
    rules, symbols = tokenizer.rules, tokenizer.alphabet.symbols(word)

    def tokens_below(limit: int) -> list[int]:
        return list(rules.apply(symbols, limit).values.tolist())

    waiting, made = tokens_below(rules.alphabet_size + len(tokenizer.pairs)), set()
    while waiting:
        if (symbol := waiting.pop()) >= rules.alphabet_size:
            made.add(symbol)
            waiting += rules.pairs[symbol - rules.alphabet_size].tolist()
    rows = [
        (
            f"{limit - rules.alphabet_size:,}" if limit > rules.alphabet_size else "",
            BETWEEN.join(merged_text(tokenizer, rules, symbol) for symbol in tokens_below(limit)),
        )
        for limit in [rules.alphabet_size, *(symbol + 1 for symbol in sorted(made))]
    ]
    section = Section([("Merge", "000,000"), ("Pieces", None)], rows, [len(rows) - 1])
    return Explanation(title, "The usual split applies merges in the order learned.", [section])


def _prefixes_tried(tokenizer: WordPiece, word: Ragged, title: str) -> Explanation:
    symbols = tokenizer.alphabet.symbols(word).values
    rows, marked, start = [], [], 0
    note = "The longest prefix in the vocabulary is taken, and then the same for the rest."
    while start < len(symbols):
        if symbols[start] == UNKNOWN:
            note = f"The vocabulary lacks a character, so the word is {tokenizer.reserved.unknown}."
            break
        known = start + int(np.argmax(np.append(symbols[start:], UNKNOWN) == UNKNOWN))
        _, spans = tokenizer.split_symbols(Ragged(symbols, np.array([start, known])))
        end = start + int(spans[0])
        for tried in range(known, end - 1, -1):
            prefix = symbols_text(tokenizer, symbols[start:tried].tolist())
            rows.append((prefix, "yes" if tried == end else "no"))
        marked.append(len(rows) - 1)
        start = end
    section = Section([("Prefix tried", None), ("A piece?", "A piece?")], rows, marked)
    return Explanation(title, note, [section])


def _lattice(tokenizer: Unigram, word: Ragged, title: str) -> Explanation:
    lattice, matches = tokenizer.lattice_of(word)

    def text_of(piece: int) -> str:
        return token_text(tokenizer, int(tokenizer.ids_of(np.array([piece], np.int32))[0]))

    best = lattice.best(matches).values
    best_spans = set(pairwise([0, *np.cumsum(lattice.lengths[best]).tolist()]))
    edges = []
    for start, piece in enumerate(matches.values.tolist()):
        while piece != NO_PIECE:
            end, score = start + int(lattice.lengths[piece]), float(lattice.scores[piece])
            edges.append(Edge(start, end, text_of(piece), score, (start, end) in best_spans))
            piece = int(lattice.parents[piece])
    rows = [
        (BETWEEN.join(map(text_of, path.tolist())), percent(probability))
        for path, probability in lattice.n_best(matches, _LISTED_SPLITS)
    ]
    section = Section([("Best splits", None), ("Probability", "Probability")], rows, [0])
    note = "The usual split is the path whose scores sum highest."
    return Explanation(title, note, [section], tuple(edges))


def _lookup(tokenizer: Tokenizer, word: Ragged, title: str) -> Explanation:
    ids = tokenizer.ids_of(tokenizer.split_words(word, None)[0].values).tolist()
    rows = [(token_text(tokenizer, token_id), str(token_id)) for token_id in ids]
    section = Section([("Token", None), ("Id", "0,000,000")], rows)
    return Explanation(title, "Whatever is not in the vocabulary is unknown.", [section])


def percent(probability: float) -> str:
    return f"{100 * probability:.3g} %"


_EXPLAINERS: dict[str, Callable[[Any, Ragged, str], Explanation]] = {
    "bpe": _merges_in_order,
    "wordpiece": _prefixes_tried,
    "unigram": _lattice,
    "baseline": _lookup,
}
