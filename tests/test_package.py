import subprocess
import sys
import tomllib

import pytest

import workbench
from tests.support import ROOT


def modules_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "workbench").rglob("*.py")}

    assert set(listed) == {".".join(folder.parts) for folder in folders} | {"workbench.resources"}


def test_every_public_name_exists_and_no_other():
    assert all(getattr(workbench, name) for name in workbench.__all__)
    with pytest.raises(AttributeError):
        workbench.finish  # noqa: B018


def test_the_library_imports_no_qt():
    assert "PySide6" not in modules_after("from workbench import *")


def test_help_needs_no_heavy_library():
    assert not {"numpy", "sqlalchemy", "regex"} & modules_after("import workbench.cli.main")


def test_the_example_in_the_reference_runs(prose_file, monkeypatch):
    monkeypatch.chdir(prose_file.parent)
    prose_file.rename("corpus.txt")
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")

    exec(page.split("```python")[1].split("```")[0], {})

    assert workbench.Project.open("novels.tokproj").load("first try").vocab_size == 400
