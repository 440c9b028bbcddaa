"""The roles of special tokens in Hugging Face's files, and the settings that exports hand on."""

from contextlib import suppress
from pathlib import Path

import msgspec

from workbench.base.errors import WorkbenchError
from workbench.formats.huggingface.documents import steps_of
from workbench.formats.source import Json, read_text
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.spec import Spec

# A model's own class, such as BertTokenizer, would replace parts of the pipeline.
_CONFIG = {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
_KEYS = {
    "unknown": ("unk_token",),
    "padding": ("pad_token",),
    "start": ("bos_token", "cls_token"),
    "end": ("eos_token", "sep_token"),
    "mask": ("mask_token",),
}


# Other keys would change the ids, or name code to run.
_HANDED_ON = (
    "chat_template",
    "model_max_length",
    "model_input_names",
    "padding_side",
    "truncation_side",
)
TEMPLATE_FILE = "chat_template.jinja"


def handed_on(path: Path, config: Json) -> Json:
    """Return the settings beside a tokenizer.json that its exports repeat."""
    settings = {key: config[key] for key in _HANDED_ON if key in config}
    if path.with_name(TEMPLATE_FILE).is_file():
        settings["chat_template"] = read_text(path.with_name(TEMPLATE_FILE))
    return settings


def config_of(spec: Spec) -> Json:
    """Return the contents of tokenizer_config.json."""
    roles = spec.roles
    tokens = {keys[0]: getattr(roles, role) for role, keys in _KEYS.items()}
    if (roles.add_start and roles.add_end) or (roles.start or "").upper() == "[CLS]":
        tokens |= {"cls_token": roles.start, "sep_token": roles.end}
    return spec.config.handed_on | _CONFIG | {key: token for key, token in tokens.items() if token}


def with_roles(document: Json, spec: Spec) -> Json:
    """Return the document with a post-processor that adds the start and end tokens, if asked.

    A published file keeps its own post-processor, unless other tokens are to be added.
    """
    roles = spec.roles
    start, end = roles.start if roles.add_start else None, roles.end if roles.add_end else None
    if (start, end) == _added_around(document):
        return document

    def template(text: str, type_id: int, before: str | None) -> list[Json]:
        parts = (("SpecialToken", before), ("Sequence", text), ("SpecialToken", end))
        return [{kind: {"id": name, "type_id": type_id}} for kind, name in parts if name]

    ids = {token.text: token.id for token in spec.added_tokens}
    processor = {
        "type": "TemplateProcessing",
        "single": template("A", 0, start),
        # As in BERT, an end token separates a pair. Without one, each text starts anew.
        "pair": template("A", 0, start) + template("B", 1, None if end else start),
        "special_tokens": {
            token: {"id": token, "ids": [ids[token]], "tokens": [token]}
            for token in filter(None, (start, end))
        },
    }
    return document | {"post_processor": processor if start or end else None}


def roles_in(document: Json, config: Json, spec: Spec) -> Roles:
    """Return the roles that the files name. Files of others may leave the usual ones unnamed."""
    vocabulary, texts = spec.vocabulary, [token.text for token in spec.added_tokens]
    roles = Roles(vocabulary.unknown_token) if _CONFIG.items() <= config.items() else spec.roles
    for role, keys in _KEYS.items():
        named = (config.get(key) for key in keys)
        names = (name.get("content") if isinstance(name, dict) else name for name in named)
        token = next((name for name in names if name in texts), None)
        with suppress(WorkbenchError):
            roles = roles.changed(vocabulary, **{role: token})
    start, end = _added_around(document)
    with suppress(WorkbenchError):
        adding = msgspec.structs.replace(roles, add_start=bool(start), add_end=bool(end))
        roles = adding.changed(vocabulary, start=start, end=end)
    return roles


def adds_several(document: Json) -> bool:
    """Return whether a file adds several tokens before or after a text, which roles cannot say."""
    steps = steps_of(document, "post_processor")
    return any("SpecialToken" in part for step in steps for part in step.get("single", [])[1:-1])


def _added_around(document: Json) -> tuple[str | None, str | None]:
    for step in steps_of(document, "post_processor"):
        if "cls" in step:
            return step["cls"][0], step["sep"][0]
        if "single" in step:
            first, last = (step["single"][at].get("SpecialToken", {}).get("id") for at in (0, -1))
            return first, last
    return None, None
