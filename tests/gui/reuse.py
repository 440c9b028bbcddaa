"""Making a window takes longer than most tests, so they take turns with one."""

import threading

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from tests.gui.driver import Driver

_INPUTS = (QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QSpinBox)


class ReusedWindow:
    """Each test opens its own project in the window, which is replaced once it is not as new."""

    def __init__(self, folders, empty_project):
        self._folders, self._empty_project = folders, empty_project
        self._driver = None

    def open(self, qtbot, project):
        """Return the driver of a window that is as new, and shows this project."""
        if self._driver is None:
            self._start(qtbot)
        driver = self._driver
        driver.qtbot = qtbot
        driver.activate()
        driver.workspace.open_project(project)
        driver.settle()
        return driver

    def tidy(self):
        """Put back what a test has changed, or else close the window."""
        driver, is_as_new = self._driver, False
        try:
            assert driver.open_messages() == []
            if self._is_left_alone():
                self._put_back()
                is_as_new = self._values() == self._first_values
        finally:
            if not is_as_new:
                self.close()

    def close(self):
        if driver := self._driver:
            self._driver = None
            driver.quit()
            assert set(threading.enumerate()) <= self._threads

    def _start(self, qtbot):
        self._threads = set(threading.enumerate())
        self._driver = Driver(qtbot, self._folders.mktemp("home"), self._empty_project)
        self._driver.settle()
        window = self._driver.window
        self._inputs = [it for it in window.findChildren(QWidget) if isinstance(it, _INPUTS)]
        self._settings = window.panels["training"].form.settings()
        self._size, self._style_sheet = window.size(), window.styleSheet()
        self._first_values = self._values()
        self._saved = {it: it.get() for it in window.state.saved.values() if not it.per_project}

    def _values(self):
        values = [it.metaObject().userProperty().read(it) for it in self._inputs]
        return values, [it.get() for it in self._driver.window.state.saved.values()]

    def _is_left_alone(self):
        window = self._driver.window
        has_its_style = window.styleSheet() == self._style_sheet
        return window.isVisible() and has_its_style and not window.state.runs.unsaved

    def _put_back(self):
        window = self._driver.window
        for dialog in window.findChildren(QDialog):
            if dialog.isVisible():
                dialog.reject()
        window.workspace.open_project(self._empty_project)
        self._driver.settle()
        window.resize(self._size)
        window.panels["training"].form.show_settings(self._settings)
        for saved, value in self._saved.items():
            if saved.get() != value:
                saved.restore(value)
        window.state.commands["go to/Text"].trigger()
        self._driver.settle()
