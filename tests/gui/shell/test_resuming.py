import pytest
from PySide6.QtCore import QSettings, Qt

import workbench
from tests.gui.panels.test_comparing import compare_all, open_page
from tests.gui.panels.test_lessons import corpus_now, open_lesson, winners
from tests.support import TRANSLATIONS, write_parallel


def test_quitting_mid_run_keeps_the_work_and_the_view(trained, launch):
    window = trained.window
    compare_all(trained)
    trained.menu("Token List")
    trained.menu("Plot", "View")
    trained.menu("Why")
    trained.type(window.panels["segmentation"].editor, "the cat")
    open_page(trained, window.panels["compare"], "Curves")
    trained.choose("pace", "100 a second")
    trained.enter("vocab_size", "8000")
    trained.press("Train")
    trained.wait(lambda: 280 < trained.size < 400)
    trained.press("Queue")
    trained.type(window.panels["size_bar"].size_box, "270\r")
    window.close()

    user = launch(None)

    window = user.window
    assert [name for name, _ in user.experiments] == ["prose, byte-bpe", "prose, byte-bpe (2)"]
    assert (user.workspace.selection_name, user.size) == ("prose, byte-bpe (2)", 270)
    assert "of 8,000 tokens" in window.panels["size_bar"].caveat.text()
    assert "dropped 1 queued run " in window.remark.text()
    assert window.panels["compare"].by_tab["Curves"].isVisible()
    assert len(window.panels["compare"].by_tab["Curves"].plot.chart.series) == 2
    assert window.panels["segmentation"].editor.text() == "the cat"
    assert window.panels["segmentation"].tokens.isHidden()
    assert window.panels["plot"].isHidden()
    assert not window.panels["explanation"].isVisible()


def test_an_edited_lesson_goes_on_from_its_step(launch):
    user, lesson = open_lesson(launch, "Classic BPE")
    user.press("Word counts")
    lesson.algorithm.setCurrentText("Byte-level BPE")
    user.type(lesson.corpus, "hug hug pug")
    user.settle()
    winners(user, 2)
    caption, words = lesson.caption.text(), corpus_now(lesson)
    user.window.close()

    lesson = launch().window.panels["lesson"]

    assert caption.startswith("After 2 merges")
    assert (lesson.caption.text(), corpus_now(lesson)) == (caption, words)


def test_what_was_chosen_to_be_measured_stays_chosen(trained, launch, tmp_path):
    window = trained.window
    for name in ("first", "second"):
        window.panels["corpora"].adder.add_parallel(write_parallel(tmp_path / name, TRANSLATIONS))
    open_page(trained, window.panels["languages"], "Premium")
    window.panels["languages"].text.setCurrentText("first")
    trained.settle()
    window.panels["languages"].reference.setCurrentText("Hindi")
    window.panels["languages"].detail.language.setCurrentText("German")
    window.panels["compare"].by_tab["Curves"].figure.setCurrentIndex(1)
    trained.qtbot.keyClick(window.panels["compare"].corpus, Qt.Key.Key_Home)
    trained.qtbot.keyClick(window.panels["compare"].corpus, Qt.Key.Key_Down)
    corpus = window.panels["compare"].corpus.currentText()
    trained.choose("pace", "10 a second")
    window.close()

    window = launch().window

    chosen = [each.name for each in window.panels["languages"].chosen()]
    assert chosen == ["first/deu_Latn", "first/hin_Deva"]
    assert window.panels["languages"].reference.count() == 3
    assert window.panels["compare"].corpus.currentText() == corpus
    assert window.panels["compare"].by_tab["Curves"].figure.currentIndex() == 1
    assert window.panels["training"].pace.get() == 10


def test_the_selected_experiment_is_not_looked_for_in_another_project(
    trained, launch, tokenizer, tmp_path
):
    trained.slide_to(300)
    trained.window.close()
    with workbench.Project.open(tmp_path / "other.tokproj", create=True) as other:
        other.store("first", tokenizer)

    assert launch(other.path).size == 400


@pytest.mark.parametrize(
    "stored", ["", "[]", "{", '{"lesson": 99, "project": 1}', '{"lesson/number": 99, "docks": "z"}']
)
def test_garbled_preferences_are_passed_over(stored, launch, tmp_path):
    preferences = QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)
    for key in ("view", "place", "docks", "text", "theme"):
        preferences.setValue(key, stored)
    preferences.sync()

    assert launch().window.panels["segmentation"].isVisible()
