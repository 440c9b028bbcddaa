"""The codes of subword-nmt: a merge on each line."""

import string
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.families.bpe.model import Bpe
from workbench.formats.gpt2 import read_merges
from workbench.formats.source import Statement, described
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import CharacterAlphabet
from workbench.tokenizer.reserved import Reserved
from workbench.tokenizer.tokenizer import Basis, Tokenizer

_END = "</w>"
_UNKNOWN = "<unk>"


def objection(tokenizer: Tokenizer) -> str | None:
    return None if len(tokenizer.step_sizes) else "subword-nmt needs at least one merge."


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    is_fused = cast(CharacterAlphabet, tokenizer.alphabet).marking == "fused"
    merges = "".join(f"{left} {right}\n" for left, right in tokenizer.merges)
    return ("#version: 0.2\n" * is_fused + merges,)


def usage(files: Sequence[Path], tokenizer: Tokenizer) -> str:
    return (
        "from subword_nmt.apply_bpe import BPE\n"
        f"with open({str(files[0])!r}, encoding='utf-8') as codes:\n"
        "    tokenizer = BPE(codes)"
    )


def read(path: Path, statement: Statement) -> Job[Tokenizer]:
    yield Progress("Reading the codes")
    version, merges = read_merges(path)
    if version not in ("", "0.1", "0.2") or not merges:
        raise WorkbenchError("Codes have the version 0.1 or 0.2, and at least one merge.")
    if not any(right.endswith(_END) for _, right in merges) and any("Ġ" in it for it, _ in merges):
        raise WorkbenchError("These are GPT-2's merges, which need their vocab.json beside them.")
    # The codes name only the characters that take part in a merge.
    characters = {*"".join(left + right.removesuffix(_END) for left, right in merges)}
    characters.update(string.ascii_letters, string.digits, string.punctuation)
    alphabet = CharacterAlphabet(
        np.array(sorted(map(ord, characters)), np.int32),
        "fused" if version == "0.2" else "separate",
        spells_unknown=True,
    )
    symbols = Ragged(np.arange(alphabet.size, dtype=np.int32), np.arange(alphabet.size + 1))
    symbol_of = {piece: symbol for symbol, piece in enumerate(alphabet.spelled_with(symbols, _END))}
    pairs: dict[tuple[int, int], None] = {}
    results = {left + right for left, right in merges}
    for left, right in merges:
        if lacking := [part for part in (left, right) if part not in symbol_of]:
            if results.issuperset(lacking):
                raise WorkbenchError(f"“{left} {right}” comes before the merges of its parts.")
        else:
            pairs[symbol_of[left], symbol_of[right]] = None
            symbol_of.setdefault(left + right, alphabet.size + len(pairs) - 1)
    if 2 * len(pairs) < len(merges):
        raise WorkbenchError("It has two words on each line, but they are not merges.")
    reserved = Reserved(list(dict.fromkeys([_UNKNOWN, *statement.special_tokens])), _UNKNOWN)
    pipeline = statement.pipeline("whitespace", reserved.special_tokens, "dropped")
    basis = Basis("bpe", pipeline, reserved, alphabet)
    tokenizer = Bpe(basis, None, pairs=np.array(list(pairs), np.int32))
    return tokenizer.with_remark(f"Codes hold no ids, so these are our own. {described(pipeline)}")
