"""Reading tiktoken's ranks, and Mistral's Tekken files, which hold ranks too."""

import hashlib
import json
from collections.abc import Iterable
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.formats import source
from workbench.formats.catalogue import FORMATS
from workbench.formats.listing import Listing, require_distinct
from workbench.formats.source import FileStart, Json, LoadOptions
from workbench.formats.tiktoken import library
from workbench.formats.tiktoken.library import TiktokenModel
from workbench.formats.verification import own_if_exact
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for
from workbench.tokenizer.alphabets import piece_of_bytes
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.template import Template
from workbench.tokenizer.vocabulary import added_tokens

Model = TiktokenModel


class Known(NamedTuple):
    """What is known of some ranks, apart from the ranks themselves."""

    pattern: str | None
    specials: dict[str, int]
    form: str | None = None
    """The Unicode form that its makers apply before the library sees a text."""
    start: str | None = None
    """The token that its models expect before a text."""


def _numbered(first: int, names: Iterable[str]) -> dict[str, int]:
    return {f"<|{name}|>": at for at, name in enumerate(names, start=first)}


_RESERVED = [f"reserved_special_token_{number}" for number in range(246)]
_LLAMA_3 = [
    *("begin_of_text", "end_of_text", *_RESERVED[:2], "finetune_right_pad_id", "step_id"),
    *(
        "start_header_id",
        "end_header_id",
        "eom_id",
        "eot_id",
        "python_tag",
        "image",
        *_RESERVED[2:],
    ),
]
_QWEN = ["endoftext", "im_start", "im_end", *(f"extra_{number}" for number in range(205))]
_FILL_IN = ["endoftext", "fim_prefix", "fim_middle", "fim_suffix"]
_PUBLISHED = {
    "306cd27f03c1a714": Known(pattern_for("gpt2"), _numbered(50256, ["endoftext"])),
    "94b5ca7dff4d0076": Known(pattern_for("gpt2"), _numbered(50256, ["endoftext"])),
    "223921b76ee99bde": Known(
        pattern_for("cl100k"), _numbered(100257, _FILL_IN) | {"<|endofprompt|>": 100276}
    ),
    "446a9538cb6c348e": Known(
        pattern_for("o200k"), {"<|endoftext|>": 199999, "<|endofprompt|>": 200018}
    ),
    "82e9d31979e92ab9": Known(
        pattern_for("llama3"), _numbered(128000, _LLAMA_3), start="<|begin_of_text|>"
    ),
    "b2b1b8dfb5cc5f02": Known(pattern_for("llama3", "single"), _numbered(151643, _QWEN), "nfc"),
}
"""r50k_base, p50k_base, cl100k_base, o200k_base, Llama 3 and Qwen, by their SHA-256's start."""

_TEKKEN_TOKENS = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] "
    "[/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] "
    "[SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"
)
"""The first special tokens of a Tekken file that does not list them."""
_MOST_TEKKEN_TOKENS = 100_000


def recognize(start: FileStart) -> Path | None:
    """Return a Tekken file, or the file of ranks, given that or the JSON file beside it."""
    if isinstance(start.json.get("pat_str"), str):
        return start.path.with_suffix(".tiktoken")
    is_tekken = isinstance(start.json.get("vocab"), list) and "config" in start.json
    return start.path if start.is_ranks or is_tekken else None


def companions(path: Path) -> list[Path]:
    """Return the JSON file that has the pattern and the special tokens."""
    return FORMATS["tiktoken"].files(path)[1:]


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read the ranks, and what their hash, the file beside them or the user says of the rest."""
    yield Progress("Reading the ranks")
    if FileStart(path).is_json:
        options.require_none()
        spec = yield from _spec(*_tekken(source.read_json(path)))
        # As in Mistral's own library, text never gives a special token.
        tokens = (structs.replace(token, is_found=False) for token in spec.added_tokens)
        return structs.replace(spec, added_tokens=tuple(tokens))
    if options.normalize or options.lowercase or options.strip_accents:
        raise WorkbenchError("tiktoken does not normalize or lowercase text.")
    lines = source.read_lines(path)
    ranks, known = library.ranks_in(lines), _known(path, lines)
    if known.pattern is None and not options.has_split:
        raise WorkbenchError(
            "Ranks do not name their pre-tokenizer, and these are not a published file, "
            "or not all of "
            "one. Give it, such as --split cl100k."
        )
    free = count(max([len(lines) - 1, *ranks.values(), *known.specials.values()]) + 1)
    more = {token: next(free) for token in options.special_tokens if token not in known.specials}
    known = known._replace(specials=known.specials | more)
    if options.has_split:
        known = known._replace(pattern=options.pipeline("gpt2", (), "kept").pattern, form=None)
    spec = yield from _spec(lines, known)
    return spec.with_remark(source.described(Pipeline.of(known.pattern or "")))


def read_kept(files: list[bytes]) -> Job[Spec]:
    """Read the files of a `Model` again, as our own model if we now have its steps."""
    options = json.loads(files[1])
    known = Known(library.pattern_in(options), options["special_tokens"])
    return _spec(files[0].decode().splitlines(), known)


def _known(path: Path, lines: list[str]) -> Known:
    digest = hashlib.sha256("\n".join([*lines, ""]).encode()).hexdigest()
    if published := _PUBLISHED.get(digest[:16]):
        return published
    (companion,) = companions(path)
    options = source.read_json(companion) if companion.is_file() else {}
    if "pat_str" not in options:
        return Known(None, {})
    specials = dict(options.get("special_tokens", {}))
    size = options.get("explicit_n_vocab")
    if size is not None and size != sum(map(bool, map(str.strip, lines))) + len(specials):
        raise WorkbenchError(f"It does not have the {size:,} tokens that {companion.name} names.")
    return Known(library.pattern_in(options), specials)


def _tekken(document: Json) -> tuple[list[str], Known]:
    """Return a Tekken file as lines of ranks. Its special tokens take the first ids."""
    config = document["config"]
    first, size = config["default_num_special_tokens"], config["default_vocab_size"]
    if not 0 <= first <= _MOST_TEKKEN_TOKENS or not first < size <= first + len(document["vocab"]):
        raise WorkbenchError(f"It does not have the {size:,} tokens that its config names.")
    names = {it["rank"]: it["token_str"] for it in document.get("special_tokens") or ()}
    names = names or dict(enumerate(_TEKKEN_TOKENS.split()))
    specials = {names.get(at, f"<SPECIAL_{at}>"): at for at in range(first)}
    lines = [
        f"{it['token_bytes']} {first + it['rank']}" for it in document["vocab"][: size - first]
    ]
    start = "<s>" if "<s>" in specials else None
    return lines, Known(library.pattern_in({"pat_str": config["pattern"]}), specials, start=start)


def _spec(lines: list[str], known: Known) -> Job[Spec]:
    ranks, pattern = library.ranks_in(lines), known.pattern or ""
    if not all(bytes([byte]) in ranks for byte in range(256)):
        raise WorkbenchError("It lacks some of the 256 bytes, so it may be cut short.")
    ids = {piece_of_bytes(token): rank for token, rank in ranks.items()}
    # A special token may be spelled like an ordinary one, such as |.
    require_distinct(ids | {f"special {text}": at for text, at in known.specials.items()})
    options = library.options_file(pattern, known.specials)
    theirs = library.load(ranks, json.loads(options))
    yield Progress("Recovering the merges")

    def build() -> Spec:
        listing = Listing(ids, added_tokens(known.specials), of_bytes=True)
        return listing.spec(listing.bpe(ids, takes_whole_words=True), Pipeline.of(pattern))

    files = ["\n".join([*lines, ""]).encode(), options.encode()]
    spec = yield from own_if_exact(build, partial(library.ids_in, theirs), partial(Model, files))
    template = Template().with_ends(known.start, None)
    return structs.replace(spec, normalizers=Normalizer.of(known.form).steps, template=template)
