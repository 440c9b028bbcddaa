"""The rail turns between workspaces, each of which arranges some panels in the whole window."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, cast

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QLayout,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QToolButton,
    QWidget,
)

from workbench.gui.shell.appearance import Appearance
from workbench.gui.state.panel import Panel
from workbench.gui.widgets.commands import Command, Commands
from workbench.gui.widgets.controls import heading
from workbench.gui.widgets.icons import icon_button
from workbench.gui.widgets.layouts import STRETCH, column, holding, row, tabs_of


class Split(NamedTuple):
    """Parts with handles between them. Each has its usual size, in pixels at 1280×720."""

    direction: Qt.Orientation
    parts: list[tuple["Part", int]]


Part = str | Split | list["Part"] | dict[str, "Part"]
"""A panel's name, a split, a stack whose second part takes the spare room, or tabs."""
across, down = partial(Split, Qt.Orientation.Horizontal), partial(Split, Qt.Orientation.Vertical)

_SETTING_UP = down([("corpora", 330), ("training", 330)])
_WATCHING: Part = ["experiments", down([("segmentation", 280), ("plot", 280)]), "size_bar"]
_EXPLAINING = down([("history", 300), ("explanation", 360)])
_TEXT = across([(down([("segmentation", 270), ("history", 270)]), 660), ("explanation", 520)])
_INSPECTING: Part = {"Text": _TEXT, "Vocabulary": "vocabulary", "Adapt": "adapt", "Audit": "audit"}
WORKSPACES: dict[str, tuple[str, Part]] = {
    "Corpus": (
        "text-box-multiple-outline",
        across([("corpora", 300), (["experiments", "corpus_view", "size_bar"], 880)]),
    ),
    "Train": (
        "play-circle-outline",
        across([(_SETTING_UP, 256), (_WATCHING, 590), (_EXPLAINING, 330)]),
    ),
    "Inspect": (
        "magnify",
        ["experiments", _INSPECTING, "size_bar"],
    ),
    "Results": ("table", "results"),
    "Lessons": ("school-outline", "lesson"),
}
"""Each workspace's icon and layout. A panel that several have moves to the one on show."""


class Workspaces(QWidget):
    """This holds the rail and the workspaces, and puts what is not read away for a projector."""

    def __init__(
        self, commands: Commands, appearance: Appearance, panels: Mapping[str, Panel]
    ) -> None:
        super().__init__()
        self._appearance, self._panels, self._is_projected = appearance, panels, False
        self._framed = {name: _framed(panel) for name, panel in panels.items()}
        self._slots: dict[str, dict[str, QWidget]] = {title: {} for title in WORKSPACES}
        self._splits: list[tuple[QSplitter, Split]] = []
        self.stack = QStackedWidget()
        for title, (_, part) in WORKSPACES.items():
            self.stack.addWidget(self._built(part, title))
        turns = [
            Command(
                it,
                partial(self.turn_to, it),
                f"Ctrl+{at}",
                f"Show {it}.",
                checked=partial(self._is_on, it),
            )
            for at, it in enumerate(WORKSPACES, start=1)
        ]
        actions = zip(commands.add("workspaces", *turns), WORKSPACES.values(), strict=True)
        buttons = [_on_rail(icon_button(action, glyph, "rail")) for action, (glyph, _) in actions]
        extras = {"help/Find a Command…": "console-line", "trash/Trash…": "trash-can-outline"}
        below = [_on_rail(icon_button(commands[it], glyph, "rail")) for it, glyph in extras.items()]
        self.rail = QFrame()
        self.rail.setObjectName("railFrame")
        self.rail.setLayout(column(*buttons, STRETCH, *below, spacing=2, margin=4))
        self.setLayout(row(self.rail, row(self.stack, margin=6), spacing=0))

        tip = "Fill the screen, enlarge the text, and put the controls away."
        (self._projector,) = commands.add(
            "projector",
            Command(
                "Pro&jector View", self._project, "F9", tip, checked=lambda: self._is_projected
            ),
        )
        self._escape = QShortcut(QKeySequence("Esc"), self, self.leave_projector)
        self._escape.setEnabled(False)
        commands.add("layout", Command("&Reset Layout", self.reset))
        self.stack.currentChanged.connect(self._move_panels)
        self.stack.currentChanged.connect(commands.refresh)
        for title in ("Inspect", "Corpus", "Lessons", "Results", "Train"):
            self.turn_to(title)

    @property
    def current(self) -> str:
        """The title of the workspace on show."""
        return list(WORKSPACES)[self.stack.currentIndex()]

    def turn_to(self, title: str) -> None:
        """Show a workspace."""
        self.stack.setCurrentIndex(list(WORKSPACES).index(title))

    def reset(self) -> None:
        """Give every panel its usual size."""
        self.leave_projector()
        for splitter, split in self._splits:
            splitter.setSizes([10 * size for _, size in split.parts])

    def leave_projector(self) -> None:
        """Return from the projector view, if it is on."""
        if self._is_projected:
            self._projector.trigger()

    def _is_on(self, title: str) -> bool:
        return self.current == title

    def _built(self, part: Part, title: str) -> QWidget:
        if isinstance(part, str):
            if not _is_shared(part):
                return self._framed[part]
            self._slots[title][part] = holding(column())
            return self._slots[title][part]
        if isinstance(part, dict):
            return tabs_of({name: self._built(it, title) for name, it in part.items()})
        if isinstance(part, list):
            return holding(column(*(self._built(it, title) for it in part), stretch=[0, 1]))
        splitter = QSplitter(part.direction, childrenCollapsible=False)
        splitter.setObjectName(f"splitter {len(self._splits)}")
        self._splits.append((splitter, part))
        for inner, _ in part.parts:
            splitter.addWidget(widget := self._built(inner, title))
            if inner is _SETTING_UP:
                self._setting_up = widget
        return splitter

    def _move_panels(self) -> None:
        for name, slot in self._slots[self.current].items():
            if self._framed[name].parentWidget() is not slot:
                cast(QLayout, slot.layout()).addWidget(self._framed[name])
                self._framed[name].show()

    def _project(self) -> None:
        self._is_projected = not self._is_projected
        for widget in (self.rail, self._setting_up):
            widget.setHidden(self._is_projected)
        for panel in self._panels.values():
            panel.set_projected(self._is_projected)
        self._appearance.set_projected(self._is_projected)
        full, window = Qt.WindowState.WindowFullScreen, self.window()
        window.setWindowState(
            window.windowState() & ~full
            | (full if self._is_projected else Qt.WindowState.WindowNoState)
        )
        self._escape.setEnabled(self._is_projected)


def _names_in(part: Part) -> list[str]:
    if isinstance(part, str):
        return [part]
    inner = [it for it, _ in part.parts] if isinstance(part, Split) else part
    return [
        name
        for it in (inner.values() if isinstance(inner, dict) else inner)
        for name in _names_in(it)
    ]


def _is_shared(name: str) -> bool:
    return sum(name in _names_in(part) for _, part in WORKSPACES.values()) > 1


def _framed(panel: Panel) -> QWidget:
    """Return a panel under its heading, if it has one."""
    if not panel.heading:
        return panel
    return holding(
        column(row(heading(panel.heading), STRETCH, *panel.title_buttons), panel, stretch=[0, 1])
    )


def _on_rail(widget: QToolButton) -> QToolButton:
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    widget.setIconSize(QSize(22, 22))
    widget.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
    return widget
