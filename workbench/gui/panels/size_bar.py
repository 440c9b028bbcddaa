"""The size slider sets the vocabulary size that every view follows."""

import math
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from workbench.base.jobs import Job
from workbench.families.extension import with_savings
from workbench.gui.state.panel import Panel, State
from workbench.gui.state.workspace import Run
from workbench.gui.widgets.commands import Command, go_to
from workbench.gui.widgets.controls import Notice, button, label, place_box, tooltip
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.workers import Worker
from workbench.project.items import Experiment
from workbench.project.project import Project
from workbench.tokenizer.tokenizer import Tokenizer

_POSITIONS = 10_000


class SizeBar(Panel):
    """This panel moves the size, and keeps a size as an experiment."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._saver = Worker(self)
        tip = tooltip("Show the tokenizer as it was at this size. Nothing is retrained.")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_POSITIONS)
        self.slider.setPageStep(_POSITIONS // 10)
        self.slider.setMinimumWidth(100)
        self.size_box = place_box("Vocabulary size")
        self.size_box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.size_box.setFixedWidth(self.fontMetrics().horizontalAdvance("0,000,000") + 30)
        for control in (self.slider, self.size_box):
            control.setToolTip(tip)
            control.setAccessibleName("Vocabulary size")
        self.total = label()
        tip = "Make an experiment of this size."
        moving = partial(Command, enabled=lambda: workspace.has_sizes)
        *_, keep_size = state.commands.add(
            "size",
            moving("One Token &Fewer", lambda: self._move(-1), "Ctrl+["),
            moving("One Token &More", lambda: self._move(1), "Ctrl+]"),
            Command("&Keep This Size", self._keep, "Ctrl+Shift+K", tip, enabled=self._can_keep),
        )
        state.commands.add("go to", go_to("&Size", self.size_box, "Ctrl+G"))
        buttons = button(keep_size), button(state.commands["retrain/Retrain on All Text"])
        self.caveat = Notice("muted")
        self.caveat.setMinimumWidth(1)
        slider = row(label("Size"), self.slider, self.size_box, self.total, *buttons)
        self.lay_out(column(slider, self.caveat))

        self.slider.actionTriggered.connect(self._slide)
        self.size_box.editingFinished.connect(lambda: self.size_box.lineEdit().setModified(False))
        self.size_box.valueChanged.connect(workspace.set_size)
        workspace.history_changed.connect(self._show)
        workspace.size_changed.connect(self._show)
        self._saver.busy_changed.connect(state.commands.refresh)
        self._show()

    def _can_keep(self) -> bool:
        workspace = self._workspace
        is_new = workspace.sized is not workspace.tokenizer or isinstance(workspace.selection, Run)
        return workspace.sized is not None and is_new and not self._saver.is_busy

    def _scale(self) -> tuple[int, float]:
        """Return the plot's scale: the smallest size, and the logarithm of the largest over it."""
        least = self._workspace.tokenizer.history.min_size if self._workspace.tokenizer else 1
        return least, math.log(max(self._workspace.largest_size, least + 1) / least)

    def _size_at(self, position: int) -> int:
        least, span = self._scale()
        return round(least * math.exp(span * position / _POSITIONS))

    def _slide(self, slider_action: int) -> None:
        """Follow the slider. An arrow key moves by one token, whatever distance that is."""
        kind = QSlider.SliderAction
        step = {kind.SliderSingleStepAdd.value: 1, kind.SliderSingleStepSub.value: -1}
        if slider_action in step:
            self._move(step[slider_action])
        else:
            self._workspace.set_size(self._size_at(self.slider.sliderPosition()))
        self._show()

    def _move(self, tokens: int) -> None:
        if sized := self._workspace.sized:
            self._workspace.set_size(sized.vocab_size + tokens)

    def _show(self) -> None:
        tokenizer, sized = self._workspace.tokenizer, self._workspace.sized
        for control in (self.slider, self.size_box):
            control.setEnabled(self._workspace.has_sizes)
        self.total.setText(f"of {self._workspace.largest_size:,}" if tokenizer else "")
        # What a run reports stays while the slider moves, so that the bar keeps its height.
        self.caveat.say(_report(tokenizer) or (sized.history.notice if sized else ""))
        least, span = self._scale()
        size = sized.vocab_size if sized else 0
        with QSignalBlocker(self.slider), QSignalBlocker(self.size_box):
            self.slider.setValue(round(_POSITIONS * math.log(max(size, 1) / least) / span))
            # Setting them again would wipe a number that is being typed.
            limits = (least, self._workspace.largest_size) if tokenizer else (0, 0)
            if limits != (self.size_box.minimum(), self.size_box.maximum()):
                self.size_box.setRange(*limits)
            is_typing = self.size_box.hasFocus() and self.size_box.lineEdit().isModified()
            if size != self.size_box.value() and not is_typing:
                self.size_box.setValue(size)

    def _keep(self) -> None:
        workspace, runs = self._workspace, self._state.runs
        project, selection, sized = workspace.project, workspace.selection, workspace.sized
        if not (project and selection and sized):
            return
        source = workspace.selection_name

        def job(project: Project) -> Job[tuple[Experiment, Tokenizer]]:
            # Unless it must be measured first, not even quitting cancels the write.
            complete = with_savings((yield from project.with_figures(sized, selection.corpora)))
            name = f"{source} at {sized.vocab_size:,}"
            return project.store_all({name: complete})[0], complete

        def show(kept: Experiment, complete: Tokenizer) -> None:
            if isinstance(selection, Run) and selection in runs.unsaved:
                runs.unsaved.remove(selection)
            if workspace.project is project:
                workspace.remarked.emit(f"Kept as “{kept.name}”.")
                if workspace.selection == selection and selection is not runs.current:
                    workspace.show(kept, complete)

        workspace.change(job, lambda result: show(*result), worker=self._saver)


def _report(tokenizer: Tokenizer | None) -> str:
    if not (tokenizer and (record := tokenizer.record)):
        return ""
    stop = record.shortfall if record.was_stopped else None
    return " ".join(filter(None, (stop, tokenizer.origin, record.flattery)))
