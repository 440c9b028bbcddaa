"""Measure how the window responds while it imports and trains on a corpus.

    python -m tests.benchmarks.window CORPUS

A key is typed every 20 ms. The wait is the longest time from one key being painted to the next.
"""

import sys
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.gui.app import favour_the_gui_thread
from workbench.gui.corpora.import_dialog import Request
from workbench.gui.window import MainWindow
from workbench.gui.workers import Worker


def type_until(window, is_done):
    """Return the seconds that it took, and the longest wait."""
    editor, loop, timer = window.segmentation.editor, QEventLoop(), QTimer(interval=20)
    times = [time.perf_counter()]

    def type_a_key():
        QTest.keyClick(editor, Qt.Key.Key_Backspace if len(times) % 2 == 0 else Qt.Key.Key_A)
        editor.viewport().repaint()
        times.append(time.perf_counter())
        if is_done():
            loop.quit()

    timer.timeout.connect(type_a_key)
    timer.start()
    loop.exec()
    timer.stop()
    return times[-1] - times[0], max(b - a for a, b in pairwise(times))


def main(corpus, home):
    window = MainWindow(home)
    workspace, training = window.workspace, window.training
    window.show()
    window.start(home / "benchmark.tokproj")
    favour_the_gui_thread()

    def is_idle():
        typing = window.segmentation.findChild(Worker)
        return not any(w.is_busy for w in window.findChildren(Worker) if w is not typing)

    def report(name, is_done=is_idle):
        seconds, wait = type_until(window, is_done)
        print(f"| {name} | {seconds:.2f} | {1000 * wait:.0f} |", flush=True)

    print("| Work | Seconds | Longest wait, ms |\n|---|---|---|")
    report("Load the kernels")
    window.corpora.adder.start(Request((corpus,)))
    report("Import")
    for size in (32_000, 200_000):
        training.form.inputs["vocab_size"].set(size)
        training.train_action.trigger()
        report(f"Train to {size:,}")

    sizes = iter(range(200_000, 256, -2000))
    report(
        "Move the slider 100 times", lambda: workspace.set_size(size := next(sizes, 0)) or not size
    )
    window.history.search.setText("e")
    report("Search the history")
    window.history.search.clear()

    for stage in ("Counting words", "Counting pairs", "Merging"):
        window.training_status.stage.clear()
        training.train_action.trigger()
        type_until(window, lambda s=stage: is_idle() or window.training_status.stage.text() == s)
        training.stop_action.trigger()
        report(f"Stop while {stage.lower()}", training.train_action.isEnabled)

    training.train_action.trigger()
    type_until(window, lambda: workspace.run.tokenizer)
    started = time.perf_counter()
    window.close()
    print(f"| Close mid-run | {time.perf_counter() - started:.2f} | |")


if __name__ == "__main__":
    application = QApplication([])
    application.setStyle("Fusion")
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
