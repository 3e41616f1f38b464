"""A lane of the timeline, and the strip that it is painted on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from kibitz.core.project.coverage import Span, subtract, union
from kibitz.core.project.events import Side


@dataclass(frozen=True)
class Strip:
    """A lane's place on the timeline, and the stretch of time that it shows."""

    box: QRectF
    start_s: float
    end_s: float

    def x(self, t: float) -> float:
        return self.box.left() + (t - self.start_s) / (self.end_s - self.start_s) * self.box.width()

    def t(self, x: float) -> float:
        return self.start_s + (x - self.box.left()) / self.box.width() * (self.end_s - self.start_s)

    def span(self, span: Span) -> QRectF:
        left = self.x(span[0])
        return QRectF(left, self.box.top(), max(self.x(span[1]) - left, 2), self.box.height())

    def ticks(
        self, painter: QPainter, times_s: Iterable[float], colour: QColor | str, inset: float = 2
    ) -> None:
        """Paint a tick at each time. Thousands cost no more than the pixel columns they land on."""
        times = np.fromiter(times_s, float)
        shown = times[(times >= self.start_s) & (times <= self.end_s)]
        xs = np.interp(shown, (self.start_s, self.end_s), (self.box.left(), self.box.right()))
        top, bottom = self.box.top() + inset, self.box.bottom() - inset
        painter.setPen(QPen(QColor(colour), 3))
        painter.drawLines(
            [QLineF(x, top + 1, x, bottom - 1) for x in np.unique(xs.round()).tolist()]
        )


@dataclass(frozen=True)
class Lane:
    """A row of the timeline: its title, how to paint it, and what can be marked on it."""

    title: str
    tooltip: str
    paint: Callable[[QPainter, Strip], None]
    height: int = 18
    side: Side | None = None
    """The side whose events it shows, if any."""
    spans: Callable[[], Sequence[Span]] | None = None
    set_spans: Callable[[Sequence[Span]], object] | None = None
    """Saves the spans, in a lane where the user can mark, trim and clear them."""
    mark_span: Callable[[Span, bool], object] | None = None
    """In place of `set_spans`: gets only the span that was marked (True) or cleared (False)."""

    @property
    def is_markable(self) -> bool:
        return bool(self.spans and (self.set_spans or self.mark_span))

    def mark(self, span: Span, is_on: bool) -> None:
        if self.mark_span:
            self.mark_span(span, is_on)
        elif self.spans and self.set_spans:
            spans = self.spans()
            self.set_spans(union([*spans, span]) if is_on else subtract(spans, [span]))
