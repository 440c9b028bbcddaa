"""Loading a file that holds only a model into `tokenizers`, with our other stages around it."""

import json
from collections.abc import Sequence
from pathlib import Path

from workbench.formats.catalogue import Encoder
from workbench.formats.huggingface import documents
from workbench.formats.huggingface.documents import steps_of
from workbench.formats.huggingface.library import CANNOT_LOAD, PATTERN_ADVICE, encoder_of
from workbench.formats.source import Json
from workbench.tokenizer.library import library_errors
from workbench.tokenizer.spec import Spec

_STAGES = {"normalizer": "normalizers", "pre_tokenizer": "pretokenizers", "decoder": "decoders"}


def library_encoder(files: Sequence[Path], spec: Spec) -> Encoder:
    """Load the model's files into `tokenizers`, and give it the spec's other steps."""
    import tokenizers

    document = documents.describe(spec)
    kind, options = _model(document)
    with library_errors(CANNOT_LOAD, PATTERN_ADVICE):
        stages = tokenizers.Tokenizer.from_str(json.dumps(document))
        model = getattr(tokenizers.models, kind).from_file(*map(str, files), **options)
        theirs = tokenizers.Tokenizer(model)
        theirs.normalizer, theirs.pre_tokenizer = stages.normalizer, stages.pre_tokenizer
        theirs.add_special_tokens(list(spec.vocabulary.special_ids))
    return encoder_of(theirs)


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines of Python that do what `library_encoder` does."""
    document = documents.describe(spec)
    kind, options = _model(document)
    arguments = [*(repr(str(file)) for file in files), *_keywords(options)]
    lines = [
        "from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers",
        f"tokenizer = Tokenizer(models.{kind}.from_file({', '.join(arguments)}))",
    ]
    for stage, name in _STAGES.items():
        if calls := [f"{stage}s.{_call(step)}" for step in steps_of(document[stage], name)]:
            whole = calls[0] if len(calls) == 1 else f"{stage}s.Sequence([{', '.join(calls)}])"
            lines.append(f"tokenizer.{stage} = {whole}")
    if specials := list(spec.vocabulary.special_ids):
        lines.append(f"tokenizer.add_special_tokens({specials!r})")
    return "\n".join(lines)


def _model(document: Json) -> tuple[str, Json]:
    model = document["model"]
    return model["type"], {
        k: model[k] for k in ("unk_token", "max_input_chars_per_word") if k in model
    }


def _call(step: Json) -> str:
    """Return a step of tokenizer.json as the call that makes it."""
    options = {
        key: value for key, value in step.items() if key not in ("type", "pattern", "invert")
    }
    if "behavior" in options:
        options["behavior"] = options["behavior"].lower()
    kinds = step.get("pattern", {}).items()
    pattern = [f"Regex({text!r})" if kind == "Regex" else repr(text) for kind, text in kinds]
    return f"{step['type']}({', '.join([*pattern, *_keywords(options)])})"


def _keywords(options: Json) -> list[str]:
    return [f"{name}={value!r}" for name, value in options.items()]
