"""Remake docs/window.png from a real run on a sample corpus: python tools/screenshot.py"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from workbench.gui.window import MainWindow
from workbench.gui.workers import Worker


def settle(window):
    while True:
        loop = QEventLoop()
        QTimer.singleShot(300, loop.quit)
        loop.exec()
        if not any(worker.is_busy for worker in window.findChildren(Worker)):
            return


application = QApplication([])
application.setStyle("Fusion")
with TemporaryDirectory() as home:
    window = MainWindow(Path(home))
    window.resize(1320, 740)
    window.show()
    window.start(None)
    settle(window)
    for corpus, size in zip(window.workspace.corpora[:2], (8000, 16_000), strict=True):
        window.workspace.select_corpora([corpus])
        window.training.form.inputs["vocab_size"].set(size)
        window.training.train_action.trigger()
        settle(window)
    window.workspace.set_size(4000)
    text = window.segmentation.editor.text()
    window.workspace.word_chosen.emit(text, text.index("familiar"))
    settle(window)
    window.grab().save(str(Path(__file__).parents[1] / "docs" / "window.png"))
    window.close()
