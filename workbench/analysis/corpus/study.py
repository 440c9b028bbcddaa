"""A study gathers what is known of one corpus, for the terminal, for JSON and for a report."""

from dataclasses import dataclass, replace
from typing import Any

from workbench.analysis.corpus import tables
from workbench.analysis.corpus.concordance import Concordance
from workbench.analysis.corpus.contrast import USUAL_SIZE, Contrast, Side, contrast
from workbench.analysis.corpus.duplicates import Duplicates, find_duplicates
from workbench.analysis.corpus.keywords import Keyword, keywords_table
from workbench.analysis.corpus.ngrams import ngrams as count_ngrams
from workbench.analysis.corpus.profile import Profile
from workbench.base.arguments import require_row_count
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.reports.document import Document, Reportable, Section
from workbench.reports.renderers import as_plain
from workbench.reports.table import Table, figure_list
from workbench.tokenizer.tokenizer import Tokenizer


@dataclass(frozen=True, repr=False)
class Study(Reportable):
    """The result of `workbench.study`. The parts that were not asked for are None."""

    name: str
    profile: Profile
    top: int
    """The most rows that each list has."""
    contrast: Contrast | None = None
    ngrams: Table | None = None
    duplicates: Duplicates | None = None
    concordance: Concordance | None = None

    @property
    def keywords(self) -> list[Keyword]:
        """The keywords of both corpora, the highest likelihood first."""
        return self.contrast.all_keywords() if self.contrast else []

    def as_dict(self) -> dict[str, Any]:
        """Return the fields of `corpus --json`, apart from those about files."""
        words, characters = self._words_and_characters()
        found: dict[str, Any] = self.profile.figures | {"scripts": self.profile.scripts}
        found |= {"top_words": words.only("word", "count"), "top_characters": characters}
        if self.contrast:
            found["against"] = self.contrast.other.figures
            found["keywords"] = keywords_table("", self.keywords)
            found["costs"], found["costly_words"] = self.contrast.costs, self.contrast.costly_words
        if self.ngrams:
            found["ngrams"] = self.ngrams
        if self.duplicates:
            found["duplicates"] = self.duplicates.figures | {"groups": self.duplicates.groups}
        return dict(as_plain(found))

    def document(self) -> Document:
        def cut(*listed: Table) -> list[Table]:
            return [replace(it, rows=it.rows[: self.top]) for it in listed]

        profile = self.profile
        figures = (
            self.contrast.figures
            if self.contrast
            else replace(
                figure_list("Metrics", profile.figures), notes=[tables.unspaced_note(profile)]
            )
        )
        charts = [it for it in tables.charts(profile) if len(it.series[0].y) > 1]
        lists = [
            it for it in (tables.scripts_table(profile), *self._words_and_characters()) if it.rows
        ]
        sections = [Section("Overview", parts=[figures, *lists]), Section("Charts", parts=charts)]
        if it := self.contrast:
            sections.append(Section("Keywords", parts=cut(*it.keywords)))
            sections.append(Section("Cost", parts=[it.costs, *cut(*it.costly_words)]))
        if self.ngrams:
            sections.append(Section("N-grams", parts=cut(self.ngrams)))
        if self.duplicates:
            groups = replace(self.duplicates.groups, notes=[self.duplicates.summary])
            sections.append(Section("Duplicates", parts=cut(groups)))
        if found := self.concordance:
            first = replace(found, occurrences=found.occurrences[: self.top])
            sections += first.document().sections
        return Document(f"The corpus “{self.name}”", sections)

    def _words_and_characters(self) -> tuple[Table, Table]:
        ranks = range(len(self.profile.words))[: self.top]
        return tables.words_table(self.profile, ranks), tables.characters_table(
            self.profile, self.top
        )


@dataclass(frozen=True)
class Questions:
    """The questions say which parts a study has beyond the profile."""

    top: int = 10
    has_other: bool = False
    vocab_size: int | None = None
    ngrams: int | None = None
    tokenizer: Tokenizer | None = None
    duplicates: bool = False

    def __post_init__(self) -> None:
        require_row_count(self.top)
        if self.tokenizer and self.ngrams is None:
            raise WorkbenchError("A tokenizer is for counting n-grams, so give --ngrams too.")
        if self.vocab_size is not None and not self.has_other:
            raise WorkbenchError("The size is for comparing two corpora, so give --against too.")

    def answered(self, own: Side, other: Side | None) -> Job[Study]:
        """Return the study of a corpus."""
        study, top = Study(own.name, own.profile, self.top), self.top
        if self.ngrams is not None:
            size = own.profile.totals.bytes
            job = count_ngrams(own.read(), size, self.ngrams, top, self.tokenizer)
            study = replace(study, ngrams=(yield from job))
        if other:
            size = USUAL_SIZE if self.vocab_size is None else self.vocab_size
            study = replace(study, contrast=(yield from contrast(own, other, top, size)))
        if self.duplicates:
            study = replace(study, duplicates=(yield from find_duplicates(own.read, top)))
        return study
