"""What `train` does once its options are understood."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

from workbench.cli import output
from workbench.cli.exporting import export_and_report
from workbench.corpus.reading import Reading
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files
from workbench.corpus.statistics import Sample
from workbench.errors import WorkbenchError
from workbench.formats.exporting import check_target, rehearse
from workbench.models.tokenizer import Tokenizer
from workbench.progress_bar import finish_with_bar
from workbench.project import operations, plans
from workbench.project.command_line import weighted_corpus
from workbench.project.corpora import Source, read_blocks
from workbench.project.project import SUFFIX, Project
from workbench.training import trainer
from workbench.training.settings import Settings


@dataclass
class Run:
    project: Path | None
    name: str | None
    folder: Path | None
    overwrite: bool
    threads: int | None
    _sample: Sample = field(default_factory=Sample)

    def on_files(self, paths: Sequence[Path], reading: Reading, settings: Settings) -> None:
        files = Files(paths, reading)
        self._check_export(settings)
        blocks, saved_as = self._sample.watch(files), None
        if self.project is None:
            tokenizer = finish_with_bar(trainer.train(blocks, settings, threads=self.threads))
        else:
            with self._rescuing(()), operations.created_if_needed(self.project) as project:
                self._check_name(project)
                job = operations.import_and_train(
                    project,
                    blocks,
                    files.name,
                    settings,
                    name=self.name,
                    threads=self.threads,
                    origin=files.origin,
                )
                tokenizer, experiment = finish_with_bar(job)
                saved_as = experiment.name
        output.remark_on_reading(files)
        self._conclude(tokenizer, saved_as)

    def on_corpora(self, names: Sequence[str], reading: Reading, settings: Settings) -> None:
        project = self._open()
        corpora = [weighted_corpus(project, name) for name in names]
        self._check_export(settings)
        if sampling := Sampling.from_options(reading.sample, reading.seed):
            corpora = [
                finish_with_bar(operations.add_sample(project, c, sampling)) for c in corpora
            ]
        self._follow(project, plans.Plan(tuple(corpora), settings))

    def again(self, name: str) -> None:
        project = self._open()
        plan = plans.rerun(project.experiment(name), project.load(name))
        self._check_export(plan.settings)
        self._follow(project, plan)

    def _open(self) -> Project:
        assert self.project is not None
        project = Project.open(self.project)
        project.database.require_writable()
        self._check_name(project)
        return project

    def _follow(self, project: Project, plan: plans.Plan) -> None:
        blocks = self._sample.watch(read_blocks(project.database, plan.corpora))
        prepared = finish_with_bar(trainer.prepare(blocks, plan.settings, threads=self.threads))
        finish_with_bar(prepared.advance())
        trained = finish_with_bar(prepared.conclude())
        ((name, tokenizer),) = finish_with_bar(plan.results(trained, prepared.table)).items()
        with self._rescuing(plan.corpora), operations.saving(tokenizer):
            experiment = operations.keep(project, tokenizer, plan.corpora, self.name or name)
        if verdict := plan.verdict(tokenizer):
            output.remark(verdict)
        self._conclude(tokenizer, experiment.name)

    def _check_name(self, project: Project) -> None:
        if self.name is not None:
            operations.check_experiment_name(project, self.name)

    def _check_export(self, settings: Settings) -> None:
        if settings.advice:
            output.remark(f"Note: {settings.advice}")
        if self.folder is not None:
            check_target(self.folder, "huggingface", overwrite=self.overwrite)
            finish_with_bar(rehearse(settings, "huggingface"))

    @contextmanager
    def _rescuing(self, sources: Sequence[Source]) -> Iterator[None]:
        """A finished run that the project cannot take is exported, or else gets one of its own."""
        try:
            yield
        except operations.NotSavedError as error:
            try:
                if self.folder is not None:
                    self._conclude(error.tokenizer, None)
                    outcome = f"The tokenizer was exported to {self.folder} all the same."
                else:
                    path = Path(mkdtemp(prefix="workbench-"), f"rescued{SUFFIX}")
                    spare = Project.open(path, create=True)
                    kept = operations.keep(spare, error.tokenizer, sources, self.name)
                    outcome = f"The tokenizer was saved as “{kept.name}” in {path} instead."
            except (WorkbenchError, OSError) as second:
                outcome = f"Nor could the tokenizer be saved elsewhere: {second}"
            raise WorkbenchError(f"{error} {outcome}") from error

    def _conclude(self, tokenizer: Tokenizer, experiment: str | None) -> None:
        figures: dict[str, object] = {"experiment": experiment, "size": tokenizer.vocab_size}
        if record := tokenizer.record:
            text = ("training", "held-out")[record.judged_side]
            figures |= {f"bytes per token ({text} text)": tokenizer.bytes_per_token}
            for warning in record.warnings:
                output.remark(f"Warning: {warning}")
        output.print_figures(figures, as_json=False)
        if self.folder is not None:
            texts = self._sample.texts
            export_and_report(tokenizer, self.folder, "huggingface", self.overwrite, texts)
        elif self.project is None:
            output.remark("Nothing was saved: add -o DIR or --project P to keep the tokenizer.")
