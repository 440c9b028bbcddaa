import gc
import io
import os
import sys
from functools import cache

import pytest
import typer
from hypothesis import HealthCheck, settings
from tqdm import tqdm

import workbench
from tests import processes
from tests.support import PROSE
from workbench.cli.main import application, main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The first download from the Hub would leave this thread behind, to be taken for a leak.
tqdm.monitor_interval = 0

# The first example of a test may have to wait for a kernel to compile.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


# The collector would spend a twentieth of the run on going through what has been imported.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def tokenizer():
    return workbench.train(texts=PROSE, preset="gpt2", vocab_size=400, held_out=0.1)


@pytest.fixture
def prose_file(tmp_path):
    path = tmp_path / "prose.txt"
    path.write_bytes("".join(PROSE).encode())
    return path


@cache
def _command_line(*names):
    """Typer takes longer to set a command up than most of them take to run here."""
    return typer.main.get_command(application(names))


@pytest.fixture
def run(monkeypatch, capsys, tmp_path, prose_file):
    """Runs a command beside prose.txt, and returns its exit code, output and remarks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("workbench.cli.main.application", lambda names: _command_line(*names))

    def run(command, *more, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["workbench", *command.split(), *more])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def quick_processes(monkeypatch):
    """An import or a large export gets a process that has already loaded the program."""
    monkeypatch.setattr("workbench.project.separate_process._CONTEXT", processes.context())


@pytest.fixture(scope="module")
def address():
    """Of a Dask cluster."""
    from distributed import LocalCluster

    quiet = {"dashboard_address": None, "worker_dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as local:
        yield local.scheduler_address
