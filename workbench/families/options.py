"""An `Option` is one row of workbench/options.toml. This module is light to import."""

import operator
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.resources import files
from numbers import Integral, Real
from typing import Any, Literal

from workbench.base.arguments import special_tokens_in
from workbench.base.errors import WorkbenchError, require_choice
from workbench.text.splits import SPLITS

_GROUPS = tomllib.loads((files("workbench") / "options.toml").read_text("utf-8"))
_KINDS = {"switch": bool, "number": int, "share": float, "text": str, "list": tuple}
_LIMITS = {
    "at least": operator.ge,
    "above": operator.gt,
    "below": operator.lt,
    "at most": operator.le,
}


class OptionError(WorkbenchError):
    """This refusal carries the name of the option at fault, so a form can point at it."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


@contextmanager
def blaming(option: str) -> Iterator[None]:
    """Turn any refusal inside the block into an `OptionError` about `option`."""
    try:
        yield
    except WorkbenchError as error:
        raise OptionError(option, str(error)) from error


@dataclass(frozen=True)
class Option:
    """An option's row holds all that a front end needs to offer and check it."""

    name: str
    kind: type[bool | int | float | str | tuple[str, ...]]
    """The type of its values. A row says switch, number, share or list, or else it is text."""
    help: str
    label: str = ""
    """Its name in the window."""
    default: Any = None
    shown_default: str = ""
    """What the manual and `--help` say in place of the default."""
    of: tuple[str, ...] = ()
    """The families or traits of the algorithms that have it. Without any, all share it."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The allowed values, with their labels."""
    limits: Mapping[str, float] = field(default_factory=dict)
    """The allowed range, such as `{"at least": 0, "below": 1}`."""
    usual: tuple[float, ...] = ()
    """The values that a form offers in a list."""
    unset: str = ""
    """What a form shows for no value, if it allows none."""
    when: Mapping[str, list[object]] = field(default_factory=dict)
    """It applies only when these options have these values. An unset option counts as false."""
    advice: Mapping[str, str] = field(default_factory=dict)
    """A warning for each choice that is a poor one."""
    place: Literal["main", "text", "algorithm", "model", ""] = ""
    """The part of the training form that shows it, if any does."""
    noun: str = ""
    """What a message calls it, if not by its name."""
    metavar: str = ""
    can_be_stated: bool = False
    """Whether a user may state it about an imported tokenizer whose files do not hold it."""
    is_public: bool = True
    """Whether it is a flag and a keyword. The others are worked out by the program."""

    @property
    def flag(self) -> str:
        """Its flag. That of a list is singular, because it is repeated for each item."""
        name = self.name.removesuffix("s") if self.kind is tuple else self.name
        return f"--{name.replace('_', '-')}"

    def applies(self, values: Mapping[str, Any]) -> bool:
        """Return whether it matters, given a form's values with the algorithm's row among them."""
        facts = {
            **values,
            "has_split": values["algorithm"].has_split,
            "has_groupings": values["split"] and len(SPLITS[values["split"]].groupings) > 1,
        }
        return all((facts[name] or False) in allowed for name, allowed in self.when.items())

    def check(self, value: Any) -> Any:
        """Return `value` in its plain form, or raise `OptionError`.

        >>> Option("depth", int, "How deep.", limits={"at least": 1}).check(3)
        3
        >>> Option("part", float, "How much.").check("5%")
        0.05
        """
        if value is None or (self.shown_default == "none" == str(value).lower() and self.choices):
            return None
        with blaming(self.name):
            if self.choices:
                return require_choice(self.name.replace("_", " "), value, self.choices)
            if self.kind is tuple and isinstance(value, Iterable):
                return special_tokens_in(value)
        if self.kind is float and isinstance(value, str):
            with suppress(ValueError):
                value = float(value.removesuffix("%")) / (100 if value.endswith("%") else 1)
        number = {int: Integral, float: Real}.get(self.kind)
        if number is None:
            is_valid = value in (True, False) if self.kind is bool else isinstance(value, self.kind)
        else:
            is_valid = isinstance(value, number) and not isinstance(value, bool)
        if not (is_valid and all(_LIMITS[it](value, limit) for it, limit in self.limits.items())):
            noun = self.noun or f"option {self.name}"
            raise OptionError(self.name, f"The {noun} must be {self._wanted()}, not {value!r}.")
        # Kernels take 64-bit numbers, and nothing that is counted comes near this.
        return min(int(value), 1 << 62) if self.kind is int else self.kind(value)

    def _wanted(self) -> str:
        limits = " and ".join(f"{words} {limit}" for words, limit in self.limits.items())
        return {
            bool: "True or False",
            int: "a whole number" + f" of {limits}" * bool(limits),
            float: f"{limits} (0.05 is 5%)",
            str: "text",
        }.get(self.kind, "a list of texts")


def read_rows(group: str, **tables: Mapping[str, Any]) -> dict[str, Option]:
    """Return a group of options by name. `tables` has the choices that the code lists."""
    options = {}
    for name, row in _GROUPS[group].items():
        columns: Any = {key: tuple(it) if isinstance(it, list) else it for key, it in row.items()}
        columns["kind"] = _KINDS[row.get("kind", "text")]
        columns["help"] = " ".join([row["help"], *row.get("advice", {}).values()])
        if name in tables:
            columns["choices"] = {key: getattr(it, "label", it) for key, it in tables[name].items()}
        options[name] = Option(name, **columns)
    return options
