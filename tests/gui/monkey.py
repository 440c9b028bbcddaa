"""Works the window at random, and now and then checks that all it shows is up to date."""

import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTabBar,
    QTableView,
)

from tests.gui.driver import LEFT, cells
from workbench.gui.panels.experiments.import_dialog import TokenizerImportDialog
from workbench.gui.shell.editing import TrashDialog
from workbench.gui.widgets.dialogs import FormDialog
from workbench.project.items import Experiment

# They leave the window, or bring in megabytes.
_AVOIDED = {"&Quit", "Open the &Log", "Add Sa&mple Corpora"}
_TEXTS = ["", "a", "the cat", "300", "5", "<s>", "猫 नमस्ते", "(", "=1+1"]


class Monkey:
    def __init__(self, driver, seed, projects, corpora, tokenizers, plans):
        """It is given the paths that it may open, add and import. It writes beside the projects."""
        self.user, self.window, self.workspace = driver, driver.window, driver.workspace
        self.chance = random.Random(seed)
        self.projects, self.corpora, self.tokenizers = projects, corpora, tokenizers
        self.plans = plans
        self.moves = {
            self.use_menu: 12,
            self.press_button: 10,
            self.click_row: 8,
            self.turn_page: 6,
            self.train: 5,
            self.drag_slider: 5,
            self.choose: 4,
            self.write: 3,
            self.delete: 2,
            self.undo_or_redo: 7,
            self.open_trash: 1,
            self.load_or_save_plan: 2,
            self.switch_project: 1,
            self.drop: 1,
        }

    def play(self, moves):
        for _ in range(moves):
            if dialog := QApplication.activeModalWidget():
                self.answer(dialog)
            else:
                self.chance.choices(list(self.moves), list(self.moves.values()))[0]()
            self._let_work_happen()

    def _let_work_happen(self):
        """Mostly the next move interrupts the work, and sometimes one job ends before it."""
        QApplication.processEvents()
        busy = self.user.busy_workers(but=self.window.state.runs.worker)
        if self.chance.random() < 0.4 and busy:
            self.user.wait(lambda: not all(it.is_busy for it in busy))

    def audit(self):
        """Once all has come to rest, each view must show what a fresh look at the project gives."""
        window, workspace = self.window, self.workspace
        self.come_to_rest()
        # What a job wrote as it was cancelled is noticed in the file, a moment later.
        workspace.importer.drain()
        self.user.wait(self._lists_are_current)
        self.come_to_rest()
        project, sized = workspace.project, workspace.sized
        stored = project.experiments()
        assert [name for name, _ in self.user.experiments] == [it.name for it in stored]
        assert set(workspace.selected_corpora) <= set(workspace.corpora)
        assert (sized is None) == (not stored)
        if sized is None:
            assert (self.user.tokens, cells(window.panels["history"].table)) == ([], [])
            return
        assert isinstance(workspace.selection, Experiment)
        assert window.panels["experiments"].table.selected_rows() == [
            stored.index(workspace.selection)
        ]
        whole = project.load(workspace.selection.name)
        assert _pieces(workspace.tokenizer) == _pieces(whole)
        assert self.user.size == sized.vocab_size
        shown = window.panels["segmentation"].editor.segmentation
        assert (shown.tokenizer, shown.text) == (sized, window.panels["segmentation"].editor.text())
        if not window.panels["history"].search.text():
            assert window.panels["history"].table.rows.rowCount() == len(whole.history)
        if (
            window.panels["vocabulary"].isVisible()
            and "of" in window.panels["vocabulary"].summary.text()
        ):
            assert f" of {sized.vocab_size:,} tokens" in window.panels["vocabulary"].summary.text()
        if (results := window.panels["results"]).isVisible():
            listed = {it.identity: it.name for it in results.source.results.entries}
            assert listed == {it: it.name for it in stored}

    def undo_and_redo_all(self):
        """Undoing every change and redoing them all must give the same project, with no message."""
        stack, commands = self.workspace.changes.stack, self.window.state.commands
        before, done = self.user.listing(), stack.index()
        for name, index in (("undo/Undo", 0), ("undo/Redo", done)):
            for _ in range(done):
                commands[name].trigger()
            self.user.settle()
            assert (self.user.open_messages(), stack.index()) == ([], index)
        assert self.user.listing() == before

    def _lists_are_current(self):
        workspace, project = self.workspace, self.workspace.project
        shown = [it.name for it in (*workspace.corpora, *workspace.experiments)]
        return shown == [it.name for it in (*project.corpora(), *project.experiments())]

    def come_to_rest(self):
        training = self.window.panels["training"]
        training.pace.set(None)
        while True:
            if self.window.state.commands["run/Pause"].isChecked():
                self.window.state.commands["run/Pause"].trigger()
            if (
                self.window.state.commands["run/Stop"].isEnabled()
                and not self.window.state.runs.is_training
            ):
                self.window.state.commands["run/Stop"].trigger()
            self.user.settle()
            if dialog := QApplication.activeModalWidget():
                dialog.reject()
            elif self.window.state.commands["train/Train"].isEnabled():
                return
            QApplication.processEvents()

    def use_menu(self):
        menu = self.chance.choice(self.window.menuBar().actions()).menu()
        while True:
            menu.aboutToShow.emit()
            items = [it for it in menu.actions() if it.isEnabled() and it.text()]
            if not (items := [it for it in items if it.text() not in _AVOIDED]):
                return None
            item = self.chance.choice(items)
            if not isinstance(menu := item.menu(), QMenu):
                return self._twice(item.trigger)

    def press_button(self, within=None):
        buttons = self._visible(QAbstractButton, within)
        # A button's menu would wait for a click, and holds what the menu bar does.
        if buttons := [it for it in buttons if not getattr(it, "menu", bool)()]:
            self._twice(self.chance.choice(buttons).click)

    def click_row(self, within=None):
        if tables := [
            it for it in self._visible(QTableView, within) if it.model().index(0, 0).isValid()
        ]:
            table = self.chance.choice([*tables, *(it for it in tables if len(it.actions()) > 3)])
            index = table.model().index(self.chance.randrange(table.model().rowCount()), 0)
            table.scrollTo(index)
            held = Qt.KeyboardModifier
            keys = self.chance.choice([held.NoModifier, held.NoModifier, held.ControlModifier])
            for click in [QTest.mouseClick, QTest.mouseDClick][: self.chance.choice([1, 1, 2])]:
                click(table.viewport(), LEFT, keys, table.visualRect(index).center())

    def turn_page(self):
        bar = self.chance.choice([*self._visible(QTabBar), *[self.window.workspaces.stack] * 2])
        bar.setCurrentIndex(self.chance.randrange(bar.count()))

    def train(self):
        form = self.window.panels["training"].form
        form.inputs["algorithm"].set(self.chance.choice(form.inputs["algorithm"].values))
        form.inputs["vocab_size"].set(self.chance.choice([330, 400, 600]))
        self.window.panels["training"].pace.set(self.chance.choice([None, 100, 100, 10]))
        self._twice(self.window.state.commands["train/Train"].trigger)

    def drag_slider(self):
        slider = self.window.panels["size_bar"].slider
        if slider.isVisible():
            handle = QPoint(8 + (slider.width() - 16) * slider.value() // slider.maximum(), 10)
            QTest.mousePress(slider, LEFT, pos=handle)
            for _ in range(3):
                handle.setX(self.chance.randrange(slider.width()))
                QTest.mouseMove(slider, handle)
                QApplication.processEvents()
            QTest.mouseRelease(slider, LEFT, pos=handle)

    def choose(self, within=None):
        if boxes := self._visible(QComboBox, within):
            box = self.chance.choice(boxes)
            for _ in range(self.chance.randint(1, 3)):
                QTest.keyClick(box, self.chance.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))

    def write(self, within=None):
        boxes = self._visible(QLineEdit, within) + self._visible(QPlainTextEdit, within)
        if boxes := [box for box in boxes if not box.isReadOnly()]:
            box = self.chance.choice(boxes)
            QApplication.clipboard().setText(self.chance.choice(_TEXTS))
            box.selectAll()
            box.paste()

    def delete(self):
        panel = self.chance.choice(
            [self.window.panels["corpora"], self.window.panels["experiments"]]
        )
        next(it for it in panel.table.actions() if it.text() == "De&lete").trigger()

    def undo_or_redo(self):
        for _ in range(self.chance.randint(1, 4)):
            self.window.state.commands[
                self.chance.choice(["undo/Undo"] * 2 + ["undo/Redo"])
            ].trigger()

    def open_trash(self):
        self.window.state.commands["trash/Trash…"].trigger()

    def load_or_save_plan(self):
        self.window.state.commands[f"plan/{self.chance.choice(['Load', 'Save'])} Plan…"].trigger()

    def switch_project(self):
        self.user.drop(self.chance.choice(self.projects))

    def drop(self):
        self.user.drop(self.chance.choice(self.corpora))

    def answer(self, dialog):
        if self.chance.random() < 0.15:
            dialog.reject()
        elif isinstance(dialog, QFileDialog):
            self._pick_file(dialog)
        elif isinstance(dialog, TokenizerImportDialog):
            # Any other name would be looked for on the Hub.
            dialog.source.setText(str(self.chance.choice(self.tokenizers)))
            dialog.submit_button.click()
        elif isinstance(dialog, TrashDialog):
            self.click_row(dialog)
            self.press_button(dialog)
        elif isinstance(dialog, FormDialog) and self.chance.random() < 0.6:
            self._twice(dialog.submit_button.click)
        else:
            self.chance.choice([self.press_button] * 3 + [self.choose, self.write])(dialog)

    def _pick_file(self, dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.projects[0].with_name(f"saved-{self.chance.getrandbits(40)}")
        elif dialog.windowTitle() == "Load Plan":
            path = self.chance.choice([*self.plans, *self.projects[0].parent.glob("saved-*.toml")])
        else:
            path = self.chance.choice([*self.projects, *self.corpora, *self.tokenizers])
            if path.is_dir() != (dialog.fileMode() == QFileDialog.FileMode.Directory):
                return
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def _visible(self, kind, within=None):
        widgets = (within or self.window).findChildren(kind)
        return [widget for widget in widgets if widget.isVisible() and widget.isEnabled()]

    def _twice(self, press):
        """Half the time, and unless a dialog has come or gone in between."""
        dialog = QApplication.activeModalWidget()
        press()
        if self.chance.random() < 0.5 and QApplication.activeModalWidget() is dialog:
            press()


def _pieces(tokenizer):
    return tokenizer.pieces(range(tokenizer.vocab_size))
