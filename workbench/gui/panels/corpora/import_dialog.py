"""The import dialog asks how text is to be read, and previews the resulting documents."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from workbench.analysis.corpus.characters import shown_text
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import as_size, listed
from workbench.corpus.folders import printable
from workbench.corpus.parallel import read_parallel
from workbench.corpus.reading import (
    DEFAULT_READING,
    DOCUMENT_KINDS,
    FILE_TYPES,
    Reading,
    ReadingError,
    type_by_name,
)
from workbench.corpus.report import Report
from workbench.corpus.sources import Files, PastedText, first_documents
from workbench.families.catalogue import OPTIONS
from workbench.gui.widgets import fields
from workbench.gui.widgets.controls import TickList, label, tooltip, typed_text
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import Worker
from workbench.reports.table import Column, Table
from workbench.reports.units import BYTES, ID, MIXED
from workbench.training.options import READING_OPTIONS, reading_from

_ENCODINGS = "utf-8 utf-16 windows-1252 windows-1250 windows-1251 iso-8859-2 shift_jis gbk big5"
_DOCUMENT_COLUMNS = (
    Column("number", "#", ID, width="000"),
    Column("document", "Document"),
    Column("size", "Size", MIXED, width=BYTES.widest),
)
_ADVICE = {
    "encoding": "If it is text in another encoding, choose that under Encoding.",
    "column": "Tick those to read under Columns.",
    "header": "Say which under Header.",
    "file_type": "Choose a table's type under File type, or else tick no column.",
    "skip_bad_rows": "Mend it, or tick “Skip bad rows”.",
}


class Preview(NamedTuple):
    """A preview holds the first documents of a request, or the error that reading them gave."""

    name: str = ""
    documents: tuple[tuple[bytes, int | None], ...] = ()
    """The start of each document, and its size if that is known."""
    summary: str = ""
    columns: tuple[str, ...] = ()
    error: WorkbenchError | None = None


@dataclass(frozen=True)
class Request:
    """A request says which text the user wants to add, and how it is to be read."""

    paths: tuple[Path, ...] = ()
    """The files and folders to read. If there are none, `text` is read."""
    text: str = ""
    reading: Reading = DEFAULT_READING
    name: str | None = None
    is_parallel: bool = False

    def open(self) -> Files:
        """Return the reader of the requested text."""
        return (
            Files(self.paths, self.reading) if self.paths else PastedText(self.text, self.reading)
        )

    def preview(self) -> Job[Preview]:
        """Read the first documents. A refusal is returned in the preview, and not raised."""
        try:
            return (yield from self._first_sentences() if self.is_parallel else self._first_texts())
        except WorkbenchError as error:
            columns = error.columns if isinstance(error, ReadingError) else ()
            return Preview(columns=columns, error=error)

    def _first_texts(self) -> Job[Preview]:
        files = self.open()
        documents, report = (yield from first_documents(files.parts())), files.report
        how = f", read as {listed(report.files, most=3)}" * bool(report.files)
        how += f", from {listed(report.columns_read, most=3)}" * bool(report.columns_read)
        summary = f"The first documents{how}." * bool(documents)
        return Preview(files.name, tuple(documents), summary, tuple(report.columns))

    def _first_sentences(self) -> Job[Preview]:
        text = yield from read_parallel(self.paths[0], self.reading)
        sentences = {language: text.sentence(language, 0) for language in text.texts}
        rows = ((f"{key}: {it[:200]}".encode(), len(it.encode())) for key, it in sentences.items())
        return Preview(text.name, tuple(rows), "The first sentence in each language.")


class PreviewTabs(QTabWidget):
    """These tabs list the first documents, the files that are read, and those that are skipped."""

    def __init__(self, paths: tuple[Path, ...]) -> None:
        super().__init__(tabBarAutoHide=True)
        self._prefix = printable(f"{paths[0]}/") if len(paths) == 1 else ""
        """The path of the only folder or archive, which is left out of the listed paths."""
        self.documents = TableView("The first documents")
        self.read = TableView("Files that are read", "No file is read.")
        self.skipped = TableView("Files that are skipped", "Nothing is skipped.")
        self.addTab(self.documents, "Documents")
        if paths:
            self.addTab(self.read, "Files")
            self.addTab(self.skipped, "Skipped")
            self.setTabToolTip(2, "To read one of these files, add it by itself.")

    def show_documents(self, documents: tuple[tuple[bytes, int | None], ...], empty: str) -> None:
        """List the documents, or show the text `empty` if there are none."""
        rows = [
            (at, shown_text(start).replace("·", " "), "more" if size is None else as_size(size))
            for at, (start, size) in enumerate(documents, start=1)
        ]
        self.documents.empty_text = empty
        self.documents.show_table(Table("The first documents", _DOCUMENT_COLUMNS, rows))

    def show_files(self, report: Report | None) -> None:
        """List the files that are read and skipped. The report is None until they are found."""
        listing = report.listing if report else ()
        for title, verb, view in (
            ("Files", "Read", self.read),
            ("Skipped", "Skipped", self.skipped),
        ):
            files = [it for it in listing if bool(it.read) == (view is self.read)]
            rows = [(it.path.removeprefix(self._prefix), it.reason) for it in files]
            reason = Column("reason", verb, width="as dependencies or caches")
            view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            view.show_table(Table(title, [Column("file", "File"), reason], rows))
            self.setTabText(self.indexOf(view), f"{title} ({len(rows):,})" if report else title)


class ImportDialog(FormDialog):
    """This dialog shows the reading options beside a preview."""

    def __init__(
        self,
        parent: QWidget,
        request: Request,
        taken: Collection[str],
        start: Callable[[Request], object],
        failure: WorkbenchError | None = None,
    ) -> None:
        """Offer a request. `failure` ended an import of it, perhaps beyond the preview."""
        title = "Add Parallel Text" if request.is_parallel else "Add a Corpus"
        super().__init__(parent, title, "Import", lambda: start(self._checked(taken)))
        self._given, self._failure = request, failure
        self._columns: list[str] = []
        self._previewer = Worker(self)
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._add_inputs(request)
        self.preview = PreviewTabs(() if request.is_parallel else request.paths)
        self.preview.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 72))
        self.preview.setMinimumHeight((14 if request.paths else 8) * self.fontMetrics().height())
        self.summary = label(style="muted", wrap=True)
        self.beside.addWidget(self.preview, 1)
        self.beside.addWidget(self.summary)

        self._soon.timeout.connect(self._preview)
        self.finished.connect(self._soon.stop)
        self.finished.connect(self._previewer.retire)
        self._explain(failure)
        self._preview()

    def request(self) -> Request:
        """Return the request with the options as they are now set."""
        values = {name: it.get() for name, it in self.inputs.items()}
        typed = {
            name: it.strip() or None if isinstance(it, str) else it for name, it in values.items()
        }
        reading = reading_from(
            typed, Reading(columns=self._ticked_columns(), word_counts=bool(typed["word_counts"]))
        )
        name = self.name.text().strip() or None
        return replace(self._given, text=typed_text(self.text), reading=reading, name=name)

    def _add_inputs(self, request: Request) -> None:
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText="Paste or type here.")
        self.text.setPlainText(request.text)
        self.name = QLineEdit(request.name or "")
        self.add_row("&Name", self.name, "What the project calls this corpus.")
        automatic: dict[Any, str] = {None: "Automatic"}
        types = {
            name: each.label[0].upper() + each.label[1:]
            for name, each in FILE_TYPES.items()
            if request.paths or not each.is_binary
        }
        rows = {
            "file_type": ("File &type", fields.choice(automatic | types)),
            "encoding": ("&Encoding", fields.typed_or_chosen(_ENCODINGS.split(), str, str)),
            "header": ("&Header", fields.choice(automatic | {True: "Yes", False: "No"})),
            "document": ("&Document", fields.choice(automatic | DOCUMENT_KINDS)),
            "include": ("&Only", fields.line("All, or *.txt, *.md")),
            "exclude": ("E&xclude", fields.line("None, or tests, *.log")),
            "sample": ("&Sample", fields.line("All, or 100 MB")),
            "word_counts": ("", fields.switch("&Word counts")),
            "keep_line_ends": ("", fields.switch("&Keep line ends")),
            "skip_bad_rows": ("", fields.switch("Skip &bad rows")),
        }
        self.inputs = {name: field for name, (_, field) in rows.items()}
        for name, (text, field) in rows.items():
            value = getattr(request.reading, name)
            field.set("".join(value) if isinstance(value, tuple) else value)
            field.changed.connect(self._changed)
            self.add_row(text, field.widget, (OPTIONS | READING_OPTIONS)[name].help)
        self.column = TickList()
        self.column.setFixedHeight(5 * self.fontMetrics().height())
        self.column.setMaximumWidth(width := self.fontMetrics().horizontalAdvance("0" * 26))
        self.name.setMinimumWidth(width)
        tip = "If none is ticked, the column with the text is found automatically."
        self.column.setToolTip(tooltip(tip))
        self.form.insertRow(3, "&Columns", self.column)
        self.text.textChanged.connect(self._changed)
        self.column.itemChanged.connect(self._changed)
        has_folders = any(
            path.is_dir() or FILE_TYPES[type_by_name(path)].form == "archive"
            for path in request.paths
        )
        hidden = ["encoding"] * (not request.paths)
        hidden += ["include", "exclude"] * (request.is_parallel or not has_folders)
        hidden += ["document", "sample", "word_counts", "keep_line_ends"] * request.is_parallel
        for name in hidden:
            self.form.setRowVisible(self.inputs[name].widget, False)
        self._list_columns(request.reading.columns, request.reading.columns)
        self.beside.addWidget(self.text)
        self.text.setVisible(not request.paths)
        (self.submit_button if request.paths else self.text).setFocus()

    def _ticked_columns(self) -> tuple[str, ...]:
        return tuple(compress(self._columns, self.column.ticks()))

    def _list_columns(self, names: Iterable[str], ticked: tuple[str, ...]) -> None:
        if (wanted := list(dict.fromkeys([*names, *ticked]))) != self._columns:
            self._columns = wanted
            self.column.fill((name, name in ticked) for name in wanted)
        self.form.setRowVisible(self.column, bool(wanted))

    def _checked(self, taken: Collection[str]) -> Request:
        request = self.request()
        if request.name in taken:
            raise WorkbenchError(f"The name “{request.name}” is taken. Choose another.")
        return request

    def _changed(self) -> None:
        self._failure = None
        self.submit_button.setEnabled(True)
        self._previewer.cancel()
        self._soon.start()

    def _preview(self) -> None:
        def survey() -> Job[Report | None]:
            try:
                return (yield from request.open().survey())
            except WorkbenchError:
                # The preview or the import will meet the same fault, and explain it.
                return None

        request = self.request()
        self.preview.show_files(None)
        self._previewer.replace(request.preview(), self._show)
        if request.paths and not request.is_parallel:
            self._previewer.enqueue(survey(), self.preview.show_files)

    def _show(self, preview: Preview) -> None:
        self.name.setPlaceholderText(preview.name or self.name.placeholderText())
        if preview.columns:
            self._list_columns(preview.columns, self._ticked_columns())
        self.preview.show_documents(preview.documents, "" if preview.error else "There is no text.")
        self.summary.setText(preview.summary)
        # Or the focus would pass to Cancel.
        if isinstance(preview.error, ReadingError) and self.focusWidget() is self.submit_button:
            option = self.inputs.get(preview.error.option)
            (option.widget if option else self.column).setFocus()
        self.submit_button.setEnabled(bool(preview.documents))
        self._explain(preview.error or self._failure)
        # A message that wraps would otherwise take its room from the inputs.
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _explain(self, error: WorkbenchError | None) -> None:
        if isinstance(error, ReadingError):
            cause = error.cause.replace("with --exclude", "under Exclude")
            self.problem.say(f"{cause} {_ADVICE[error.option]}")
        else:
            self.problem.say(str(error or ""))
