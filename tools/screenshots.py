"""Remake docs/pictures by doing the guide's jobs: python tools/screenshots.py FLORES

It needs a display, such as Xvfb's, the Hub, and FLORES-200's folder.
"""

import json
import shutil
import sys
from pathlib import Path
from pydoc_data.topics import topics
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit

from workbench.gui.shell.window import MainWindow
from workbench.gui.widgets.layouts import bring_to_front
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


def click_cell(window, name, column):
    grid = window.panels["results"].grid
    row = [getattr(it, "name", "").endswith(name) for it in grid.cells.rows].index(True)
    titles = [it and it.name for it in grid.cells.subjects]
    grid.setCurrentIndex(grid.cells.index(row, titles.index(column)))
    settle(window)


def compare(window, home, flores):
    workspace, commands = window.workspace, window.state.commands
    workspace.delete(workspace.experiments)
    for part in ("dev", "devtest"):
        (folder := home / f"FLORES {part}").mkdir()
        for language in ("eng_Latn", "deu_Latn", "tur_Latn", "hin_Deva", "jpn_Jpan"):
            shutil.copy(next((flores / part).glob(f"{language}.*")), folder)
        window.panels["corpora"].adder.add_parallel(folder)
        settle(window)
    workspace.select_corpora([it for it in workspace.corpora if it.parallel_set == "FLORES dev"])
    commands["workspaces/Results"].trigger()
    commands["train/Sweep…"].trigger()
    dialog = QApplication.activeModalWidget()
    for algorithm in ("wordpiece", "unigram"):
        dialog.algorithms[algorithm].setChecked(True)
    dialog.sizes.setText("4000, 6000, 8000, 12000")
    submit(window)
    for name in ("GPT-2", "BERT, cased", "XLM-RoBERTa"):
        commands["files/Import a Tokenizer…"].trigger()
        QApplication.activeModalWidget().known.setCurrentText(name)
        submit(window)
    click_cell(window, "byte-bpe at 12,000", "Hindi")
    shoot(window, "results")
    commands["handing over/Save the Figure…"].trigger()
    chooser = QApplication.activeModalWidget()
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(home / "figure.png"))
    chooser.accept()
    settle(window)
    shutil.copy(home / "figure.png", PICTURES)


def lower_the_tax(window):
    panel = window.panels["results"]
    panel.source.test_on.setCurrentIndex(0)
    panel.metric_box.setCurrentText("Premium")
    window.state.commands["train/Parity-Aware BPE…"].trigger()
    dialog = QApplication.activeModalWidget()
    for box in (dialog.corpora, dialog.development):
        box.setCurrentIndex(box.findData("Demo sentences"))
    dialog.vocab_size.setValue(3000)
    submit(window)
    panel.filter.setText("bpe")
    click_cell(window, "gpt2", "Burmese")
    shoot(window, "languages")


def study(window):
    workspace, view = window.workspace, window.panels["corpus_view"]
    workspace.select_corpora(workspace.corpora[:1])
    bring_to_front(view.contrast)
    shoot(window, "corpus")


def teach(window):
    window.panels["lesson"].open("bpe")
    window.panels["lesson"].corpus.setPlainText("banana bandana")
    window.state.commands["projector/Projector View"].trigger()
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
        compare(window, Path(home), Path(sys.argv[1]))
        lower_the_tax(window)
        study(window)
        teach(window)
        window.close()


if __name__ == "__main__":
    main()
