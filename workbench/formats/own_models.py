"""Our own models again, from the vocabularies that we export. Byte-level BPE has its own module."""

from collections.abc import Callable, Sequence
from itertools import takewhile

import numpy as np

from workbench.families.baselines.model import Characters, Words
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.families.wordpiece.model import NEVER, WordPiece
from workbench.formats import spelling
from workbench.formats.source import Json, NotOursError
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import ragged_bytes
from workbench.tokenizer.alphabets import Alphabet, ByteAlphabet, CharacterAlphabet
from workbench.tokenizer.reserved import Reserved
from workbench.tokenizer.tokenizer import Basis, Tokenizer


def rebuild(algorithm: str, pipeline: Pipeline, reserved: Reserved, model: Json) -> Tokenizer:
    """`model` is in the terms of tokenizer.json. Its ids must come out as they are there."""
    file = _File(algorithm, pipeline, reserved, model)
    tokenizer = _BUILDERS[algorithm](file)
    _require(list(spelling.vocabulary_of(tokenizer)) == file.all_pieces)
    return tokenizer


def _require(is_same: bool) -> None:
    if not is_same:
        raise NotOursError("it is not one of our exports")


class _File:
    def __init__(self, algorithm: str, pipeline: Pipeline, reserved: Reserved, model: Json) -> None:
        self.algorithm, self.model = algorithm, model
        self._pipeline, self._reserved = pipeline, reserved
        self.drops_spaces = pipeline.spaces == "dropped"
        vocabulary, named = model["vocab"], set(reserved.tokens)
        self.scores = dict(vocabulary) if isinstance(vocabulary, list) else {}
        self.all_pieces: list[str] = list(self.scores) or sorted(vocabulary, key=vocabulary.get)
        _require(bool(self.scores) or max(vocabulary.values()) == len(vocabulary) - 1)
        self.pieces = [piece for piece in self.all_pieces if piece not in named]
        self.byte_count = 256 * bool(model.get("byte_fallback"))

    def basis(self, alphabet: Alphabet) -> Basis:
        return Basis(self.algorithm, self._pipeline, self._reserved, alphabet)

    def characters(self, pieces: Sequence[str], marking: str) -> CharacterAlphabet:
        codes = np.array(sorted(map(ord, pieces)), np.int32)
        return CharacterAlphabet(
            codes, marking, bool(self.byte_count), self._pipeline.spaces == "prefixed"
        )


def _bpe(file: _File, alphabet: Alphabet) -> Bpe:
    number_of = {piece: number for number, piece in enumerate(file.pieces)}
    pairs = np.array(
        [[number_of[part] for part in pair] for pair in file.model["merges"]], np.int32
    )
    tokenizer = Bpe(file.basis(alphabet), None, pairs=pairs.reshape(len(pairs), 2))
    # Checked before spelling them: merges that double a token describe gigabytes in a few lines.
    _require(tokenizer.rules.lengths.max() <= max(map(len, file.pieces), default=1))
    return tokenizer


def _character_bpe(file: _File) -> Bpe:
    symbols = file.pieces[file.byte_count : len(file.pieces) - len(file.model["merges"])]
    if file.model.get("end_of_word_suffix"):
        return _bpe(file, file.characters(symbols[: len(symbols) // 2], "fused"))
    if file.drops_spaces:
        return _bpe(file, file.characters(symbols[:-1], "separate"))
    return _bpe(file, file.characters(symbols, "none"))


def _wordpiece(file: _File) -> WordPiece:
    alphabet = file.characters(list(takewhile(lambda p: len(p) == 1, file.pieces)), "continuing")
    learned = file.pieces[alphabet.size :]
    continues = np.array([piece.startswith("##") and len(piece) > 3 for piece in learned], np.bool)
    texts = [piece[2 * bool(skip) :] for piece, skip in zip(learned, continues, strict=True)]
    rows = alphabet.symbols(ragged_bytes(texts))
    rows.values[rows.bounds[:-1][continues]] += len(alphabet.characters)
    return WordPiece(
        file.basis(alphabet),
        None,
        pairs=np.zeros((0, 2), np.int32),
        dropped_at=np.full(len(learned), NEVER, np.int32),
        listed=rows.values,
        listed_bounds=rows.bounds,
    )


def _unigram(file: _File) -> Unigram:
    pieces = file.pieces[file.byte_count :]
    characters = sorted(piece for piece in pieces if len(piece) == 1)
    longer = [piece for piece in pieces if len(piece) != 1]
    alphabet = file.characters(characters, "none")
    rows = alphabet.symbols(ragged_bytes(longer))
    scores = [0.0] * file.byte_count + [file.scores[piece] for piece in characters + longer]
    return Unigram(
        file.basis(alphabet),
        None,
        longer=rows.values,
        longer_bounds=rows.bounds,
        round_scores=np.array([scores], np.float32),
        count=np.array(len(scores)),
    )


def _baseline(file: _File, kind: type[Words]) -> Words:
    units = ByteAlphabet().symbols(ragged_bytes(file.pieces))
    return kind(file.basis(ByteAlphabet()), None, units=units.values, unit_bounds=units.bounds)


_BUILDERS: dict[str, Callable[[_File], Tokenizer]] = {
    "bpe": _character_bpe,
    "sentencepiece-bpe": _character_bpe,
    "wordpiece": _wordpiece,
    "unigram": _unigram,
    "word": lambda file: _baseline(file, Words),
    "char": lambda file: _baseline(file, Characters),
}
