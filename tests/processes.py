"""Runs code in a process of its own, without the seconds that a new interpreter takes to start."""

import multiprocessing
import os
import sys
from contextlib import chdir
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from tests.support import ROOT

COMMAND = "from workbench.cli.main import main; main()"


@cache
def context():
    """Return the way to start processes, which on Linux is to fork one that is ready."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    forkserver.set_forkserver_preload(["tests.preloaded"])
    # The server looks for that module in its working folder.
    with chdir(ROOT):
        forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


def run_python(code, *arguments, cwd=".", env=os.environ, stdin=""):
    """Run code as `python -c` does. A test of how Python starts or exits needs `subprocess`."""
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for stream, text in zip(streams, (stdin, "", ""), strict=True):
            stream.write_bytes(text.encode())
        given = code, [*map(str, arguments)], cwd, dict(env), streams
        (process := context().Process(target=_run, args=given)).start()
        process.join()
        outputs = (stream.read_text(encoding="utf-8") for stream in streams[1:])
        return CompletedProcess(arguments, process.exitcode, *outputs)


def _run(code, arguments, cwd, env, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR), number)
    sys.argv, sys.path = ["-c", *arguments], [str(Path.cwd()), *sys.path]
    with open(0, encoding="utf-8", closefd=False) as sys.stdin:
        exec(code, {"__name__": "__main__"})
