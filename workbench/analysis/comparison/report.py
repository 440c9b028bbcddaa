"""A comparison is handed over as a table, a figure, or a report that is one HTML file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from workbench.analysis.comparison import views
from workbench.analysis.comparison.measurement import Text
from workbench.analysis.comparison.morphemes import MorphemeScores, morpheme_table
from workbench.analysis.comparison.results import Results
from workbench.analysis.metrics.segmentation import segment
from workbench.analysis.vocabulary.differences import settings_of
from workbench.base.errors import require_choice, require_new_file
from workbench.base.jobs import Job, Progress, finish
from workbench.base.staging import write_whole
from workbench.reports import document, markup, renderers
from workbench.reports.panels import WIDTHS, Panels
from workbench.reports.table import Table
from workbench.text.blocks import DOCUMENT_END
from workbench.tokenizer.tokenizer import Tokenizer

SUFFIXES = (*document.SUFFIXES, "svg")
_LONGEST_SAMPLE = 160


@dataclass(frozen=True, repr=False)
class Comparison:
    """The results of `workbench.compare`. A notebook shows them as tables."""

    measured: Results
    metric: str = "bytes_per_token"
    """The metric of the main table and of the figure."""
    morphemes: Sequence[MorphemeScores] = ()
    command: str = field(default="", kw_only=True)
    """The command that compares the same again, if one can."""

    def __post_init__(self) -> None:
        require_choice("metric", self.metric, self.measured.metrics)

    @property
    def results(self) -> list[SimpleNamespace]:
        """An object for each tokenizer and text, with the fields of `compare --json`."""
        it = self.measured
        cells = ((entry, text) for entry in it.entries for text in it.texts)
        return [SimpleNamespace(**views.record_of(it, *cell)) for cell in cells]

    @property
    def verdicts(self) -> list[str]:
        """For each text, which tokenizer takes the fewest tokens, and whether that is chance."""
        return [*filter(None, map(self.measured.verdict, self.measured.subjects))]

    def tables(self) -> list[Table]:
        """Return the main metric, the differences from the baseline, and the morpheme scores."""
        it, tables = self.measured, []
        if it.texts:
            tables.append(views.wide_table(it, self.metric))
        if it.texts and it.baseline:
            tables.append(views.difference_table(it))
        return tables + [morpheme_table(self.morphemes)] * bool(self.morphemes)

    def figure(self) -> Panels:
        """Return the figure of the main metric."""
        return views.panels(self.measured, self.metric)

    def save(
        self, path: str | os.PathLike[str], *, width: str = "page", overwrite: bool = False
    ) -> None:
        """Write a report, tidy data, tables or the figure, as the path's suffix says."""
        suffix = document.suffix_of(Path(path), SUFFIXES)
        require_new_file(Path(path), (), overwrite)
        write_whole(Path(path), finish(self.written(suffix, width)))

    def written(self, suffix: str, width: str = "page") -> Job[bytes]:
        """Return the contents of a file with one of the `SUFFIXES`."""
        yield Progress("Writing")
        match suffix:
            case "html":
                return (yield from self._report()).encode()
            case "csv":
                has_texts = self.measured.texts
                table = views.tidy_table(self.measured) if has_texts else self.tables()[0]
                return document.written_tables([table], suffix)
            case "svg":
                return self.figure().svg(WIDTHS[require_choice("width", width, WIDTHS)]).encode()
        return document.written_tables(self.tables(), suffix)

    def __repr__(self) -> str:
        verdicts = "\n".join(map(renderers.printable, self.verdicts))
        return f"{document.titled_text(self.tables())}\n\n{verdicts}".strip()

    def _repr_html_(self) -> str:
        return "".join(markup.as_html(it, is_titled=True) for it in self.tables())

    def _report(self) -> Job[str]:
        results, described = self.measured, list[dict[str, Any]]()
        samples = [sample_line(text) for text in results.texts]
        for done, entry in enumerate(results.entries):
            yield Progress("Writing the report", done / len(results.entries))
            tokenizer = entry.load()
            described.append(
                {
                    "entry": entry,
                    "settings": settings_of(tokenizer),
                    "rerun": entry.rerun(tokenizer),
                }
                | {"samples": [_coloured(tokenizer, it) for it in samples]}
            )
        others = (it for it in ("bytes_per_token", "premium", "round_trip") if it != self.metric)
        tables = self.tables() + [
            views.wide_table(results, it)
            for it in others
            if results.texts and it in results.metrics
        ]
        return document.page(
            "report.html",
            title="Tokenizer comparison",
            tables=[(it.title, markup.as_html(it)) for it in tables],
            figure=self.figure().svg(900, size=13) if results.texts else "",
            verdicts=self.verdicts,
            texts=results.texts,
            tokenizers=described,
            command=self.command,
        )


def sample_line(text: Text) -> str:
    """Return the start of the first line that has some length."""
    start = b"".join(block.data[:20_000] for block in islice(text.read(), 1))
    lines = start.replace(DOCUMENT_END, b"\n").decode(errors="ignore").splitlines()
    usual = (line for line in lines if len(line) > 30)
    return (next(usual, None) or max(lines, key=len, default=""))[:_LONGEST_SAMPLE]


def _coloured(tokenizer: Tokenizer, text: str) -> dict[str, Any]:
    """Cut a text where tokens start. Tokens that share a character are one part."""
    shown = segment(tokenizer, text)
    cuts = sorted({0, *shown.offsets[shown.groups[:-1], 0].tolist(), len(text)})
    parts = [renderers.printable(text[start:end]) for start, end in pairwise(cuts)]
    return {"parts": parts, "tokens": len(shown.ids), "is_lossy": shown.evaluation.lossy}
