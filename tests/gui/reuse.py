"""Making a window takes longer than most tests, so they take turns with one."""

import threading

from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from tests.gui.driver import Driver

_INPUTS = (QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QSpinBox)


class ReusedWindow:
    """Each test opens its own project in the window, which is replaced once it is not as new."""

    def __init__(self, folders):
        self._folders, self._driver = folders, None

    def open(self, qtbot, project):
        """Return the driver of a window that is as if it had just been started on this project."""
        if self._driver:
            self._driver.qtbot = qtbot
            if not self._put_back(project):
                self.close()
        if not self._driver:
            self._start(qtbot, project)
        return self._driver

    def tidy(self):
        """End what a test has left going, and fail it if it has left a message unread."""
        window = self._driver.window
        unread = self._driver.open_messages()
        if unread or window.isHidden() or window.state.runs.unsaved:
            self.close()
        else:
            for dialog in self._driver.shown(QDialog):
                dialog.reject()
            window.state.runs.stop()
            self._driver.settle()
        assert unread == []

    def close(self):
        if driver := self._driver:
            self._driver = None
            driver.quit()
            assert set(threading.enumerate()) <= self._threads

    def _start(self, qtbot, project):
        self._threads = set(threading.enumerate())
        self._driver = Driver(qtbot, self._folders.mktemp("home"), project)
        self._driver.settle()
        window = self._driver.window
        widgets = window.findChildren(QWidget)
        self._inputs = [it for it in widgets if isinstance(it, _INPUTS)]
        headers = (it for it in widgets if isinstance(it, QHeaderView))
        self._sorted = [it for it in headers if it.isSortIndicatorShown()]
        self._settings, self._size = window.panels["training"].form.settings(), window.size()
        self._saved = {it: it.get() for it in window.state.saved.values() if not it.per_project}
        self._as_new = self._state()

    def _put_back(self, project):
        """Undo the usual changes, and return whether those were all."""
        driver, window = self._driver, self._driver.window
        window.workspaces.leave_projector()
        window.resize(self._size)
        window.panels["training"].form.show_settings(self._settings)
        for saved, value in self._saved.items():
            if saved.get() != value:
                saved.restore(value)
        window.workspace.open_project(project)
        driver.activate()
        window.state.commands["go to/Text"].trigger()
        driver.settle()
        return self._state() == self._as_new

    def _state(self):
        window = self._driver.window
        return (
            [it.metaObject().userProperty().read(it) for it in self._inputs],
            [(it.sortIndicatorSection(), it.sortIndicatorOrder()) for it in self._sorted],
            [it.get() for it in window.state.saved.values()],
            window.styleSheet(),
            QApplication.palette(),
            self._driver.shown(QDialog),
        )
