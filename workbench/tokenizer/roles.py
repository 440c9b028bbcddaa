"""What a language model uses each special token for. Only exported files act on this."""

from dataclasses import dataclass, replace
from typing import Any

import regex

from workbench.base.errors import WorkbenchError
from workbench.base.wording import listed
from workbench.tokenizer.reserved import Reserved

USUAL_NAMES = {
    "unknown": (),
    "padding": ("pad", "padding"),
    "start": ("s", "bos", "sos", "startoftext", "beginoftext", "beginofsentence", "cls"),
    "end": ("/s", "eos", "endoftext", "endofsentence", "sep"),
    "mask": ("mask",),
}
"""Each role, and the names that have it in any brackets unless the user says otherwise."""

_BRACKETED = regex.compile(r"[<\p{Ps}|｜_]+(.+?)[>\p{Pe}|｜_]+")


@dataclass(frozen=True)
class Roles:
    unknown: str | None = None
    padding: str | None = None
    start: str | None = None
    end: str | None = None
    mask: str | None = None
    add_start: bool = False
    add_end: bool = False

    @classmethod
    def usual(cls, reserved: Reserved) -> "Roles":
        spelled = {_name_of(token): token for token in reversed(reserved.special_tokens)}
        found: dict[str, Any] = {
            role: next((spelled[name] for name in names if name in spelled), None)
            for role, names in USUAL_NAMES.items()
        }
        return replace(cls(**found), unknown=reserved.unknown)

    def changed(self, reserved: Reserved, **changes: Any) -> "Roles":
        """`None` changes nothing, and an empty text leaves the role to no token."""
        given: dict[str, Any] = {
            name: None if it == "" else it for name, it in changes.items() if it is not None
        }
        roles = replace(self, **given)
        if reserved.unknown is not None and roles.unknown != reserved.unknown:
            raise WorkbenchError(
                f"This tokenizer's unknown token is “{reserved.unknown}”, which it was made with."
            )
        for role in USUAL_NAMES:
            if getattr(roles, role) not in (None, reserved.unknown, *reserved.special_tokens):
                known = listed([f"“{token}”" for token in reserved.special_tokens]) or "none"
                raise WorkbenchError(
                    f"The {role} token must be a special token, and “{getattr(roles, role)}” is "
                    f"not one. This tokenizer has {known}; they are chosen before training."
                )
        for role, is_added in (("start", roles.add_start), ("end", roles.add_end)):
            if is_added and getattr(roles, role) is None:
                raise WorkbenchError(f"To add the {role} token, say which special token that is.")
        return roles


def _name_of(token: str) -> str:
    """“<|end_of_text|>” gives “endoftext”. A token without brackets has no name."""
    match = _BRACKETED.fullmatch(token)
    return regex.sub("[_▁ -]", "", match[1].lower()) if match else ""
