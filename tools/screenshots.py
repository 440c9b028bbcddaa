"""Remake docs/pictures by doing the guide's jobs: python tools/screenshots.py

It needs a display, such as Xvfb's, and the Hub for GPT-2.
"""

import json
from pathlib import Path
from pydoc_data.topics import topics
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from workbench.gui.shell.window import MainWindow
from workbench.gui.widgets.workers import Worker

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"


def settle(window):
    while True:
        loop = QEventLoop()
        QTimer.singleShot(400, loop.quit)
        loop.exec()
        if not any(worker.is_busy for worker in window.findChildren(Worker)):
            return


def shoot(window, name, subject=None):
    """Of the dialog that is open, or else of the window."""
    settle(window)
    (subject or QApplication.activeModalWidget() or window).grab().save(f"{PICTURES / name}.png")


def submit(window):
    settle(window)
    QApplication.activeModalWidget().submit_button.click()
    settle(window)


def first_run(window):
    window.state.commands["train/Train"].trigger()
    settle(window)
    window.workspace.set_size(2000)
    text = window.panels["segmentation"].editor.text()
    window.workspace.word_chosen.emit(text, text.index("familiar"))
    shoot(window, "window")


def export(window, home):
    rows = (
        {"topic": topic, "text": paragraph}
        for topic, text in topics.items()
        for paragraph in text.split("\n\n")
    )
    (home / "articles.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    window.panels["corpora"].adder.offer_files(home / "articles.jsonl")
    shoot(window, "adding")
    submit(window)
    window.state.commands["train/Train"].trigger()
    settle(window)
    window.workspace.set_size(3000)
    window.state.commands["files/Export…"].trigger()
    dialog = window.panels["experiments"].export_dialog
    dialog.path.setText("my-tokenizer")
    dialog.submit_button.click()
    settle(window)
    # The temporary folder's name would differ in every picture.
    dialog.usage.setPlainText(dialog.usage.toPlainText().replace(str(home), "."))
    shoot(window, "export")
    dialog.reject()


def compare(window):
    workspace = window.workspace
    workspace.select_corpora(workspace.corpora[1:2])
    window.state.commands["train/Sweep…"].trigger()
    dialog = QApplication.activeModalWidget()
    for algorithm in ("wordpiece", "unigram"):
        dialog.algorithms[algorithm].setChecked(True)
    dialog.sizes.setText("16000")
    submit(window)
    window.panels["experiments"].offer_import("openai-community/gpt2")
    submit(window)
    window.state.compared.tick(workspace.experiments[-4:])
    window.docks.tabs.setCurrentWidget(window.panels["compare"])
    shoot(window, "compare")
    window.panels["compare"].pages.setCurrentWidget(window.panels["compare"].by_tab["Curves"])
    settle(window)
    plot = window.panels["compare"].by_tab["Curves"].plot
    (PICTURES / "figure.png").write_bytes(plot.savable().draw("png"))


def lower_the_tax(window):
    window.state.compared.tick([])
    window.docks.tabs.setCurrentWidget(window.panels["languages"])
    settle(window)
    window.panels["languages"].detail.language.setCurrentText("Burmese")
    shoot(window, "languages")
    window.state.commands["train/Parity-Aware BPE…"].trigger()
    QApplication.activeModalWidget().vocab_size.setValue(3000)
    submit(window)
    shoot(window, "parity", window.panels["languages"])


def teach(window):
    window.panels["lesson"].open(0)
    window.state.commands["projector/Projector View"].trigger()
    for _ in range(2):
        settle(window)
        window.state.commands["lesson/Next"].trigger()
    shoot(window, "lesson")


def main():
    application = QApplication([])
    application.setStyle("Fusion")
    with TemporaryDirectory() as home:
        window = MainWindow(Path(home))
        window.resize(1280, 720)
        window.show()
        window.start(None)
        settle(window)
        first_run(window)
        export(window, Path(home))
        compare(window)
        lower_the_tax(window)
        teach(window)
        window.close()


if __name__ == "__main__":
    main()
