"""The first documents of a corpus that is about to be added, and what becomes of each file."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from workbench.analysis.corpus.characters import shown_text
from workbench.base.wording import as_size
from workbench.corpus.folders import printable
from workbench.corpus.report import FileOutcome, Report
from workbench.gui.table_model import Column
from workbench.gui.tables import Table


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
