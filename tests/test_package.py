import ast
import inspect
import subprocess
import sys
import tomllib

import pytest
from typer.main import get_command

import workbench
from tests.support import ROOT
from workbench.cli.main import application
from workbench.families.catalogue import ALGORITHMS


def modules_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "workbench").rglob("*.py")}

    mapped = {"workbench.manual", "workbench.resources"}
    assert set(listed) == {".".join(folder.parts) for folder in folders} | mapped


def test_the_table_of_options_is_shipped():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]

    assert "options.toml" in setup["package-data"]["workbench"]


def test_every_public_name_exists_and_no_other():
    assert all(getattr(workbench, name) for name in workbench.__all__)
    with pytest.raises(AttributeError):
        workbench.finish  # noqa: B018


def test_the_library_imports_no_qt():
    assert "PySide6" not in modules_after("from workbench import *")


def test_help_needs_no_heavy_library():
    assert not {"numpy", "sqlalchemy", "regex"} & modules_after("import workbench.cli.main")


def test_no_code_branches_on_an_algorithms_name():
    names = {*ALGORITHMS, *(algorithm.family for algorithm in ALGORITHMS.values())}
    branches = [
        f"{path.name}: {ast.unparse(node)}"
        for path in (ROOT / "workbench").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Compare)
        and any(getattr(part, "value", None) in names for part in node.comparators)
    ]

    # This one is a kind of Unigram's seeds.
    assert branches == ["seeds.py: settings.seed_pieces == 'bpe'"]


def test_training_options_are_spelled_alike_in_python_and_on_the_command_line():
    in_python = set(inspect.signature(workbench.train).parameters)
    flags = {flag for it in get_command(application()).commands["train"].params for flag in it.opts}
    spelled = {flag[2:].replace("-", "_") for flag in flags if flag.startswith("--")}

    assert in_python - spelled == {"files", "texts", "special_tokens", "progress"}
    assert spelled - in_python == {
        *(
            "special_token",
            "output",
            "overwrite",
            "allow_differences",
            "project",
            "name",
            "corpus",
            "rerun",
            "json",
        )
    }
