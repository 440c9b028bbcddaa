"""Finding the tokens that no text gives: valid text that the whole pipeline encodes otherwise."""

import unicodedata
from collections import Counter
from collections.abc import Mapping

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s
from workbench.text.blocks import join_documents
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import Vocabulary, unused_name

_TOKENS_PER_STEP = 5000
_NEIGHBOURS = 6


def texts_of(vocabulary: Vocabulary) -> dict[int, str]:
    """Return the text of each ordinary token that is whole characters, by ascending id."""
    ids = np.setdiff1d(vocabulary.ordinary_ids, vocabulary.byte_ids)
    spelled = zip(ids.tolist(), vocabulary.token_bytes(ids), strict=True)
    return {
        at: text for at, data in spelled if (text := data.decode(errors="ignore")).encode() == data
    }


def unreachable(tokenizer: Tokenizer, among: Mapping[int, str] | None = None) -> Job[Int32s]:
    """Return the ids of the unreachable tokens, perhaps only `among` some, given with their texts.

    Where a text's edges are marked, a token may be a part of a word that cannot stand alone. It is
    then also tried beside rare letters, which other tokens seldom join.
    """
    spec, texts = tokenizer.spec, texts_of(tokenizer.vocabulary)
    waiting, contexts = dict(texts if among is None else among), [("", "")]
    is_bare = isinstance(spec.model, SymbolModel) and spec.model.alphabet.marking == "none"
    if not (is_bare := is_bare and spec.pipeline.spaces == "kept"):
        for it in [*_rare_letters(texts), "\n"]:
            contexts += [(it, ""), ("", it), (it, it)]
    for before, after in contexts:
        ids = np.array([*waiting], np.int32)
        for start in range(0, len(ids), _TOKENS_PER_STEP):
            some = ids[start : start + _TOKENS_PER_STEP]
            tried = [before + waiting[at] + after for at in some.tolist()]
            found = tokenizer.engine.encode_documents(join_documents(tried))
            hits = found.sums(found.values == some.repeat(found.lengths))
            for at in some[(hits > 0) & ((found.lengths == 1) | (not is_bare))].tolist():
                del waiting[at]
            yield Progress("Trying each token", start / len(ids))
    unmade = (it for it in spec.added_tokens if it.kind is Kind.UNUSED and among is None)
    named = [it.id for it in unmade if it.text != unused_name(it.id)]
    return np.sort(np.array([*waiting, *named], np.int32))


def _rare_letters(texts: Mapping[int, str]) -> list[str]:
    counts = Counter("".join(texts.values()))
    letters = {it for it in texts.values() if len(it) == 1 and unicodedata.category(it) == "Ll"}
    stable = (it for it in letters if unicodedata.normalize("NFKD", it) == it)
    return sorted(stable, key=lambda it: (counts[it], it))[:_NEIGHBOURS] or ["0"]
