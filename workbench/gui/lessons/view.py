"""A lesson: a small corpus that can be edited, and its training step by step."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QWidget,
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
from workbench.corpus.sources import Files
from workbench.families.catalogue import ALGORITHMS
from workbench.gui import dialogs
from workbench.gui.lessons.catalogue import Lesson, read_lessons
from workbench.gui.lessons.story import Story
from workbench.gui.tables import SectionTable
from workbench.gui.widgets import (
    STRETCH,
    Card,
    OneLine,
    action,
    button,
    column,
    combo,
    label,
    menu_button,
    row,
    tooltip,
)
from workbench.gui.workers import Worker, job_of
from workbench.gui.workspace import Workspace
from workbench.text.blocks import DOCUMENT_END
from workbench.tokenizer.display import BETWEEN, Section


class LessonView(Card):
    opened = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._trainer, self._viewer = Worker(self), Worker(self)
        self._lessons = read_lessons()
        self.number = 0
        self._walkthrough: Walkthrough | None = None
        self._step = 0
        self.lesson_actions = [
            action(self, lesson.title, partial(self.open, number))
            for number, lesson in enumerate(self._lessons)
        ]
        self.step_actions = [
            action(self, "&Next", lambda: self._move(1), "Alt+Right", "Take the next step."),
            action(self, "&Back", lambda: self._move(-1), "Alt+Left", "Undo a step."),
            action(self, "&Open Text…", self._choose_file, tip="Read the corpus from a file."),
        ]
        self.title, self.story = OneLine("title"), Story()
        self.chooser = menu_button("Lessons…", self.lesson_actions, "Choose another lesson.")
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
        forward, back, choose = self.step_actions
        self._controls = QWidget()
        buttons = (button(back), button(forward, "primary"))
        self._controls.setLayout(
            row(
                label("Algorithm", "control"),
                self.algorithm,
                self.word_counts,
                button(choose),
                STRETCH,
                *buttons,
            )
        )
        tables = row(self.words, self.candidates)
        tables.setStretch(0, 4)
        tables.setStretch(1, 5)
        self._heading = row(self.title, self.chooser)
        self._heading.setStretch(0, 1)
        # The story alone decides how tall this row is.
        self.corpus.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        setting = row(self.story, self.corpus)
        setting.setStretch(0, 5)
        setting.setStretch(1, 2)
        top = (self._heading, setting, self._controls, self.sentence, self.caption)
        self.lay_out(layout := column(*top, tables, self.learned))
        layout.setStretch(len(top), 1)

        # A presenter's remote sends these keys.
        for keys, step in (("PgDown", forward), ("PgUp", back)):
            QShortcut(QKeySequence(keys), self).activated.connect(step.trigger)
        # At either end the keys would fall through to the tab bar, and leave the lesson.
        self._idle_keys = {step: QShortcut(step.shortcut(), self) for step in (forward, back)}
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
        self.opened.emit()

    def choose(self, number: int) -> None:
        self.number = range(len(self._lessons))[number]
        self._fill()
        self._start_over()

    def state(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "corpus": self.corpus.toPlainText()[:LARGEST_CORPUS],
            "sentence": self.sentence.text(),
            "algorithm": self.algorithm.currentData(),
            "word_counts": self.word_counts.isChecked(),
            "step": self._step,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.choose(state["number"])
        self.corpus.setPlainText(state["corpus"])
        self.sentence.setText(state["sentence"])
        self.algorithm.setCurrentIndex(WALKABLE.index(state["algorithm"]))
        self.word_counts.setChecked(state["word_counts"])
        self._step = max(int(state["step"]), 0)

    def add_button(self, for_action: QAction) -> None:
        self._heading.addWidget(button(for_action))

    @property
    def _lesson(self) -> Lesson:
        return self._lessons[self.number]

    def showEvent(self, event: QShowEvent) -> None:
        if self._walkthrough is None:
            self._train()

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
        self._enable()

    def _start_over(self) -> None:
        self._step = 0
        self._train()

    def _train(self) -> None:
        self._viewer.cancel()
        self._trainer.cancel()
        self._walkthrough = None
        self._enable()
        if not self.isVisible():
            return
        text, kernels = self.corpus.toPlainText(), self._workspace.kernels
        if self._lesson.sentence is not None:
            comparison = compare_units(text, self.sentence.text())
            self._trainer.enqueue(kernels.then(comparison), self._show_comparison, self._fail)
            return
        name = self.algorithm.currentData()
        is_as_written = name == self._lesson.options["algorithm"]
        self.title.setText(self._lesson.title if is_as_written else ALGORITHMS[name].label)
        self.story.set_text(self._lesson.text if is_as_written else ALGORITHMS[name].description)
        allowed = {"lowercase", *ALGORITHMS[name].options}
        options = {key: value for key, value in self._lesson.options.items() if key in allowed}
        options |= {"algorithm": name, "word_counts": self.word_counts.isChecked()}
        self._trainer.enqueue(
            kernels.then(walk_through(text, options), name), self._begin, self._fail
        )

    def _begin(self, walkthrough: Walkthrough) -> None:
        self._walkthrough, self._step = walkthrough, min(self._step, walkthrough.steps)
        self._move(0)

    def _move(self, steps: int) -> None:
        if walkthrough := self._walkthrough:
            self._step += steps
            self._viewer.replace(job_of(partial(walkthrough.frame, self._step)), self._show)
            self._enable()
            if steps:
                self.opened.emit()

    def _enable(self) -> None:
        forward, back, _ = self.step_actions
        forward.setEnabled(self._walkthrough is not None and self._step < self._walkthrough.steps)
        back.setEnabled(self._step > 0)
        for step, keys in self._idle_keys.items():
            keys.setEnabled(not step.isEnabled())

    def _show(self, frame: Frame) -> None:
        self.caption.setText(frame.caption)
        learned = BETWEEN.join(frame.learned)
        self.learned.setText(learned and f"Learned, newest first: {learned}")
        self.words.show_section(frame.words)
        self.candidates.show_section(frame.candidates)

    def _show_comparison(self, section: Section) -> None:
        self._show(Frame("The sentence, token by token:", Section([], []), section))

    def _fail(self, error: BaseException) -> None:
        self._show(Frame(str(error), Section([], []), Section([], [])))

    def _choose_file(self) -> None:
        def read(paths: list[Path]) -> None:
            self.opened.emit()
            self._viewer.replace(job_of(lambda: _start_of(paths)), self.corpus.setPlainText)

        mode = QFileDialog.FileMode.ExistingFile
        dialogs.open_once(dialogs.choose_paths(self, "Open a Small Text", mode, read))


def _start_of(paths: list[Path]) -> str:
    text = next(iter(Files(paths))).data.replace(DOCUMENT_END, b"").decode()
    if len(text) > LARGEST_CORPUS:
        raise WorkbenchError(
            f"{paths[0]} has over {LARGEST_CORPUS:,} characters. Add it as a corpus instead."
        )
    return text
