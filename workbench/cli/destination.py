"""Around a run, `train` refuses early, prints and exports the result, and rescues it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.cli import output
from workbench.cli.formats import export_and_report
from workbench.families.extension import Base
from workbench.formats.catalogue import FORMATS
from workbench.formats.exporting import check_target, rehearse
from workbench.project.items import SUFFIX
from workbench.project.outcomes import NotSavedError
from workbench.project.plan_file import save_plan
from workbench.project.project import Project
from workbench.reports.flags import explained
from workbench.reports.table import Column, Table, figure_list
from workbench.reports.units import RATIO, SHARE, Figure
from workbench.text.sample import Sample
from workbench.training.inputs import Inputs
from workbench.training.plan import Plan
from workbench.training.run import Outcome, run

_MOST_SHARES = 30


@dataclass(frozen=True)
class Destination:
    """A destination says where the result of `train` is to go."""

    project: Project | None
    folder: Path | None
    overwrite: bool
    allow_differences: bool
    as_json: bool

    def follow(self, plan: Plan, base: Base | None, given: Mapping[str, Any]) -> None:
        """Run a plan, and keep, export and print its result."""
        if plan.settings.advice:
            output.remark(f"Note: {plan.settings.advice}")
        if self.folder is not None:
            inputs = base.tokenizer.source_files if base else ()
            check_target(self.folder, "huggingface", overwrite=self.overwrite, inputs=inputs)
        if self.folder is not None and base is None:
            job = rehearse(plan.settings, "huggingface", allow_differences=self.allow_differences)
            finish_with_bar(job)
        if plan.settings.chat_template:
            output.remark_on_chat(plan.settings.chat_preview)
        if "save_config" in given:
            plan = self._save(plan, Path(given["save_config"]))
        how: dict[str, Any] = {name: given.get(name) for name in ("threads", "scheduler")}
        if self.project is None:
            self._conclude(finish_with_bar(run(plan, Inputs(), base=base, **how)))
            return
        try:
            saved = finish_with_bar(self.project.train(plan, base=base, **how))
        except NotSavedError as error:
            raise WorkbenchError(f"{error} {self._rescued(error.outcome)}") from error
        if saved.verdict:
            output.remark(saved.verdict)
        self._conclude(saved.outcome, saved.experiments[0].name)

    def _save(self, plan: Plan, path: Path) -> Plan:
        exported = FORMATS["huggingface"].files(self.folder) if self.folder else []
        if self.folder and path.resolve() in (it.resolve() for it in (self.folder, *exported)):
            raise WorkbenchError(f"The export goes to {path}. Save the plan under another name.")
        return save_plan(plan, path)

    def _rescued(self, outcome: Outcome) -> str:
        """Export a run that the project could not take, or else give it a project of its own."""
        if self.folder is None:
            return _saved_elsewhere(outcome)
        try:
            self._conclude(outcome)
        except WorkbenchError as error:
            return str(error)
        return f"The tokenizer was exported to {self.folder} all the same."

    def _conclude(self, outcome: Outcome, experiment: str | None = None) -> None:
        for files in outcome.files:
            output.remark_on_reading(files)
        self._print(outcome, experiment)
        if self.folder is None:
            if self.project is None:
                output.remark("Nothing was saved: add -o DIR or --project P to keep the tokenizer.")
            return
        sample = Sample()
        sample.add(outcome.sample)
        choices = {"overwrite": self.overwrite, "allow_differences": self.allow_differences}
        try:
            report = export_and_report(
                outcome.tokenizer, self.folder, "huggingface", corpus_sample=sample.texts, **choices
            )
        except WorkbenchError as error:
            if experiment is not None:
                raise
            raise WorkbenchError(f"{error} {_saved_elsewhere(outcome)}") from error
        (output.remark if self.as_json else print)(report)

    def _print(self, outcome: Outcome, experiment: str | None) -> None:
        tokenizer = outcome.tokenizer
        record = tokenizer.record
        assert record is not None
        output.warn(*record.warnings)
        own = ("algorithm", "vocab_size", "bytes_per_token", "flag", "held_out_share", "origin")
        figures = {"experiment": experiment} | {name: getattr(tokenizer, name) for name in own}
        figures |= {name: getattr(record, name) for name in ("seconds", "warnings", "settings")}
        text = ("training", "held-out")[record.judged_side]
        ratio = Figure(tokenizer.bytes_per_token, RATIO, tokenizer.flag)
        shown: dict[str, Any] = {
            "experiment": experiment,
            "size": tokenizer.vocab_size,
            f"bytes per token ({text} text)": ratio,
            "held out": f"{record.held_out_share:.1%}" if record.settings["held_out"] else None,
        }
        notes = [explained(tokenizer.flag), tokenizer.origin]
        table = replace(figure_list("Run", shown), notes=notes)
        figures |= {"shares": outcome.shares, "changes": [*map(asdict, outcome.changes)]}
        columns = [Column("source", "Source"), Column("share", "Share of the bytes", SHARE)]
        shares = [Table("Mix", columns, [*outcome.shares.items()])] * (
            1 < len(outcome.shares) <= _MOST_SHARES
        )
        output.show(figures, table, *shares, as_json=self.as_json)


def _saved_elsewhere(outcome: Outcome) -> str:
    """Keep the result in a temporary project, and say where that is."""
    name = outcome.plan.name or outcome.plan.settings.algorithm
    try:
        path = Path(mkdtemp(prefix="workbench-"), f"rescued{SUFFIX}")
        kept = Project.open(path, create=True).store(name, outcome.tokenizer)
    except (WorkbenchError, OSError) as error:
        return f"Nor could the tokenizer be saved elsewhere: {error}"
    return f"The tokenizer was saved as “{kept.name}” in {path} instead."
