"""Works the real window as a user does: by clicks, keys and drops."""

import gc
from weakref import WeakSet

from PySide6.QtCore import (
    QEvent,
    QMimeData,
    QObject,
    QPoint,
    QPointF,
    QSignalBlocker,
    Qt,
    QUrl,
)
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMessageBox,
)

from workbench.gui.panels.corpora.import_dialog import ImportDialog
from workbench.gui.shell.window import MainWindow
from workbench.gui.widgets.workers import Worker

LEFT = Qt.MouseButton.LeftButton

# Searching the window for its workers would take longer than most of their jobs.
_WORKERS = WeakSet()


def _enqueue(worker, *arguments, enqueue=Worker.enqueue, **options):
    _WORKERS.add(worker)
    enqueue(worker, *arguments, **options)


Worker.enqueue = _enqueue


def cells(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(r, c).data().strip() for c in columns] for r in range(model.rowCount())]


def _plain(action):
    return action.text().replace("&", "")


class Driver:
    def __init__(self, qtbot, home, project):
        self.qtbot = qtbot
        self.window = MainWindow(home)
        self.workspace = self.window.workspace
        self.window.show()
        self.activate()
        self.window.start(project)

    def quit(self):
        self.window.state.runs.unsaved.clear()
        self.window.close()
        self.window.deleteLater()
        # Left to the garbage collector, a window might go while Qt holds a lock that it needs.
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        # What is left is here to stay, and the next collection need not go through it.
        gc.freeze()

    def activate(self):
        """Offscreen, no window manager does this when a dialog closes."""
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def shortcut(self, key, held=Qt.KeyboardModifier.NoModifier):
        self.activate()
        self.qtbot.keyClick(self.window, key, held)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def busy_workers(self, but):
        return [it for it in _WORKERS if it.is_busy and it is not but]

    def settle(self):
        """Wait until all work is done, apart from that of a paused run."""
        runs = self.window.state.runs

        def is_idle():
            is_paused = runs.throttle and runs.throttle.is_paused
            resting = runs.worker if is_paused and not runs.throttle.is_stopped else None
            return not self.busy_workers(but=resting)

        self.wait(is_idle)

    def wait_for(self, signal, times):
        """Wait until the signal has been emitted so many times."""
        heard = []
        connection = signal.connect(lambda *_: heard.append(True))
        self.wait(lambda: len(heard) >= times)
        QObject.disconnect(connection)

    def let_the_run_idle(self):
        """Wait for several turns of a paused run, in each of which it could have moved."""
        self.wait_for(self.window.state.runs.worker.progressed, 4)

    @property
    def size(self):
        return self.window.panels["size_bar"].size_box.value()

    @property
    def experiments(self):
        return [row[:2] for row in cells(self.window.panels["experiments"].table)]

    @property
    def tokens(self):
        return cells(self.window.panels["segmentation"].tokens)

    def listing(self):
        """What the project's file holds, which the lists in the window must agree with."""
        project, workspace = self.workspace.project, self.workspace
        stored, shown = (
            [(it.kind, it.id, it.name, it.note, getattr(it, "parallel_set", None)) for it in rows]
            for rows in (
                [*project.corpora(), *project.experiments()],
                [*workspace.corpora, *workspace.experiments],
            )
        )
        assert shown == stored
        return stored

    def button(self, text, within=None):
        """Outside the rail, unless that is named."""
        buttons = (within or self.window).findChildren(QAbstractButton)
        buttons = [it for it in buttons if within or it.objectName() != "rail"]
        (found,) = (b for b in buttons if b.isVisible() and b.text().replace("&", "") == text)
        return found

    def press(self, text, within=None):
        button = self.button(text, within)
        assert button.isEnabled()
        self.qtbot.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def menu(self, text, title=None):
        """An item of any menu in the bar, or of the one with this title."""
        bar = [a for a in self.window.menuBar().actions() if title in (None, _plain(a))]
        actions = [action for each in bar for action in each.menu().actions()]
        for submenu in filter(None, [action.menu() for action in actions]):
            submenu.aboutToShow.emit()
            actions += submenu.actions()
        found = next(action for action in actions if _plain(action) == text)
        assert found.isEnabled()
        found.trigger()

    def type(self, widget, text):
        widget.selectAll()
        self.qtbot.keyClicks(widget, text)

    def enter(self, option, text):
        widget = self.window.panels["training"].form.inputs[option].widget
        self.type(widget if isinstance(widget, QLineEdit) else widget.lineEdit(), text)

    def choose(self, option, text):
        training = self.window.panels["training"]
        box = (training.pace if option == "pace" else training.form.inputs[option]).widget
        assert box.findText(text) >= 0
        box.setCurrentText(text)

    def click_row(self, table, row):
        index = table.model().index(row, 0)
        table.scrollTo(index)
        centre = table.visualRect(index).center()
        self.qtbot.mouseClick(table.viewport(), LEFT, pos=centre)

    def slide_to(self, size):
        self.type(self.window.panels["size_bar"].size_box, str(size))
        self.qtbot.keyClick(self.window.panels["size_bar"].size_box, Qt.Key.Key_Return)
        self.settle()

    def add(self, *paths):
        self.drop(*paths)
        self.import_now()

    def import_now(self):
        self.press("Import", self.dialog(ImportDialog))
        self.activate()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        try:
            entering = QDragEnterEvent(QPointF(50, 50), *how)
        except TypeError:
            # The oldest Qt that we allow takes only whole pixels here.
            entering = QDragEnterEvent(QPoint(50, 50), *how)
        QApplication.sendEvent(self.window, entering)
        assert entering.isAccepted()
        QApplication.sendEvent(self.window, QDropEvent(QPointF(50, 50), *how))

    def shown(self, kind):
        return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

    def dialog(self, kind):
        self.wait(lambda: self.shown(kind))
        return self.shown(kind)[-1]

    def pick_file(self, path):
        dialog = self.dialog(QFileDialog)
        # Or Qt would also select rows of a folder that it is still reading.
        with QSignalBlocker(name := dialog.findChild(QLineEdit, "fileNameEdit")):
            name.setText(str(path))
        dialog.accept()
        self.settle()

    def read_message(self, answer="OK"):
        box = self.dialog(QMessageBox)
        text = box.text()
        self.press(answer, box)
        return text

    def open_messages(self):
        return [box.text() for box in self.shown(QMessageBox)]
