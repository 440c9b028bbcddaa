"""The codes of subword-nmt have a merge on each line, and no ids."""

import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.families.bpe.model import Bpe
from workbench.formats.gpt2 import read_merges
from workbench.formats.source import FileStart, LoadOptions, described, first_lines
from workbench.formats.spelling import alphabet_of
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import END_OF_WORD, CharacterAlphabet
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.vocabulary import added_tokens

_END = "</w>"
_UNKNOWN = "<unk>"


def holds(spec: Spec) -> bool:
    """Return whether the model is a BPE that marks the ends of words."""
    return (
        isinstance(spec.model, Bpe)
        and spec.model.alphabet.marking in ("fused", "separate")
        and not spec.model.alphabet.of_bytes
    )


def refusal(spec: Spec) -> str | None:
    """Refuse a tokenizer that has no merge."""
    return None if spec.model.merges else "subword-nmt needs at least one merge."


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    """Return the merges, as version 0.2 if a word's end is fused to its last character."""
    is_fused = alphabet_of(tokenizer.spec).marking == "fused"
    merges = "".join(f"{left} {right}\n" for left, right in tokenizer.merges)
    return ("#version: 0.2\n" * is_fused + merges,)


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines that load the codes in subword-nmt."""
    return (
        "from subword_nmt.apply_bpe import BPE\n"
        f"with open({str(files[0])!r}, encoding='utf-8') as codes:\n"
        "    tokenizer = BPE(codes)"
    )


def is_own_file(file: Path, usual_name: str) -> bool:
    """Tell codes by their lines, each of which joins characters or the results of earlier ones."""
    lines = first_lines(file)
    made = {"", "</w>"}
    for line in lines[lines[0].startswith("#version:") :]:
        parts = line.split(" ")
        if len(parts) != 2 or any(it not in made and it.removesuffix("</w>")[1:] for it in parts):
            return False
        made.add("".join(parts))
    # GPT-2's merges are written alike, but have Ġ for a space and no ends of words.
    return any(it.endswith("</w>") for it in made - {"</w>"}) or not any("Ġ" in it for it in made)


def recognize(start: FileStart) -> Path | None:
    """Return the file if it starts with a version, or with a merge of two characters."""
    first_line = start.text.splitlines()[0].strip()
    is_codes = regex.fullmatch(r"#version:.*|\S \S(?: \d+)?|\S \S?</w>", first_line)
    return start.path if start.is_lines and is_codes else None


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read the merges, and give the tokens ids of our own."""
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
    symbol_of = {
        piece: symbol
        for symbol, piece in enumerate(
            it.replace(END_OF_WORD, _END) for it in alphabet.file_pieces(symbols)
        )
    }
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
    texts = list(dict.fromkeys([_UNKNOWN, *options.special_tokens]))
    added = added_tokens({text: at for at, text in enumerate(texts)}, _UNKNOWN)
    pipeline = options.pipeline("whitespace", texts[1:], "dropped")
    spec = Spec.of(pipeline, Bpe(alphabet, np.array(list(pairs), np.int32)), added)
    return spec.with_remark(f"Codes hold no ids, so these are our own. {described(pipeline)}")
