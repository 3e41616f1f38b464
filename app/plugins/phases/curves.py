"""Features over time, one above another, on bands of their phases' colours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import faded, make_plot, theme, widgets
from kibitz.app.plugins.phases.painting import phase_colour
from kibitz.core.arrays import Floats
from kibitz.models.analyses.phases.workflow import PhaseResult

CURVE_PX = 38
MAX_CURVES = 24
MAX_POINTS = 4000
MAX_BANDS = 3000
RIBBON = 0.3
"""The height of the solid strip of colours. A curve's is 1."""


class FeatureCurves(QWidget):
    """A plot of as many features as there is room for, the best at telling phases apart first."""

    clicked = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.plot = make_plot()
        self.plot.hideAxis("left")
        self.plot.scene().sigMouseClicked.connect(self._click)
        self._playhead = pyqtgraph.InfiniteLine(pen=pyqtgraph.mkPen(theme.TEXT, width=2))
        self._playhead.setZValue(1)
        self._count = 1
        self.setLayout(widgets.column(self.plot))
        self.setMinimumSize(200, 130)

    def draw(self, result: PhaseResult, sources: Sequence[str]) -> None:
        """Draw the features and phases of the sources, which are laid end to end."""
        self.plot.clear()
        features, shown = result.features, list(result.distinctive[:MAX_CURVES])
        self._count = len(shown)
        parts = [part for part in features.parts if part.name in sources]
        ends = {part.name: part.edges[-1] for part in parts}
        offsets = dict(zip(ends, np.cumsum([0, *ends.values()]).tolist(), strict=False))
        left, right = parts[0].edges[0], sum(ends.values())
        self._draw_bands(result, offsets)
        # A row of NaN after each part breaks the curves there.
        times = np.concatenate([part.edges + offsets[part.name] for part in parts])
        gap = np.full((1, len(shown)), np.nan)
        heights = _heights(
            result, shown, np.concatenate([np.r_[p.values[:, shown], gap] for p in parts])
        )
        step = len(times) // MAX_POINTS + 1
        for place, column in enumerate(shown):
            colour = theme.ACCENT if features.decisions[column] else theme.TEXT
            xs, ys = _outline(times, heights[:, place] - place - 1, step)
            self.plot.plot(xs, ys, pen=faded(colour, 0.85), connect="finite", antialias=step == 1)
            self._write(features.names[column], left, -place + 0.06, colour)
        if len(offsets) > 1:
            for offset in offsets.values():
                self.plot.addItem(pyqtgraph.InfiniteLine(offset, pen=theme.TEXT))
        self.plot.addItem(self._playhead, ignoreBounds=True)
        self.show_playhead(None)
        unit = "seconds" if features.in_seconds else "rows"
        self.plot.setLabel("bottom", unit, color=theme.QUIET)
        self.plot.setXRange(left, right, padding=0)
        self._fit_height()

    def show_playhead(self, t: float | None) -> None:
        self._playhead.setVisible(t is not None)
        self._playhead.setValue(t or 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        room = max((self.height() - 50) // CURVE_PX, 1)
        self.plot.setYRange(-min(room, self._count), RIBBON, padding=0)

    def _draw_bands(self, result: PhaseResult, offsets: dict[str, float]) -> None:
        here = [each for each in result.segments if each.source in offsets]
        # K-means can give more segments than there are pixels; the longest stand for them.
        here = sorted(here, key=lambda each: each.start - each.end)[:MAX_BANDS]
        for phase in {each.phase for each in here}:
            visits = [each for each in here if each.phase == phase]
            sides = {
                "x0": [each.start_t + offsets[each.source] for each in visits],
                "x1": [each.end_t + offsets[each.source] for each in visits],
            }
            for bottom, top, alpha in ((-self._count, 0, 0.2), (0, RIBBON, 1)):
                brush = faded(phase_colour(phase), alpha)
                self.plot.addItem(
                    pyqtgraph.BarGraphItem(**sides, y0=bottom, y1=top, brush=brush, pen=(0,) * 4)
                )

    def _write(self, text: str, x: float, y: float, colour: str) -> None:
        item = pyqtgraph.TextItem(text, faded(colour, 0.75), anchor=(0, 0.1))
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        item.setFont(font)
        item.setPos(x, y)
        self.plot.addItem(item, ignoreBounds=True)

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.plot.getViewBox().mapSceneToView(event.scenePos()).x())


def _heights(result: PhaseResult, columns: list[int], values: Floats) -> Floats:
    """Return values as curve heights, on one scale for all sources, leaving room for a title."""
    scale, known = result.fit.assigner.scale, result.features.values[:, columns]
    low = np.maximum(np.nanmin(known, axis=0), scale.low[columns])
    high = np.minimum(np.nanmax(known, axis=0), scale.high[columns])
    return np.asarray(0.04 + 0.6 * (values.clip(low, high) - low) / (high - low))


def _outline(times: Floats, values: Floats, step: int) -> tuple[Floats, Floats]:
    """Return the least and the most of every `step` rows, which is all that a screen can show."""
    if step == 1:
        return times, values
    starts = np.arange(0, len(times), step)
    extremes = [np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
    return times[starts].repeat(2), np.column_stack(extremes).ravel()
