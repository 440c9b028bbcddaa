"""Anyone's byte-level BPE as our own model, with its ids as they were published."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.families.bpe.model import Bpe
from workbench.formats.source import NotOursError
from workbench.text.pipeline import Pipeline
from workbench.tokenizer.alphabets import BYTE_PIECES, ByteAlphabet
from workbench.tokenizer.reserved import Reserved, unused_name
from workbench.tokenizer.tokenizer import Basis

_MOST_UNUSED = 100_000


def build(
    vocabulary: Mapping[str, int], merges: Sequence[Sequence[str]], pipeline: Pipeline
) -> Bpe:
    """`vocabulary` is in GPT-2's spelling, and has the pipeline's special tokens too."""
    symbol_of = {piece: symbol for symbol, piece in enumerate(BYTE_PIECES)}
    if not vocabulary.keys() >= symbol_of.keys():
        raise NotOursError("it lacks some of the 256 bytes")
    pairs = []
    for left, right in merges:
        if left not in symbol_of or right not in symbol_of:
            raise NotOursError("a merge comes before those that make its parts")
        if left + right in symbol_of or left + right not in vocabulary:
            raise NotOursError("its merges do not each make a token of their own")
        symbol_of[left + right] = len(symbol_of)
        pairs.append((symbol_of[left], symbol_of[right]))
    if any(token in symbol_of for token in pipeline.special_tokens):
        raise NotOursError("an added token is spelled like an ordinary one")

    ordinary = [vocabulary[piece] for piece in symbol_of]
    others = {token_id: piece for piece, token_id in vocabulary.items() if piece not in symbol_of}
    taken, size = set(vocabulary.values()), max(vocabulary.values()) + 1
    if len(taken) < len(vocabulary) or min(taken) < 0 or size > len(ordinary) + _MOST_UNUSED:
        raise NotOursError("its ids repeat, or lie far apart")
    others |= {gap: unused_name(gap) for gap in range(size) if gap not in taken}
    reserved = sorted(others)
    tokens, specials = [others[at] for at in reserved], set(pipeline.special_tokens)
    is_first = reserved + ordinary == list(range(size))
    is_usual = is_first or ordinary + reserved == list(range(size))
    basis = Basis(
        "byte-bpe",
        pipeline,
        Reserved(tokens, first=is_first, unused=[it for it in tokens if it not in specials]),
        ByteAlphabet(),
        None if is_usual else np.array(reserved + ordinary, np.int32),
    )
    return Bpe(basis, None, pairs=np.array(pairs, np.int32).reshape(-1, 2))
