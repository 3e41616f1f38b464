"""The decision graph, and the clusters' sizes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from kibitz.app.panels.api import faded, make_plot, theme, widgets
from kibitz.app.plugins.formation.drawing import cluster_colour
from kibitz.models.analyses.formation.shape import Shape

MOST_POINTS, PICKABLE_POINTS = 1200, 200
"""How many points are drawn, and how many can be clicked. The rest lie flat on the axis."""


class ShapePlots(QWidget):
    picked = Signal(int)
    """A point was clicked on the decision graph."""

    def __init__(self) -> None:
        super().__init__()
        self.graph, self._sizes = make_plot("density ρ", "distance δ"), make_plot("core and halo")
        self.graph.setToolTip("Click a point to make it a centre, or to stop it being one")
        self._rest = pyqtgraph.ScatterPlotItem(pen=None, size=3, brush=faded(theme.QUIET, 0.6))
        self._likely = pyqtgraph.ScatterPlotItem(pen=None, size=7, brush=faded(theme.QUIET, 0.8))
        self._peaks = pyqtgraph.ScatterPlotItem(pen=theme.TEXT, size=11)
        for each in (self._rest, self._likely, self._peaks):
            self.graph.addItem(each)
        for each in (self._likely, self._peaks):
            each.sigClicked.connect(self._clicked)
        for plot in (self.graph, self._sizes):
            plot.setMinimumSize(110, 120)
            plot.plotItem.layout.setContentsMargins(1, 8, 6, 1)  # room for the last ticks
        self.box = widgets.row(self.graph, self._sizes)
        self.box.setStretch(0, 3)
        self.box.setStretch(1, 2)
        self.setLayout(self.box)

    def stack(self, *, upright: bool) -> None:
        ways = QBoxLayout.Direction
        self.box.setDirection(ways.TopToBottom if upright else ways.LeftToRight)

    def show_shape(self, shape: Shape | None) -> None:
        for each in (self._rest, self._likely, self._peaks, self._sizes):
            each.clear()
        if shape is None:
            return
        graph, peaks = shape.graph, [each.peak for each in shape.clusters]
        colours = [cluster_colour(number) for number in range(len(peaks))]
        likely, rest = np.split(np.argsort(-graph.delta)[:MOST_POINTS], [PICKABLE_POINTS])
        self._rest.setData(graph.rho[rest], graph.delta[rest])
        self._likely.setData(graph.rho[likely], graph.delta[likely], data=likely)
        self._peaks.setData(graph.rho[peaks], graph.delta[peaks], data=peaks, brush=colours)
        numbers = np.arange(1, len(peaks) + 1)
        for heights, alpha in (
            ([each.size for each in shape.clusters], 0.4),
            ([each.core for each in shape.clusters], 1.0),
        ):
            brushes = [faded(colour, alpha) for colour in colours]
            bars = pyqtgraph.BarGraphItem(
                x=numbers, height=heights, width=0.75, brushes=brushes, pen=pyqtgraph.mkPen(None)
            )
            self._sizes.addItem(bars)
        self._sizes.getAxis("bottom").setTicks([[(n, str(n)) for n in numbers.tolist()]])

    def _clicked(self, _: object, points: Sequence[Any]) -> None:
        self.picked.emit(int(points[0].data()))
