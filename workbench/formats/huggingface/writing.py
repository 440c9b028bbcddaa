"""Writing tokenizer.json and tokenizer_config.json."""

import json
from collections.abc import Sequence
from pathlib import Path

from workbench.formats.catalogue import Reloaded
from workbench.formats.huggingface.config import config_of, roles_in
from workbench.formats.huggingface.documents import describe
from workbench.formats.huggingface.library import CANNOT_LOAD, PATTERN_ADVICE, Loaded, reloaded
from workbench.formats.huggingface.steps import post_processor, read_template
from workbench.formats.source import read_json
from workbench.formats.spelling import alphabet_of, markers, why_ambiguous
from workbench.tokenizer.library import LibraryModel, library_errors
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer

__all__ = ["markers"]


def refusal(spec: Spec) -> str | None:
    """Refuse a separate end of word with another split, and two tokens that are spelled alike."""
    if alphabet_of(spec).marking == "separate" and spec.pipeline.split_name != "whitespace":
        return (
            "It can hold an end-of-word symbol of its own only with the whitespace pre-tokenizer. "
            "Train with that, or with the end of word fused to the last character."
        )
    return why_ambiguous(spec)


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    """Return the two files. A library's tokenizer keeps its own, apart from the roles."""
    spec, model = tokenizer.spec, tokenizer.spec.model
    if tokenizer.parent:
        # The parent's class in transformers would bring back its tokens, ids and pipeline.
        spec = spec.configured(class_settings={})
    if isinstance(model, LibraryModel):
        document = json.loads(model.files[0])
        if read_template(Loaded(document, model.files[0]).stages) != spec.template:
            document["post_processor"] = post_processor(spec.template, spec.vocabulary)
    else:
        document = describe(spec)
    return tuple(
        json.dumps(part, ensure_ascii=False) + "\n" for part in (document, config_of(spec))
    )


def reload(files: Sequence[Path], spec: Spec) -> Reloaded:
    """Load tokenizer.json into `tokenizers`, and read the roles as transformers does."""
    import tokenizers

    with library_errors(CANNOT_LOAD, PATTERN_ADVICE):
        theirs = tokenizers.Tokenizer.from_file(str(files[0]))
        unknown = spec.vocabulary.unknown_token
        if unknown not in (None, *spec.pipeline.special_tokens) and isinstance(
            spec.model, SymbolModel
        ):
            # transformers does this with each token that the configuration names.
            theirs.add_special_tokens([unknown])
    roles = roles_in(read_json(files[1]), spec.configured(roles=None))
    return reloaded(theirs, is_whole=True)._replace(roles=roles)


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines that load the folder in transformers."""
    return (
        "from transformers import AutoTokenizer\n"
        f"tokenizer = AutoTokenizer.from_pretrained({str(files[0].parent)!r})"
    )
