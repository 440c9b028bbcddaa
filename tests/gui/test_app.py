"""The whole program, in a process of its own."""

import os
import subprocess
import sys

import pytest

import workbench
from tests.processes import COMMAND

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's environment")

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")

_CLOSE_MID_RUN = """
import sys
from PySide6.QtCore import QTimer
from workbench.cli.main import main
from workbench.gui.shell.window import MainWindow

def start(window, path, start=MainWindow.start):
    start(window, path)
    window.panels["training"].pace.set(100)
    window.state.commands["train/Train"].trigger()
    box = window.panels["size_bar"].size_box
    window.workspace.size_changed.connect(
        lambda: box.value() > 260 and QTimer.singleShot(0, window.close)
    )

MainWindow.start = start
main()
"""

_COUNT_COMPILED_VERSIONS = """
import sys, workbench
from numba.extending import is_jitted
from workbench.analysis import warm_up
from workbench.analysis.metrics import segmentation
from workbench.analysis.vocabulary import listing
from workbench.base.jobs import finish
from workbench.families.catalogue import ALGORITHMS

def count():
    modules = [module for name, module in sys.modules.items() if name.startswith("workbench.")]
    print(sum(len(f.signatures) for m in modules for f in vars(m).values() if is_jitted(f)))

finish(warm_up.warm_up())
count()
project = workbench.Project.open(sys.argv[1] + ".tokproj", create=True)
others = [{"algorithm": name} for name in ALGORITHMS] + [{"preset": "t5", "seed_pieces": "bpe"}]
others += [{"preset": "gpt2"}, {"pattern": "a+", "lowercase": True}]
for number, options in enumerate(others):
    trained = workbench.train(sys.argv[1], vocab_size=350, held_out=0.1, **options)
    project.store(str(number), trained)
    for tokenizer in (project.load(str(number)), trained.at_size(trained.history.min_size)):
        for text in ("", "é<|endoftext|>"):
            segmentation.segment(tokenizer, text)
            tokenizer.engine.explain(text, 0)
        finish(tokenizer.history.find("a"))
        finish(listing.describe(tokenizer, None))
        workbench.export(tokenizer, sys.argv[1] + ".out", overwrite=True)
count()
"""


def run(*arguments, home, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in _DISPLAYS}
    environment |= {"XDG_DATA_HOME": str(home), **variables}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("variables", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_without_a_display_it_names_the_command_line(variables, tmp_path):
    result = run("-m", "workbench", home=tmp_path, **variables)

    assert result.returncode == 1
    assert "display" in result.stderr
    assert "workbench train FILE" in result.stderr
    assert result.stderr.count("\n") == 1


def test_closing_mid_run_exits_cleanly(tmp_path):
    result = run("-c", _CLOSE_MID_RUN, home=tmp_path, QT_QPA_PLATFORM="offscreen")

    assert result.returncode == 0
    assert all(line.startswith("This plugin does not") for line in result.stderr.splitlines())
    assert next(tmp_path.rglob("*.log")).read_text() == ""
    (experiment,) = workbench.Project.open(next(tmp_path.rglob("*.tokproj"))).experiments()
    assert 260 < experiment.vocab_size < 5000


def test_warming_up_leaves_nothing_to_compile(prose_file, tmp_path):
    result = run("-c", _COUNT_COMPILED_VERSIONS, prose_file, home=tmp_path)

    after_warm_up, after_work = map(int, result.stdout.split())
    assert after_work == after_warm_up > 0


@pytest.mark.parametrize("is_full", [False, True])
def test_a_data_folder_that_cannot_be_written_is_named(is_full, tmp_path):
    program = COMMAND
    if is_full:
        program = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); {program}"
    else:
        (tmp_path / "tokenizer-workbench").touch()

    result = run("-B", "-c", program, home=tmp_path, QT_QPA_PLATFORM="offscreen")

    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert f"Cannot write in {tmp_path / 'tokenizer-workbench'}" in result.stderr
    assert "XDG_DATA_HOME" in result.stderr
