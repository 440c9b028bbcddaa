"""How files or pasted text are to be read, with a preview of the documents that result."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.corpus.reading import (
    DOCUMENT_KINDS,
    FILE_TYPES,
    Reading,
    ReadingError,
    type_by_name,
)
from workbench.corpus.report import Report
from workbench.gui.panels.corpora.preview import Preview, PreviewTabs, Request
from workbench.gui.widgets.controls import combo, label, typed_text
from workbench.gui.widgets.dialogs import FormDialog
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
        title = "Add Parallel Text" if request.is_parallel else "Add a Corpus"
        super().__init__(parent, title, "Import", lambda: start(self._checked(taken)))
        self._given, self._failure = request, failure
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
        self.finished.connect(self._end)
        self._explain(failure)
        self._preview()

    def request(self) -> Request:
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
        self.column = QListWidget()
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
        items = map(self.column.item, range(self.column.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)

    def _list_columns(self, names: Iterable[str], ticked: tuple[str, ...]) -> None:
        wanted = list(dict.fromkeys([*names, *ticked]))
        if wanted != [self.column.item(at).text() for at in range(self.column.count())]:
            with QSignalBlocker(self.column):
                self.column.clear()
                for name in wanted:
                    state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
                    QListWidgetItem(name, self.column).setCheckState(state)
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

    def _end(self) -> None:
        self._soon.stop()
        self._previewer.retire()
