"""What `train` does once its options are understood."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

from workbench.base.errors import WorkbenchError
from workbench.base.progress_bar import finish_with_bar
from workbench.cli import output
from workbench.cli.exporting import export_and_report
from workbench.cli.remedies import Remedies
from workbench.corpus.reading import Reading
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files
from workbench.families.settings import Settings
from workbench.formats.exporting import check_target, rehearse
from workbench.project import operations, plans
from workbench.project.command_line import weighted_corpora
from workbench.project.corpora import Source
from workbench.project.project import SUFFIX, Project
from workbench.text.sample import Sample
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training import run as training


@dataclass
class Run:
    project: Path | None
    name: str | None
    folder: Path | None
    overwrite: bool
    allow_differences: bool
    workforce: training.Workforce
    remedies: Remedies = field(default_factory=Remedies)
    _sample: Sample = field(default_factory=Sample)

    def on_files(self, paths: Sequence[Path], reading: Reading, settings: Settings) -> None:
        files = Files(paths, reading)
        self._check_export(settings)
        if self.remedies.any:
            self._with_remedies(files, settings)
            return
        blocks, saved_as = self._sample.watch(files), None
        if self.project is None:
            tokenizer = finish_with_bar(training.train(blocks, settings, workforce=self.workforce))
        else:
            with self._rescuing(()), operations.created_if_needed(self.project) as project:
                self._check_name(project)
                job = operations.import_and_train(
                    project,
                    blocks,
                    files.name,
                    settings,
                    name=self.name,
                    workforce=self.workforce,
                    origin=files.origin,
                )
                tokenizer, experiment = finish_with_bar(job)
                saved_as = experiment.name
        output.remark_on_reading(files)
        self._conclude(tokenizer, saved_as)

    def on_corpora(self, names: Sequence[str], reading: Reading, settings: Settings) -> None:
        project = self._open()
        corpora = weighted_corpora(project, names)
        self._check_export(settings)
        if sampling := Sampling.from_options(reading.sample, reading.seed):
            corpora = [
                finish_with_bar(operations.add_sample(project, c, sampling)) for c in corpora
            ]
        with self.remedies.undoing_imports(project):
            result = self._follow(
                project, self.remedies.plan(project, corpora, settings, Reading())
            )
        self._conclude(*result)

    def again(self, name: str) -> None:
        project = self._open()
        plan = plans.rerun(project.experiment(name), project.load(name))
        self._check_export(plan.settings)
        self._conclude(*self._follow(project, plan))

    def _with_remedies(self, files: Files, settings: Settings) -> None:
        if self.project is None:
            job = self.remedies.train(files, settings, self._sample, self.workforce)
            self._conclude(finish_with_bar(job), None)
            return
        with operations.created_if_needed(self.project) as project:
            self._check_name(project)
            with self.remedies.undoing_imports(project):
                result = self._follow(
                    project, self.remedies.imported_plan(project, files, settings)
                )
        self._conclude(*result)

    def _open(self) -> Project:
        assert self.project is not None
        project = Project.open(self.project)
        project.database.require_writable()
        self._check_name(project)
        return project

    def _follow(self, project: Project, plan: plans.Plan) -> tuple[Tokenizer, str]:
        prepared = finish_with_bar(plan.prepare(project, self.workforce))
        finish_with_bar(prepared.advance())
        trained = finish_with_bar(prepared.conclude())
        results = finish_with_bar(plan.results(project.database, trained, prepared.table))
        ((name, tokenizer),) = results.items()
        self._sample.add(prepared.table.sample)
        with self._rescuing(plan.sources), operations.saving(tokenizer):
            experiment = operations.keep(project, tokenizer, plan.sources, self.name or name)
        if plan.repeats and (verdict := plan.verdict(tokenizer)):
            output.remark(verdict)
        return tokenizer, experiment.name

    def _check_name(self, project: Project) -> None:
        if self.name is not None:
            operations.check_experiment_name(project, self.name)

    def _check_export(self, settings: Settings) -> None:
        if settings.advice:
            output.remark(f"Note: {settings.advice}")
        if self.folder is not None:
            base = self.remedies.base
            inputs = base.base.basis.source_files if base else ()
            check_target(self.folder, "huggingface", overwrite=self.overwrite, inputs=inputs)
            finish_with_bar(
                rehearse(settings, "huggingface", allow_differences=self.allow_differences)
            )

    @contextmanager
    def _rescuing(self, sources: Sequence[Source]) -> Iterator[None]:
        """A finished run that the project cannot take is exported, or else gets one of its own."""
        try:
            yield
        except operations.NotSavedError as error:
            if self.folder is None:
                outcome = self._saved_elsewhere(error.tokenizer, sources)
            else:
                try:
                    self._conclude(error.tokenizer, None)
                    outcome = f"The tokenizer was exported to {self.folder} all the same."
                except WorkbenchError as second:
                    outcome = str(second)
            raise WorkbenchError(f"{error} {outcome}") from error

    def _saved_elsewhere(self, tokenizer: Tokenizer, sources: Sequence[Source] = ()) -> str:
        """Keep the tokenizer in a temporary project, and say where that is."""
        try:
            path = Path(mkdtemp(prefix="workbench-"), f"rescued{SUFFIX}")
            kept = operations.keep(Project.open(path, create=True), tokenizer, sources, self.name)
        except (WorkbenchError, OSError) as error:
            return f"Nor could the tokenizer be saved elsewhere: {error}"
        return f"The tokenizer was saved as “{kept.name}” in {path} instead."

    def _export(self, tokenizer: Tokenizer, folder: Path, *, is_saved: bool) -> None:
        try:
            export_and_report(
                tokenizer,
                folder,
                "huggingface",
                self.overwrite,
                self._sample.texts,
                allow_differences=self.allow_differences,
            )
        except WorkbenchError as error:
            if is_saved:
                raise
            raise WorkbenchError(f"{error} {self._saved_elsewhere(tokenizer)}") from error

    def _conclude(self, tokenizer: Tokenizer, experiment: str | None) -> None:
        figures: dict[str, object] = {"experiment": experiment, "size": tokenizer.vocab_size}
        if record := tokenizer.record:
            text = ("training", "held-out")[record.judged_side]
            value = tokenizer.bytes_per_token
            figures[f"bytes per token ({text} text)"] = output.flagged_figure(value, tokenizer.flag)
            if record.settings["held_out"]:
                figures["held out"] = f"{record.held_out_share:.1%}"
            for warning in record.warnings:
                output.remark(f"Warning: {warning}")
        output.print_figures(figures, as_json=False)
        output.explain_flags(tokenizer.flag)
        if tokenizer.origin:
            print(tokenizer.origin)
        if self.folder is not None:
            self._export(tokenizer, self.folder, is_saved=experiment is not None)
        elif self.project is None:
            output.remark("Nothing was saved: add -o DIR or --project P to keep the tokenizer.")
