import io
import sys

import pytest

from workbench.cli.main import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path, prose_file):
    """Runs a command beside prose.txt, and returns its exit code, output and remarks."""
    monkeypatch.chdir(tmp_path)

    def run(command, *more, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["workbench", *command.split(), *more])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run
