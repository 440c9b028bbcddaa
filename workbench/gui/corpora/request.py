"""What the user has asked to add as a corpus, and a first look at it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.parallel import read_parallel
from workbench.corpus.preview import first_documents
from workbench.corpus.reading import AS_IT_COMES, Reading, ReadingError
from workbench.corpus.sources import Files, PastedText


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
