"""For a short text, NumPy's calls cost more than the work. Dictionaries are quicker there."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from workbench.text.blocks import DROPPED, SPECIAL_TOKEN
from workbench.text.ragged import Ragged
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec

_MOST_REMEMBERED_BYTES = 1 << 21
_PAGE = 64
_MARKERS: dict[bytes, Sequence[int]] = {DROPPED: (), SPECIAL_TOKEN: ()}


class ShortTexts:
    """Remembers the ids of the words that it has encoded, and the bytes of the decoded ids.

    Threads can share it, because a dictionary only gains entries until it is replaced.
    """

    def __init__(self, spec: Spec, model: SymbolModel) -> None:
        self._spec, self._model, self._run = spec, model, spec.pipeline.run
        self._ids, self._remembered_bytes = dict(_MARKERS), 0
        self._bytes: dict[int, bytes] = {}

    def encode(self, data: bytes, specials_as_text: bool) -> tuple[int, ...]:
        """Return the ids of one text."""
        stages, known = self._run(data, specials_as_text=specials_as_text), self._ids
        text, spans = stages.split.data, pairwise(stages.words.bounds.tolist())
        words = [text[start:end] for start, end in spans]
        try:
            rows = [*map(known.__getitem__, words)]
        except KeyError:
            self._learn([word for word in words if word not in known], known)
            rows = [*map(known.__getitem__, words)]
        if len(stages.found.tokens):
            found = iter(self._spec.found_ids[stages.found.tokens].tolist())
            rows = [[next(found)] if word == SPECIAL_TOKEN else known[word] for word in words]
        return (*chain.from_iterable(rows),)

    def joined(self, ids: list[int]) -> bytes:
        """Return the bytes of some tokens in a row, and refuse anything that is no id."""
        known = self._bytes
        try:
            # A dictionary would take 1.0 and True for 1.
            if {int}.issuperset(map(type, ids)):
                return b"".join([*map(known.__getitem__, ids)])
        except KeyError:
            pass
        checked = self._spec.vocabulary.checked(ids)
        # Spelling a whole page of ids takes little longer than spelling one.
        pages = {it - it % _PAGE for it in checked.tolist() if it not in known}
        for start in pages:
            page = np.arange(start, min(start + _PAGE, self._spec.vocabulary.size), dtype=np.int32)
            known.update(zip(page.tolist(), self._spec.vocabulary.token_bytes(page), strict=True))
        return b"".join(map(known.__getitem__, checked.tolist()))

    def _learn(self, words: list[bytes], known: dict[bytes, Sequence[int]]) -> None:
        data = np.frombuffer(bytearray().join(words), np.uint8)
        bounds = np.array([0, *accumulate(map(len, words))])
        tokens, _ = self._model.split_words(Ragged(data, bounds))
        ids = self._spec.vocabulary.ids_of(tokens.values).tolist()
        for word, (start, end) in zip(words, pairwise(tokens.bounds.tolist()), strict=True):
            known[word] = tuple(ids[start:end])
        self._remembered_bytes += len(data)
        if self._remembered_bytes > _MOST_REMEMBERED_BYTES:
            self._ids, self._remembered_bytes = dict(_MARKERS), 0
