"""The lessons, which resources/lessons.toml holds."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    corpus: str
    options: dict[str, Any] = field(default_factory=dict)
    sentence: str | None = None


def read_lessons() -> list[Lesson]:
    text = (files("workbench.resources") / "lessons.toml").read_text(encoding="utf-8")
    return [Lesson(**entry) for entry in tomllib.loads(text)["lesson"]]
