"""The same text, segmented by each tokenizer."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit

from workbench.analysis.metrics.segmentation import Segmentation, segment
from workbench.base.jobs import Job, Progress
from workbench.gui.panels.compare.page import Choice, Page
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.controls import FontWatch, combo, typed_text
from workbench.gui.widgets.layouts import STRETCH, column, holding, row, scrolling
from workbench.gui.widgets.token_editor import Passage

LONGEST_TEXT = 2000

READY_TEXTS = {
    "Numbers and dates": "7 42 127 2024 1000000 1,234,567.89 3.14159\n"
    "2031-07-04, 4/7/2031, 4 July 2031 at 09:05",
    "Code indentation": "def tally(rows):\n    for row in rows:\n        if row:\n"
    "            yield len(row)\n\treturn  # a tab",
    "Contractions": "I'm sure they'll say it isn't Sam's.\nI’m sure they’ll say it isn’t Sam’s.\n"
    "I'M SURE THEY'LL SAY IT ISN'T SAM'S.",
    "Emoji": "Well done 🙂 👍🏽 ❤️ 🎉🎉🎉\nA family 👨‍👩‍👧 and a flag 🇧🇷",
    "Spaces and case": "egg egg  egg   Egg EGG eGG\n egg.egg (egg) egg_timer eggTimer",
}


class TextsPage(Page):
    needs_corpus = False

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice)
        self.ready = combo({text: name for name, text in READY_TEXTS.items()}, "Ready texts")
        self.ready.setPlaceholderText("Your own")
        self.editor = QPlainTextEdit(tabChangesFocus=True, placeholderText="Type any text.")
        self.editor.setAccessibleName("Text to compare on")
        self.editor.setAcceptDrops(False)
        FontWatch(self.editor, lambda font: self.editor.setFixedHeight(3 * font.height() + 8))
        self.editor.setPlainText(self.ready.currentData())
        self.passages: list[Passage] = []
        self._stack = column(STRETCH)
        self.lay_out(row(column(self.ready, STRETCH), self.editor), scrolling(holding(self._stack)))

        self.ready.currentIndexChanged.connect(self._use_ready_text)
        self.editor.textChanged.connect(self._follow_text)

    def measure(self, choice: Choice) -> Job[list[tuple[str, Segmentation]]]:
        text = typed_text(self.editor)[:LONGEST_TEXT]

        def job() -> Job[list[tuple[str, Segmentation]]]:
            results = []
            for entrant in choice.entrants:
                yield Progress("Encoding")
                results.append((entrant.name, segment(entrant.load(), text)))
            return results

        return job()

    def show_result(self, result: list[tuple[str, Segmentation]] | None) -> None:
        shown = result or []
        while len(self.passages) < len(shown):
            self.passages.append(Passage())
            self._stack.insertWidget(len(self.passages) - 1, self.passages[-1])
        for number, passage in enumerate(self.passages):
            passage.setVisible(number < len(shown))
            if number < len(shown):
                passage.show_tokens(*shown[number])
        if shown and len(shown[0][1].text) == LONGEST_TEXT:
            self.note.setText(f"Only the first {LONGEST_TEXT:,} characters are shown.")

    def _use_ready_text(self) -> None:
        if text := self.ready.currentData():
            self.editor.setPlainText(text)

    def _follow_text(self) -> None:
        self.ready.setCurrentIndex(self.ready.findData(typed_text(self.editor)))
        self.measurement.job.refresh()
