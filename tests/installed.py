"""Run by .ci/check-install, with the Python of an installed copy and nothing of this checkout.

It starts the program as its command does, and then works the window as at a first launch.
"""

import os
import sys
import traceback
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import workbench
from workbench.cli.main import main
from workbench.gui.shell.help import Manual
from workbench.gui.shell.window import MainWindow
from workbench.gui.widgets.workers import Worker


def settle(window):
    while any(worker.is_busy for worker in window.findChildren(Worker)):
        # QTest.qWait would keep the GIL from the workers.
        loop = QEventLoop()
        QTimer.singleShot(50, loop.quit)
        loop.exec()
    messages = [box.text() for box in window.findChildren(QMessageBox)]
    assert not messages, messages


def tour(window):
    settle(window)
    assert not QApplication.windowIcon().pixmap(32).isNull()
    assert len(window.workspace.corpora) == 22

    window.panels["lesson"].open("bpe")
    settle(window)
    assert window.panels["lesson"].caption.text().startswith("e + r is the most frequent")

    assert "Reading tokens" in Manual(window).page.toPlainText()

    window.panels["training"].form.inputs["vocab_size"].set(12_000)
    window.workspace.select_corpora(window.workspace.corpora[1:2])
    window.state.commands["train/Train"].trigger()
    settle(window)
    dialog = window.panels["experiments"].export_dialog
    dialog.offer()
    dialog.path.setText(str(Path.cwd() / "exported"))
    dialog.submit_button.click()
    settle(window)
    assert "identical on" in dialog.outcome.text()
    assert workbench.load(Path("exported")).vocab_size == 12_000
    dialog.reject()


def start_and_tour(window, path, start=MainWindow.start):
    def run():
        try:
            tour(window)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        print("It opens with its icon, samples and lessons, trains and exports.")
        window.close()

    start(window, path)
    QTimer.singleShot(0, run)


if __name__ == "__main__":
    package = Path(workbench.__file__).parent
    assert package.is_relative_to(sys.prefix)
    assert not os.access(package, os.W_OK)
    MainWindow.start = start_and_tour
    main()
