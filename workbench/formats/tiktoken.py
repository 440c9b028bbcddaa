"""tiktoken's ranks hold a byte-level BPE. A JSON file has the pattern and the special tokens."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.families.bpe.model import Bpe
from workbench.formats import source
from workbench.formats.catalogue import FORMATS, Encoder
from workbench.formats.gpt2 import holds
from workbench.formats.models import byte_level_spec, recover_merges
from workbench.formats.source import RANK, FileStart, LoadOptions, UnsupportedError
from workbench.formats.spelling import alphabet_of
from workbench.formats.verification import own_if_exact
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import bounds_of
from workbench.text.splits import NAMED_PATTERNS, pattern_for
from workbench.tokenizer.alphabets import BYTE_PIECES, piece_of_bytes
from workbench.tokenizer.library import Encoded, Entry, LibraryModel, library_errors
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token

__all__ = ["holds"]

_PATTERN_ADVICE = "If it has a pattern of your own, write that in syntax which fancy-regex shares."
_END, _PROMPT = "<|endoftext|>", "<|endofprompt|>"
_FILL_IN = ("<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>")
_PUBLISHED = {
    "306cd27f03c1a714": ("gpt2", {_END: 50256}),
    "94b5ca7dff4d0076": ("gpt2", {_END: 50256}),
    "223921b76ee99bde": ("cl100k", dict(zip((_END, *_FILL_IN), count(100257))) | {_PROMPT: 100276}),
    "446a9538cb6c348e": ("o200k", {_END: 199999, _PROMPT: 200018}),
}
"""r50k_base, p50k_base, cl100k_base and o200k_base, by the start of their SHA-256."""


class TiktokenModel(LibraryModel):
    """Ranks that the library runs, because no merges give the same ids."""

    library = format_name = "tiktoken"

    def __init__(self, files: Sequence[bytes]) -> None:
        import tiktoken

        ranks, options = _ranks(files[0].decode().split("\n")), json.loads(files[1])
        specials = options["special_tokens"]
        if not all(bytes([byte]) in ranks for byte in range(256)):
            raise WorkbenchError("It lacks some of the 256 bytes, so it may be cut short.")
        if len({*ranks.values(), *specials.values()}) < len(ranks) + len(specials):
            raise WorkbenchError("Two of its tokens have one id.")
        entries = {
            n: Entry(piece_of_bytes(it), Token(Kind.ORDINARY, it)) for it, n in ranks.items()
        }
        entries |= {n: Entry(it, Token(Kind.SPECIAL, it.encode())) for it, n in specials.items()}
        super().__init__(Bpe.flavour(is_byte_level=True, keeps_spaces=True), entries, (), files)
        with library_errors("The tiktoken library cannot load it"):
            self._theirs = tiktoken.Encoding(
                "", pat_str=options["pat_str"], mergeable_ranks=ranks, special_tokens=specials
            )

    def encode_one(self, text: str, specials_as_text: bool) -> Encoded:
        (ids,) = self.encode_all([text], specials_as_text)
        bounds = bounds_of(np.array([len(self.entries[at].token.data) for at in ids], np.int64))
        character_at = np.cumsum(np.frombuffer(text.encode(), np.uint8) & 0xC0 != 0x80) - 1
        starts, ends = character_at[bounds[:-1]], character_at[bounds[1:] - 1] + 1
        return Encoded(ids, list(zip(starts.tolist(), ends.tolist(), strict=True)))

    def encode_all(self, texts: list[str], specials_as_text: bool) -> Sequence[Sequence[int]]:
        allowed = set() if specials_as_text else self._theirs.special_tokens_set
        with library_errors("The tiktoken library fails on this text"):
            return [
                self._theirs.encode(t, allowed_special=allowed, disallowed_special=())
                for t in texts
            ]


Model = TiktokenModel


def refusal(spec: Spec) -> str | None:
    """Refuse a normalizer, and ids that are not in the order of the merges."""
    if spec.pipeline.normalizer.steps:
        return "tiktoken does not normalise or lowercase text."
    if (np.diff(spec.vocabulary.ordinary_ids[alphabet_of(spec).size :]) < 0).any():
        return "In tiktoken, ids must follow the order of the merges."
    return None


def write(tokenizer: Tokenizer) -> tuple[str | bytes, ...]:
    """Return the ranks and the JSON file."""
    spec = tokenizer.spec
    if isinstance(spec.model, LibraryModel):
        return spec.model.files
    ids = np.sort(spec.vocabulary.ordinary_ids)
    tokens = zip(spec.vocabulary.token_bytes(ids), ids.tolist(), strict=True)
    ranks = b"".join(b"%b %d\n" % (b64encode(data), rank) for data, rank in tokens)
    # The library checks a size only if no id is left out.
    size = None if any(it.kind is Kind.UNUSED for it in spec.added_tokens) else spec.vocabulary.size
    return ranks, _options(spec.pipeline.pattern, spec.vocabulary.special_ids, size)


def markers(spec: Spec) -> list[str]:
    """Return nothing, because ranks spell tokens as bytes."""
    return []


def library_encoder(files: Sequence[Path], spec: Spec) -> Encoder:
    """Load both files into tiktoken."""
    import tiktoken

    # Its own loader would leave a copy of every file in a cache, by path.
    with library_errors("The tiktoken library cannot load this tokenizer", _PATTERN_ADVICE):
        theirs = tiktoken.Encoding(
            "", mergeable_ranks=_ranks(source.read_lines(files[0])), **source.read_json(files[1])
        )

    def encode(text: str) -> list[int]:
        with library_errors("The tiktoken library fails with this tokenizer", _PATTERN_ADVICE):
            return theirs.encode(text, allowed_special="all")

    return encode


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines that load both files into tiktoken."""
    return (
        "import json, os, pathlib, tiktoken, tiktoken.load\n"
        "os.environ['TIKTOKEN_CACHE_DIR'] = ''  # or it may return an older file of this path\n"
        f"ranks = tiktoken.load.load_tiktoken_bpe({str(files[0])!r})\n"
        f"options = json.loads(pathlib.Path({str(files[1])!r}).read_bytes())\n"
        f"tokenizer = tiktoken.Encoding({files[0].stem!r}, mergeable_ranks=ranks, **options)"
    )


def is_own_file(file: Path, usual_name: str) -> bool:
    """Tell ranks from word counts: base64 comes in fours, and ranks do not repeat."""
    if usual_name.endswith(".json"):
        return "pat_str" in source.read_json(file)
    lines = source.first_lines(file)
    ranks = {line.split()[1] for line in lines if RANK.fullmatch(line) and line.index(" ") % 4 == 0}
    return len(ranks) == len(lines)


def recognize(start: FileStart) -> Path | None:
    """Return the file of ranks, given that or the JSON file beside it."""
    if isinstance(start.json.get("pat_str"), str):
        return start.path.with_suffix(".tiktoken")
    return start.path if start.is_ranks else None


def companions(path: Path) -> list[Path]:
    """Return the JSON file that has the pattern and the special tokens."""
    return FORMATS["tiktoken"].files(path)[1:]


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read the ranks, and recover their merges so that our own engine can run them."""
    yield Progress("Reading the ranks")
    lines = source.read_lines(path)
    ranks, text = _ranks(lines), "\n".join([*lines, ""]).encode()
    if options.normalize or options.lowercase or options.strip_accents:
        raise WorkbenchError("tiktoken does not normalise or lowercase text.")
    pattern, specials = _beside(path, text)
    if pattern is None and not options.has_split:
        raise WorkbenchError(
            "Ranks do not hold their split, and these are not a published file, or not all of "
            "one. State the split, such as --split cl100k."
        )
    free = count(max([*ranks.values(), *specials.values()], default=0) + 1)
    specials |= {token: next(free) for token in options.special_tokens if token not in specials}
    pipeline = options.pipeline("gpt2", list(specials), "kept")
    if pattern is not None and not options.has_split:
        pipeline = Pipeline(pattern, special_tokens=pipeline.special_tokens)
    theirs = TiktokenModel([text, _options(pipeline.pattern, specials).encode()])

    vocabulary = {piece_of_bytes(token): rank for token, rank in ranks.items()}
    learned = sorted((piece for piece in vocabulary if piece[1:]), key=vocabulary.__getitem__)
    try:
        merges = yield from recover_merges(BYTE_PIECES, learned)
    except UnsupportedError as reason:
        return theirs.spec(str(reason)).with_remark(source.described(pipeline))
    vocabulary |= specials
    spec = yield from own_if_exact(theirs, lambda: byte_level_spec(vocabulary, merges, pipeline))
    return spec.with_remark(source.described(pipeline))


def _ranks(lines: Sequence[str]) -> dict[bytes, int]:
    ranks = {}
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                token, rank = line.split()
                ranks[b64decode(token, validate=True)] = int(rank)
            except ValueError as error:
                fault = f"Line {number:,} is not a token in base64 and its rank: {line[:60]!r}."
                raise WorkbenchError(fault) from error
    return ranks


def _beside(path: Path, text: bytes) -> tuple[str | None, dict[str, int]]:
    """Return the pattern and the special tokens, if anything tells them."""
    if published := _PUBLISHED.get(hashlib.sha256(text).hexdigest()[:16]):
        return pattern_for(published[0]), dict(published[1])
    (companion,) = companions(path)
    options = source.read_json(companion) if companion.is_file() else {}
    if "pat_str" not in options:
        return None, {}
    specials = dict(options.get("special_tokens", {}))
    size = options.get("explicit_n_vocab")
    if size is not None and size != len(text.split()) // 2 + len(specials):
        raise WorkbenchError(f"It does not have the {size:,} tokens that {companion.name} names.")
    return _without_covering(options["pat_str"]), specials


def _options(pattern: str, specials: dict[str, int], size: int | None = None) -> str:
    options = {"pat_str": _covering(pattern), "special_tokens": specials, "explicit_n_vocab": size}
    return json.dumps(options, ensure_ascii=False, indent=2) + "\n"


def _covering(pattern: str) -> str:
    """Extend a pattern to the text between its matches, which tiktoken would drop."""
    return pattern if pattern in NAMED_PATTERNS else rf"(?:{pattern})|(?:(?!{pattern})[\s\S])+"


def _without_covering(pattern: str) -> str:
    inner = pattern[3 : 3 + (len(pattern) - len(_covering(""))) // 2]
    return inner if _covering(inner) == pattern else pattern
