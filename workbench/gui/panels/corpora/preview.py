"""What the user has asked to add as a corpus, and a first look at it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from workbench.analysis.corpus.characters import shown_text
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import as_size, listed
from workbench.corpus.folders import printable
from workbench.corpus.parallel import read_parallel
from workbench.corpus.preview import first_documents
from workbench.corpus.reading import AS_IT_COMES, Reading, ReadingError
from workbench.corpus.report import FileOutcome, Report
from workbench.corpus.sources import Files, PastedText
from workbench.gui.widgets.table_model import Column
from workbench.gui.widgets.tables import Table


class Preview(NamedTuple):
    name: str = ""
    documents: tuple[tuple[bytes, int | None], ...] = ()
    """Each one's start, and its size if that is known."""
    summary: str = ""
    columns: tuple[str, ...] = ()
    error: WorkbenchError | None = None


@dataclass(frozen=True)
class Request:
    paths: tuple[Path, ...] = ()
    """Without any, the `text` is read."""
    text: str = ""
    reading: Reading = AS_IT_COMES
    name: str | None = None
    is_parallel: bool = False

    def open(self) -> Files:
        return (
            Files(self.paths, self.reading) if self.paths else PastedText(self.text, self.reading)
        )

    def preview(self) -> Job[Preview]:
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
    def __init__(self, paths: tuple[Path, ...]) -> None:
        super().__init__(tabBarAutoHide=True)
        self._prefix = printable(f"{paths[0]}/") if len(paths) == 1 else ""
        """The paths inside one folder or archive are shown without it."""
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
        self._documents, self.documents.empty_text = documents, empty
        self.documents.show_rows(len(documents))

    def show_files(self, report: Report | None) -> None:
        """Without a report, the files are still being listed."""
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
