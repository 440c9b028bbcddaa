"""What `--extend` and `--parity` add to a run."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, finish
from workbench.base.progress_bar import finish_with_bar
from workbench.cli import output
from workbench.cli.importing import find_experiment, find_tokenizer
from workbench.corpus.by_language import paths_by_language
from workbench.corpus.parallel import ParallelText, read_parallel
from workbench.corpus.reading import Reading
from workbench.corpus.sources import Files
from workbench.families.bpe.extension import Extension
from workbench.families.settings import Settings
from workbench.formats.loading import name_for
from workbench.project.command_line import weighted_corpora
from workbench.project.corpora import Corpus, Source
from workbench.project.imports import delete_corpora, sweep_up
from workbench.project.operations import add_corpus
from workbench.project.parallel_sets import add_set, find_set, read_set
from workbench.project.plans import Plan, inherited_from, parity_plan
from workbench.project.project import Project
from workbench.text.blocks import Block
from workbench.text.sample import Sample
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training import run as training
from workbench.training.extension_report import Check, with_report
from workbench.training.parity import Languages


@dataclass(frozen=True)
class Remedies:
    base: Extension | None = None
    check_on: str | None = None
    parity: str | None = None
    """The last two name what is on disk, or else in the project."""
    inherited: tuple[Source, ...] = ()
    _imported: list[Corpus] = field(default_factory=list)

    @classmethod
    def of(
        cls, extend: str | None, check_on: str | None, parity: str | None, project: Path | None
    ) -> "Remedies":
        if extend is None:
            return cls(None, check_on, parity)
        stored, tokenizer = find_experiment(extend, project), find_tokenizer(extend, project)
        base = Extension.of(tokenizer, extend if stored else name_for(extend))
        return cls(
            base, check_on, parity, inherited_from(stored.sources if stored else (), tokenizer)
        )

    @property
    def any(self) -> bool:
        return self.base is not None or self.parity is not None

    def train(
        self, files: Files, settings: Settings, sample: Sample, workforce: training.Workforce
    ) -> Job[Tokenizer]:
        """Without a project."""
        corpus: Iterable[Block] | Languages = sample.watch(files)
        check, parts = None, {"": files}
        if self.check_on is not None:
            checked = _text_to_check(self.check_on, files.reading)
            check = Check(checked.name, checked)
        if self.parity is not None:
            development = yield from self._read_development(files.reading)
            parts = _by_language(files, development)
            corpus = Languages({name: sample.watch(it) for name, it in parts.items()}, development)
        tokenizer = yield from training.train(corpus, settings, base=self.base, workforce=workforce)
        for each in parts.values():
            output.remark_on_reading(each)
        return (yield from with_report(tokenizer, check))

    @contextmanager
    def undoing_imports(self, project: Project) -> Iterator[None]:
        """A run that fails or is interrupted leaves the project without the text that it added."""
        before = project.corpora()
        try:
            yield
        except BaseException:
            # If the file cannot be written any more, the first error is the one to report.
            with suppress(WorkbenchError):
                delete_corpora(project.database, set(self._imported).difference(before))
                finish(sweep_up(project.database))
            raise

    def imported_plan(self, project: Project, files: Files, settings: Settings) -> Plan:
        parts: Iterable[tuple[str | None, Files]] = [(None, files)]
        if members := self._development(project, files.reading):
            development = finish_with_bar(read_set(project.database, members))
            parts = _by_language(files, development).items()
        corpora = [replace(self._added(project, it), language=name) for name, it in parts]
        return self.plan(project, corpora, settings, files.reading)

    def plan(
        self, project: Project, corpora: Sequence[Corpus], settings: Settings, reading: Reading
    ) -> Plan:
        plan = Plan(tuple(corpora), settings, base=self.base)
        if members := self._development(project, reading):
            plan = parity_plan(corpora, members, settings, self.base)
        plan = replace(plan, inherited=self.inherited)
        if self.check_on is None:
            return plan
        if Path(self.check_on).exists():
            checked = self._added(project, _text_to_check(self.check_on, reading))
            return replace(plan, check_on=(checked,))
        return replace(plan, check_on=tuple(weighted_corpora(project, [self.check_on])))

    def _development(self, project: Project, reading: Reading) -> list[Corpus]:
        if self.parity is None:
            return []
        if not Path(self.parity).exists():
            return find_set(project.corpora(), self.parity)
        text = finish_with_bar(self._read_development(reading))
        self._imported.extend(members := finish_with_bar(add_set(project.database, text)))
        return members

    def _read_development(self, reading: Reading) -> Job[ParallelText]:
        """The other reading options are those of the training text."""
        return read_parallel(Path(str(self.parity)), Reading(encoding=reading.encoding))

    def _added(self, project: Project, files: Files) -> Corpus:
        corpus = finish_with_bar(add_corpus(project, files, files.name, origin=files.origin))
        self._imported.append(corpus)
        output.remark_on_reading(files)
        return corpus


def _text_to_check(path: str, reading: Reading) -> Files:
    """It is running text even where the training files are word counts."""
    return Files(path, replace(reading, word_counts=False))


def _by_language(files: Files, development: ParallelText) -> dict[str, Files]:
    paths = paths_by_language(files.paths, development)
    return {language: Files(its, files.reading) for language, its in paths.items()}
