"""Standard output that cannot be written."""

import os
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import workbench
from tests.support import PROSE, TRANSLATIONS, write_parallel
from workbench.cli.main import COMMANDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's full device")

LINES = {
    "corpus": "corpus prose.txt",
    "concordance": "concordance the prose.txt",
    "deduplicate": "deduplicate prose.txt -o clean.txt",
    "lesson": "lesson bpe",
    "train": "train prose.txt --vocab-size 300 -o out",
    "list": "list p.tokproj",
    "encode": "encode tok prose.txt",
    "decode": "decode tok ids.jsonl",
    "evaluate": "evaluate tok prose.txt --json",
    "tax": "tax tok set",
    "compare": "compare tok --parallel set",
    "tag": "tag p.tokproj one --add a",
    "import": "import tok --project p.tokproj",
    "export": "export tok -o out",
    "trim": "trim tok prose.txt",
    "edit": "edit tok --add-special <x>",
    "audit": "audit tok",
    "tokenize": "tokenize tok prose.txt -o ids.bin",
    "rename": "rename p.tokproj one two",
    "delete": "delete p.tokproj one",
    "restore": "restore p.tokproj old",
    "empty-trash": "empty-trash p.tokproj",
}
_USUAL_REMARKS = ("Imported from", "Read ", "Nothing was")


@pytest.fixture(scope="module")
def originals(tokenizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    workbench.export(tokenizer, folder / "tok")
    write_parallel(folder / "set", TRANSLATIONS)
    (folder / "ids.jsonl").write_text(f"{tokenizer.encode(PROSE[0]).ids}\n")
    with workbench.Project.open(folder / "p.tokproj", create=True) as project:
        project.store("one", tokenizer)
        project.delete(project.store("old", tokenizer))
    return folder


@pytest.fixture(autouse=True)
def _inputs(originals, tmp_path, prose_file):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def run_into(tmp_path):
    def run_into(output, line, unbuffered=""):
        result = subprocess.run(
            [sys.executable, "-m", "workbench", *line.split()],
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
        remarks = [it for it in result.stderr.splitlines() if not it.startswith(_USUAL_REMARKS)]
        return result.returncode, remarks

    return run_into


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_names_a_full_disk(name, run):
    """Closing the file fails too, if the command has left anything to be written."""
    with Path("/dev/full").open("w", encoding="utf-8") as full, redirect_stdout(full):
        message, _, remarks = run(LINES[name])

    assert message.startswith("Error: Cannot write the output: No space left on device.")
    assert all(it.startswith(_USUAL_REMARKS) for it in remarks.splitlines())


@pytest.mark.parametrize(
    ("line", "unbuffered"), [(LINES["list"], ""), ("--version", ""), ("--version", "1"), ("-h", "")]
)
def test_a_full_disk_gives_one_message(line, unbuffered, run_into):
    with Path("/dev/full").open("wb") as full:
        code, (message,) = run_into(full, line, unbuffered)

    assert code == 1
    assert message.startswith("Error: Cannot write the output: No space left on device.")


@pytest.mark.parametrize("line", ["--version", "-h", LINES["list"], LINES["encode"]])
def test_a_closed_pipe_is_quiet(line, run_into):
    reading, writing = os.pipe()
    os.close(reading)

    with os.fdopen(writing, "wb") as pipe:
        assert run_into(pipe, line) == (1, [])


def test_a_commands_own_error_is_the_one_that_is_told(run_into, tmp_path):
    (tmp_path / "ids.jsonl").write_text("[1]\nnonsense\n")

    with Path("/dev/full").open("wb") as full:
        code, (message,) = run_into(full, LINES["decode"])

    assert (code, message[:14]) == (1, "Error: Line 2:")
