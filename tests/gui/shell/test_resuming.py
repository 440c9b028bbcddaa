import pytest
from PySide6.QtCore import QSettings

import workbench
from tests.gui.panels.test_lessons import corpus_now, open_lesson, winners
from tests.gui.panels.test_results import click_cell, open_results, shown
from tests.support import TRANSLATIONS, write_parallel


def test_quitting_mid_run_keeps_the_work_and_the_view(trained, launch):
    window = trained.window
    trained.menu("Token List")
    trained.menu("Plot", "View")
    trained.type(window.panels["segmentation"].editor, "the cat")
    trained.choose("pace", "100 a second")
    trained.enter("vocab_size", "8000")
    trained.press("Train")
    trained.wait(lambda: 280 < trained.size < 400)
    trained.press("Queue")
    trained.type(window.panels["size_bar"].size_box, "270\r")
    trained.menu("Inspect", "View")
    window.close()

    user = launch(None)

    window = user.window
    assert [name for name, _ in user.experiments] == ["prose, byte-bpe", "prose, byte-bpe (2)"]
    assert (user.workspace.selection_name, user.size) == ("prose, byte-bpe (2)", 270)
    assert "of 8,000 tokens" in window.panels["size_bar"].caveat.text()
    assert "dropped 1 queued run " in window.remark.text()
    assert window.workspaces.current == "Inspect"
    assert window.panels["segmentation"].editor.text() == "the cat"
    assert window.panels["segmentation"].tokens.isHidden()
    assert window.panels["plot"].isHidden()


def test_an_edited_lesson_goes_on_from_its_step(launch):
    lesson = open_lesson(user := launch(), "Classic BPE")
    user.menu("Byte-level BPE", "Lessons")
    user.type(lesson.corpus, "hug hug pug")
    user.settle()
    winners(user, 2)
    caption, words = lesson.caption.text(), corpus_now(lesson)
    user.window.close()

    lesson = launch().window.panels["lesson"]

    assert lesson.step_title.text() == "Merge 3"
    assert (lesson.caption.text(), corpus_now(lesson)) == (caption, words)


def test_what_was_chosen_to_be_measured_stays_chosen(trained, launch, tmp_path):
    window = trained.window
    for name in ("first", "second"):
        window.panels["corpora"].adder.add_parallel(write_parallel(tmp_path / name, TRANSLATIONS))
    panel = open_results(trained)
    panel.source.test_on.setCurrentText("first (3)")
    trained.settle()
    click_cell(trained, "prose, byte-bpe", 2)
    trained.menu("Use as the Reference Language")
    panel.metric_box.setCurrentText("Premium")
    trained.choose("pace", "10 a second")
    window.close()

    window = (user := launch()).window

    assert window.panels["results"].source.test_on.currentText() == "first (3)"
    assert shown(user)["prose, byte-bpe"]["Hindi"] == "1.00×"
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
    "stored",
    ["", "[]", "{", '{"lesson": 99, "project": 1}', '{"lesson/name": 99, "workspace": "z"}'],
)
def test_garbled_preferences_are_passed_over(stored, launch, tmp_path):
    preferences = QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)
    for key in ("view", "place", "text", "theme"):
        preferences.setValue(key, stored)
    preferences.sync()

    assert launch().window.panels["segmentation"].isVisible()
