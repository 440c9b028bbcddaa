"""The window loads and saves the plan files of `workbench train --config`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QWidget

from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.parallel import read_parallel
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files
from workbench.families.catalogue import OPTIONS
from workbench.families.options import OptionError
from workbench.gui.panels.training.form import OptionsForm
from workbench.gui.state.changes import add_all
from workbench.gui.state.panel import State
from workbench.gui.state.workspace import Run
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import OneLine, button
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.workers import job_of
from workbench.project.items import Corpus, Item
from workbench.project.plan_file import save_plan
from workbench.project.planning import plan_from
from workbench.project.project import Project
from workbench.tokenizer.record import Role, Source
from workbench.training.parity import with_languages
from workbench.training.plan import Plan, mix_name

_FILTERS = {"Plans (*.toml)": ".toml", "All files (*)": ""}


class PlanFiles(QWidget):
    """This line loads and saves plans, and names what a loaded one has beyond the form."""

    def __init__(
        self, state: State, form: OptionsForm, with_run: Callable[[Callable[[Run], object]], object]
    ) -> None:
        """Fill `form` from the plans that are loaded. `with_run` passes on the run to be saved."""
        super().__init__()
        self._workspace, self._commands, self._form = state.workspace, state.commands, form
        self._loaded: Run | None = None
        choose = partial(dialogs.choose_paths, form, filters=_FILTERS)
        load = partial(choose, "Load Plan", dialogs.FileMode.ExistingFile, self._load)
        save = partial(choose, "Save Plan", dialogs.FileMode.AnyFile)
        *_, drop = state.commands.add(
            "plan",
            Command("L&oad Plan…", load, enabled=lambda: state.workspace.project),
            Command("Sa&ve Plan…", partial(with_run, lambda run: save(partial(self._save, run)))),
            Command("&Drop the Loaded Plan", self.hold, button_text="Drop", enabled=self._has_more),
        )
        self.summary = OneLine("advice")
        self.setLayout(row(self.summary, button(drop, "link"), stretch=[1]))
        self.hide()
        state.workspace.project_changed.connect(self.hold)

    def hold(self, loaded: Run | None = None) -> None:
        """Keep a loaded plan for the next runs, or else go back to the form alone."""
        self._loaded = loaded
        self.summary.setText(_beyond_the_form(loaded) if loaded else "")
        self.setVisible(self._has_more())
        self._commands.refresh()

    def run_on(self, corpora: Sequence[Corpus]) -> Run:
        """Return the run on these corpora that the form gives, with the rest of a loaded plan."""
        if self._loaded is None:
            return Run(Plan(tuple(corpora), self._form.settings()))
        plan, base = self._loaded.plan, self._loaded.base
        hidden = {
            name: getattr(plan.settings, name) for name, it in OPTIONS.items() if not it.place
        }
        settings = self._form.settings(**hidden)
        if base:
            # The extension refuses a change to what it must take from its base.
            usual = vars(base.settings(1)) | {"vocab_size": settings.vocab_size}
            own = {name: value for name, value in vars(settings).items() if value != usual[name]}
            if (add := settings.vocab_size - base.tokenizer.vocab_size) < 1:
                raise OptionError("vocab_size", f"{self.summary.text()} Choose a larger size.")
            settings = base.settings(add, **own)
        if settings.seed_vocabulary != plan.settings.seed_vocabulary:
            plan = replace(plan, seed_from=None)
        others = (it for it in plan.sources if it.role != Role.TRAINING)
        return Run(replace(plan, sources=(*corpora, *others), settings=settings), base)

    def _has_more(self) -> bool:
        return bool(self.summary.text())

    def _load(self, path: Path) -> None:
        def show(run: Run, added: list[Item]) -> None:
            workspace.list_now(added)
            # The corpora come first, because selecting them suggests a share to hold out.
            workspace.select_corpora(run.corpora)
            self._form.show_settings(run.plan.settings)
            self.hold(run)
            workspace.remarked.emit(f"Loaded {path.name}. {self.summary.text()}".strip())

        workspace = self._workspace
        workspace.change(lambda it: workspace.kernels.then(_read(path, it)), lambda it: show(*it))

    def _save(self, run: Run, path: Path) -> None:
        remark = f"Saved {path}. It names this project's corpora, so it needs --project."
        job, workspace = job_of(lambda: save_plan(run.plan, path)), self._workspace
        workspace.writer.enqueue(job, lambda _: workspace.remarked.emit(remark))


def _beyond_the_form(run: Run) -> str:
    """Return a sentence about what a plan has that the form cannot show, if it has anything."""
    settings = run.plan.settings
    parts = (
        [f"extends “{settings.extends}” from {run.base.tokenizer.vocab_size:,}"] if run.base else []
    )
    for role, words in ((Role.CHECK, "is checked on"), (Role.DEVELOPMENT, "is parity-aware on")):
        if texts := run.plan.having(role):
            parts.append(f"{words} “{mix_name(texts)}”")
    parts += ["holds out longer passages"] * bool(settings.longest_passage)
    return f"The plan {listed(parts)}." if parts else ""


def _read(path: Path, project: Project) -> Job[tuple[Run, list[Item]]]:
    """Read a plan file, and return its run on corpora, with the items that hold its text."""

    def store(source: Source) -> Job[Item]:
        item: Item
        if source.files and source.role == Role.DEVELOPMENT:
            item = yield from project.add_parallel(text)
            corpus = next(it for it in item.members if it.language == source.language)
        elif source.files:
            files, source = (
                Files(source.files, source.reading),
                replace(source, with_line_ends=True),
            )
            item = corpus = yield from project.add_corpus(files, source.name, origin=files.origin)
        else:
            item = corpus = cast(Corpus, source)
            if sampling := Sampling.from_options(source.reading.sample, source.reading.seed):
                item = corpus = yield from project.add_sample(replace(corpus, weight=1), sampling)
        stored.append(corpus.used_as(source))
        return item

    plan, base = yield from plan_from([], {"config": path}, project)
    if development := [it for it in plan.having(Role.DEVELOPMENT) if it.files]:
        text = yield from read_parallel(Path(development[0].files[0]), development[0].reading)
        plan = with_languages(plan, text)
    stored: list[Source] = []
    items = yield from add_all(
        project, (store(it) for it in plan.sources if it.role != Role.INHERITED)
    )
    return Run(replace(plan, sources=(*stored, *plan.having(Role.INHERITED))), base), items
