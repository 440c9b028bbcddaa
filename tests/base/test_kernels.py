"""Kernels run whatever becomes of their cache."""

import os
import sys

import pytest

from tests.processes import run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's environment")

_MODULE = """
from workbench.base.kernels import kernel

@kernel
def answer():
    return {}
"""
_NO_BYTECODE = "import sys; sys.dont_write_bytecode = True; "
_PROGRAM = "import mine; print(mine.answer(), sum(mine.answer.stats.cache_hits.values()))"
# The index fits under this limit, and the code does not.
_FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)); "


@pytest.fixture
def run_kernel(tmp_path):
    """Gives the kernel's result, and how often it came from the cache."""
    (tmp_path / "mine.py").write_text(_MODULE.format(1))
    environment = {name: it for name, it in os.environ.items() if not name.startswith("NUMBA_")}
    # Not even root can make a folder below a file.
    environment |= {"XDG_CACHE_HOME": str(tmp_path / "mine.py")}

    def run_kernel(first=""):
        result = run_python(_NO_BYTECODE + first + _PROGRAM, cwd=tmp_path, env=environment)
        assert result.stderr == ""
        return tuple(map(int, result.stdout.split()))

    return run_kernel


def test_without_a_writable_folder(run_kernel, tmp_path):
    (tmp_path / "__pycache__").touch()

    assert [run_kernel(), run_kernel()] == [(1, 0), (1, 0)]


def test_a_full_disk_does_not_bring_back_an_older_version(run_kernel, tmp_path):
    run_kernel()
    (tmp_path / "mine.py").write_text(_MODULE.format(22))

    assert [run_kernel(_FULL_DISK), run_kernel()] == [(22, 0), (22, 0)]


def test_a_cache_that_is_cut_short_is_written_anew(run_kernel, tmp_path):
    run_kernel()
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:100])

    assert [run_kernel(), run_kernel()] == [(1, 0), (1, 1)]
