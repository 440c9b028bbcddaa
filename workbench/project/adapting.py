"""The command line, Python and the window ask for a trim or an edit in these terms."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench.base.arguments import require_single_tokens
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.editing import edits, trimming
from workbench.editing.changes import Adapted, Check, checked
from workbench.editing.edits import Edit
from workbench.families.options import blaming
from workbench.families.settings import checked_option
from workbench.project.lookup import Text
from workbench.tokenizer.record import Role
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.options import EDIT_OPTIONS, roles_from


def trim(
    tokenizer: Tokenizer, name: str, text: Text | None, size: int | None, check_on: Text | None
) -> Job[Adapted]:
    """Trim a tokenizer, and measure what that changes in its text and in another."""
    trimmed = yield from trimming.trim(tokenizer, name, text, checked_option("vocab_size", size))
    if text and (parent := trimmed.parent):
        seen = (replace(it, files=(), role=Role.INHERITED) for it in text.sources)
        trimmed = replace(trimmed, parent=replace(parent, sources=(*parent.sources, *seen)))
    return (
        yield from checked(
            tokenizer, trimmed, [Check(it.name, it) for it in (text, check_on) if it]
        )
    )


def edit(
    tokenizer: Tokenizer, name: str, options: Mapping[str, Any], check_on: Text | None
) -> Job[Adapted]:
    """Edit a tokenizer by `EDIT_OPTIONS` and `rename`, and measure what that changes in a text."""
    edited = yield from edits.edit(tokenizer, name, _edit_from(options))
    return (
        yield from checked(tokenizer, edited, [Check(check_on.name, check_on)] if check_on else [])
    )


def _edit_from(options: Mapping[str, Any]) -> Edit:
    given = {name: it for name, it in options.items() if it is not None}
    renamed = given.pop("rename", {})
    pairs = list(renamed.items() if isinstance(renamed, Mapping) else renamed)
    if any(isinstance(it, str) or len(it) != 2 for it in pairs) or len(dict(pairs)) < len(pairs):
        raise WorkbenchError("To rename, give each old name once, with its new one.")
    values: dict[str, Any] = {
        name: checked_option(name, it) or ""
        if name == "chat_template"
        else EDIT_OPTIONS[name].check(it)
        for name, it in given.items()
    }
    with blaming("add_special"):
        require_single_tokens(values.get("add_special", ()))
    own = {name: it for name, it in values.items() if hasattr(Edit(), name)}
    return Edit(**own, rename=dict(pairs), roles=roles_from(values))
