"""The two files of ranks, and running them in the tiktoken library."""

import json
from base64 import b64decode
from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.families.bpe.model import Bpe
from workbench.text import dialects
from workbench.text.ragged import bounds_of
from workbench.text.splits import KNOWN_PATTERNS
from workbench.tokenizer.alphabets import piece_of_bytes
from workbench.tokenizer.library import Encoded, Entry, LibraryModel, library_errors
from workbench.tokenizer.tokens import Kind, Token

PATTERN_ADVICE = "If it has a pattern of your own, write that in syntax which fancy-regex shares."


def ranks_in(lines: Sequence[str]) -> dict[bytes, int]:
    """Return the rank of each token. Whisper's file has an empty token, which is left out."""
    ranks = {}
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                token, rank = line.split()
                ranks[b64decode(token, validate=token != "=")] = int(rank)
            except ValueError as error:
                fault = f"Line {number:,} is not a token in base64 and its rank: {line[:60]!r}."
                raise WorkbenchError(fault) from error
    ranks.pop(b"", None)
    return ranks


def options_file(pattern: str, specials: dict[str, int], size: int | None = None) -> str:
    """Return the JSON file for one of our patterns."""
    pattern = dialects.for_libraries(pattern)
    options = {"pat_str": _covering(pattern), "special_tokens": specials, "explicit_n_vocab": size}
    return json.dumps(options, ensure_ascii=False, indent=2) + "\n"


def pattern_in(options: dict[str, Any]) -> str:
    """Return the pattern that `options_file` was given."""
    pattern = options["pat_str"]
    inner = pattern[3 : 3 + (len(pattern) - len(_covering(""))) // 2]
    return dialects.from_tiktoken(inner if _covering(inner) == pattern else pattern)


def _covering(pattern: str) -> str:
    """Extend a pattern to the text between its matches, which tiktoken would drop."""
    return pattern if pattern in KNOWN_PATTERNS else rf"(?:{pattern})|(?:(?!{pattern})[\s\S])+"


def load(ranks: dict[bytes, int], options: dict[str, Any]) -> Any:
    """Return the library's tokenizer. Its own loader would leave a copy of each file in a cache."""
    import tiktoken

    with library_errors("The tiktoken library cannot load this tokenizer", PATTERN_ADVICE):
        return tiktoken.Encoding("", mergeable_ranks=ranks, **options)


def ids_in(theirs: Any, text: str, *, specials_as_text: bool = False) -> list[int]:
    """Return the ids that the library's tokenizer gives."""
    allowed = set() if specials_as_text else "all"
    with library_errors("The tiktoken library fails on this text", PATTERN_ADVICE):
        return list(theirs.encode(text, allowed_special=allowed, disallowed_special=()))


class TiktokenModel(LibraryModel):
    """Ranks that the library runs, because we lack their pattern or their ids lie far apart."""

    library = format_name = "tiktoken"

    def __init__(self, files: Sequence[bytes]) -> None:
        ranks, options = ranks_in(files[0].decode().split("\n")), json.loads(files[1])
        specials = options["special_tokens"]
        entries = {
            n: Entry(piece_of_bytes(it), Token(Kind.ORDINARY, it)) for it, n in ranks.items()
        }
        entries |= {n: Entry(it, Token(Kind.SPECIAL, it.encode())) for it, n in specials.items()}
        super().__init__(Bpe.flavour(is_byte_level=True, keeps_spaces=True), entries, (), files)
        self._theirs = load(ranks, options)

    def encode_one(self, text: str, specials_as_text: bool) -> Encoded:
        (ids,) = self.encode_all([text], specials_as_text)
        bounds = bounds_of(np.array([len(self.entries[at].token.data) for at in ids], np.int64))
        character_at = np.cumsum(np.frombuffer(text.encode(), np.uint8) & 0xC0 != 0x80) - 1
        starts, ends = character_at[bounds[:-1]], character_at[bounds[1:] - 1] + 1
        return Encoded(ids, list(zip(starts.tolist(), ends.tolist(), strict=True)))

    def encode_all(self, texts: list[str], specials_as_text: bool) -> Sequence[Sequence[int]]:
        return [ids_in(self._theirs, text, specials_as_text=specials_as_text) for text in texts]
