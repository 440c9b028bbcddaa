"""The Lessons workspace steps through training on a few words, and then encodes a new one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSizePolicy, QSlider

from workbench.analysis import lessons
from workbench.analysis.lessons import Walkthrough, topics
from workbench.base.jobs import Job
from workbench.corpus.sources import Files
from workbench.families.lesson import Frame
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, Saved, State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.charts.lattice import LatticeView
from workbench.gui.widgets.charts.words import WordsView
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import (
    FontWatch,
    OneLine,
    button,
    label,
    menu_button,
    tooltip,
    typed_text,
)
from workbench.gui.widgets.layouts import Scrolling, bring_to_front, column, row
from workbench.gui.widgets.saving import save_report
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import Worker, job_of
from workbench.reports.splits import SplitWords
from workbench.tokenizer.display import BETWEEN

_WORDS_TIP = "Type some words, or words with their counts, such as “low 5, lower 2”."
_CAPTION_LINES = 2


class LessonView(Panel):
    """This panel shows one step of a lesson. It has a tokenizer of its own, outside the project."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._trainer = ViewJob(self, self._train, self._begin, self._fail)
        self._viewer = Worker(self)
        self.name, self._step = next(iter(topics())), 0
        self._lesson: Walkthrough | None = None
        self._is_at_encoding = False
        """Whether the lesson that is being prepared opens at its first step of encoding."""
        forward, back, encode, example, choose, handout = self._declare_commands()
        choices = (Command(it.title, partial(self.open, name)) for name, it in topics().items())
        chooser = menu_button(
            "Lessons…", state.commands.add("lessons", *choices), "Choose another lesson."
        )

        self.title, self.story = OneLine("title"), label(style="story", wrap=True)
        self.corpus, self.word = QPlainTextEdit(tabChangesFocus=True), QLineEdit()
        self.word.setMaxLength(lessons.LONGEST_WORD)
        self.step_title, self.learned, self.place = (
            OneLine("title"),
            OneLine("muted"),
            label(style="control"),
        )
        self.caption = label(style="caption", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.words, self.lattice = WordsView(), LatticeView()
        self._lattice_area = Scrolling(self.lattice)
        self._lattice_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.candidates = TableView("Candidates", is_selectable=False)
        self.candidates.scroll_below("00000")
        # The words keep their size while there is no table.
        policy = self.candidates.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.candidates.setSizePolicy(policy)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        for widget, name, tip in (
            (self.corpus, "The words to learn from", _WORDS_TIP),
            (self.word, "The new word", "What the last steps encode. Without one, it is made up."),
            (self.slider, "Step", "Move through the steps."),
        ):
            widget.setAccessibleName(name)
            widget.setToolTip(tooltip(tip))
        FontWatch(self.corpus, lambda font: self.corpus.setFixedHeight(2 * font.lineSpacing() + 14))
        # A caption of the usual length leaves the words where they are.
        FontWatch(
            self.caption,
            lambda font: self.caption.setMinimumHeight(_CAPTION_LINES * font.lineSpacing()),
        )
        self.story.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

        projector = button(state.commands["projector/Projector View"])
        self._own_buttons = button(example), button(choose), button(handout)
        title = row(self.title, chooser, *self._own_buttons, projector, stretch=[1])
        inputs = label("Words", "control"), self.corpus, label("New word", "control"), self.word
        left = column(self.words, self._lattice_area, stretch=[1, 3])
        steps = button(back), self.slider, self.place, button(encode), button(forward, "primary")
        top = title, self.story, row(*inputs, stretch=[0, 3, 0, 1]), self.step_title, self.caption
        self.lay_out(
            layout := column(
                *top, row(left, self.candidates, stretch=[2, 1]), self.learned, row(*steps)
            )
        )
        layout.setStretch(len(top), 1)

        for keys, step in (("PgDown", forward), ("PgUp", back)):
            # A presenter's remote sends these keys.
            QShortcut(QKeySequence(keys), self).activated.connect(step.trigger)
        self.choose(self.name)
        self.corpus.textChanged.connect(self._start_over)
        self.word.textChanged.connect(self._encode_anew)
        self.slider.valueChanged.connect(self._go_to)
        # Each of the others returns to the first step, so the step is restored last.
        state.saved |= {
            "lesson/name": Saved(lambda: self.name, self.choose),
            "lesson/word": Saved(self.word.text, self.word.setText),
            "lesson/words": Saved(
                lambda: self._text[: lessons.LARGEST_CORPUS], self.corpus.setPlainText
            ),
            "lesson/step": Saved(lambda: self._step, self._resume_at),
        }

    def _declare_commands(self) -> list[QAction]:
        def step_by(steps: int) -> None:
            self._go_to(self._step + steps)

        def encode() -> None:
            self._go_to(len(self._lesson.training) if self._lesson else 0)

        def is_ready() -> bool:
            return self._lesson is not None

        def has_next() -> bool:
            return self._lesson is not None and self._step + 1 < len(self._lesson)

        return self._state.commands.add(
            "lesson",
            Command(
                "&Next", partial(step_by, 1), "Alt+Right", "Take the next step.", enabled=has_next
            ),
            Command(
                "&Back",
                partial(step_by, -1),
                "Alt+Left",
                "Go back a step.",
                enabled=lambda: self._step,
            ),
            Command(
                "Skip to &Encoding", encode, "Alt+End", "Encode the new word.", enabled=is_ready
            ),
            Command(
                "Use the E&xample",
                self._use_example,
                tip="Replace your words with the lesson's own.",
                enabled=self._has_own_words,
            ),
            Command("&Open Text…", self._choose_file, tip="Read the words from a file."),
            Command(
                "Save a &Handout…",
                self._save,
                tip="Save the steps as one HTML file.",
                button_text="Handout…",
                enabled=is_ready,
            ),
        )

    def open(self, name: str) -> None:
        """Start a lesson, and bring it to the front."""
        self.choose(name)
        bring_to_front(self)

    def choose(self, name: str) -> None:
        """Start the lesson of this name. Words that the user has typed stay."""
        topic = topics()[name]
        if not (self._has_own_words() and self._text.strip()):
            self.corpus.setPlainText(topic.corpus)
        self.name = name
        self.title.setText(topic.title)
        self.story.setText(topic.text)
        self._start_over()

    def set_projected(self, is_projected: bool) -> None:
        for widget in (self.story, *self._own_buttons):
            widget.setHidden(is_projected)

    @property
    def _text(self) -> str:
        return typed_text(self.corpus)

    def _has_own_words(self) -> bool:
        return self._text != topics()[self.name].corpus

    def _use_example(self) -> None:
        self.word.clear()
        self.corpus.setPlainText(topics()[self.name].corpus)

    def _start_over(self) -> None:
        self._resume_at(0)
        self._restart()

    def _encode_anew(self) -> None:
        self._is_at_encoding |= bool(self._lesson and self._step >= len(self._lesson.training))
        self._restart()

    def _resume_at(self, step: int) -> None:
        self._step, self._is_at_encoding = max(int(step), 0), False

    def _restart(self) -> None:
        self._viewer.cancel()
        self._lesson = None
        self._trainer.restart()
        self._state.commands.refresh()

    def _train(self) -> Job[Walkthrough]:
        job = lessons.walk_through(self.name, self._text, self.word.text())
        return self._workspace.kernels.then(job, topics()[self.name].options.get("algorithm"))

    def _begin(self, lesson: Walkthrough) -> None:
        self._lesson = lesson
        self._resume_at(len(lesson.training) if self._is_at_encoding else self._step)
        self.word.setPlaceholderText(lesson.word)
        self._show_step(lesson)

    def _go_to(self, step: int) -> None:
        bring_to_front(self)
        if self._lesson:
            self._step = step
            self._show_step(self._lesson)

    def _show_step(self, lesson: Walkthrough) -> None:
        self._step = min(self._step, len(lesson) - 1)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(lesson) - 1)
            self.slider.setValue(self._step)
        self.place.setText(f"Step {self._step + 1:,} of {len(lesson):,}")
        self._viewer.replace(job_of(partial(lesson.frame, self._step)), self._show)
        self._state.commands.refresh()

    def _show(self, frame: Frame) -> None:
        self.step_title.setText(frame.title)
        self.caption.setText(frame.caption)
        learned = BETWEEN.join(frame.learned)
        self.learned.setText(learned and f"Learned, newest first: {learned}")
        self.lattice.show_lattice(frame.lattice)
        self._lattice_area.setVisible(bool(frame.lattice.edges))
        self.words.show_words(frame.words)
        self.candidates.setVisible(bool(frame.candidates.rows))
        self.candidates.clear()
        self.candidates.show_table(frame.candidates)
        self.candidates.scroll_to_centre(min(frame.candidates.marked, default=0))
        self.slider.setEnabled(self._lesson is not None)

    def _fail(self, reason: str) -> None:
        self.place.clear()
        self._show(Frame("", reason, SplitWords()))

    def _save(self) -> None:
        if self._lesson:
            save_report(self, "Save a Handout", self._lesson)

    def _choose_file(self) -> None:
        def read(path: Path) -> None:
            bring_to_front(self)
            job = job_of(lambda: lessons.text_in(Files([path])))
            self._viewer.replace(job, self.corpus.setPlainText)

        dialogs.choose_paths(self, "Open a Small Text", dialogs.FileMode.ExistingFile, read)
