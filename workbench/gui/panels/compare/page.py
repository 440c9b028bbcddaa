"""What the pages of the Compare tab share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

from workbench.base.jobs import Job
from workbench.gui.state.jobs import Measurement
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.controls import label
from workbench.gui.widgets.layouts import Part, column
from workbench.project.corpora import Corpus
from workbench.project.entrants import Entrant

NO_TOKENIZER = "Press Train (F5), or use File ▸ Import a Tokenizer."


class Choice(NamedTuple):
    entrants: Sequence[Entrant]
    pair: tuple[Entrant, Entrant] | None
    corpus: Corpus | None


class Page(QWidget):
    takes_pair = False
    needs_corpus = True
    follows_size = True

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__()
        self.workspace, self.choice = workspace, choice
        self.subject: QWidget | None = None
        """The plot or the table that the Save button saves."""
        self.note = label(style="muted", wrap=True)
        self.measurement = Measurement(self, workspace.kernels, self._job, self._show)

    def lay_out(self, *parts: Part) -> None:
        """The last part takes the spare room."""
        self.setLayout(layout := column(*parts, self.note, self.measurement))
        layout.setStretch(len(parts) - 1, 1)

    @abstractmethod
    def measure(self, choice: Choice) -> Job[Any]: ...

    @abstractmethod
    def show_result(self, result: Any) -> None:
        """Or `None`, to show nothing."""

    def _lack(self) -> str:
        entrants, pair, corpus = self.choice()
        if not entrants:
            return NO_TOKENIZER
        if self.takes_pair and pair is None:
            return "This page sets two tokenizers side by side. Press Tokenizers to tick another."
        return "Add a corpus to measure them on." * (self.needs_corpus and corpus is None)

    def _job(self) -> Job[Any] | None:
        return None if self._lack() else self.measure(self.choice())

    def _show(self, result: Any) -> None:
        self.note.setText(self._lack())
        self.show_result(result)


def heading_for(name: str) -> str:
    return "\n".join(wrap(name, 16, max_lines=3, placeholder="…"))
