from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QPushButton

from tests.gui.driver import cells
from workbench.gui.shell.help import CommandSearch, Manual
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.theme import THEMES

CONTROL = Qt.KeyboardModifier.ControlModifier


def heights(window):
    read = (
        window.panels["segmentation"].editor,
        window.panels["history"].table,
        window.panels["lesson"].words,
        window.panels["plot"].plot,
    )
    return [widget.fontMetrics().height() for widget in read]


def test_what_is_read_can_be_enlarged_and_the_controls_stay(trained):
    window = trained.window
    before, row, button = (
        heights(window),
        window.panels["history"].table.rowHeight(0),
        trained.button("Train"),
    )
    button_size = button.sizeHint()

    for _ in range(4):
        trained.shortcut(Qt.Key.Key_Equal, CONTROL)

    assert all(1.8 < new / old < 2.2 for new, old in zip(heights(window), before, strict=True))
    assert window.panels["history"].table.rowHeight(0) > 1.5 * row
    assert button.sizeHint() == button_size
    trained.shortcut(Qt.Key.Key_0, CONTROL)
    assert heights(window) == before


def test_enlarged_figures_leave_room_for_the_tokens(trained):
    trained.menu("Vocabulary")
    for _ in range(4):
        trained.menu("Larger Text")
    trained.settle()

    table = trained.window.panels["vocabulary"].table
    assert table.columnWidth(1) >= table.fontMetrics().horizontalAdvance("Token")


def test_the_largest_text_stays_readable_on_a_small_screen(trained):
    window = trained.window
    window.resize(1280, 720)
    window.workspaces.reset()
    trained.slide_to(330)
    history, editor, plot = (
        window.panels["history"].table,
        window.panels["segmentation"].editor,
        window.panels["plot"],
    )
    assert not any(map(history.isColumnHidden, range(4)))

    for _ in range(5):
        trained.menu("Larger Text")
    trained.wait(lambda: history.isColumnHidden(3))

    assert history.columnWidth(1) >= history.fontMetrics().horizontalAdvance("the + ther")
    assert editor.width() > 1.9 * window.panels["segmentation"].tokens.width()
    room, text = (
        plot.plot.getViewBox().sceneBoundingRect(),
        plot.plot.marker_text.sceneBoundingRect(),
    )
    assert room.left() - 1 <= text.left() < text.right() <= room.right() + 1
    height = editor.height()
    trained.menu("Plot")
    trained.wait(lambda: editor.height() > 2 * height)
    trained.menu("Usual Text Size")
    trained.wait(lambda: not any(map(history.isColumnHidden, range(4))))


def test_a_low_window_lists_several_corpora(user):
    table = user.window.panels["corpora"].table
    user.window.resize(1280, 680)
    user.window.workspaces.reset()
    QApplication.processEvents()

    assert table.viewport().height() >= 3 * table.rowHeight(0)


def test_the_help_explains_the_signs_and_lists_the_menus_shortcuts(user):
    for _ in range(2):
        user.shortcut(Qt.Key.Key_F1)

    (dialog,) = user.window.findChildren(Manual)
    lines = dialog.page.toPlainText().splitlines()
    after = dict(pairwise(lines))
    assert after["##x, x</w>"] == "the token continues a word, or ends one"
    assert after["Train ▸ Train"] == "F5"
    assert after["Edit ▸ Go To ▸ Size"].endswith("G")
    assert "Help ▸ About" not in lines


def test_the_projector_view_gives_a_lesson_the_window_and_then_gives_it_back(user, launch):
    window, before = user.window, heights(user.window)
    user.menu("Classic BPE")
    user.press("Projector View")
    user.settle()

    user.shortcut(Qt.Key.Key_PageDown)
    user.settle()

    assert cells(window.panels["lesson"].candidates)[0][0] == "er + </w>"
    assert heights(window)[2] > 1.4 * before[2]
    assert not window.workspaces.rail.isVisible()
    assert window.minimumSizeHint().height() <= 680
    user.menu("Train", "View")
    assert window.panels["history"].isVisible()
    assert not window.panels["training"].isVisible()
    window.close()
    window = launch().window
    assert window.panels["training"].isVisible()
    assert heights(window) == before


def test_a_lesson_fits_the_screen_at_every_size_of_text(user):
    window, lesson = user.window, user.window.panels["lesson"]
    window.resize(1280, 680)
    user.menu("Unigram", "Lessons")
    for item in (*["Larger Text"] * 5, "Projector View", *["Larger Text"] * 3):
        user.menu(item, "View")
        user.settle()
        assert window.minimumSizeHint().height() <= 680
    assert (window.isFullScreen(), lesson.story.isVisible()) == (True, False)

    user.shortcut(Qt.Key.Key_Escape)

    assert (window.isFullScreen(), lesson.story.isVisible()) == (False, True)


@pytest.mark.parametrize("theme", THEMES)
def test_a_drop_down_shows_that_it_has_the_focus(user, theme):
    user.window.appearance.set_theme(theme)
    box = user.window.panels["training"].form.inputs["algorithm"].widget

    def blueness():
        image = box.grab().toImage()
        edge = image.pixelColor(image.width() // 2, 0)
        return edge.blue() - edge.red()

    before = blueness()
    user.shortcut(Qt.Key.Key_T, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    user.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)

    assert blueness() > before + 60


def test_home_and_end_choose_a_row_that_stays_in_view(trained):
    window, table = trained.window, trained.window.panels["history"].table
    last = table.model().index(table.model().rowCount() - 1, 0)
    window.resize(1280, 1000)
    QApplication.processEvents()

    trained.qtbot.keyClick(table, Qt.Key.Key_Home)
    assert table.selected_rows() == [0]
    trained.qtbot.keyClick(table, Qt.Key.Key_End)
    window.resize(1280, 680)
    QApplication.processEvents()

    assert table.selected_rows() == [last.row()]
    assert 0 < table.visualRect(last).bottom() < table.viewport().height()


def test_go_to_reaches_another_workspace(trained):
    trained.menu("Results", "View")

    trained.shortcut(Qt.Key.Key_J, CONTROL)
    assert QApplication.focusWidget() is trained.window.panels["segmentation"].editor
    trained.shortcut(Qt.Key.Key_X, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    table = trained.window.panels["experiments"].table
    assert table.isVisible()
    trained.qtbot.keyClick(table, Qt.Key.Key_Return)
    assert not table.isVisible()


def test_each_workspace_shows_its_own_panels(trained):
    window, shown = trained.window, {}
    for number in range(1, 6):
        trained.shortcut(Qt.Key(Qt.Key.Key_0 + number), CONTROL)
        shown[window.workspaces.current] = {n for n, it in window.panels.items() if it.isVisible()}

    tokenizer = {"experiments", "segmentation", "history", "explanation", "size_bar"}
    assert shown == {
        "Corpus": {"corpora", "corpus_view", "experiments", "size_bar"},
        "Train": tokenizer | {"corpora", "training", "plot"},
        "Inspect": tokenizer,
        "Results": {"results"},
        "Lessons": {"lesson"},
    }


def test_a_command_is_found_by_its_words_and_run(user):
    user.shortcut(Qt.Key.Key_P, CONTROL)
    dialog = user.dialog(CommandSearch)

    user.type(dialog.search, "dark theme")
    assert cells(dialog.table) == [["View ▸ Theme ▸ Dark", ""]]
    user.qtbot.keyClick(dialog.search, Qt.Key.Key_Return)

    assert user.window.appearance.theme_name() == "dark"


def test_the_manual_follows_its_links_without_a_network(user):
    user.menu("Manual")
    manual = user.dialog(Manual)

    manual.page.anchorClicked.emit(QUrl("formats.md#gguf"))

    assert manual.contents.currentItem().text() == "Exports and imports"
    assert manual.page.cursorForPosition(QPoint(30, 20)).block().text() == "GGUF"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_box_keeps_its_size_and_shows_its_tick(user, theme):
    user.window.appearance.set_theme(theme)
    user.menu("Vocabulary")
    box = user.window.panels["vocabulary"].is_pattern
    box.setChecked(True)
    image, size = box.grab().toImage(), box.sizeHint()

    middle = [image.pixelColor(x, image.height() // 2) for x in range(3, 12)]
    assert min(it.red() for it in middle) < 60 < 200 < max(it.red() for it in middle)
    box.setChecked(False)
    assert box.sizeHint() == size
    assert size.height() < 2 * box.fontMetrics().height()


def test_no_button_has_the_desktops_icon(user):
    buttons = user.window.findChildren(QPushButton)

    assert {button.text() for button in buttons if not button.icon().isNull()} == set()
    assert "Close" in {button.text() for button in buttons}


@pytest.mark.parametrize(
    ("item", "kind"),
    [
        ("Sweep…", QCheckBox),
        ("Draw a Sample…", QLineEdit),
    ],
)
def test_a_dialog_opens_with_the_focus_in_its_first_input(trained, item, kind):
    trained.menu(item)

    assert isinstance(trained.dialog(FormDialog).focusWidget(), kind)


def test_the_last_step_stays_in_view_when_the_text_grows(trained):
    table = trained.window.panels["history"].table
    last = table.model().index(table.model().rowCount() - 1, 0)

    trained.menu("Larger Text")

    trained.wait(lambda: 0 < table.visualRect(last).bottom() < table.viewport().height())


def test_a_hidden_tab_gives_back_the_room_of_enlarged_text(trained):
    window = trained.window
    window.resize(1280, 720)
    window.workspaces.reset()
    trained.menu("Corpus", "View")
    trained.settle()
    before = window.workspaces.minimumSizeHint().width()

    trained.menu("Projector View")
    for item in (*["Larger Text"] * 3, "Inspect", "Lessons", "Corpus", "Projector View"):
        trained.menu(item, "View")
        trained.settle()

    assert window.workspaces.minimumSizeHint().width() == before


def test_stepping_back_from_a_lessons_start_stays_in_the_lesson(user):
    user.menu("Classic BPE")
    user.settle()
    user.activate()

    user.shortcut(Qt.Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert user.window.panels["lesson"].isVisible()
    user.shortcut(Qt.Key.Key_Right, Qt.KeyboardModifier.AltModifier)
    user.settle()
    assert user.window.panels["lesson"].step_title.text() == "Merge 2"
