"""Each side's formations over time, with a playhead to drag."""

from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from kibitz.app.panels.api import Strip, faded, theme
from kibitz.app.plugins.formation.drawing import paint_intervals
from kibitz.models.analyses.formation.workflow import Analysis


class Scrubber(QWidget):
    """A strip of each side's formations over time, with a playhead to drag."""

    dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(36)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Each side's formation over time. Drag to move the playhead.")
        self._analysis: Analysis | None = None
        self._t: float | None = None

    def show_analysis(self, analysis: Analysis, t: float | None = None) -> None:
        """Show the formation intervals; with `t`, also the playhead and the window round it."""
        self._analysis, self._t = analysis, t
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._analysis is None:
            return
        strip = self._strip(self._analysis)
        with QPainter(self) as painter:
            painter.fillRect(strip.box, QColor(theme.BASE))
            paint_intervals(painter, strip, self._analysis.formations)
            if self._t is not None:
                window = strip.span(self._analysis.window_round(self._t))
                painter.fillRect(window, faded(theme.TEXT, 0.16))
                painter.setPen(QPen(QColor(theme.TEXT), 2))
                painter.drawLine(QLineF(strip.x(self._t), 0, strip.x(self._t), self.height()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._analysis:
            x = min(max(event.position().x(), 0), self.width())
            self.dragged.emit(self._strip(self._analysis).t(x))

    mouseMoveEvent = mousePressEvent  # noqa: N815

    def _strip(self, analysis: Analysis) -> Strip:
        start_s, end_s = analysis.positions.span_s
        return Strip(QRectF(self.rect()), start_s, end_s if end_s > start_s else start_s + 1)
