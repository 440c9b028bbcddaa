"""Measure the Results workspace with 100 experiments and all languages of a parallel text.

python -m tests.benchmarks.results FLORES

The wait is the longest time between two turns of the window's event loop, with their painting.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

import workbench
from tests.benchmarks.window import Bench, row
from workbench.analysis.comparison import results
from workbench.base.jobs import finish
from workbench.corpus.parallel import read_parallel


def fill(path, flores):
    with workbench.Project.open(path, create=True) as project:
        finish(project.add_parallel(finish(read_parallel(flores / "devtest"))))
        for algorithm in ("byte-bpe", "sentencepiece-bpe", "wordpiece", "unigram"):
            whole = workbench.train(flores / "dev", algorithm=algorithm, vocab_size=40_000)
            sizes = range(16_000, 40_001, 1000)
            project.store_all({f"{algorithm} at {it:,}": whole.at_size(it) for it in sizes})
        names = [it.name for it in project.experiments()]
    # Measuring takes minutes, so only the last rows are left for the window.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        list(pool.map(partial(measure_row, path), names[:-4]))


def measure_row(path, name):
    project = workbench.Project.open(path)
    workbench.compare(name, parallel="devtest", project=project, progress=False)


def main(home):
    def report(name, *actions):
        def step(number):
            if number <= len(actions):
                actions[number - 1]()
            # The figure is drawn a moment after the last change.
            return number > len(actions) + 15 and bench.is_idle()

        started, before = time.perf_counter(), len(measured)
        wait = bench.every(20, step)
        seconds = time.perf_counter() - started
        row(name, f"{seconds:.1f}", f"{1000 * wait:.0f}", f"{len(measured) - before:,}")

    def scrolling(bar):
        return [lambda at=at: bar.setValue(bar.maximum() * at // 30) for at in range(31)]

    def counting(*arguments, measure=results.measure):
        measured.append(True)
        return measure(*arguments)

    measured, results.measure = [], counting
    path = home / "benchmark.tokproj"
    bench = Bench(None, home)
    bench.window.resize(1280, 720)
    bench.wait()
    panel = bench.window.panels["results"]
    print("| Work | Seconds | Longest wait, ms | Cells measured |\n|---|---|---|---|")
    report(
        "Open Results, with four rows to measure",
        lambda: bench.window.workspaces.turn_to("Results"),
    )
    report("Reopen the project", lambda: bench.workspace.open_project(path))
    assert panel.shown.cells_measured == 100 * len(panel.shown.texts)
    report("Sort", *(lambda by=by: panel.grid.sorted_by.emit(by) for by in (3, 3, 30, "name")))
    report("Filter", *(lambda it=it: panel.filter.setText(it) for it in ("u", "uni", "uni 2", "")))
    report("Scroll down", *scrolling(panel.grid.verticalScrollBar()))
    report("Scroll sideways", *scrolling(panel.grid.horizontalScrollBar()))
    report("Show the premium", lambda: panel.metric_box.setCurrentText("Premium"))
    bench.window.close()


if __name__ == "__main__":
    application = QApplication([])
    application.setStyle("Fusion")
    with TemporaryDirectory() as folder:
        fill(Path(folder, "benchmark.tokproj"), Path(sys.argv[1]))
        main(Path(folder))
