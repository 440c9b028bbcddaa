import pytest
from PySide6.QtCore import QSettings

import workbench
from tests.gui.test_comparing import compare_all, open_page


def test_quitting_mid_run_keeps_the_work_and_the_view(trained, launch):
    window = trained.window
    compare_all(trained)
    trained.menu("Token List")
    trained.menu("Why")
    trained.type(window.segmentation.editor, "the cat")
    open_page(trained, window.compare, "Curves")
    trained.choose("pace", "100 a second")
    trained.enter("vocab_size", "8000")
    trained.press("Train")
    trained.wait(lambda: 280 < trained.size < 400)
    trained.press("Queue")
    trained.type(window.size_bar.size_box, "270\r")
    window.close()

    user = launch(None)

    window = user.window
    assert [name for name, _ in user.experiments] == ["prose, byte-bpe", "prose, byte-bpe (2)"]
    assert (user.workspace.selection_name, user.size) == ("prose, byte-bpe (2)", 270)
    assert "of 8,000 tokens" in window.size_bar.caveat.text()
    assert "dropped 1 queued run " in window.remark.text()
    assert window.compare.curves.isVisible()
    assert len(window.compare.curves.plot.chart.series) == 2
    assert window.segmentation.editor.text() == "the cat"
    assert window.segmentation.tokens.isHidden()
    assert not window.explanation.isVisible()


def test_the_selected_experiment_is_not_looked_for_in_another_project(
    trained, launch, tokenizer, tmp_path
):
    trained.slide_to(300)
    trained.window.close()
    with workbench.Project.open(tmp_path / "other.tokproj", create=True) as other:
        other.store("first", tokenizer)

    assert launch(other.path).size == 400


@pytest.mark.parametrize("stored", ["", "[]", "{", '{"lesson": 99, "project": 1}'])
def test_garbled_preferences_are_passed_over(stored, launch, tmp_path):
    preferences = QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)
    for key in ("view", "place", "docks", "text", "theme"):
        preferences.setValue(key, stored)
    preferences.sync()

    assert launch().window.segmentation.isVisible()
