"""The size plot draws a metric against vocabulary size, for training and held-out text."""

from dataclasses import replace

from workbench.analysis.metrics.curves import CURVES, SIZE_TITLE, Curve, Points
from workbench.gui.state.curves import CurveSource
from workbench.gui.state.panel import Panel, State, saved_choice
from workbench.gui.widgets.charts.size_canvas import SizeCanvas
from workbench.gui.widgets.charts.view import savable_chart
from workbench.gui.widgets.commands import on_off, one_of
from workbench.gui.widgets.controls import OneLine, combo, heading, tooltip
from workbench.gui.widgets.layouts import STRETCH, column, row
from workbench.gui.widgets.saving import Savable, offer_saving, save_button
from workbench.gui.widgets.workers import JobStatus
from workbench.reports.chart import Lines, Series
from workbench.reports.flags import explained, flagged
from workbench.text.batches import HELD_OUT, TRAINING
from workbench.tokenizer.record import TrainingRecord

_SIDE_NAMES = {TRAINING: "training", HELD_OUT: "held out"}
_LEGEND = {TRAINING: "Training text", HELD_OUT: "Held-out text"}


class SizePlot(Panel):
    """This panel draws the curves, with a marker that shows and moves the size."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self.source = CurveSource(self, workspace)
        self._points: dict[int, Points] = {}
        self._plain: Points | None = None
        self.measure = combo({name: curve.label for name, curve in CURVES.items()}, "Metric")
        tip = "Show the plot. Without it, the text has more room."
        figures, box = dict(enumerate(curve.label for curve in CURVES.values())), self.measure
        state.commands.add(
            "display",
            on_off("&Plot", self.setVisible, "Ctrl+Shift+P", tip, True),
            one_of("Plotted &Metric", figures, box.currentIndex, box.setCurrentIndex),
        )
        state.saved["plotted_figure"] = saved_choice(self.measure)
        self.readout = OneLine("muted")
        self.plot = SizeCanvas()
        self.plot.setAccessibleName("Plot against vocabulary size")
        self.plot.setMinimumHeight(150)
        status = JobStatus(self.source.worker)
        self._save = save_button(self)
        controls = status, self.readout, self.measure, self._save
        self.lay_out(column(row(heading("Vocabulary size"), STRETCH, *controls), self.plot))

        self.measure.currentIndexChanged.connect(self._draw)
        self.plot.size_chosen.connect(self._choose)
        self.plot.hovered.connect(self._show_readout)
        self.source.changed.connect(self._draw)
        workspace.selection_changed.connect(self.readout.clear)
        workspace.history_changed.connect(self._draw)
        workspace.size_changed.connect(self._mark)
        offer_saving(self)
        self._draw()

    def savable(self) -> Savable:
        """Return the curves with all their points as something to save."""
        sized = self._workspace.sized
        flag = self._record.flag(sized.vocab_size) if self._record and sized else ""
        note = f"{self._workspace.selection_name} {explained(flag)}".strip()
        return savable_chart(replace(self.plot.chart, note=note))

    @property
    def _curve(self) -> Curve:
        return CURVES[self.measure.currentData()]

    @property
    def _record(self) -> TrainingRecord | None:
        return self.source.tokenizer.record if self.source.tokenizer else None

    def _series(self, side: int, record: TrainingRecord) -> Series:
        name = self.source.text_name or _LEGEND[side]
        name += f" ({record.held_out_share:.1%})" if side == HELD_OUT else ""
        is_judged = side == record.judged_side
        return Series(
            name, *self._points[side], int(not is_judged), "solid" if is_judged else "dashed"
        )

    def _draw(self) -> None:
        tokenizer, record, curve = self.source.tokenizer, self._record, self._curve
        measured = {side: tokenizer and curve.points(tokenizer, side) for side in _LEGEND}
        self._points = {side: points for side, points in measured.items() if points}
        series = [self._series(side, record) for side in self._points] if record else []
        self._plain = (
            curve.plain_points(tokenizer, record.judged_side) if tokenizer and record else None
        )
        series += [Series("Plain BPE", *self._plain, 2, "dashed")] if self._plain else []
        axes = "xy" if curve.logarithmic else "x"
        chart = Lines(f"{curve.label} by size", SIZE_TITLE, curve.label, series, axes)
        history = tokenizer.history if tokenizer and record else None
        end = max([self._workspace.largest_size, *(it.x[-1] for it in series)])
        self.plot.show_curves(chart, (history.min_size, history.max_size) if history else None, end)
        self.plot.notice.say("" if series else self._why_empty())
        self.measure.setToolTip(tooltip(curve.description))
        self._save.setEnabled(bool(series))
        self._mark()

    def _why_empty(self) -> str:
        if self.source.tokenizer is None:
            if self._state.runs.current and self._workspace.kernels.is_busy:
                return "The run starts when the engine is ready: within a minute at a first launch."
            return self._workspace.invitation("Press Train (F5) to see what each size gains.")
        if self._record is None:
            return self.source.notice
        return "There is no such metric for this tokenizer and text. Choose another above."

    def _choose(self, size: int) -> None:
        self._workspace.set_size(size)
        # A marker that is dragged past the last size must return to it.
        self._mark()

    def _mark(self) -> None:
        if (record := self._record) and (sized := self._workspace.sized):
            self.plot.mark(
                sized.vocab_size, self._values_at(sized.vocab_size, [record.judged_side])
            )

    def _show_readout(self, size: int | None) -> None:
        self.readout.setText(self._values_at(size, list(_SIDE_NAMES)) if size else "")

    def _values_at(self, size: int, sides: list[int]) -> str:
        figures = [
            text if self.source.text_name else f"{text} {_SIDE_NAMES[side]}"
            for side in sides
            if side in self._points and (text := self._curve.text_at(self._points[side], size))
        ]
        if self._plain and (text := self._curve.text_at(self._plain, size)):
            figures.append(f"{text} plain")
        flag = self._record.flag(size) if self._record and figures and self._curve.is_cost else ""
        return f"Size {size:,}: {flagged(', '.join(figures), flag)}".removesuffix(": ")
