"""Options that several commands take, and get as one value."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., Any]


def option_group(name: str, combine: Callable[..., object]) -> Callable[[Command], Command]:
    """Offer the parameters of `combine` in place of the command's own parameter `name`."""
    shared = inspect.signature(combine).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> Any:
            value = combine(**{each: arguments.pop(each) for each in shared})
            return command(**arguments, **{name: value})

        own = [each for each in inspect.signature(command).parameters.values() if each.name != name]
        added = [each.replace(kind=each.KEYWORD_ONLY) for each in shared.values()]
        run.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in own + added}
        return run

    return decorate
