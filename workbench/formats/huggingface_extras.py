"""What a model's Hugging Face files hold besides the tokenizer. Exports hand it on."""

from pathlib import Path

from workbench.formats.source import Json, read_text
from workbench.tokenizer.tokenizer import Tokenizer

# Other keys would change the ids, or name code to run.
_SETTINGS = (
    "chat_template",
    "model_max_length",
    "model_input_names",
    "padding_side",
    "truncation_side",
)
TEMPLATE_FILE = "chat_template.jinja"


def extras_in(path: Path, document: Json, config: Json) -> Json:
    settings = {key: config[key] for key in _SETTINGS if key in config}
    if path.with_name(TEMPLATE_FILE).is_file():
        settings["chat_template"] = read_text(path.with_name(TEMPLATE_FILE))
    added = document.get("added_tokens") or []
    plain = [token["content"] for token in added if not token.get("special")]
    return {"settings": settings, "plain_tokens": plain}


def settings_of(tokenizer: Tokenizer) -> Json:
    return dict((tokenizer.basis.extras or {}).get("settings", {}))


def with_plain_tokens(document: Json, tokenizer: Tokenizer) -> Json:
    """To us every added token is special, but `skip_special_tokens` must keep such as <think>."""
    plain = set((tokenizer.basis.extras or {}).get("plain_tokens", ()))
    added = [it | {"special": it["content"] not in plain} for it in document["added_tokens"]]
    return document | {"added_tokens": added}
