"""The timeline: lanes under a ruler. Drag to scrub, and turn the wheel to zoom."""

import math

from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from kibitz.app.layers.lane import Lane, Strip
from kibitz.app.layers.marks import faded
from kibitz.app.session.labeller import Labeller
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.side_reader import SideReader
from kibitz.app.widgets import theme
from kibitz.app.window.timeline import gestures
from kibitz.app.window.timeline.lanes import Lanes
from kibitz.app.window.timeline.thumbnail import Thumbnail
from kibitz.core.clock import clock

GUTTER, RULER, GAP, MARGIN = 82, 18, 3, 12
REACH = 4
MIN_SPAN_S = 2.0
RULER_STEPS_S = (0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 14400)


class Timeline(QWidget):
    def __init__(
        self, playhead: Playhead, labeller: Labeller, reader: SideReader, lanes: Lanes
    ) -> None:
        super().__init__()
        self._playhead, self._labeller, self._source = playhead, labeller, lanes
        self._start_s, self._span_s = 0.0, 1.0
        self._lanes: list[Lane] = []
        self._picture: QPixmap | None = None
        """The lanes, kept so that a moving playhead repaints only itself."""
        self._gesture: gestures.Gesture | None = None
        self._mouse_s = 0.0
        self.thumbnail = Thumbnail(reader, self)
        self.setMouseTracking(True)
        playhead.recording_changed.connect(self._show_all)
        playhead.moved.connect(self._follow)
        lanes.changed.connect(self._redraw)
        self._redraw()

    def strip(self, lane: int) -> Strip:
        top = RULER + sum(each.height + GAP for each in self._lanes[:lane])
        box = QRectF(GUTTER, top, max(self.width() - GUTTER - MARGIN, 1), self._lanes[lane].height)
        return Strip(box, self._start_s, self._start_s + self._span_s)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture is None:
            self._picture = self._draw_lanes()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if self._gesture and (from_s := self._gesture.from_s) is not None:
                left, right = sorted(map(self.strip(0).x, (from_s, self._mouse_s)))
                painter.fillRect(
                    QRectF(left, RULER, right - left, self.height()), faded(theme.TEXT, 0.2)
                )
            x = self.strip(0).x(self._playhead.t)
            if self._playhead.recording and x >= GUTTER:
                painter.setPen(QColor(theme.TEXT))
                painter.drawLine(QLineF(x, RULER - 5, x, self.height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().x() >= GUTTER - REACH:
            # Some window managers keep Alt-drag for themselves, so the right button does the same.
            right = event.button() == Qt.MouseButton.RightButton
            held = Qt.KeyboardModifier.AltModifier if right else event.modifiers()
            reach_s = REACH * self._span_s / self.strip(0).box.width()
            lane, self._mouse_s = self._lane_at(event.position()), self._time_at(event)
            self._gesture = gestures.begin(
                self._playhead, self._labeller, lane, self._mouse_s, reach_s, held
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse_s = self._time_at(event)
        self.thumbnail.follow(
            self._mouse_s, self.mapToGlobal(QPoint(round(self.strip(0).x(self._mouse_s)), 0))
        )
        if self._gesture:
            self._gesture.follow(self._mouse_s)
            self.update()
        else:
            lane = self._lane_at(event.position())
            self.setToolTip(lane.tooltip if lane else "Drag to scrub. Turn the wheel to zoom.")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.finish(self._time_at(event))
            self.update()

    def leaveEvent(self, event: object) -> None:
        self.thumbnail.dismiss()

    def wheelEvent(self, event: QWheelEvent) -> None:
        anchor_s, turned = self.strip(0).t(event.position().x()), event.angleDelta()
        span_s = min(max(self._span_s / 1.3 ** (turned.y() / 120), MIN_SPAN_S), self._duration_s)
        start_s = anchor_s - (anchor_s - self._start_s) * span_s / self._span_s
        self._look_at(start_s - turned.x() / 1200 * span_s, span_s)

    @property
    def _duration_s(self) -> float:
        return max(self._playhead.recording.duration_s, 0.01) if self._playhead.recording else 1.0

    def _show_all(self) -> None:
        self._look_at(0, self._duration_s)

    def _look_at(self, start_s: float, span_s: float) -> None:
        self._start_s, self._span_s = min(max(start_s, 0), self._duration_s - span_s), span_s
        self._redraw()

    def _follow(self) -> None:
        if not 0 <= self._playhead.t - self._start_s <= self._span_s and not self._gesture:
            self._look_at(self._playhead.t - self._span_s / 4, self._span_s)
        self.update()

    def _redraw(self) -> None:
        self._lanes, self._picture = self._source.current(), None
        self.setFixedHeight(RULER + sum(lane.height + GAP for lane in self._lanes) + GAP)
        self.update()

    def _lane_at(self, point: QPointF) -> Lane | None:
        boxes = (self.strip(number).box for number in range(len(self._lanes)))
        pairs = zip(self._lanes, boxes, strict=True)
        return next((lane for lane, box in pairs if box.top() <= point.y() <= box.bottom()), None)

    def _time_at(self, event: QMouseEvent) -> float:
        return round(min(max(self.strip(0).t(event.position().x()), 0), self._duration_s), 3)

    def _draw_lanes(self) -> QPixmap:
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(QColor(theme.WINDOW))
        with QPainter(picture) as painter:
            font = self.font()
            font.setPixelSize(11)
            painter.setFont(font)
            self._draw_ruler(painter, self.strip(0))
            for number, lane in enumerate(self._lanes):
                strip = self.strip(number)
                title = QRectF(0, strip.box.top(), GUTTER - 8, lane.height)
                painter.setPen(QColor(theme.QUIET))
                painter.drawText(
                    title, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, lane.title
                )
                painter.fillRect(strip.box, QColor(theme.BASE))
                painter.save()
                painter.setClipRect(strip.box)
                lane.paint(painter, strip)
                painter.restore()
        return picture

    def _draw_ruler(self, painter: QPainter, strip: Strip) -> None:
        roomy = (step for step in RULER_STEPS_S if step / self._span_s * strip.box.width() >= 60)
        step_s = next(roomy, RULER_STEPS_S[-1])
        painter.setPen(QColor(theme.QUIET))
        for number in range(math.ceil(strip.start_s / step_s), int(strip.end_s / step_s) + 1):
            x = strip.x(number * step_s)
            painter.drawLine(QLineF(x, RULER - 4, x, RULER - 1))
            if x < self.width() - 40:
                painter.drawText(QPointF(x + 3, RULER - 6), clock(number * step_s, int(step_s < 1)))
