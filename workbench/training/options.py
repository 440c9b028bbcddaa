"""Settings from the options of `train`, of which some need others."""

from typing import Any

from workbench.base.arguments import require_single_tokens, special_tokens_in
from workbench.base.errors import WorkbenchError
from workbench.families.bpe.extension import Extension
from workbench.families.settings import Settings


def settings_for(
    base: Extension | None, add: int | None, *, has_check: bool, has_parity: bool, **options: Any
) -> Settings:
    """From the options of `train`, of which some need others."""
    if options.get("special_tokens") is not None:
        options["special_tokens"] = special_tokens_in(options["special_tokens"])
        require_single_tokens(options["special_tokens"])
    if options.get("global_merges") is not None and not has_parity:
        raise WorkbenchError("Global merges come before parity-aware ones, so they need parity.")
    if base is None and (add is not None or has_check):
        raise WorkbenchError("To add tokens or check what changes, name a tokenizer to extend.")
    settings = base.settings(add, **options) if base else Settings.from_options(**options)
    return settings.parity_aware() if has_parity else settings
