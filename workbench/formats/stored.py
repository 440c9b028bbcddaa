"""The form in which a project stores a spec: versioned JSON, and the model's arrays by name."""

from dataclasses import asdict
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from workbench.families.catalogue import ALGORITHMS
from workbench.formats.catalogue import FORMATS
from workbench.formats.source import Json
from workbench.tokenizer.alphabets import Alphabet, ByteAlphabet, CharacterAlphabet
from workbench.tokenizer.library import LibraryModel
from workbench.tokenizer.model import Model, SymbolModel
from workbench.tokenizer.spec import Config, Spec
from workbench.tokenizer.template import Template

SPEC_VERSION = 1
"""Raise it when a stored spec would mean something else. A new field with a default does not."""

Arrays = dict[str, NDArray[Any]]

_ALPHABET_ARRAYS = ("characters", "marked")


def to_stored(spec: Spec) -> tuple[Json, Arrays]:
    """Return a spec as JSON and arrays. A library's tokenizer is stored as its files."""
    model, arrays = spec.model, spec.model.arrays()
    if isinstance(model, LibraryModel):
        document = msgspec.to_builtins({"template": spec.template, "config": spec.config})
        return document | {"library": model.format_name, "version": SPEC_VERSION}, arrays
    alphabet, described = cast(SymbolModel, model).alphabet, None
    if isinstance(alphabet, CharacterAlphabet):
        described = asdict(alphabet)
        listed = {name: described.pop(name) for name in _ALPHABET_ARRAYS}
        arrays |= {name: codes for name, codes in listed.items() if codes is not None}
    if model.ids is not None:
        arrays["ids"] = model.ids
    document = msgspec.to_builtins(spec, enc_hook=lambda _: {"alphabet": described})
    return document | {"version": SPEC_VERSION}, arrays


def from_stored(document: Json, arrays: Arrays) -> Spec:
    """Return the spec that `to_stored` was given. What is damaged raises one of `MALFORMED`."""
    if document["version"] > SPEC_VERSION:
        raise ValueError("It was saved by a newer version.")
    if "library" in document:
        files = [arrays[name].tobytes() for name in sorted(arrays)]
        spec = FORMATS[document["library"]].reader.Model(files).spec()
        template = msgspec.convert(document["template"], Template)
        config = msgspec.convert(document["config"], Config)
        return msgspec.structs.replace(spec, template=template, config=config)

    def model_of(_: type, described: Json) -> Model:
        own, alphabet = dict(arrays), cast(Alphabet, ByteAlphabet())
        if described["alphabet"]:
            listed: Any = {name: own.pop(name) for name in _ALPHABET_ARRAYS if name in own}
            alphabet = CharacterAlphabet(**listed, **described["alphabet"])
        ids = own.pop("ids", None)
        model: Model = ALGORITHMS[document["algorithm"]].class_of("model")(alphabet, **own)
        return model.with_ids(ids)

    spec = msgspec.convert(document, Spec, dec_hook=model_of)
    size, added = len(spec.model) + len(spec.vocabulary.added), [it.id for it in spec.added_tokens]
    if max(added, default=0) >= size or not np.array_equal(
        spec.vocabulary.listed_ids, np.arange(size)
    ):
        raise ValueError("The ids do not fit the tokens.")
    return spec
