"""The window opens projects, fits a small screen, and has every action in a menu."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu, QTableView, QToolButton

from workbench.gui.widgets.theme import THEMES


def test_save_a_copy_open_and_recent(trained, tmp_path):
    first = trained.workspace.project.path
    trained.menu("Save a Copy…")
    trained.pick_file(tmp_path / "copy")
    trained.menu("Open Project…")
    trained.pick_file(tmp_path / "copy.tokproj")
    assert trained.window.project_label.text() == "copy.tokproj"
    assert trained.experiments == [["prose, byte-bpe", "400"]]

    trained.menu("New Project…")
    trained.pick_file(first)
    assert "exists already" in trained.read_message()
    trained.menu(str(first))
    trained.settle()
    assert trained.workspace.project.path == first


def test_a_last_project_that_is_gone_is_reported_and_the_samples_open(user, launch):
    user.window.close()
    user.workspace.project.path.unlink()

    user = launch(None)

    assert "test.tokproj" in user.read_message()
    assert user.window.project_label.text() == "Samples.tokproj"


def test_theme_and_layout_are_remembered_and_can_be_reset(trained, launch):
    trained.menu("Dark")
    usual = (history := trained.window.panels["history"]).height()
    history.parentWidget().parentWidget().parentWidget().setSizes([1000, 1])
    trained.wait(
        lambda: trained.window.panels["plot"].plot.backgroundBrush().color() == THEMES["dark"].card
    )
    trained.window.close()

    user = launch()

    assert user.window.palette().window().color() == THEMES["dark"].window
    assert user.window.panels["history"].height() > usual
    user.menu("Reset Layout")
    user.wait(lambda: user.window.panels["history"].height() == usual)


def test_the_window_fits_a_small_screen(trained):
    trained.choose("split", "Pattern")
    least = trained.window.minimumSizeHint()

    assert least.width() <= 1280
    assert least.height() <= 680


def test_every_button_is_in_a_menu_and_no_shortcut_is_used_twice(trained):
    window = trained.window
    in_menus = {action for menu in window.findChildren(QMenu) for action in menu.actions()}
    # The lists share F2 and Delete, which act only where the focus is.
    scopes = {
        action: table for table in window.findChildren(QTableView) for action in table.actions()
    }
    shortcuts = [
        (key.toString(), a.shortcutContext() == Qt.ShortcutContext.WidgetShortcut and scopes[a])
        for a in in_menus
        for key in a.shortcuts()
    ]
    actions = {button.defaultAction() for button in window.findChildren(QToolButton)}

    assert {action.text() for action in actions - in_menus if action and action.text()} == {"Stop"}
    assert len(shortcuts) == len(set(shortcuts))
    # On X11, a text field keeps these for editing.
    assert not {key for key, _ in shortcuts} & {"Ctrl+D", "Ctrl+E", "Ctrl+K", "Ctrl+U"}


def test_typing_starts_in_the_text_and_tab_reaches_the_buttons_above_it(launch):
    user = launch()
    assert QApplication.focusWidget() is user.window.panels["segmentation"].editor

    user.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Backtab)
    assert QApplication.focusWidget() is user.button("Token List")
