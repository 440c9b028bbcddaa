"""The source explains itself: everything public has a sentence, and its examples run."""

import ast
import doctest
import linecache
from importlib import import_module

import pytest

from tests.support import ROOT

SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text("utf-8")
    for path in sorted((ROOT / "workbench").rglob("*.py"))
}


@pytest.mark.parametrize("name", [name for name, text in SOURCES.items() if ">>> " in text])
def test_examples(name):
    # Or doctest's debugger would check every file that any earlier test has had quoted.
    linecache.clearcache()

    failed, tried = doctest.testmod(import_module(name))

    assert tried > 0
    assert failed == 0


def undescribed(node, inherited):
    """A method that overrides another, of ours or of a library, is described there."""
    for inner in node.body:
        is_public = isinstance(inner, ast.FunctionDef | ast.ClassDef) and inner.name[0] != "_"
        if is_public and not is_sentence(inner) and not inherited(inner.name):
            yield inner


def is_sentence(node):
    first = (ast.get_docstring(node) or "").partition("\n\n")[0]
    return first.endswith((".", ".”", "?"))


@pytest.mark.parametrize("package", sorted({name.split(".")[1] for name in SOURCES} - {"__main__"}))
def test_every_module_and_public_function_opens_with_a_sentence(package):
    lacking = []
    for name, text in SOURCES.items():
        if name.split(".")[1] != package:
            continue
        tree = ast.parse(text)
        lacking += [name] * (not is_sentence(tree))
        lacking += [f"{name}.{it.name}" for it in undescribed(tree, lambda _: False)]
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                bases = getattr(import_module(name.removesuffix(".__init__")), node.name).__mro__[
                    1:
                ]
                methods = undescribed(node, lambda it: any(hasattr(base, it) for base in bases))  # noqa: B023
                lacking += [f"{name}.{node.name}.{it.name}" for it in methods]

    assert lacking == []
