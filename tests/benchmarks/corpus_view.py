"""Measure a large project in the window: 100 experiments, and CORPUS as its text.

    python -m tests.benchmarks.corpus_view CORPUS

The window is asked to repaint every 20 ms. The wait is the longest time between two repaints.
"""

import sys
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import workbench
from workbench.analysis.corpus.profile import analyse
from workbench.analysis.corpus.queries import Search, token_query
from workbench.base.jobs import finish
from workbench.corpus.reading import Reading
from workbench.corpus.sources import Files
from workbench.gui.app import favour_the_gui_thread
from workbench.gui.shell.window import MainWindow
from workbench.gui.widgets.workers import Worker


def build(corpus_path, path):
    project = workbench.Project.open(path, create=True)
    corpus = finish(project.add_corpus(Files(corpus_path, Reading("line")), "large"))
    tokenizer = workbench.train(corpus_path, sample="20MB", progress=False)
    tokenizer = replace(tokenizer, record=replace(tokenizer.record, sources=(corpus,)))
    project.store_all({f"run {n}": tokenizer for n in range(100)})
    began = time.perf_counter()
    finish(analyse(project.read([corpus])))
    print(f"Without the window, the analysis takes {time.perf_counter() - began:.1f} s.\n")
    return corpus


def main(corpus_path, home):
    corpus = build(corpus_path, home / "large.tokproj")
    window = MainWindow(home)
    workspace, view = window.workspace, window.panels["corpus_view"]
    window.show()
    favour_the_gui_thread(window)

    def report(name, start, step=lambda: None, is_done=bool):
        loop, timer, times = QEventLoop(), QTimer(interval=20), [time.perf_counter()]

        def paint():
            is_moving = step()
            view.pages.currentWidget().repaint()
            times.append(time.perf_counter())
            if is_done() or not (
                is_moving or any(each.is_busy for each in window.findChildren(Worker))
            ):
                loop.quit()

        timer.timeout.connect(paint)
        start()
        timer.start()
        loop.exec()
        timer.stop()
        wait = max(b - a for a, b in pairwise(times))
        print(f"| {name} | {times[-1] - times[0]:.2f} | {1000 * wait:.0f} |", flush=True)

    def show(page):
        window.workspaces.turn_to("Corpus")
        view.pages.setCurrentWidget(page)

    def reopen():
        workspace.open_project(home / "large.tokproj")

    print("| Work | Seconds | Longest wait, ms |\n|---|---|---|")
    report("Load the kernels", workspace.kernels.start)
    report("Open the project", reopen)
    report("Analyse the corpus, the first time", lambda: show(view.overview))
    report("Open the project, with the analysis on show", reopen)
    bar, places = view.words.table.verticalScrollBar(), iter(range(1, 101))

    def scroll():
        place = next(places, 0)
        bar.setValue(bar.maximum() * place // 100)
        return place

    report("Scroll through the words in 100 steps", lambda: show(view.words), scroll)
    report("Find words with an e", lambda: view.words.search.setText("e"))
    show(view.documents)
    report("Go to the last document", lambda: view.documents.document.setValue(corpus.documents))
    last = token_query(workspace.sized, workspace.sized.vocab_size - 1)
    report("Show the last token in the corpus", lambda: workspace.sought.emit(last))
    found = view.concordance

    def seek(*search):
        return lambda: workspace.sought.emit(Search(*search).in_text())

    report("Look for absent text", seek("no such text!"))
    the = seek("the", False, True, True)
    report("List the first lines with the word “the”", the, is_done=found.table.rows.rowCount)
    report("Count all of them, in any letter case", the)
    report("Count a regular expression", seek(r"\w+ing of", True))
    report("List pairs of words", lambda: show(view.ngrams))
    report("Find the duplicates", lambda: show(view.duplicates))
    window.close()


if __name__ == "__main__":
    application = QApplication([])
    application.setStyle("Fusion")
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
