"""The Results panel joins the grid, its detail and the pages below it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QSplitter, QWidget

from workbench.analysis.comparison import pairs, views
from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.report import Comparison
from workbench.analysis.comparison.results import Results
from workbench.gui.panels.results import rows
from workbench.gui.panels.results.detail import Detail
from workbench.gui.panels.results.grid import Grid
from workbench.gui.panels.results.handing_over import HandingOver
from workbench.gui.panels.results.pages import (
    Choice,
    FigurePage,
    MorphemePage,
    Page,
    PairPage,
    TextsPage,
)
from workbench.gui.panels.results.remedies import Remedies
from workbench.gui.panels.results.source import ResultsSource
from workbench.gui.state.panel import Panel, Saved, State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command, action, go_to, one_of
from workbench.gui.widgets.controls import (
    Notice,
    TickList,
    button,
    chooser,
    label,
    menu_button,
    refill,
    search_box,
    tooltip,
)
from workbench.gui.widgets.icons import icon_button
from workbench.gui.widgets.layouts import (
    STRETCH,
    Card,
    Part,
    Scrolling,
    column,
    holding,
    row,
    tabs_of,
)
from workbench.gui.widgets.workers import JobStatus
from workbench.project.comparing import command_to_compare
from workbench.project.items import Corpus, Experiment, ParallelSet
from workbench.project.project import Project
from workbench.reports.flags import INEXACT, SEEN

_NO_ROWS = "Train a tokenizer, or press Sweep or Add Published."
_FLAGS = f"{INEXACT} changes spacing or case; {SEEN} was trained on this text."
_NO_TEXTS = "Add a corpus, or parallel text such as FLORES-200, from the Corpus menu."


class ResultsPanel(Panel):
    """This panel shows every experiment on every text, and settles which is better."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.source = ResultsSource(self, state.workspace)
        self.shown = Results()
        """The rows that pass the filter, in their order."""
        self._grouping, self._is_reversed = next(iter(rows.GROUPINGS)), False
        self._sorting: str | int | None = None
        self._wanted: dict[str, Any] = {}
        self.metric_box = chooser("Metric", "What each cell shows.", 12)
        self.baseline = chooser("Baseline", "The row that the others are compared with.", 12)
        self.filter = search_box("Filter")
        self.filter.setToolTip(tooltip("Words of a name, algorithm, size, tag or corpus."))
        self.grid, self.verdict, self.note = Grid(), Notice(""), Notice("muted")
        self.detail = Detail(*Remedies(self, state, self.chosen_languages).actions)
        given = state.workspace.kernels, self._choice
        self._morphemes = MorphemePage(*given)
        self.by_tab: dict[str, Page] = {
            "Figure": FigurePage(*given),
            "Texts": TextsPage(*given),
            "Settings": PairPage("Settings that differ", pairs.settings, *given),
            "Tokens": PairPage("Shared and unique tokens", pairs.tokens, *given),
            "Words": PairPage("Words split differently", pairs.words, *given),
            "Morphemes": self._morphemes,
        }
        self.pages = tabs_of(self.by_tab)
        self.handing = HandingOver(self, state, self.comparison)
        self._lay_out(self._declare())
        state.saved["results"] = Saved(self._saved, self._restore, per_project=True)

        self.source.changed.connect(self._show)
        for box in (self.metric_box, self.baseline):
            box.currentIndexChanged.connect(self._show)
        self.filter.textChanged.connect(self._show)
        self.grid.folded_changed.connect(self._show)
        self.grid.sorted_by.connect(self._sort)
        self.grid.chosen.connect(self._choose)
        state.workspace.project_changed.connect(self._show_all_rows)
        self._show()

    def comparison(self) -> Comparison:
        """Return what is shown, with the command that gives the same."""
        shown, chosen, metric = self.shown, self.source.chosen, self.metric_box.currentData()
        if isinstance(chosen, ParallelSet):
            options = ["--parallel", chosen.name]
            options += [it for text in shown.texts for it in ("--language", str(text.language))]
            options += ["--reference", str(shown.reference.language)] if shown.reference else []
        else:
            options = [it for text in shown.texts for it in ("--on", text.name)]
        options += [
            "--metric",
            metric,
            *(["--baseline", shown.baseline.name] if shown.baseline else []),
        ]
        command = command_to_compare(cast(Project, self._workspace.project), shown.entries, options)
        return Comparison(shown, metric, self._morphemes.scores, command=command)

    def chosen_languages(self) -> tuple[Corpus, Corpus] | None:
        """Return the corpora of the current cell's and the reference language, if on show."""
        corpora, text = {it.language: it for it in self.source.corpora}, self.grid.subject
        languages = [it.language for it in (text, self.shown.reference) if it and it.language]
        found = [corpora[it] for it in languages if it in corpora]
        return (found[0], found[1]) if self.isVisible() and found[1:] else None

    def _declare(self) -> list[QAction]:
        commands, grid = self._state.commands, self.grid
        of_rows = rows.RowCommands(self._state, grid, self.source).actions
        one: dict[str, Any] = {"enabled": lambda: len(grid.selected) == 1 and grid.isVisible()}
        of_rows += commands.add("rows", Command("Use as the &Baseline", self._use_baseline, **one))
        sorts = {None: "&Age", "name": "&Name", "size": "&Size", "column": "This &Column"}
        of_table = commands.add(
            "table",
            one_of(
                "S&ort By",
                sorts,
                lambda: "column" if isinstance(self._sorting, int) else self._sorting,
                self._sort,
            ),
            one_of(
                "&Group By", {it: it for it in rows.GROUPINGS}, lambda: self._grouping, self._group
            ),
            Command(
                "Choose Co&lumns…", self._choose_columns, enabled=lambda: self.source.all_texts
            ),
            Command(
                "Use as the Reference Language", self._use_reference, enabled=self.chosen_languages
            ),
            Command("Score &Morphemes…", self._choose_gold, tip="Compare cuts with a gold file."),
        )
        commands.add("go to", go_to("&Results Table", grid, "Ctrl+Shift+M"))
        for each in of_rows:
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        grid.addActions([*of_rows, *of_table])
        grid.copy = self.handing.copy.trigger
        return [*of_rows, *of_table]

    def _lay_out(self, actions: list[QAction]) -> None:
        commands, handing = self._state.commands, self.handing
        choices: list[Part] = []
        for box in (self.source.test_on, self.metric_box, self.baseline):
            choices += [label(box.accessibleName(), "muted"), box]
        adding = (
            icon_button(commands["train/Sweep…"], "playlist-plus"),
            icon_button(commands["files/Import a Tokenizer…"], "cloud-download-outline"),
            icon_button(handing.report, "file-chart-outline", "primary"),
        )
        top = row(*choices, self.filter, *adding, stretch=[0, 4, 0, 3, 0, 5, 2])
        links = (
            icon_button(handing.copy, "content-copy", "link"),
            icon_button(handing.table, "download", "link"),
            menu_button("⋯", actions, "Sort, group, tag and more."),
        )
        foot = row(
            self.note,
            self.source.measurement,
            JobStatus(handing.worker),
            *links,
            stretch=[1],
            spacing=10,
        )
        saving = holding(row(handing.width, icon_button(handing.figure, "download", "link")))
        self.pages.setCornerWidget(saving)
        inspecting = QPushButton("Inspect")
        inspecting.clicked.connect(commands["workspaces/Inspect"].trigger)
        buttons = row(inspecting, button(commands["files/Export…"]), STRETCH)
        main = _split(
            Qt.Orientation.Vertical,
            {_card(self.grid, self.verdict, foot): 390, _card(self.pages): 240},
        )
        body = _split(
            Qt.Orientation.Horizontal, {main: 930, _card(Scrolling(self.detail), buttons): 250}
        )
        self.setLayout(column(top, body, stretch=[0, 1]))

    def _saved(self) -> dict[str, Any]:
        baseline = self.baseline.currentData() or self._wanted.get("baseline")
        chosen = {
            "metric": self._wanted.get("metric") or self.metric_box.currentData(),
            "baseline": baseline,
        }
        return self.source.saved() | chosen | {"grouping": self._grouping}

    def _restore(self, saved: dict[str, Any]) -> None:
        # The lists are filled only once the rows are.
        self._wanted = {key: saved[key] for key in ("metric", "baseline")}
        self._grouping = (
            saved["grouping"] if saved["grouping"] in rows.GROUPINGS else self._grouping
        )
        self.source.restore(saved)

    def _choice(self) -> Choice:
        text = self.grid.subject or next(iter(self.shown.texts), None)
        return Choice(self.shown, self.grid.selected, text, self.metric_box.currentData())

    def _show(self) -> None:
        results = self.source.results
        by_key = {_key_of(it): it for it in results.entries}
        refill(
            self.metric_box,
            {key: it.label for key, it in results.metrics.items()},
            "bytes_per_token",
        )
        refill(self.baseline, {key: it.name for key, it in by_key.items()})
        for name, box in {"metric": self.metric_box, "baseline": self.baseline}.items():
            if by_key and (at := box.findData(self._wanted.pop(name, None))) >= 0:
                box.setCurrentIndex(at)
        metric = self.metric_box.currentData()
        results = replace(results, baseline=by_key.get(self.baseline.currentData()))
        passing = results.only(rows.filtered(results.entries, self.filter.text()))
        entries = rows.in_order(passing, metric, self._sorting, reverse=self._is_reversed)
        self.shown = results.only(
            [it for it in rows.grouped(entries, self._grouping, ()) if not isinstance(it, str)]
        )
        self.grid.empty_text = (
            _NO_TEXTS if by_key and not results.texts else "No row matches." if by_key else _NO_ROWS
        )
        self.grid.show_rows(
            self.shown, metric, rows.grouped(entries, self._grouping, self.grid.folded)
        )
        chosen = self.source.chosen
        caveat = chosen.note[:300] if isinstance(chosen, ParallelSet) else ""
        self.note.say(
            f"{views.method(self.shown, metric)} {_FLAGS} {caveat}"
            if entries and results.texts
            else ""
        )
        self._show_selection()

    def _show_selection(self) -> None:
        subject, shown = self.grid.subject, self.shown
        is_complete = all(shown.of(it, subject) for it in shown.entries)
        self.verdict.say(shown.verdict(subject) if is_complete else "")
        self.detail.show_cell(shown, self.grid.selected, subject)
        for page in self.by_tab.values():
            page.follow()
        self._state.commands.refresh()

    def _choose(self) -> None:
        """Make one selected row the selected experiment, and show how two differ."""
        workspace, selected = self._workspace, self.grid.selected
        if len(selected) == 1:
            now = workspace.selection, workspace.sized and workspace.sized.vocab_size
            if now != (selected[0].identity, selected[0].size):
                workspace.select(cast(Experiment, selected[0].identity), size=selected[0].size)
        if len(selected) == 2 and self.pages.currentIndex() == 0:
            self.pages.setCurrentWidget(self.by_tab["Settings"])
        elif len(selected) != 2 and isinstance(self.pages.currentWidget(), PairPage):
            self.pages.setCurrentIndex(0)
        self._show_selection()

    def _sort(self, by: str | int | None) -> None:
        by = max(self.grid.currentIndex().column(), 0) if by == "column" else by
        self._is_reversed, self._sorting = by == self._sorting and not self._is_reversed, by
        header = self.grid.horizontalHeader()
        header.setSortIndicatorShown(isinstance(by, int))
        if isinstance(by, int):
            header.setSortIndicator(by, Qt.SortOrder(int(self._is_reversed)))
            self.grid.select(self.grid.selected, by)
        self._show()

    def _show_all_rows(self) -> None:
        """Unfold, unfilter and unsort the rows, or another project would seem to lack some."""
        self.grid.folded.clear()
        self._sorting, self._is_reversed = None, False
        self.grid.horizontalHeader().setSortIndicatorShown(False)
        self.filter.clear()

    def _group(self, grouping: str) -> None:
        self._grouping = grouping
        self._show()

    def _use_baseline(self) -> None:
        self.baseline.setCurrentIndex(self.baseline.findData(_key_of(self.grid.selected[0])))

    def _use_reference(self) -> None:
        self.source.reference = self.grid.subject.language if self.grid.subject else None
        self.source.update()

    def _choose_columns(self) -> None:
        def submit() -> None:
            hashes = [it.sha256 for it in texts]
            self.source.hidden = (self.source.hidden | {*hashes}) - {
                *compress(hashes, ticks.ticks())
            }
            self.source.update()

        dialog, texts = dialogs.FormDialog(self, "Columns", "Show", submit), self.source.all_texts
        dialog.form.addRow(ticks := TickList())
        ticks.setAccessibleName("Columns")
        ticks.fill((it.name, it in self.shown.texts) for it in texts)
        none = Command("Untick all", partial(ticks.fill, [(it.name, False) for it in texts]))
        dialog.form.addRow(row(button(action(dialog, none), "link"), STRETCH))
        dialogs.open_once(dialog)

    def _choose_gold(self) -> None:
        mode = dialogs.FileMode.ExistingFile
        dialogs.choose_paths(self, "Words with Their Morphs", mode, self._morphemes.use)


def _key_of(entry: Entry) -> str:
    return f"{cast(Experiment, entry.identity).id}@{entry.size}"


def _card(*parts: Part) -> Card:
    card = Card()
    card.lay_out(column(*parts, stretch=[1], spacing=4))
    return card


def _split(direction: Qt.Orientation, sizes: Mapping[QWidget, int]) -> QSplitter:
    splitter = QSplitter(direction, childrenCollapsible=False)
    splitter.setObjectName(f"results {direction.name}")
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setSizes([10 * size for size in sizes.values()])
    return splitter
