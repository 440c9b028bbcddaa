"""The source keeps the results of the project's experiments on the chosen texts up to date."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.measurement import Text
from workbench.analysis.comparison.results import Results
from workbench.base.jobs import Job
from workbench.corpus.parallel import usual_reference
from workbench.gui.state.jobs import Measurement, ViewJob
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.controls import chooser, refill
from workbench.gui.widgets.workers import in_turn
from workbench.project import comparing
from workbench.project.items import Corpus, ParallelSet, sets_among

_REDRAW_MS = 400


class ResultsSource(QObject):
    """This lists the rows and columns, and fills the cells in the background."""

    changed = Signal()
    """The rows or the columns are others, or more cells are filled."""

    def __init__(self, view: QWidget, workspace: Workspace) -> None:
        super().__init__(view)
        self._workspace = workspace
        self.results = Results()
        self.all_texts: Sequence[Text] = ()
        """The texts before the user has hidden any."""
        self.hidden: set[str] = set()
        """The hashes of the texts that the user has hidden."""
        self.sizes: set[tuple[int, int]] = set()
        """The further rows: an experiment's id, and a smaller size of it."""
        self.reference: str | None = None
        self._subject: object = None
        self._choices: dict[str, ParallelSet | list[Corpus]] = {}
        self.test_on = chooser("Test on", "The texts on which every experiment is measured.", 14)
        self._lister = ViewJob(view, self._list, self._take)
        self.measurement = Measurement(view, workspace.kernels, self._fill, self._announce)
        self._soon = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._announced = 0

        self._soon.timeout.connect(self._announce_more)
        self.measurement.job.progressed.connect(lambda: self._soon.isActive() or self._soon.start())
        self.test_on.currentIndexChanged.connect(self.update)
        workspace.project_changed.connect(self._forget)
        workspace.contents_changed.connect(self.update)

    @property
    def chosen(self) -> ParallelSet | list[Corpus]:
        """The parallel set or the corpora to test on."""
        return self._choices.get(self.test_on.currentData(), [])

    @property
    def corpora(self) -> Sequence[Corpus]:
        """The corpus of each column, including those that are hidden."""
        return self.chosen.members if isinstance(self.chosen, ParallelSet) else self.chosen

    def saved(self) -> dict[str, Any]:
        """Return what the user has chosen, for `restore`."""
        lists = {"hidden": sorted(self.hidden), "sizes": sorted(self.sizes)}
        return lists | {"on": self.test_on.currentData(), "reference": self.reference}

    def restore(self, saved: dict[str, Any]) -> None:
        """Choose what `saved` returned."""
        self.hidden, self.reference = set(saved["hidden"]), saved["reference"]
        self.sizes = {(int(number), int(size)) for number, size in saved["sizes"]}
        self.test_on.setCurrentIndex(max(self.test_on.findData(saved["on"]), 0))
        self.update()

    def update(self) -> None:
        """List the rows and columns again, if anything that they depend on has changed."""
        self._list_choices()
        rows = [(it, it.name, it.tags) for it in self._workspace.experiments]
        subject = rows, [*map(vars, self.corpora)], {*self.hidden}, {*self.sizes}, self.reference
        if subject != self._subject:
            self._subject = subject
            self._lister.restart()

    def _list_choices(self) -> None:
        """Offer each set and corpus, and choose a set that has just been added."""
        sets = sets_among(self._workspace.corpora)
        single = [it for it in self._workspace.corpora if it.parallel_set not in sets]
        choices: dict[str, ParallelSet | list[Corpus]] = {}
        names = {}
        for name, each in sets.items():
            key = f"set {each.members[0].id}"
            choices[key], names[key] = each, f"{name} ({len(each.members)})"
        new = [key for key in choices if key not in self._choices]
        if single[1:]:
            choices["all"], names["all"] = single, f"All corpora ({len(single)})"
        for corpus in single:
            choices[str(corpus.id)], names[str(corpus.id)] = [corpus], corpus.name
        self._choices = choices
        refill(self.test_on, names)
        if new:
            self.test_on.setCurrentIndex(self.test_on.findData(new[-1]))

    def _forget(self) -> None:
        self.hidden, self.sizes, self._choices = set(), set(), {}
        self.results, self._subject, self.reference = Results(), None, None
        self.measurement.job.reset()

    def _list(self) -> Job[tuple[list[Entry], list[Text]]] | None:
        project, experiments = self._workspace.project, self._workspace.experiments
        if project is None:
            return None
        chosen, sizes = self.chosen, sorted(self.sizes)

        def job() -> Job[tuple[list[Entry], list[Text]]]:
            runs = project.recorded_runs()
            entries = [
                comparing.stored_entry(project, it, runs.get(it.id, {}), size)
                for it in experiments
                for size in [*(size for number, size in sizes if number == it.id), None]
            ]
            if isinstance(chosen, ParallelSet):
                return entries, comparing.set_texts(project, chosen)
            texts = yield from in_turn(comparing.corpus_text(project, it, entries) for it in chosen)
            return entries, texts

        return self._workspace.kernels.first(job())

    def _take(self, listed: tuple[list[Entry], list[Text]]) -> None:
        entries, self.all_texts = listed
        texts = [it for it in self.all_texts if it.sha256 not in self.hidden] or self.all_texts
        languages = {it.language: it for it in texts if it.language}
        usual = languages[usual_reference(languages)] if languages else None
        reference = languages.get(self.reference or "", usual)
        self.results = replace(self.results, entries=entries, texts=texts, reference=reference)
        self.measurement.job.reset()

    def _fill(self) -> Job[None] | None:
        return self.results.fill() if self.results.entries else None

    def _announce(self, _: None = None) -> None:
        self._announced = self.results.cells_measured
        self.changed.emit()

    def _announce_more(self) -> None:
        if self.results.cells_measured != self._announced:
            self._announce()
