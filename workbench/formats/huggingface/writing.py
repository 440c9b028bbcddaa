"""Writing tokenizer.json and tokenizer_config.json."""

import json
from collections.abc import Sequence
from pathlib import Path

from workbench.formats.catalogue import Encoder
from workbench.formats.huggingface.config import config_of, with_roles
from workbench.formats.huggingface.documents import describe
from workbench.formats.huggingface.library import CANNOT_LOAD, PATTERN_ADVICE, encoder_of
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
            "It can hold an end-of-word symbol of its own only with the whitespace split. Train "
            "with that split, or with the end of word fused to the last character."
        )
    return why_ambiguous(spec)


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    """Return the two files. A library's tokenizer keeps its own, apart from the roles."""
    spec, model = tokenizer.spec, tokenizer.spec.model
    document = json.loads(model.files[0]) if isinstance(model, LibraryModel) else describe(spec)
    parts = (with_roles(document, spec), config_of(spec))
    return tuple(json.dumps(part, ensure_ascii=False) + "\n" for part in parts)


def library_encoder(files: Sequence[Path], spec: Spec) -> Encoder:
    """Load tokenizer.json into `tokenizers`."""
    import tokenizers

    with library_errors(CANNOT_LOAD, PATTERN_ADVICE):
        theirs = tokenizers.Tokenizer.from_file(str(files[0]))
        if spec.vocabulary.unknown_token and isinstance(spec.model, SymbolModel):
            # transformers does this with each token that the configuration names.
            theirs.add_special_tokens([spec.vocabulary.unknown_token])
    return encoder_of(theirs)


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines that load the folder in transformers."""
    return (
        "from transformers import AutoTokenizer\n"
        f"tokenizer = AutoTokenizer.from_pretrained({str(files[0].parent)!r})"
    )
