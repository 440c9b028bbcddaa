"""The import dialog asks how text is to be read, and previews the resulting documents."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTabWidget,
    QWidget,
)

from workbench.analysis.corpus.characters import shown_text
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import as_size, listed
from workbench.corpus.folders import printable
from workbench.corpus.parallel import read_parallel
from workbench.corpus.preview import first_documents
from workbench.corpus.reading import (
    DEFAULT_READING,
    DOCUMENT_KINDS,
    FILE_TYPES,
    Reading,
    ReadingError,
    type_by_name,
)
from workbench.corpus.report import FileOutcome, Report
from workbench.corpus.sources import Files, PastedText
from workbench.gui.widgets.controls import TickList, combo, label, typed_text
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.tables import Column, Table
from workbench.gui.widgets.workers import Worker

_ENCODINGS = "utf-8 utf-16 windows-1252 windows-1250 windows-1251 iso-8859-2 shift_jis gbk big5"
_HEADERS = {"yes": True, "no": False}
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
        self._documents: tuple[tuple[bytes, int | None], ...] = ()
        self._read: list[FileOutcome] = []
        self._skipped: list[FileOutcome] = []
        self.documents = Table(
            "The first documents",
            [
                Column("#", lambda at: str(at + 1), "000"),
                Column("Document", lambda at: shown_text(self._documents[at][0]).replace("·", " ")),
                Column("Size", self._size, "000.0 MB"),
            ],
        )
        self.read = self._file_table("Files that are read", self._read, "Read", "No file is read.")
        self.skipped = self._file_table(
            "Files that are skipped", self._skipped, "Skipped", "Nothing is skipped."
        )
        self.addTab(self.documents, "Documents")
        if paths:
            self.addTab(self.read, "Files")
            self.addTab(self.skipped, "Skipped")
            self.setTabToolTip(2, "To read one of these files, add it by itself.")

    def show_documents(self, documents: tuple[tuple[bytes, int | None], ...], empty: str) -> None:
        """List the documents, or show the text `empty` if there are none."""
        self._documents, self.documents.empty_text = documents, empty
        self.documents.show_rows(len(documents))

    def show_files(self, report: Report | None) -> None:
        """List the files that are read and skipped. The report is None until they are found."""
        listing = report.listing if report else ()
        for title, table, rows, files in (
            ("Files", self.read, self._read, [file for file in listing if file.read]),
            ("Skipped", self.skipped, self._skipped, [file for file in listing if not file.read]),
        ):
            table.show_rows(0)
            rows[:] = files
            table.show_rows(len(rows))
            self.setTabText(self.indexOf(table), f"{title} ({len(rows):,})" if report else title)

    def _file_table(self, name: str, rows: list[FileOutcome], verb: str, empty: str) -> Table:
        def short_path(at: int) -> str:
            return rows[at].path.removeprefix(self._prefix)

        reason = Column(
            verb, lambda at: rows[at].reason, "as dependencies or caches", alignment="left"
        )
        table = Table(name, [Column("File", short_path), reason], empty)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.rows.describe = lambda at: f"{rows[at].path}\n{verb} {rows[at].reason}"
        return table

    def _size(self, at: int) -> str:
        size = self._documents[at][1]
        return "more" if size is None else as_size(size)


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
        self._make_inputs(request)
        self._lay_out_inputs(request)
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
        reading = Reading(
            document=self.document.currentData() or None,
            encoding=self.encoding.currentText().strip(),
            columns=self._ticked_columns(),
            header=_HEADERS.get(self.header.currentData()),
            file_type=self.file_type.currentData() or None,
            include=(self.include.text(),),
            exclude=(self.exclude.text(),),
            keep_line_ends=self.keep_line_ends.isChecked(),
            skip_bad_rows=self.skip_bad_rows.isChecked(),
            word_counts=self.word_counts.isChecked(),
            sample=self.sample.text().strip() or None,
        )
        name = self.name.text().strip() or None
        return replace(self._given, text=typed_text(self.text), reading=reading, name=name)

    def _make_inputs(self, request: Request) -> None:
        reading = request.reading
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText="Paste or type here.")
        self.text.setPlainText(request.text)
        self.name = QLineEdit(request.name or "")
        types = {
            name: each.label[0].upper() + each.label[1:]
            for name, each in FILE_TYPES.items()
            if request.paths or not each.is_binary
        }
        self.file_type = combo({"": "Automatic"} | types, "File type")
        self.encoding = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.encoding.addItems(_ENCODINGS.split())
        self.encoding.setCurrentText(reading.encoding)
        self.column = TickList()
        self.column.setAccessibleName("Columns")
        self.column.setFixedHeight(5 * self.fontMetrics().height())
        self.column.setMaximumWidth(self.fontMetrics().horizontalAdvance("0" * 26))
        self.header = combo({"": "Automatic", "yes": "Yes", "no": "No"}, "Header")
        self.document = combo({"": "Automatic"} | DOCUMENT_KINDS, "A document is")
        self.include = QLineEdit("".join(reading.include), placeholderText="All, or *.txt, *.md")
        self.exclude = QLineEdit("".join(reading.exclude), placeholderText="None, or tests, *.log")
        self.sample = QLineEdit(str(reading.sample or ""), placeholderText="All, or 100 MB")
        self.word_counts = QCheckBox("&Word counts")
        self.keep_line_ends = QCheckBox("&Keep line ends")
        self.skip_bad_rows = QCheckBox("Skip &bad rows")
        for switch, is_on in (
            (self.word_counts, reading.word_counts),
            (self.keep_line_ends, reading.keep_line_ends),
            (self.skip_bad_rows, reading.skip_bad_rows),
        ):
            switch.setChecked(is_on)
            switch.toggled.connect(self._changed)
        for box, value in (
            (self.file_type, reading.file_type),
            (self.header, {True: "yes", False: "no", None: ""}[reading.header]),
            (self.document, reading.document),
        ):
            box.setCurrentIndex(box.findData(value or ""))
            box.currentIndexChanged.connect(self._changed)
        for line in (self.include, self.exclude, self.sample):
            line.textChanged.connect(self._changed)
        self.text.textChanged.connect(self._changed)
        self.encoding.currentTextChanged.connect(self._changed)
        self.column.itemChanged.connect(self._changed)

    def _lay_out_inputs(self, request: Request) -> None:
        for text, widget, tip in (
            ("&Name", self.name, "What the project calls this corpus."),
            ("File &type", self.file_type, "Compressed files are unpacked in any case."),
            ("&Encoding", self.encoding, "Of files that have no byte order mark."),
            (
                "&Columns",
                self.column,
                "With none ticked: the one called text, a chat's turns, or the only one with text.",
            ),
            ("&Header", self.header, "Whether the first full row of a table names the columns."),
            (
                "&Document",
                self.document,
                "No token spans two documents. Automatic means a whole file, or a table's cell.",
            ),
            ("&Only", self.include, "Of a folder or an archive, read only files with such names."),
            ("E&xclude", self.exclude, "Pass over the files and folders with such names."),
            ("&Sample", self.sample, "Import only so much, drawn at random from all the text."),
            ("", self.word_counts, "Read a list or a table of words and how often each occurs."),
            ("", self.keep_line_ends, "Otherwise CRLF becomes LF."),
            ("", self.skip_bad_rows, "Count rows and lines that cannot be read, and go on."),
        ):
            self.add_row(text, widget, tip)
        has_folders = any(
            path.is_dir() or FILE_TYPES[type_by_name(path)].form == "archive"
            for path in request.paths
        )
        self.form.setRowVisible(self.encoding, bool(request.paths))
        for widget in (self.include, self.exclude):
            self.form.setRowVisible(widget, has_folders and not request.is_parallel)
        for widget in (self.document, self.sample, self.word_counts, self.keep_line_ends):
            self.form.setRowVisible(widget, not request.is_parallel)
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
            getattr(self, preview.error.option).setFocus()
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
