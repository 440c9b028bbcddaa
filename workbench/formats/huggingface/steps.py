"""The steps of tokenizer.json as ours, and ours as its. Most have the same names and fields."""

from collections.abc import Sequence
from typing import Any, get_args

import msgspec
import regex

from workbench.base.errors import UnsupportedError
from workbench.formats.source import Json
from workbench.text import dialects
from workbench.text.normalizer_steps import (
    NormalizerStep,
    Prepend,
    Replace,
    SentencePieceRules,
    StripMarks,
    UnicodeForm,
)
from workbench.text.splitters import PrefixSpace, SplitterStep, WordStarts
from workbench.tokenizer import piece_steps
from workbench.tokenizer.alphabets import END_OF_WORD, bytes_of_piece, piece_of_bytes
from workbench.tokenizer.piece_steps import PieceStep
from workbench.tokenizer.template import Part, Template
from workbench.tokenizer.vocabulary import AddedToken, Vocabulary

APPEND_END_OF_WORD = Replace(r"(?<=\S)(?=\s|\Z)", END_OF_WORD, is_literal=False)
PREPEND_SPACE = Prepend(" ")
BYTE_LEVEL = {
    "type": "ByteLevel",
    "add_prefix_space": False,
    "trim_offsets": False,
    "use_regex": False,
}

# StripAccents would also delete spacing marks, and follows an old version of Unicode.
_STRIP_MARKS = Replace(r"\p{Mn}", "", is_literal=False)
_STAGES: dict[str, tuple[str, Any]] = {
    "normalizer": ("normalizers", NormalizerStep),
    "pre_tokenizer": ("pretokenizers", SplitterStep),
    "post_processor": ("processors", None),
    "decoder": ("decoders", PieceStep),
}
"""For each stage, the key under which a sequence lists its steps, and our classes for them."""
_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
_USUALLY_ALONE = ("Precompiled", "BertNormalizer", "BertPreTokenizer", "ByteLevel", "Metaspace")
"""Scripts that read published files expect these outside a sequence, if they are the only step."""


def steps_of(document: Json, stage: str) -> list[Json]:
    """Return the steps of one stage, which may be absent, one step, or nested sequences."""
    step = document.get(stage)
    if step and step["type"] == "Sequence":
        return [it for inner in step[_STAGES[stage][0]] for it in steps_of({stage: inner}, stage)]
    return [step] if step else []


def stage_of(stage: str, steps: Sequence[Json]) -> Json | None:
    """Return some steps as the value of a stage, which undoes `steps_of`."""
    is_encoding = stage in ("normalizer", "pre_tokenizer")
    if len(steps) == 1 and (not is_encoding or steps[0]["type"] in _USUALLY_ALONE):
        return steps[0]
    return {"type": "Sequence", _STAGES[stage][0]: list(steps)} if steps else None


def read_steps(stages: Json, stage: str) -> list[Any]:
    """Return one stage as our steps. `stages` must be spelled as the library writes them."""
    steps, classes = list[Any](), _STAGES[stage][1]
    for step in steps_of(stages, stage):
        if step["type"] in _FORMS:
            steps.append(UnicodeForm(step["type"]))
            continue
        if step["type"] not in (it.__name__ for it in get_args(classes)):
            raise UnsupportedError(f"we lack its {stage.replace('_', '-')} {step['type']}")
        for kind, text in step.get("pattern", {}).items():
            pattern = dialects.from_oniguruma(text) if kind == "Regex" else text
            step = step | {"pattern": pattern, "is_literal": kind != "Regex"}
        ours = msgspec.convert(step, classes)
        steps.append(StripMarks() if ours == _STRIP_MARKS and stage == "normalizer" else ours)
    return steps


def written(step: Any) -> list[Json]:
    """Return the steps of tokenizer.json that do what one of ours does."""
    match step:
        case WordStarts() | PrefixSpace():
            return []
        case UnicodeForm(form):
            return [{"type": form}]
        case StripMarks():
            return written(_STRIP_MARKS)
        case SentencePieceRules(table, adds_prefix, trims):
            trimming = [Replace(r"\A +|[ ▁]+\Z|(?<= ) +", "", is_literal=False)] * trims
            rest = [*trimming, *[Prepend("▁")] * adds_prefix, Replace(" ", "▁")]
            mapping = [{"type": "Precompiled", "precompiled_charsmap": table}] * bool(table)
            return mapping + [it for each in rest for it in written(each)]
        case piece_steps.SentencePiece(_, prefixes):
            strip = {"type": "Strip", "content": " ", "start": prefixes % 1000, "stop": 0}
            joining = [{"type": "ByteFallback"}, {"type": "Fuse"}]
            return [*written(Replace("▁", " ")), *joining, *[strip] * bool(prefixes)]
    fields = {it.encode_name: getattr(step, it.name) for it in msgspec.structs.fields(step)}
    if "pattern" in fields:
        text, is_literal = fields["pattern"], fields.pop("is_literal")
        fields["pattern"] = (
            {"String": text} if is_literal else {"Regex": dialects.for_libraries(text)}
        )
    kind = type(step).__name__
    return [(BYTE_LEVEL if kind == "ByteLevel" else {"type": kind}) | fields]


def byte_level_repairs(added: Sequence[AddedToken]) -> list[piece_steps.Replace]:
    """Return decoders that keep the byte-level one from reading é in an added token as a byte."""
    garbled = (
        it.text for it in added if it.is_found and bytes_of_piece(it.text) != it.text.encode()
    )
    return [
        piece_steps.Replace(
            rf"\A{_escaped(text)}\Z", piece_of_bytes(text.encode()), is_literal=False
        )
        for text in garbled
        if piece_of_bytes(bytes_of_piece(text)) == text
    ]


def _escaped(text: str) -> str:
    return regex.sub(r"[!-/:;=?@\[-^{-~]", r"\\\g<0>", text)


def read_template(stages: Json) -> Template:
    """Return the template that a post-processor applies."""
    template, trimming = Template(), {}
    for step in steps_of(stages, "post_processor"):
        if step.get("trim_offsets"):
            trimming = {"trims_offsets": True, "keeps_first_space": step["add_prefix_space"]}
        if step["type"] != "ByteLevel" and template != Template():
            raise UnsupportedError("it has several templates")
        if step["type"] == "TemplateProcessing":
            single, pair = (_parts(step[it], step["special_tokens"]) for it in ("single", "pair"))
            template = Template(single, pair)
        elif step["type"] == "BertProcessing":
            template = Template.around(step["cls"][0], step["sep"][0])
        elif step["type"] == "RobertaProcessing":
            single = (Part(step["cls"][0]), Part(0), end := Part(step["sep"][0]))
            template = Template(single, (*single, end, Part(1), end))
    return msgspec.structs.replace(template, **trimming)


def stated_ids(stages: Json) -> dict[str, int]:
    """Return the id that a post-processor gives each of its tokens."""
    ids: dict[str, int] = {}
    for step in steps_of(stages, "post_processor"):
        ids |= dict(step[key] for key in ("cls", "sep") if key in step)
        for entry in step.get("special_tokens", {}).values():
            ids |= dict(zip(entry["tokens"], entry["ids"], strict=True))
    return ids


def _parts(listed: list[Json], tokens: Json) -> tuple[Part, ...]:
    return tuple(
        Part(content, part["type_id"])
        for item in listed
        for kind, part in item.items()
        for content in (
            ["AB".index(part["id"])] if kind == "Sequence" else tokens[part["id"]]["tokens"]
        )
    )


def post_processor(template: Template, vocabulary: Vocabulary) -> Json | None:
    """Return the post-processor that applies a template."""

    def spelled(part: Part) -> Json:
        if isinstance(part.content, str):
            return {"SpecialToken": {"id": part.content, "type_id": part.type_id}}
        return {"Sequence": {"id": "AB"[part.content], "type_id": part.type_id}}

    trimming = BYTE_LEVEL | {"trim_offsets": True, "add_prefix_space": template.keeps_first_space}
    adding = {
        "type": "TemplateProcessing",
        "single": [*map(spelled, template.single)],
        "pair": [*map(spelled, template.pair)],
        "special_tokens": {
            it: {"id": it, "ids": [vocabulary.added_ids[it]], "tokens": [it]}
            for it in template.tokens
        },
    }
    adds = Template(template.single, template.pair) != Template()
    return stage_of("post_processor", [trimming] * template.trims_offsets + [adding] * adds)
