"""How files or pasted text are to be read, with a preview of the documents that result."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from workbench.analysis.characters import shown_text
from workbench.corpus.preview import first_documents
from workbench.corpus.reading import AS_IT_COMES, DOCUMENT_KINDS, FILE_TYPES, Reading, ReadingError
from workbench.corpus.sources import Files, PastedText
from workbench.errors import WorkbenchError
from workbench.gui.dialogs import FormDialog
from workbench.gui.table_model import Column
from workbench.gui.tables import Table
from workbench.gui.widgets import chooser, combo, label, refill, typed_text
from workbench.gui.workers import Worker
from workbench.jobs import Job
from workbench.wording import as_size, listed

_ENCODINGS = "utf-8 utf-16 windows-1252 windows-1250 windows-1251 iso-8859-2 shift_jis gbk big5"
_HEADERS = {"yes": True, "no": False}
_ADVICE = {
    "encoding": "If it is text in another encoding, choose that under Encoding.",
    "column": "Choose one under Column.",
    "header": "Say which under Header.",
    "file_type": "Choose a table's type under File type, or else no column.",
    "skip_bad_rows": "Mend it, or tick “Skip bad rows”.",
}


@dataclass(frozen=True)
class Request:
    paths: tuple[Path, ...] = ()
    """Without any, the `text` is read."""
    text: str = ""
    reading: Reading = AS_IT_COMES
    name: str | None = None

    def open(self) -> Files:
        return (
            Files(self.paths, self.reading) if self.paths else PastedText(self.text, self.reading)
        )


class ImportDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        request: Request,
        taken: Collection[str],
        start: Callable[[Request], object],
        failure: WorkbenchError | None = None,
    ) -> None:
        """`failure` ended an import of this request, perhaps further on than the preview goes."""
        super().__init__(parent, "Add a Corpus", "Import", lambda: start(self._checked(taken)))
        self._given, self._failure = request, failure
        self._previewer = Worker(self)
        self._documents: list[tuple[bytes, int | None]] = []
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._add_inputs(request)
        self.preview = Table(
            "The first documents",
            [
                Column("#", lambda at: str(at + 1), "000"),
                Column("Document", lambda at: shown_text(self._documents[at][0]).replace("·", " ")),
                Column("Size", self._size, "000.0 MB"),
            ],
        )
        self.preview.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 72))
        self.preview.setMinimumHeight((12 if request.paths else 8) * self.fontMetrics().height())
        self.summary = label(style="muted", wrap=True)
        self.beside.addWidget(self.preview, 1)
        self.beside.addWidget(self.summary)

        self._soon.timeout.connect(self._preview)
        self.finished.connect(self._end)
        self._explain(failure)
        self._preview()

    def request(self) -> Request:
        reading = Reading(
            document=self.document.currentData() or None,
            encoding=self.encoding.currentText().strip(),
            column=self.column.currentData() or None,
            header=_HEADERS.get(self.header.currentData()),
            file_type=self.file_type.currentData() or None,
            include=(self.include.text(),),
            keep_line_ends=self.keep_line_ends.isChecked(),
            skip_bad_rows=self.skip_bad_rows.isChecked(),
            sample=self.sample.text().strip() or None,
        )
        name = self.name.text().strip() or None
        return replace(self._given, text=typed_text(self.text), reading=reading, name=name)

    def _add_inputs(self, request: Request) -> None:
        reading = request.reading
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText="Paste or type here.")
        self.text.setPlainText(request.text)
        self.name = QLineEdit(request.name or "")
        self.file_type = combo({"": "By extension"} | _capitalised(FILE_TYPES), "File type")
        self.encoding = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.encoding.addItems(_ENCODINGS.split())
        self.encoding.setCurrentText(reading.encoding)
        self.column = chooser("Column", "")
        refill(self.column, {"": "Automatic"})
        self.header = combo({"": "Automatic", "yes": "Yes", "no": "No"}, "Header")
        self.document = combo({"": "Automatic"} | DOCUMENT_KINDS, "A document is")
        self.include = QLineEdit("".join(reading.include), placeholderText="All, or *.txt, *.md")
        self.sample = QLineEdit(str(reading.sample or ""), placeholderText="All, or 100 MB")
        self.keep_line_ends = QCheckBox("&Keep line ends")
        self.keep_line_ends.setChecked(reading.keep_line_ends)
        self.skip_bad_rows = QCheckBox("Skip &bad rows")
        self.skip_bad_rows.setChecked(reading.skip_bad_rows)
        if reading.column:
            self.column.addItem(reading.column, reading.column)
        for box, value in (
            (self.file_type, reading.file_type),
            (self.column, reading.column),
            (self.header, {True: "yes", False: "no", None: ""}[reading.header]),
            (self.document, reading.document),
        ):
            box.setCurrentIndex(box.findData(value or ""))
            box.currentIndexChanged.connect(self._changed)
        for text, widget, tip in (
            ("&Name", self.name, "What the project calls this corpus."),
            ("File &type", self.file_type, "Compressed files are unpacked in any case."),
            ("&Encoding", self.encoding, "Of files that have no byte order mark."),
            ("&Column", self.column, "The one called text, or else the only one with text."),
            ("&Header", self.header, "Whether the first full row of CSV or TSV names the columns."),
            (
                "&Document",
                self.document,
                "No token spans two documents, and they are held out whole. Automatic means a "
                "line of a text file, a file in a folder, or a cell of a table.",
            ),
            ("&Files", self.include, "Of a folder, read only the files with such names."),
            ("&Sample", self.sample, "Import only so much, drawn at random from all the text."),
            ("", self.keep_line_ends, "Otherwise CRLF and CR become LF."),
            ("", self.skip_bad_rows, "Count rows and lines that cannot be read, and go on."),
        ):
            self.add_row(text, widget, tip)
        self.form.setRowVisible(self.encoding, bool(request.paths))
        self.form.setRowVisible(self.include, any(path.is_dir() for path in request.paths))
        self.beside.addWidget(self.text)
        self.text.setVisible(not request.paths)
        if request.paths:
            self.submit_button.setFocus()
        else:
            self.file_type.setItemText(0, "Plain text")
            self.file_type.removeItem(1)
            self.text.setFocus()
        for signal in (
            *(self.text.textChanged, self.encoding.currentTextChanged, self.include.textChanged),
            *(self.sample.textChanged, self.keep_line_ends.toggled, self.skip_bad_rows.toggled),
        ):
            signal.connect(self._changed)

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
        request = self.request()

        def job() -> Job[tuple[Files, list[tuple[bytes, int | None]] | WorkbenchError]]:
            files = request.open()
            try:
                return files, (yield from first_documents(files.parts()))
            except WorkbenchError as error:
                return files, error

        self._previewer.replace(job(), lambda result: self._show(*result), self._refuse)

    def _show(self, files: Files, outcome: list[tuple[bytes, int | None]] | WorkbenchError) -> None:
        self.name.setPlaceholderText(files.name)
        chosen = self.column.currentData()
        with QSignalBlocker(self.column):
            while self.column.count() > 1:
                self.column.removeItem(1)
            for name in dict.fromkeys([*files.report.columns, *filter(None, [chosen])]):
                self.column.addItem(name, name)
            self.column.setCurrentIndex(self.column.findData(chosen))
        self.column.setEnabled(self.column.count() > 1)
        if isinstance(outcome, WorkbenchError):
            self._refuse(outcome)
            return
        self._show_documents(outcome, "There is no text yet.")
        read = listed(files.report.columns_read, most=3)
        self.summary.setText(f"The first documents{f', from {read}' if read else ''}.")
        self.submit_button.setEnabled(bool(outcome))
        self._explain(self._failure)

    def _refuse(self, error: BaseException) -> None:
        if not isinstance(error, WorkbenchError):
            raise error
        self._show_documents([], "")
        self.summary.clear()
        # Or the focus would pass to Cancel.
        if isinstance(error, ReadingError) and self.focusWidget() is self.submit_button:
            getattr(self, error.option).setFocus()
        self.submit_button.setEnabled(False)
        self._explain(error)

    def _show_documents(self, documents: list[tuple[bytes, int | None]], otherwise: str) -> None:
        self._documents, self.preview.empty_text = documents, otherwise
        self.preview.show_rows(len(documents))

    def _explain(self, error: WorkbenchError | None) -> None:
        if isinstance(error, ReadingError):
            cause = error.cause.replace("(--include)", "under Files")
            self.show_problem(f"{cause} {_ADVICE[error.option]}")
        else:
            self.show_problem(str(error or ""))

    def _size(self, at: int) -> str:
        size = self._documents[at][1]
        return "more" if size is None else as_size(size)

    def _end(self) -> None:
        self._soon.stop()
        self._previewer.retire()


def _capitalised(labels: dict[str, str]) -> dict[str, str]:
    return {key: text[0].upper() + text[1:] for key, text in labels.items()}
