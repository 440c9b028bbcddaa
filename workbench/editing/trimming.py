"""Trimming removes the tokens that a corpus needs least, and keeps the order of the ids."""

import heapq
from collections.abc import Iterable
from typing import cast

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, relabelled
from workbench.base.kernels import Floats
from workbench.base.wording import counted, percentage
from workbench.text.blocks import DOCUMENT_END, Block, join_documents
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer import chat
from workbench.tokenizer.alphabets import MARKED
from workbench.tokenizer.id_map import IdMap, Parent
from workbench.tokenizer.model import NO_CHARACTER, SymbolModel
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind

Flags = NDArray[np.bool]


def trim(
    tokenizer: Tokenizer, name: str, corpus: Iterable[Block] | None, size: int | None
) -> Job[Tokenizer]:
    """Trim to a size or, without one, to what a corpus needs. The corpus is read several times.

    Without a corpus, the tokens go that come last in the model's own order.
    """
    tokenizer.own_model("trim", name)
    old_size, table, counts = tokenizer.vocab_size, None, np.zeros(tokenizer.vocab_size)
    if corpus is None and size is None:
        raise WorkbenchError("Say what to trim to: a corpus, a vocabulary size, or both.")
    if size is not None and size > old_size:
        raise WorkbenchError(
            f"{name} has {old_size:,} tokens, so it cannot be trimmed to {size:,}."
        )
    if corpus is not None:
        table = yield from count_words(corpus, tokenizer.spec.pipeline)
        counts = yield from _needs(tokenizer, corpus, table)
    is_fixed, is_kept = (yield from _fixed(tokenizer, table)), np.ones(old_size, np.bool)
    unused = [it.id for it in reversed(tokenizer.spec.added_tokens) if it.kind is Kind.UNUSED]
    is_kept[unused[: old_size - (size or 0)]] = False

    trimmed, usage, commonest = Tokenizer(tokenizer.spec.keeping(is_kept)), counts[is_kept], 0.0
    most = at_first = trimmed.vocab_size - (size or 0)
    # What is never used goes first. Then the uses of the rarest pass to others, round by round.
    while most > 0:
        ids, model = trimmed.vocabulary.ordinary_ids, cast(SymbolModel, trimmed.spec.model)
        old_ids = np.flatnonzero(is_kept)[ids]
        going = _rarest(model, usage[ids], is_fixed[old_ids], most, commonest)
        is_kept[old_ids[going]] = False
        trimmed = Tokenizer(tokenizer.spec.keeping(is_kept))
        if size is None or table is None or (commonest and not going):
            break
        surplus = trimmed.vocab_size - size
        progress = Progress("Trimming", 1 - surplus / at_first)
        usage = (yield from relabelled(trimmed.engine.usage_in(table), progress)).astype(np.float64)
        most, commonest = min(max(surplus // 2, size // 100, 1), surplus), np.inf
    if size is not None and trimmed.vocab_size > size:
        raise WorkbenchError(
            f"{name} cannot be trimmed below {trimmed.vocab_size:,} tokens. It keeps its special "
            "and added ones, its bytes, and the characters of the text or, without one, all."
        )
    gone = old_size - trimmed.vocab_size
    origin = (
        f"Trimming “{name}” removes {counted(gone, 'token')} ({percentage(gone / old_size)}), "
        f"and leaves {trimmed.vocab_size:,}."
    )
    parent = Parent(name, IdMap.of_kept(is_kept), tokenizer.inherited_sources)
    return Tokenizer(trimmed.spec.configured(origin=origin), None, tokenizer.source_files, parent)


def _needs(tokenizer: Tokenizer, corpus: Iterable[Block], table: WordTable) -> Job[Floats]:
    """Return how often a corpus uses each id, and a half for one that only its lines alone use."""
    engine = tokenizer.engine
    # Rounded sums can split a word in another way within a text than the table shows.
    counts = (
        (yield from engine.usage(corpus)).counts
        if engine.is_sequential
        else (yield from engine.usage_in(table))
    )
    lines = (it._replace(data=it.data.replace(b"\n", DOCUMENT_END)) for it in corpus)
    by_line = (yield from engine.usage(lines)).counts
    return np.maximum(counts, np.minimum(by_line, 0.5))


def _fixed(tokenizer: Tokenizer, table: WordTable | None) -> Job[Flags]:
    """Return which ids stay in any case. Without a corpus, every character does."""
    model, vocabulary = cast(SymbolModel, tokenizer.spec.model), tokenizer.vocabulary
    keys, is_used = model.character_keys, np.full(MARKED, table is None)
    for words, _, done in table.in_parts() if table else ():
        is_used[model.alphabet.keys_in(words).values % MARKED] = True
        yield Progress("Counting characters", done)
    is_fixed = np.ones(vocabulary.size, np.bool)
    is_character = (keys != NO_CHARACTER) & is_used[keys % MARKED]
    is_fixed[vocabulary.ordinary_ids] = is_character | model.is_essential
    is_fixed[[*vocabulary.added_ids.values()]] = True
    for template in chat.templates_of(tokenizer.spec):
        texts = join_documents(chat.fixed_texts(template))
        is_fixed[tokenizer.engine.encode_documents(texts).values] = True
    return is_fixed


def _rarest(
    model: SymbolModel, usage: Floats, is_fixed: Flags, most: int, commonest: float
) -> list[int]:
    """Return up to `most` tokens to remove, of which none is used more often than `commonest`.

    Each is the rarest that no remaining token is made of, and its uses pass to its parts.
    """
    parts, counts, worth = model.parts, usage.tolist(), model.precedence.tolist()
    values, bounds = parts.values.tolist(), parts.bounds.tolist()
    users = (np.bincount(parts.values, minlength=len(model)) + is_fixed).tolist()
    leaves = [(counts[it], worth[it], it) for it, held in enumerate(users) if not held]
    heapq.heapify(leaves)
    going: list[int] = []
    while leaves and len(going) < most and leaves[0][0] <= commonest:
        count, _, token = heapq.heappop(leaves)
        going.append(token)
        for part in values[bounds[token] : bounds[token + 1]]:
            counts[part] += count
            users[part] -= 1
            if not users[part]:
                heapq.heappush(leaves, (counts[part], worth[part], part))
    return going
