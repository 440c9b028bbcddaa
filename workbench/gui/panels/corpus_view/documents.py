"""Any document of a corpus, segmented by the selected tokenizer."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.analysis.corpus.browsing import Browser, Part
from workbench.analysis.corpus.occurrences import Occurrence, Query
from workbench.analysis.corpus.profile import Profile
from workbench.analysis.metrics.segmentation import Segmentation
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.base.wording import counted
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import State, offer_lookup
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import OneLine, button, label, place_box
from workbench.gui.widgets.layouts import STRETCH, bring_to_front, column, row
from workbench.gui.widgets.token_editor import TokenEditor, segment_with_spans
from workbench.gui.widgets.workers import Worker, status_line
from workbench.project.corpora import Corpus, StoredBlocks
from workbench.reports.flags import flagged

_LARGEST_NUMBER = 2**31 - 1
_TURN = "A long document is shown in parts, which this goes through too."


class DocumentsPage(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._workspace = workspace = state.workspace
        self._commands = state.commands
        self._reader = Worker(self)
        self._segmenter = ViewJob(self, self._segment, lambda it: self._show_tokens(*it))
        self._corpus: Corpus | None = None
        self._browsers: dict[Corpus, Browser] = {}
        """Only for the reader's thread."""
        self._block_sizes: Int64s | None = None
        self._part: Part | None = None
        self.segmentation: Segmentation | None = None
        self.document, self.part = place_box("Document"), place_box("Part")
        self._documents, self._parts, self._part_label = label(), label(), label("Part")
        self.editor = TokenEditor()
        self.editor.show_only()
        self.summary = OneLine("muted")
        back, forth = state.commands.add(
            "documents",
            Command(
                "Pre&vious Document",
                lambda: self._turn(-1),
                "Alt+Up",
                _TURN,
                button_text="Previous",
                enabled=lambda: self.document.value() > 1 or self.part.value() > 1,
            ),
            Command(
                "&Next Document",
                lambda: self._turn(1),
                "Alt+Down",
                _TURN,
                button_text="Next",
                enabled=lambda: any(it.value() < it.maximum() for it in (self.document, self.part)),
            ),
        )
        place = (label("Document"), self.document, self._documents)
        part = (self._part_label, self.part, self._parts)
        status = status_line(self.summary, self._reader)
        controls = row(*place, *part, STRETCH, button(back), button(forth))
        self.setLayout(column(controls, self.editor, status))

        self.document.valueChanged.connect(lambda number: self._open(number - 1))
        self.part.valueChanged.connect(lambda n: self._open(self.document.value() - 1, n - 1))
        self.editor.cursorPositionChanged.connect(self._explain)
        workspace.selection_changed.connect(self._segmenter.cancel)
        workspace.contents_changed.connect(self._segmenter.refresh)
        workspace.size_changed.connect(self._segmenter.refresh)
        offer_lookup(self.editor, workspace, self._query)
        self.show_corpus(None)

    def show_corpus(self, corpus: Corpus | None) -> None:
        self._reader.cancel()
        self._corpus, self._browsers = corpus, {}
        documents = corpus.documents if corpus else 0
        with QSignalBlocker(self.document):
            self.document.setMaximum(min(max(documents, 1), _LARGEST_NUMBER))
        self._documents.setText(f"of {documents:,}")
        self._show(None)
        if self.isVisible():
            self._open(0)

    def show_profile(self, profile: Profile | None) -> None:
        self._block_sizes, self._browsers = profile.block_sizes if profile else None, {}

    def show_occurrence(self, occurrence: Occurrence) -> None:
        self._open(occurrence.document, occurrence=occurrence)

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
        project, corpus, browsers = self._workspace.project, self._corpus, self._browsers
        if project is None or corpus is None:
            return

        sizes = self._block_sizes

        def job() -> Job[Part]:
            if corpus not in browsers:
                browsers[corpus] = Browser(StoredBlocks(project.database, corpus), sizes)
            at_byte = occurrence.start if occurrence else None
            return (yield from browsers[corpus].part(document, number, at_byte=at_byte))

        self._reader.replace(job(), lambda part: self._show(part, occurrence))

    def _show(self, part: Part | None, occurrence: Occurrence | None = None) -> None:
        self._segmenter.cancel()
        self._part, self.segmentation = part, None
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

    def _segment(self) -> Job[tuple[Segmentation, Int64s]] | None:
        part, tokenizer = self._part, self._workspace.sized
        if part and tokenizer:
            job = segment_with_spans(tokenizer, part.text, {})
            return self._workspace.kernels.then(job, tokenizer.algorithm)
        self.segmentation = None
        self.editor.clear_tokens()
        self.summary.setText("Press Train (F5), and it will be shown as tokens." if part else "")
        return None

    def _show_tokens(self, segmentation: Segmentation, spans: Int64s) -> None:
        self.segmentation, totals = segmentation, segmentation.evaluation
        self.editor.show_tokens(segmentation.groups, spans)
        figure = flagged(f"{totals.bytes_per_token or 0:.2f}", totals.flag)
        ratio = f", {figure} bytes per token" if totals.tokens else ""
        unknown = f", {totals.unknown:,} unknown" if totals.unknown else ""
        tokens, name = counted(totals.tokens, "token"), self._workspace.selection_name
        scope = "This part: " if self._part and self._part.count > 1 else ""
        self.summary.setText(f"{scope}{tokens}{ratio}{unknown}, under “{name}”.")

    def _explain(self) -> None:
        token, shown = self.editor.token_at_cursor(), self.segmentation
        if shown and token is not None and self.editor.hasFocus():
            self._workspace.word_chosen.emit(shown.text, int(shown.offsets[token].sum()) // 2)

    def _query(self) -> Query | None:
        return self.editor.query(self.segmentation)
