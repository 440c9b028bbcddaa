"""A command is data, from which its menu item, buttons, shortcut and enabling follow."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import T
from workbench.gui.widgets.controls import tooltip
from workbench.gui.widgets.layouts import bring_to_focus


@dataclass(frozen=True)
class Command:
    """A command describes one thing that the user can ask for."""

    text: str
    run: Callable[[], object] = lambda: None
    """The function that does it. A `WorkbenchError` that it raises is shown as a message."""
    shortcut: str | QKeySequence.StandardKey = ""
    """The keys that run it. Spaces separate alternatives."""
    tip: str = ""
    _: KW_ONLY
    button_text: str = ""
    """A shorter text for its buttons."""
    enabled: Callable[[], object] | None = None
    """The condition under which it can be run."""
    checked: Callable[[], object] | None = None
    """The condition under which it has a tick."""
    subject: Callable[[], str] | None = None
    """The function that gives the plain text which follows `text` in the menu."""
    is_saved: bool = False
    """Whether the shell saves its tick, and runs it at the next start to restore that."""
    items: "Callable[[], Iterable[Command]] | None" = None
    """The commands of a submenu, which are asked for whenever it opens."""


def one_of(
    text: str, labels: Mapping[T, str], get: Callable[[], T], choose: Callable[[T], object]
) -> Command:
    """Return a submenu that chooses one of the labelled values."""

    def item(value: T) -> Command:
        return Command(labels[value], partial(choose, value), checked=lambda: value == get())

    return Command(text, items=lambda: map(item, labels))


def on_off(text: str, apply: Callable[[bool], object], keys: str, tip: str, is_on: bool) -> Command:
    """Return a command that turns something on or off, and whose state is saved."""

    def toggle() -> None:
        nonlocal is_on
        apply(is_on := not is_on)

    return Command(text, toggle, keys, tip, checked=lambda: is_on, is_saved=True)


def go_to(text: str, widget: QWidget, shortcut: str) -> Command:
    """Return a command that moves the keyboard focus to a widget."""
    return Command(text, partial(bring_to_focus, widget), shortcut)


def action(parent: QObject, command: Command) -> QAction:
    """Return an action for a command that is not in the menu bar."""
    return _set_up(QAction(parent), command, command.run)


class Commands:
    """This registry holds the actions of all declared commands, by their group in the menus."""

    def __init__(self, window: QWidget, report: Callable[[WorkbenchError], object]) -> None:
        self._window, self._report = window, report
        self.groups: dict[str, list[QAction]] = defaultdict(list)
        self.declared: dict[str, Command] = {}
        """The commands by name, which is "group/text" without the ampersand."""
        self._actions: dict[str, QAction] = defaultdict(lambda: QAction(window))

    def __getitem__(self, name: str) -> QAction:
        """Return a command's action by its name, even if its panel has yet to declare it."""
        return self._actions[name]

    def add(self, group: str, *commands: Command) -> list[QAction]:
        """Declare commands in one group of the menus, and return their actions."""
        actions = []
        for command in commands:
            name = f"{group}/{command.text.replace('&', '')}"
            self.declared[name] = command
            if command.items:
                self._actions[name] = self._submenu(command.items).menuAction()
            actions.append(_set_up(self[name], command, partial(self._run, command)))
        self.groups[group] += actions
        return actions

    def refresh(self) -> None:
        """Enable and tick every command as its conditions say.

        This follows each command and each change of the shared state. A panel calls it only when
        something of its own changes a condition at another time.
        """
        for name, command in self.declared.items():
            if command.enabled:
                self[name].setEnabled(bool(command.enabled()))
            if command.subject:
                self[name].setText(f"{command.text} {command.subject().replace('&', '&&')}".strip())
            if command.checked:
                self[name].setChecked(bool(command.checked()))

    def _run(self, command: Command) -> None:
        try:
            command.run()
        except WorkbenchError as error:
            self._report(error)
        self.refresh()

    def _submenu(self, items: Callable[[], Iterable[Command]]) -> QMenu:
        def fill() -> None:
            menu.clear()
            for command in items():
                menu.addAction(item := action(menu, command))
                if command.checked:
                    choices.addAction(item).setChecked(bool(command.checked()))

        menu = QMenu(self._window)
        choices = QActionGroup(menu)
        menu.aboutToShow.connect(fill)
        return menu


def _set_up(target: QAction, command: Command, run: Callable[[], object]) -> QAction:
    target.setText(command.text)
    # Qt would drop the dots that announce a dialog.
    target.setIconText(command.button_text or command.text.replace("&", ""))
    target.setCheckable(command.checked is not None)
    given = command.shortcut
    target.setShortcuts([*map(QKeySequence, given.split() if isinstance(given, str) else [given])])
    keys = target.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    if command.tip:
        target.setToolTip(tooltip(f"{command.tip} ({keys})" if keys else command.tip))
    target.triggered.connect(lambda: run())
    return target
