"""The lessons, which resources/lessons.toml holds."""

import tomllib
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSizePolicy,
)

from workbench.analysis.walkthrough import (
    LARGEST_CORPUS,
    WALKABLE,
    Frame,
    Walkthrough,
    compare_units,
    walk_through,
)
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.corpus.sources import Files
from workbench.families.catalogue import ALGORITHMS
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, Saved, State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import OneLine, button, combo, label, menu_button, tooltip
from workbench.gui.widgets.dialogs import FileMode
from workbench.gui.widgets.layouts import STRETCH, bring_to_front, column, holding, row
from workbench.gui.widgets.tables import SectionTable
from workbench.gui.widgets.workers import Worker, job_of
from workbench.text.blocks import DOCUMENT_END
from workbench.tokenizer.display import BETWEEN, Section

_FEWEST_LINES = 5
"""The corpus beside it needs them."""


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    corpus: str
    options: dict[str, Any] = field(default_factory=dict)
    sentence: str | None = None


def read_lessons() -> list[Lesson]:
    text = (files("workbench.resources") / "lessons.toml").read_text(encoding="utf-8")
    return [Lesson(**entry) for entry in tomllib.loads(text)["lesson"]]


class Story(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self._most_height = 0
        self.text = label(style="story", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setObjectName("plain")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(self.text)
        self.text.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)

    def set_text(self, text: str) -> None:
        self.text.setText(text)
        self.updateGeometry()

    def set_most_height(self, height: int) -> None:
        """Beyond it, it scrolls."""
        self._most_height = height
        self.updateGeometry()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        line = self.text.fontMetrics().lineSpacing()
        # With room for the scroll bar, or its coming and going would change the answer.
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        needed = max(self.text.heightForWidth(width), _FEWEST_LINES * line)
        return QSize(0, min(needed, self._most_height // line * line))


class LessonView(Panel):
    # A lesson has a tokenizer of its own, which the slider does not move.
    follows_size = False

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._trainer, self._viewer = (
            ViewJob(self, self._train, self._begin, self._fail),
            Worker(self),
        )
        self._lessons = read_lessons()
        self.number = 0
        self._walkthrough: Walkthrough | None = None
        self._step = 0
        commands = state.commands
        lessons = [Command(it.title, partial(self.open, n)) for n, it in enumerate(self._lessons)]
        forward, back, choose = commands.add(
            "lesson",
            Command(
                "&Next",
                lambda: self._move(1),
                "Alt+Right",
                "Take the next step.",
                enabled=lambda: self._walkthrough and self._step < self._walkthrough.steps,
            ),
            Command(
                "&Back",
                lambda: self._move(-1),
                "Alt+Left",
                "Undo a step.",
                enabled=lambda: self._step,
            ),
            Command("&Open Text…", self._choose_file, tip="Read the corpus from a file."),
        )
        state.saved["lesson"] = Saved(self._saved, self._restore)
        self.title, self.story = OneLine("title"), Story()
        self.chooser = menu_button(
            "Lessons…", commands.add("lessons", *lessons), "Choose another lesson."
        )
        self.corpus = QPlainTextEdit(tabChangesFocus=True)
        self.corpus.setAccessibleName("The lesson's corpus")
        self.algorithm = combo({name: ALGORITHMS[name].label for name in WALKABLE}, "Algorithm")
        self.word_counts = QCheckBox("Word counts")
        self.word_counts.setToolTip(tooltip("Read each line as a word and how often it occurs."))
        self.sentence = QLineEdit()
        self.sentence.setToolTip(tooltip("The sentence to tokenize."))
        self.caption = label(style="title", wrap=True)
        self.learned = OneLine("muted")
        self.words, self.candidates = SectionTable("The corpus now"), SectionTable("Candidates")
        self.candidates.scroll_below("00000")
        options = label("Algorithm", "control"), self.algorithm, self.word_counts, button(choose)
        self._controls = holding(row(*options, STRETCH, button(back), button(forward, "primary")))
        tables = row(self.words, self.candidates, stretch=[4, 5])
        title = row(
            self.title, self.chooser, button(commands["projector/Projector View"]), stretch=[1]
        )
        # The story alone decides how tall this row is.
        self.corpus.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        setting = row(self.story, self.corpus, stretch=[5, 2])
        top = (title, setting, self._controls, self.sentence, self.caption)
        self.lay_out(layout := column(*top, tables, self.learned))
        layout.setStretch(len(top), 1)

        for keys, step in (("PgDown", forward), ("PgUp", back)):
            # A presenter's remote sends these keys.
            QShortcut(QKeySequence(keys), self).activated.connect(step.trigger)
            # At either end the usual keys would fall through to the tab bar, and leave the lesson.
            idle = QShortcut(step.shortcut(), self)
            idle.setEnabled(False)
            step.enabledChanged.connect(lambda is_on, idle=idle: idle.setEnabled(not is_on))
        self._fill()
        for changed in (
            self.corpus.textChanged,
            self.sentence.textChanged,
            self.algorithm.currentIndexChanged,
            self.word_counts.toggled,
        ):
            changed.connect(self._start_over)

    def open(self, number: int) -> None:
        self.choose(number)
        bring_to_front(self)

    def choose(self, number: int) -> None:
        self.number = range(len(self._lessons))[number]
        self._fill()
        self._start_over()

    def _saved(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "corpus": self.corpus.toPlainText()[:LARGEST_CORPUS],
            "sentence": self.sentence.text(),
            "algorithm": self.algorithm.currentData(),
            "word_counts": self.word_counts.isChecked(),
            "step": self._step,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.choose(state["number"])
        self.corpus.setPlainText(state["corpus"])
        self.sentence.setText(state["sentence"])
        self.algorithm.setCurrentIndex(WALKABLE.index(state["algorithm"]))
        self.word_counts.setChecked(state["word_counts"])
        self._step = max(int(state["step"]), 0)

    @property
    def _lesson(self) -> Lesson:
        return self._lessons[self.number]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.story.set_most_height(self.height() // 3)

    def _fill(self) -> None:
        lesson = self._lesson
        is_comparison = lesson.sentence is not None
        self.corpus.setPlainText(lesson.corpus)
        self.sentence.setText(lesson.sentence or "")
        self.algorithm.setCurrentIndex(WALKABLE.index(lesson.options.get("algorithm", "bpe")))
        self.word_counts.setChecked(lesson.options.get("word_counts", False))
        self.sentence.setVisible(is_comparison)
        self.title.setText(lesson.title)
        self.story.set_text(lesson.text)
        self._controls.setVisible(not is_comparison)
        self.words.setVisible(not is_comparison)

    def _start_over(self) -> None:
        self._viewer.cancel()
        self._step, self._walkthrough = 0, None
        self._trainer.restart()
        self._state.commands.refresh()

    def _train(self) -> Job[Walkthrough | Section]:
        text, kernels = self.corpus.toPlainText(), self._workspace.kernels
        if self._lesson.sentence is not None:
            return kernels.then(compare_units(text, self.sentence.text()))
        name = self.algorithm.currentData()
        is_as_written = name == self._lesson.options["algorithm"]
        self.title.setText(self._lesson.title if is_as_written else ALGORITHMS[name].label)
        self.story.set_text(self._lesson.text if is_as_written else ALGORITHMS[name].description)
        allowed = {"lowercase", *ALGORITHMS[name].options}
        options = {key: value for key, value in self._lesson.options.items() if key in allowed}
        options |= {"algorithm": name, "word_counts": self.word_counts.isChecked()}
        return kernels.then(walk_through(text, options), name)

    def _begin(self, result: Walkthrough | Section) -> None:
        if isinstance(result, Section):
            self._show(Frame("The sentence, token by token:", Section([], []), result))
        else:
            self._walkthrough, self._step = result, min(self._step, result.steps)
            self._move(0)

    def _move(self, steps: int) -> None:
        if walkthrough := self._walkthrough:
            self._step += steps
            self._viewer.replace(job_of(partial(walkthrough.frame, self._step)), self._show)
            self._state.commands.refresh()
            if steps:
                bring_to_front(self)

    def _show(self, frame: Frame) -> None:
        self.caption.setText(frame.caption)
        learned = BETWEEN.join(frame.learned)
        self.learned.setText(learned and f"Learned, newest first: {learned}")
        self.words.show_section(frame.words)
        self.candidates.show_section(frame.candidates)

    def _fail(self, reason: str) -> None:
        self._show(Frame(reason, Section([], []), Section([], [])))

    def _choose_file(self) -> None:
        def read(path: Path) -> None:
            bring_to_front(self)
            self._viewer.replace(job_of(lambda: _start_of(path)), self.corpus.setPlainText)

        dialogs.choose_paths(self, "Open a Small Text", FileMode.ExistingFile, read)


def _start_of(path: Path) -> str:
    text = next(iter(Files([path]))).data.replace(DOCUMENT_END, b"").decode()
    if len(text) > LARGEST_CORPUS:
        raise WorkbenchError(
            f"{path} has over {LARGEST_CORPUS:,} characters. Add it as a corpus instead."
        )
    return text
