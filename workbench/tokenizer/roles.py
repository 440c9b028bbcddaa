"""Roles say what a language model uses each special token for. Only exports act on them."""

from collections.abc import Sequence
from typing import Any

import msgspec
import regex
from msgspec import Struct

from workbench.base.errors import WorkbenchError
from workbench.base.wording import listed
from workbench.tokenizer.vocabulary import Vocabulary

USUAL_NAMES = {
    "unknown": (),
    "padding": ("pad", "padding"),
    "start": ("s", "bos", "sos", "startoftext", "beginoftext", "beginofsentence", "cls"),
    "end": ("/s", "eos", "endoftext", "endofsentence", "sep"),
    "mask": ("mask",),
}
"""The names that suggest each role, in any brackets: both <pad> and [PAD] suggest padding."""

_BRACKETED = regex.compile(r"[<\p{Ps}|｜_]+(.+?)[>\p{Pe}|｜_]+")


class Roles(Struct, frozen=True, omit_defaults=True):
    """The special token that has each role."""

    unknown: str | None = None
    padding: str | None = None
    start: str | None = None
    end: str | None = None
    mask: str | None = None

    @classmethod
    def usual(cls, vocabulary: Vocabulary) -> "Roles":
        """Return the roles that the special tokens' names suggest."""
        named = cls.of_names(list(vocabulary.special_ids))
        return msgspec.structs.replace(named, unknown=vocabulary.unknown_token)

    @classmethod
    def of_names(cls, tokens: Sequence[str]) -> "Roles":
        """Return the roles that some names suggest, which never include the unknown token."""
        spelled = {_name_of(token): token for token in reversed(tokens)}
        found: dict[str, Any] = {
            role: next((spelled[name] for name in names if name in spelled), None)
            for role, names in USUAL_NAMES.items()
        }
        return cls(**found)

    def changed(self, vocabulary: Vocabulary, **changes: Any) -> "Roles":
        """Return changed roles. `None` changes nothing, and an empty text unsets a role."""
        given: dict[str, Any] = {
            name: None if it == "" else it for name, it in changes.items() if it is not None
        }
        roles = msgspec.structs.replace(self, **given)
        unknown = vocabulary.unknown_token
        if unknown is not None and roles.unknown != unknown:
            raise WorkbenchError(
                f"This tokenizer's unknown token is “{unknown}”, which it was made with."
            )
        for role in USUAL_NAMES:
            if getattr(roles, role) not in (None, unknown, *vocabulary.special_ids):
                known = listed([f"“{token}”" for token in vocabulary.special_ids]) or "none"
                raise WorkbenchError(
                    f"The {role} token must be a special token, and “{getattr(roles, role)}” is "
                    f"not one. This tokenizer has {known}. `workbench edit` adds others."
                )
        return roles


def _name_of(token: str) -> str:
    """Return “endoftext” for “<|end_of_text|>”. A token without brackets has no name."""
    match = _BRACKETED.fullmatch(token)
    return regex.sub("[_▁ -]", "", match[1].lower()) if match else ""
