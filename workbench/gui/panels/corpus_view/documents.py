"""The document browser shows any document as the selected tokenizer segments it."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.analysis.corpus.browsing import Browser, Part
from workbench.analysis.corpus.concordance import Occurrence
from workbench.analysis.corpus.profile import Profile
from workbench.base.jobs import Job
from workbench.base.wording import counted
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import State, offer_lookup
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import OneLine, button, label, place_box
from workbench.gui.widgets.layouts import STRETCH, bring_to_front, column, row
from workbench.gui.widgets.texts import compression_text
from workbench.gui.widgets.token_editor import Coloured, TokenEditor, segment_with_spans
from workbench.gui.widgets.workers import Worker, status_line
from workbench.project.items import Corpus

_LARGEST_NUMBER = 2**31 - 1
_TURN = "A long document is shown in parts, which this goes through too."


class DocumentsPage(QWidget):
    """This page shows one document, or one part of a long document."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._workspace = workspace = state.workspace
        self._commands = state.commands
        self._reader = Worker(self)
        self._segmenter = ViewJob(self, self._segment, self._show_tokens)
        self._corpus: Corpus | None = None
        self._browser: Callable[[], Browser] | None = None
        """The function that opens the corpus once, which only the reader's thread may call."""
        self._part: Part | None = None
        self.document, self.part = place_box("Document"), place_box("Part")
        self._documents, self._parts, self._part_label = label(), label(), label("Part")
        self.editor = TokenEditor(is_read_only=True)
        self.summary = OneLine("muted")

        def turning(text: str, step: int, keys: str, name: str) -> Command:
            def has_room() -> bool:
                boxes = self.document, self.part
                return any(1 <= box.value() + step <= box.maximum() for box in boxes)

            turn = partial(self._turn, step)
            return Command(text, turn, keys, _TURN, button_text=name, enabled=has_room)

        back, forth = state.commands.add(
            "documents",
            turning("Pre&vious Document", -1, "Alt+Up", "Previous"),
            turning("&Next Document", 1, "Alt+Down", "Next"),
        )
        place = (label("Document"), self.document, self._documents)
        part = (self._part_label, self.part, self._parts)
        status = status_line(self.summary, self._reader)
        controls = row(*place, *part, STRETCH, button(back), button(forth))
        self.setLayout(column(controls, self.editor, status))

        self.document.valueChanged.connect(lambda number: self._open(number - 1))
        self.part.valueChanged.connect(lambda n: self._open(self.document.value() - 1, n - 1))
        self.editor.word_chosen.connect(workspace.word_chosen)
        workspace.selection_changed.connect(self._segmenter.cancel)
        workspace.contents_changed.connect(self._segmenter.refresh)
        workspace.size_changed.connect(self._segmenter.refresh)
        offer_lookup(self.editor, workspace, self.editor.query)
        self.show_corpus(None)

    def show_corpus(self, corpus: Corpus | None) -> None:
        """Go to the first document of another corpus."""
        self._reader.cancel()
        self._corpus = corpus
        self.show_profile(None)
        documents = corpus.documents if corpus else 0
        with QSignalBlocker(self.document):
            self.document.setMaximum(min(max(documents, 1), _LARGEST_NUMBER))
        self._documents.setText(f"of {documents:,}")
        self._show(None)
        if self.isVisible():
            self._open(0)

    def show_profile(self, profile: Profile | None) -> None:
        """Take the block sizes from the corpus's profile, which make seeking faster."""
        project, corpus, self._browser = self._workspace.project, self._corpus, None
        if project and corpus:
            sizes = profile.block_sizes if profile else None
            self._browser = cache(lambda: Browser(project.blocks(corpus), sizes))

    def show_occurrence(self, occurrence: Occurrence) -> None:
        """Open the document that has an occurrence, and highlight it."""
        self._open(occurrence.document - 1, occurrence=occurrence)

    def showEvent(self, event: QShowEvent) -> None:
        if self._part is None and not self._reader.is_busy:
            self._open(0)

    def _turn(self, step: int) -> None:
        if part := self._part:
            if 0 <= part.number + step < part.count:
                self._open(part.document, part.number + step)
            else:
                self._open(part.document + step, 0 if step > 0 else _LARGEST_NUMBER)
        bring_to_front(self)

    def _open(self, document: int, number: int = 0, occurrence: Occurrence | None = None) -> None:
        def job(browser: Callable[[], Browser]) -> Job[Part]:
            at_byte = occurrence.start if occurrence else None
            return (yield from browser().part(document, number, at_byte=at_byte))

        if self._browser:
            show = partial(self._show, occurrence=occurrence)
            self._reader.replace(job(self._browser), show, lambda it: self.summary.setText(str(it)))

    def _show(self, part: Part | None, occurrence: Occurrence | None = None) -> None:
        self._segmenter.cancel()
        self._part = part
        document, number, count = (part.document, part.number, part.count) if part else (0, 0, 1)
        with QSignalBlocker(self.document), QSignalBlocker(self.part):
            self.document.setValue(document + 1)
            self.part.setMaximum(count)
            self.part.setValue(number + 1)
        self._parts.setText(f"of {count:,}")
        for widget in (self._part_label, self.part, self._parts):
            widget.setVisible(count > 1)
        self._commands.refresh()
        self.editor.show_text(part.text if part else "")
        if part and occurrence:
            before = part.text.encode()[: occurrence.start - part.start].decode()
            self.editor.highlight(before, occurrence.match)
        self._segmenter.refresh()

    def _segment(self) -> Job[Coloured] | None:
        part, tokenizer = self._part, self._workspace.sized
        if part and tokenizer:
            job = segment_with_spans(tokenizer, part.text, {})
            return self._workspace.kernels.then(job, tokenizer.algorithm)
        self.editor.show_tokens(None)
        self.summary.setText("Press Train (F5), and it will be shown as tokens." if part else "")
        return None

    def _show_tokens(self, shown: Coloured) -> None:
        totals = shown.segmentation.evaluation
        self.editor.show_tokens(shown)
        ratio = f", {compression_text(totals)} bytes per token" if totals.tokens else ""
        unknown = f", {totals.unknown:,} unknown" if totals.unknown else ""
        tokens, name = counted(totals.tokens, "token"), self._workspace.selection_name
        scope = "This part: " if self._part and self._part.count > 1 else ""
        self.summary.setText(f"{scope}{tokens}{ratio}{unknown}, under “{name}”.")
