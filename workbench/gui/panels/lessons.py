"""The Lesson tab steps through the training on a small corpus that can be edited."""

import tomllib
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QSizePolicy

from workbench.analysis.lessons import LARGEST_CORPUS, WALKABLE, compare_units, walk_through
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.corpus.sources import Files
from workbench.families.catalogue import ALGORITHMS
from workbench.families.trainer import Frame, Lesson
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, Saved, State, saved_choice
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import OneLine, button, combo, label, menu_button, tooltip
from workbench.gui.widgets.dialogs import FileMode
from workbench.gui.widgets.layouts import STRETCH, Scrolling, bring_to_front, column, holding, row
from workbench.gui.widgets.tables import NO_TABLE, TableView
from workbench.gui.widgets.workers import Worker, job_of
from workbench.text.blocks import DOCUMENT_END
from workbench.tokenizer.display import BETWEEN

_FEWEST_LINES = 5
"""The least height of a story in lines, which the corpus beside it needs."""


@dataclass(frozen=True)
class Exercise:
    """An exercise sets a lesson's story, corpus, and options or sentence to tokenize."""

    title: str
    text: str
    corpus: str
    options: dict[str, Any] = field(default_factory=dict)
    sentence: str | None = None


def read_lessons() -> list[Exercise]:
    """Return the lessons in resources/lessons.toml."""
    text = (files("workbench.resources") / "lessons.toml").read_text(encoding="utf-8")
    return [Exercise(**entry) for entry in tomllib.loads(text)["lesson"]]


class Story(Scrolling):
    """This area shows a lesson's story, and is as tall as that needs, in whole lines."""

    def __init__(self) -> None:
        super().__init__(text := label(style="story", wrap=True))
        self.text, self._most_height = text, 0
        text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)

    def set_text(self, text: str) -> None:
        """Show another story."""
        self.text.setText(text)
        self.updateGeometry()

    def set_most_height(self, height: int) -> None:
        """Set the height beyond which the story scrolls."""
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
    """This panel shows a lesson's corpus and candidates at one step of its training."""

    # A lesson has a tokenizer of its own, which the slider does not move.
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._trainer = ViewJob(self, self._train, self._begin, self._fail)
        self._viewer = Worker(self)
        self._exercises = read_lessons()
        self.number = 0
        self._lesson: Lesson | None = None
        self._step = 0
        commands = state.commands
        lessons = [Command(it.title, partial(self.open, n)) for n, it in enumerate(self._exercises)]
        ahead, behind = partial(self._move, 1), partial(self._move, -1)
        forward, back, choose = commands.add(
            "lesson",
            Command("&Next", ahead, "Alt+Right", "Take the next step.", enabled=self._has_next),
            Command("&Back", behind, "Alt+Left", "Undo a step.", enabled=lambda: self._step),
            Command("&Open Text…", self._choose_file, tip="Read the corpus from a file."),
        )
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
        self.words = TableView("The corpus now", is_selectable=False)
        self.candidates = TableView("Candidates", is_selectable=False)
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
        # Each of the others returns to the first step, so the step is restored last.
        state.saved |= {
            "lesson/number": Saved(lambda: self.number, self.choose),
            "lesson/corpus": Saved(
                lambda: self.corpus.toPlainText()[:LARGEST_CORPUS], self.corpus.setPlainText
            ),
            "lesson/sentence": Saved(self.sentence.text, self.sentence.setText),
            "lesson/algorithm": saved_choice(self.algorithm),
            "lesson/word_counts": Saved(self.word_counts.isChecked, self.word_counts.setChecked),
            "lesson/step": Saved(lambda: self._step, self._resume_at),
        }

    def open(self, number: int) -> None:
        """Start a lesson, and bring the tab to the front."""
        self.choose(number)
        bring_to_front(self)

    def choose(self, number: int) -> None:
        """Start the lesson with this number."""
        self.number = range(len(self._exercises))[number]
        self._fill()
        self._start_over()

    @property
    def _exercise(self) -> Exercise:
        return self._exercises[self.number]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.story.set_most_height(self.height() // 3)

    def _fill(self) -> None:
        lesson = self._exercise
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
        self._step, self._lesson = 0, None
        self._trainer.restart()
        self._state.commands.refresh()

    def _train(self) -> Job[Lesson]:
        text, kernels = self.corpus.toPlainText(), self._workspace.kernels
        if self._exercise.sentence is not None:
            return kernels.then(_comparison(text, self.sentence.text()))
        name = self.algorithm.currentData()
        is_as_written = name == self._exercise.options["algorithm"]
        self.title.setText(self._exercise.title if is_as_written else ALGORITHMS[name].label)
        self.story.set_text(self._exercise.text if is_as_written else ALGORITHMS[name].description)
        allowed = {"lowercase", *ALGORITHMS[name].options}
        options = {key: value for key, value in self._exercise.options.items() if key in allowed}
        options |= {"algorithm": name, "word_counts": self.word_counts.isChecked()}
        return kernels.then(walk_through(text, options), name)

    def _begin(self, lesson: Lesson) -> None:
        self._lesson, self._step = lesson, min(self._step, lesson.steps)
        self._move(0)

    def _has_next(self) -> bool:
        return self._lesson is not None and self._step < self._lesson.steps

    def _resume_at(self, step: int) -> None:
        self._step = max(int(step), 0)

    def _move(self, steps: int) -> None:
        if lesson := self._lesson:
            self._step += steps
            self._viewer.replace(job_of(partial(lesson.frame, self._step)), self._show)
            self._state.commands.refresh()
            if steps:
                bring_to_front(self)

    def _show(self, frame: Frame) -> None:
        self.caption.setText(frame.caption)
        learned = BETWEEN.join(frame.learned)
        self.learned.setText(learned and f"Learned, newest first: {learned}")
        for view, table in ((self.words, frame.words), (self.candidates, frame.candidates)):
            view.clear()
            view.show_table(table)

    def _fail(self, reason: str) -> None:
        self._show(Frame(reason, NO_TABLE, NO_TABLE))

    def _choose_file(self) -> None:
        def read(path: Path) -> None:
            bring_to_front(self)
            self._viewer.replace(job_of(lambda: _start_of(path)), self.corpus.setPlainText)

        dialogs.choose_paths(self, "Open a Small Text", FileMode.ExistingFile, read)


def _comparison(text: str, sentence: str) -> Job[Lesson]:
    table = yield from compare_units(text, sentence)
    return Lesson(0, lambda _: Frame("The sentence, token by token:", NO_TABLE, table))


def _start_of(path: Path) -> str:
    text = next(iter(Files([path]))).data.replace(DOCUMENT_END, b"").decode()
    if len(text) > LARGEST_CORPUS:
        raise WorkbenchError(
            f"{path} has over {LARGEST_CORPUS:,} characters. Add it as a corpus instead."
        )
    return text
