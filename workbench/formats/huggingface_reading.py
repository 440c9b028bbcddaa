"""Reading a tokenizer.json of the kinds that we write."""

from collections.abc import Callable, Sequence
from itertools import product, takewhile

import numpy as np

from workbench.errors import WorkbenchError
from workbench.formats import huggingface
from workbench.formats.huggingface import Json
from workbench.models.alphabets import Alphabet, ByteAlphabet, CharacterAlphabet
from workbench.models.baselines import Characters, Words
from workbench.models.bpe import Bpe
from workbench.models.reserved import Reserved
from workbench.models.tokenizer import Basis, Tokenizer
from workbench.models.unigram import Unigram
from workbench.models.wordpiece import NEVER, WordPiece
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import ragged_bytes
from workbench.text.splits import pattern_for
from workbench.training.choices import ALGORITHMS

_ALGORITHM_OF = {
    ("BPE", "ByteLevel"): "byte-bpe",
    ("BPE", "BPEDecoder"): "bpe",
    ("BPE", "Sequence"): "sentencepiece-bpe",
    ("BPE", "Fuse"): "char",
    ("WordPiece", "WordPiece"): "wordpiece",
    ("Unigram", "Sequence"): "unigram",
    ("WordLevel", None): "word",
}
_NORMALIZERS = [
    Normalizer(*each) for each in product((None, "nfc", "nfkc"), (False, True), (False, True))
]
_COMPARED = (
    "normalizer",
    "pre_tokenizer",
    "added_tokens",
    "post_processor",
    "truncation",
    "padding",
)


def read(document: Json) -> Tokenizer:
    """Build our own model, and accept it only if it describes itself as `document` does."""
    file = _File(document)
    tokenizer = _BUILDERS[file.algorithm](file)
    ours = huggingface.describe(tokenizer)
    for part in _COMPARED:
        _require(part, (document.get(part) or None) == (ours.get(part) or None))
    for part in file.model.keys() | ours["model"].keys():
        _require(part, (file.model.get(part) or None) == (ours["model"].get(part) or None))
    return tokenizer


def _require(part: str, is_same: bool) -> None:
    if not is_same:
        raise WorkbenchError(
            f"Its {part} differs from what this program exports, and only those files load."
        )


class _File:
    def __init__(self, document: Json) -> None:
        self.model = model = document["model"]
        kind = (model.get("type"), (document.get("decoder") or {}).get("type"))
        _require("kind of model", kind in _ALGORITHM_OF)
        self.algorithm = _ALGORITHM_OF[kind]
        vocabulary = model["vocab"]
        is_scored = isinstance(vocabulary, list)
        self.scores = dict(vocabulary) if is_scored else {}
        pieces = list(self.scores) if is_scored else sorted(vocabulary, key=vocabulary.get)
        unknown = pieces[model["unk_id"]] if is_scored else model.get("unk_token")
        named = {unknown, *(token["content"] for token in document.get("added_tokens", []))}
        tokens = [piece for piece in pieces if piece in named]
        self._reserved = Reserved(tokens, unknown, first=not tokens or pieces[0] in named)
        self.pieces: list[str] = [piece for piece in pieces if piece not in named]
        self.byte_count = 256 * bool(model.get("byte_fallback"))
        self._pipeline = self._read_pipeline(document)

    def basis(self, alphabet: Alphabet) -> Basis:
        return Basis(self.algorithm, self._pipeline, self._reserved, alphabet)

    def characters(self, pieces: Sequence[str], marking: str) -> CharacterAlphabet:
        codes = np.array(sorted(map(ord, pieces)), np.int32)
        return CharacterAlphabet(
            codes, marking, bool(self.byte_count), self._pipeline.spaces == "prefixed"
        )

    def _read_pipeline(self, document: Json) -> Pipeline:
        algorithm = ALGORITHMS[self.algorithm]
        ours_alone = (huggingface.PREPEND_SPACE, huggingface.APPEND_END_OF_WORD)
        steps = (document.get("normalizer") or {}).get("normalizers", [])
        steps = [step for step in steps if step not in ours_alone]
        matching = (each for each in _NORMALIZERS if huggingface.normalizer_steps(each) == steps)
        cuts = (document.get("pre_tokenizer") or {}).get("pretokenizers", [])
        patterns = (cut["pattern"]["Regex"] for cut in cuts if cut["type"] == "Split")
        implied = pattern_for("whitespace" if algorithm.spaces == "dropped" else algorithm.split)
        specials = self._reserved.special_tokens
        return Pipeline(
            next(patterns, implied), next(matching, Normalizer()), specials, algorithm.spaces
        )


def _bpe(file: _File, alphabet: Alphabet) -> Bpe:
    number_of = {piece: number for number, piece in enumerate(file.pieces)}
    pairs = np.array(
        [[number_of[part] for part in pair] for pair in file.model["merges"]], np.int32
    )
    tokenizer = Bpe(file.basis(alphabet), None, pairs=pairs.reshape(len(pairs), 2))
    # Checked before spelling them: merges that double a token describe gigabytes in a few lines.
    _require("vocabulary", tokenizer.rules.lengths.max() <= max(map(len, file.pieces), default=1))
    return tokenizer


def _character_bpe(file: _File) -> Bpe:
    symbols = file.pieces[file.byte_count : len(file.pieces) - len(file.model["merges"])]
    if file.model.get("end_of_word_suffix"):
        return _bpe(file, file.characters(symbols[: len(symbols) // 2], "fused"))
    if file.algorithm == "bpe":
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
    "byte-bpe": lambda file: _bpe(file, ByteAlphabet()),
    "bpe": _character_bpe,
    "sentencepiece-bpe": _character_bpe,
    "wordpiece": _wordpiece,
    "unigram": _unigram,
    "word": lambda file: _baseline(file, Words),
    "char": lambda file: _baseline(file, Characters),
}
