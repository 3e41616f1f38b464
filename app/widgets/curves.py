"""A small line plot. pyqtgraph loads when the first one is drawn, not when the window opens."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from kibitz.app.widgets import theme
from kibitz.app.widgets.basic import column
from kibitz.app.widgets.plots import make_plot

COLOURS = (theme.ACCENT, "#e69f00", theme.GOOD)


class LinePlot(QWidget):
    def __init__(self, x_title: str, y_title: str) -> None:
        super().__init__()
        self._titles = x_title, y_title
        self.plot: Any = None
        self._layout = column()
        self.setLayout(self._layout)
        self.setFixedHeight(170)
        self.hide()

    def draw(self, xs: Sequence[float], curves: Mapping[str, Sequence[float]]) -> None:
        self.setVisible(bool(xs))
        if not xs:
            return
        if self.plot is None:
            self.plot = self._make_plot()
        self.plot.clear()
        for (name, ys), colour in zip(curves.items(), COLOURS, strict=False):
            pen = {"color": colour, "width": 2}
            self.plot.plot(
                xs,
                ys,
                name=name,
                pen=pen,
                symbol="o",
                symbolSize=5,
                symbolBrush=colour,
                symbolPen=None,
                antialias=True,
            )

    def _make_plot(self) -> Any:
        plot = make_plot(*self._titles)
        plot.addLegend(offset=(-4, 2), labelTextColor=theme.TEXT, colCount=3)
        self._layout.addWidget(plot)
        return plot
