"""Measure how the window starts and responds, on a corpus large enough for 200,000 tokens.

    python -m tests.benchmarks.window CORPUS

During a job a key is typed every 20 ms, and the wait is the longest time from one key being painted
to the next.
"""

import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from huggingface_hub import hf_hub_download
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import workbench
from workbench.corpus.sources import Files
from workbench.families.catalogue import ALGORITHMS
from workbench.gui.app import favour_the_gui_thread
from workbench.gui.panels.corpora.import_dialog import Request
from workbench.gui.panels.experiments.import_dialog import TokenizerImportDialog
from workbench.gui.shell.window import MainWindow
from workbench.gui.widgets.workers import Worker
from workbench.project.storage.remembered import WordTables
from workbench.text.blocks import DOCUMENT_END

RUNS = 5

# The real start, which ends as soon as the window has been painted.
FIRST_PAINT = """
import os
from workbench.cli.main import main
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow
QMainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
main()
"""


# The real start on the sample project, with F5 pressed at once. It ends when the run is saved.
FIRST_RUN = """
import os
from workbench.cli.main import main
from workbench.gui.shell.window import MainWindow
start = MainWindow.start
def start_and_train(window, path):
    start(window, path)
    window.state.runs.saved.connect(lambda *_: os._exit(0))
    window.state.commands["train/Train"].trigger()
MainWindow.start = start_and_train
main()
"""


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


class Bench:
    def __init__(self, corpus, home):
        self.corpus, self.home = corpus, home
        self.window = MainWindow(home)
        self.workspace, self.training = self.window.workspace, self.window.panels["training"]
        self.editor = self.window.panels["segmentation"].editor
        self.window.show()
        self.window.start(home / "benchmark.tokproj")
        favour_the_gui_thread(self.window)

    def is_idle(self, typing=False):
        spared = self.window.panels["segmentation"].findChild(Worker) if typing else None
        return not any(it.is_busy for it in self.window.findChildren(Worker) if it is not spared)

    def every(self, milliseconds, step):
        """Until `step` returns true. The result is the longest time between two steps."""
        loop, timer, times = QEventLoop(), QTimer(interval=milliseconds), [time.perf_counter()]

        def tick():
            is_done = step(len(times))
            times.append(time.perf_counter())
            if is_done:
                loop.quit()

        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        return max(after - before for before, after in pairwise(times))

    def wait(self, is_done=None):
        return self.every(2, lambda _: (is_done or self.is_idle)())

    def press_key(self, number):
        QTest.keyClick(self.editor, Qt.Key.Key_A if number % 2 else Qt.Key.Key_Backspace)

    def job(self, name, start, is_done=None):
        def type_a_key(number):
            if number == 1:
                start()
            self.press_key(number)
            self.editor.viewport().repaint()
            return is_done() if is_done else self.is_idle(typing=True)

        started = time.perf_counter()
        wait = self.every(20, type_a_key)
        row(name, f"{time.perf_counter() - started:.2f}", f"{1000 * wait:.0f}")
        self.wait()

    def train(self, size, algorithm="byte-bpe", *, afresh=False):
        if afresh:
            self.workspace.project._tables = WordTables()
        self.training.form.inputs["algorithm"].set(algorithm)
        self.training.form.inputs["vocab_size"].set(size)
        self.window.state.commands["train/Train"].trigger()

    def export(self, folder):
        dialog = self.window.panels["experiments"].export_dialog
        dialog.offer()
        dialog.path.setText(str(folder))
        dialog.submit_button.click()

    def import_tokenizer(self, folder):
        self.window.panels["experiments"].offer_import(str(folder))
        self.window.findChild(TokenizerImportDialog).submit_button.click()

    def jobs(self):
        window = self.window
        print("\n| Job | Seconds | Longest wait, ms |\n|---|---|---|")
        self.job("Load the kernels", lambda: None)
        self.job("Import", lambda: window.panels["corpora"].adder.start(Request((self.corpus,))))
        for name in ALGORITHMS:
            self.job(f"Train `{name}`", lambda name=name: self.train(32_000, name))
        self.job("Train to 200,000", lambda: self.train(200_000, afresh=True))
        self.job("Search the history", lambda: window.panels["history"].search.setText("e"))
        window.panels["history"].search.clear()
        largest, folder = self.workspace.selection, self.home / "exported"
        self.job("Export it", lambda: self.export(folder))
        window.panels["experiments"].export_dialog.reject()
        self.job("Import that", lambda: self.import_tokenizer(folder))
        xlm_r = hf_hub_download("FacebookAI/xlm-roberta-base", "tokenizer.json")
        self.job("Import XLM-R", lambda: self.import_tokenizer(xlm_r))
        self.job("Select another", lambda: self.workspace.select(largest))
        window.state.commands["add corpus/Add Demo Sentences"].trigger()
        for name in ("go to/Vocabulary", "workspaces/Corpus", "workspaces/Results"):
            self.job(f"Open {name.partition('/')[2]}", window.state.commands[name].trigger)
        window.workspaces.turn_to("Train")

    def responses(self):
        """From the change to the painting of its tokens."""

        def respond(change):
            change()
            self.every(0, lambda _: not worker.is_busy)
            self.window.repaint()

        worker = self.window.panels["segmentation"].findChild(Worker)
        text = b"".join(block.data for block, _ in zip(Files(self.corpus), range(7), strict=False))
        text = text.replace(DOCUMENT_END, b"").decode(errors="ignore")
        self.editor.setPlainText(text[:10_000])
        self.wait()
        print(
            "\n| At size 200,000, in 10,000 characters | Median, ms | Longest, ms |\n|---|---|---|"
        )
        for name, change in {
            "A keystroke": self.press_key,
            "A slider move": lambda number: self.workspace.set_size(200_000 - 1000 * number),
        }.items():
            times = [seconds_of(lambda n=n, c=change: respond(lambda: c(n))) for n in range(1, 51)]
            row(name, f"{1000 * median(times):.0f}", f"{1000 * max(times):.0f}")
        print("\n| Pasting 5 MB | Seconds | Longest wait, ms |\n|---|---|---|")
        for name, pasted in {"Lines": text, "One line": text.replace("\n", " ")}.items():
            self.editor.clear()
            QApplication.clipboard().setText(pasted.encode()[: 5 * 10**6].decode(errors="ignore"))
            started = time.perf_counter()
            wait = self.every(5, lambda n: self.editor.paste() if n == 1 else self.is_idle())
            row(name, f"{time.perf_counter() - started:.2f}", f"{1000 * wait:.0f}")
        self.editor.clear()

    def training_times(self):
        def in_window(afresh):
            self.train(32_000, afresh=afresh)
            self.every(10, lambda _: not self.window.state.runs.is_training)

        options = {"vocab_size": 32_000, "held_out": 0.05, "progress": False}
        ways = {
            "Without the window": lambda: workbench.train(self.corpus, **options),
            "In the window": lambda: in_window(afresh=True),
            "A second run in it": lambda: in_window(afresh=False),
        }
        turns = [[seconds_of(way) for way in ways.values()] for _ in range(RUNS)]
        medians = [median(times) for times in zip(*turns, strict=True)]
        print("\n| Training to 32,000 | Seconds | Ratio |\n|---|---|---|")
        for name, seconds in zip(ways, medians, strict=True):
            row(name, f"{seconds:.2f}", f"{seconds / medians[0]:.2f}")

    def stops(self):
        stage = self.window.training_status.stage
        print("\n| Stop | Seconds | Longest wait, ms |\n|---|---|---|")
        for name in ("Counting words", "Merging"):
            stage.clear()
            self.train(200_000, afresh=True)
            self.wait(lambda name=name: self.is_idle() or stage.text() == name)
            can_train = self.window.state.commands["train/Train"].isEnabled
            self.job(
                f"While {name.lower()}", self.window.state.commands["run/Stop"].trigger, can_train
            )


def starts(home):
    def start(*arguments):
        environment = os.environ | {"XDG_DATA_HOME": str(home)}
        subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, check=True
        )

    print("| Start | Seconds |\n|---|---|")
    for name, arguments in {
        "`workbench --help`": ("-m", "workbench", "--help"),
        "The window, until it is painted": ("-c", FIRST_PAINT),
        "The window, until a first F5 has trained and saved": ("-c", FIRST_RUN),
    }.items():
        row(name, f"{median(seconds_of(lambda a=arguments: start(*a)) for _ in range(RUNS)):.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        starts(Path(folder))
        application = QApplication([])
        application.setStyle("Fusion")
        bench = Bench(Path(sys.argv[1]), Path(folder))
        for part in (bench.jobs, bench.responses, bench.training_times, bench.stops):
            part()
        bench.window.close()
