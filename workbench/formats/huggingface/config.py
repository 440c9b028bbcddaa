"""What transformers reads beside a tokenizer's own files: roles, more tokens, and settings."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import regex

from workbench.base.errors import WorkbenchError
from workbench.formats.huggingface.documents import FLAGS
from workbench.formats.source import Json, json_beside, read_text
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.spec import Spec

TEMPLATE_FILE = "chat_template.jinja"
MORE_TEMPLATES = "additional_chat_templates"

# A model's own class, such as BertTokenizer, would replace parts of a pipeline of ours.
_OWN = {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
_GENERAL_CLASSES = ("PreTrainedTokenizer", "TokenizersBackend")
_KEYS = {
    "unknown": ("unk_token",),
    "padding": ("pad_token",),
    "start": ("bos_token", "cls_token"),
    "end": ("eos_token", "sep_token"),
    "mask": ("mask_token",),
}
CLASS_OF_MODEL = {
    "bart": "RobertaTokenizer",
    "bert": "BertTokenizer",
    "camembert": "CamembertTokenizer",
    "distilbert": "BertTokenizer",
    "electra": "BertTokenizer",
    "gpt2": "GPT2Tokenizer",
    "roberta": "RobertaTokenizer",
    "t5": "T5Tokenizer",
    "xlm-roberta": "XLMRobertaTokenizer",
}
"""Older checkpoints name no class, and transformers goes by the type in the model's config.json."""
_CLASS_DEFAULTS = {
    "GPT2Tokenizer": dict.fromkeys(("unk_token", "bos_token"), "<|endoftext|>"),
    "RobertaTokenizer": {"unk_token": "<unk>"},
}
"""The roles that a class gives, where the tokens' names do not suggest them."""
_OF_THE_CLASS = regex.compile(
    r"tokenizer_class|add_(?:[be]os_token|prefix_space)|do_\w+|strip_accents|tokenize_chinese_chars"
    r"|trim_offsets|legacy"
)
"""With these keys, transformers rebuilds the pipeline or the template."""
_NEVER_HANDED_ON = regex.compile(
    r"auto_map|_?name_or_path|\w+_(?:files?|token_ids?)|vocab(?:_size)?|merges|post_processor|is_local"
)
"""These name code to run or other files, or hold ids."""


class SideFiles:
    """The files of transformers that lie beside a tokenizer's main file."""

    def __init__(self, path: Path) -> None:
        config = json_beside(path, "tokenizer_config.json")
        self._later = json_beside(path, "added_tokens.json")
        # As in transformers, a config that lists the added tokens makes the older files obsolete.
        if "added_tokens_decoder" not in config:
            config |= {
                key: _typed(it) for key, it in json_beside(path, "special_tokens_map.json").items()
            }
        if "auto_map" in config:
            config.pop("tokenizer_class", None)
        elif not config.get("tokenizer_class"):
            with suppress(WorkbenchError, LookupError, TypeError):
                config["tokenizer_class"] = CLASS_OF_MODEL[
                    json_beside(path, "config.json")["model_type"]
                ]
        self.config = config | _chat_templates(path)

    @property
    def class_name(self) -> str:
        """The tokenizer's class in transformers, or nothing."""
        return _class_of(self.config)

    def with_added(self, listed: list[Json]) -> list[Json]:
        """Return tokenizer.json's added tokens, and after them those that only these files name."""
        further = self.config.get("additional_special_tokens") or ()
        named = [*map(_content, [*self.config.values(), *further])]
        older = (
            {"id": at, "content": text, "special": text in named}
            for text, at in self._later.items()
        )
        newer = (
            it | {"id": int(at)} for at, it in self.config.get("added_tokens_decoder", {}).items()
        )
        entries = {it["content"]: it for it in (*older, *newer)}
        for entry in listed:
            entries.pop(entry["content"], None)
        return listed + [
            dict.fromkeys(("special", *FLAGS), False) | {"normalized": not it.get("special")} | it
            for it in sorted(entries.values(), key=lambda it: it["id"])
        ]

    def configured(self, spec: Spec, *, keeps_class: bool = True) -> Spec:
        """Return a spec with the roles that the files name, and with their other settings."""
        settings = {
            key: it for key, it in self.config.items() if not _NEVER_HANDED_ON.fullmatch(key)
        }
        of_class = {key: settings.pop(key) for key in [*filter(_OF_THE_CLASS.fullmatch, settings)]}
        return spec.configured(
            roles=roles_in(self.config, spec),
            handed_on=settings,
            class_settings=of_class if keeps_class and self.class_name else {},
        )


def _chat_templates(path: Path) -> Json:
    files = {file.stem: file for file in sorted(path.with_name(MORE_TEMPLATES).glob("*.jinja"))}
    if path.with_name(TEMPLATE_FILE).is_file():
        files = {"default": path.with_name(TEMPLATE_FILE)} | files
    templates = [{"name": name, "template": read_text(file)} for name, file in files.items()]
    if [*files] == ["default"]:
        return {"chat_template": templates[0]["template"]}
    return {"chat_template": templates} if templates else {}


def _typed(value: Any) -> Any:
    """Return a value of special_tokens_map.json as tokenizer_config.json must have it."""
    if isinstance(value, list):
        return [*map(_typed, value)]
    return (
        value | {"__type": "AddedToken"}
        if isinstance(value, dict) and "content" in value
        else value
    )


def _class_of(config: Json) -> str:
    return str(config.get("tokenizer_class") or "").removesuffix("Fast")


def _content(value: Any) -> Any:
    return value.get("content") if isinstance(value, dict) else value


def roles_in(config: Json, spec: Spec) -> Roles:
    """Return the roles that a config names. A model's class may leave the usual ones unnamed."""
    vocabulary, name = spec.vocabulary, _class_of(config)
    roles = (
        Roles(vocabulary.unknown_token)
        if name in _GENERAL_CLASSES
        else spec.config.roles or Roles.usual(vocabulary)
    )
    config = _CLASS_DEFAULTS.get(name, {}) | config
    for role, keys in _KEYS.items():
        named = [_content(config[key]) for key in keys if key in config]
        token = next((it for it in named if isinstance(it, str)), "" if named else None)
        with suppress(WorkbenchError):
            roles = roles.changed(vocabulary, **{role: token})
    return roles


def config_of(spec: Spec) -> Json:
    """Return the contents of tokenizer_config.json."""
    roles, ids = spec.roles, spec.vocabulary.added_ids
    config: Json = (spec.config.class_settings or _OWN) | spec.config.handed_on
    if entries := config.get("added_tokens_decoder"):
        kept = (it for it in entries.values() if it["content"] in ids)
        config["added_tokens_decoder"] = {str(ids[it["content"]]): it for it in kept}
    named = roles_in(config, spec.configured(roles=None))
    for role, keys in _KEYS.items():
        token = getattr(roles, role)
        if token != getattr(named, role) or (token and not spec.config.class_settings):
            config |= {key: token for key in keys if key == keys[0] or key in config}
    is_like_bert = (roles.start or "").upper() == "[CLS]"
    if not spec.config.class_settings and (is_like_bert or all(spec.template.ends)):
        config |= {
            key: it for key, it in (("cls_token", roles.start), ("sep_token", roles.end)) if it
        }
        if is_like_bert:
            config.setdefault(
                "model_input_names", ["input_ids", "token_type_ids", "attention_mask"]
            )
    return config
