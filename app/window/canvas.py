"""The frame with its layers, and what the mouse does on it."""

import math

from PySide6.QtCore import QPointF, QSizeF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from kibitz.app.layers.board import paint_lattice
from kibitz.app.layers.marks import image_of, ring, tag
from kibitz.app.layers.scene import Layer, Viewport
from kibitz.app.layers.stack import paint_scene
from kibitz.app.session.document import Document
from kibitz.app.session.labeller import Labeller, Tool
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.proposal_reviewer import ProposalReviewer
from kibitz.app.session.scenes import Scenes
from kibitz.app.widgets import theme
from kibitz.app.window.box_drag import CURSORS, BoxDrag, edges_under
from kibitz.core.geometry import Grid, Point, Rect
from kibitz.core.project.events import Event

MAX_ZOOM = 32.0
REACH = 9
"""How near, on screen, the mouse must be to take hold of an edge or a marker."""
Button = Qt.MouseButton


class Canvas(QWidget):
    def __init__(
        self,
        document: Document,
        playhead: Playhead,
        labeller: Labeller,
        proposal_reviewer: ProposalReviewer,
        scenes: Scenes,
    ) -> None:
        super().__init__()
        self._document, self._playhead, self._labeller = document, playhead, labeller
        self._proposal_reviewer, self._scenes = proposal_reviewer, scenes
        self._zoom, self._pan = 1.0, QPointF()
        self._pressed_at = self._mouse_at = QPointF()
        self._box: BoxDrag | None = None
        self._moving: Event | None = None
        self.setMinimumSize(240, 200)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        playhead.recording_changed.connect(self.fit)
        for signal in (scenes.changed, labeller.changed, labeller.selection_changed):
            signal.connect(self.update)

    @property
    def view(self) -> Viewport:
        size = self._playhead.frame_size or (1, 1)
        fitted = Viewport.fitting(size, QSizeF(self.size()), self._zoom)
        return Viewport(fitted.scale, fitted.origin + self._pan)

    def fit(self) -> None:
        self._zoom, self._pan = 1.0, QPointF()
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about = QPointF(self.rect().center()) if about is None else about
        anchor_px = self.view.to_pixels(about)
        self._zoom = min(max(self._zoom * factor, 1.0), MAX_ZOOM)
        self._pan_by(about - self.view.point(anchor_px))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BASE))
            frame, recording, view = self._playhead.frame, self._playhead.recording, self.view
            if not (frame and (size := self._playhead.frame_size)):
                painter.setPen(QColor(theme.QUIET))
                text = recording.name if recording else "Drop a video here"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
                return
            # Zoomed far in, the user is after single pixels, so they stay sharp.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, view.scale < 4)
            painter.drawImage(view.frame(size), image_of(frame.pixels))
            if scene := self._scenes.current():
                paint_scene(painter, view, scene)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            regions, has_grid = self._playhead.regions, Layer.GRID in self._scenes.style.layers
            if has_grid and regions and not (regions.hand or self._document.project.training_moves):
                # Until then the banner asks for the grid.
                paint_lattice(
                    painter, view.rect(regions.board), self._document.project.settings.grid, 0.55
                )
            if self._labeller.tool is Tool.LABEL:
                self._paint_points(painter, view)
            else:
                self._paint_region(painter, view)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._mouse_at = event.position()
        size, point_px = self._playhead.frame_size, self._mouse_px
        if event.button() != Button.LeftButton or not (size and self._playhead.frame):
            return
        if self._labeller.tool is not Tool.LABEL:
            reach_px = REACH / self.view.scale
            self._box = BoxDrag.begin(self._region, point_px, reach_px, size)
        elif (marker := self._marker_under_mouse()) and (marker,) == self._labeller.selection:
            self._moving = marker
        else:
            self._labeller.click(point_px)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Treat a double click as a press, unless a proposal is being checked.

        Its second click would then place the next play, unseen.
        """
        if not self._proposal_reviewer.current:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._mouse_at = event.position() - self._mouse_at, event.position()
        if event.buttons() & (Button.RightButton | Button.MiddleButton):
            self._pan_by(moved)
        elif self._box or self._moving:
            self.update()
        else:
            edges = edges_under(self._region, self._mouse_px, REACH / self.view.scale)
            self.setCursor(
                CURSORS.get(edges, Qt.CursorShape.CrossCursor)
                if edges
                else Qt.CursorShape.CrossCursor
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._mouse_at = event.position()
        dragged = (self._mouse_at - self._pressed_at).manhattanLength() > 2
        box, moving, self._box, self._moving = self._box, self._moving, None, None
        if box and dragged and (rect := box.rect_at(self._mouse_px)):
            self._labeller.mark(rect)
        elif moving and dragged:
            self._labeller.move_selection(self._mouse_px)
        elif event.button() == Button.RightButton and not dragged:
            marker = self._marker_under_mouse()
            self._labeller.select([marker] if marker else [])
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.2 ** (event.angleDelta().y() / 120), event.position())

    @property
    def _mouse_px(self) -> Point:
        return self.view.to_pixels(self._mouse_at)

    @property
    def _region(self) -> Rect | None:
        regions = self._playhead.regions
        return regions.named.get(self._labeller.tool) if regions else None

    def _pan_by(self, moved: QPointF) -> None:
        """Pan the view, never so far that the frame's edge passes the canvas's."""
        size = self._playhead.frame_size or (1, 1)
        slack = (self.view.frame(size).size() - QSizeF(self.size())).expandedTo(QSizeF(0, 0)) / 2
        pan = self._pan + moved
        x = min(max(pan.x(), -slack.width()), slack.width())
        self._pan = QPointF(x, min(max(pan.y(), -slack.height()), slack.height()))
        self.update()

    def _marker_under_mouse(self) -> Event | None:
        scene, mouse_px = self._scenes.current(), self._mouse_px
        events = scene.visible_events if scene else ()
        distances = {e: math.dist(e.point_px, mouse_px) for e in events if e.point_px}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] * self.view.scale <= REACH else None

    def _paint_points(self, painter: QPainter, view: Viewport) -> None:
        white, scene = QColor("white"), self._scenes.current()
        for event in scene.visible_events if scene else ():
            if event.point_px and event in self._labeller.selection:
                ring(
                    painter,
                    self._mouse_at if self._moving else view.point(event.point_px),
                    11,
                    white,
                )
        if click := self._labeller.pending:
            centre = view.point(click.point_px)
            ring(painter, centre, 9, white)
            ring(painter, centre, 1, white)
            tag(painter, centre + QPointF(0, 25), "press its key", white, self.rect().toRectF())

    def _paint_region(self, painter: QPainter, view: Viewport) -> None:
        rect = self._box.rect_at(self._mouse_px) if self._box else self._region
        if rect is None:
            return
        box, regions, tool = view.rect(rect), self._playhead.regions, self._labeller.tool
        grid = self._document.project.settings.grid if tool is Tool.BOARD else Grid(1, 1)
        paint_lattice(
            painter, box, regions.slot_grid if regions and tool is Tool.HAND else grid, 0.55
        )
        painter.setPen(QPen(QColor(theme.ACCENT), 2))
        painter.drawRect(box)
        painter.setBrush(QColor(theme.ACCENT))
        for corner in (box.topLeft(), box.topRight(), box.bottomLeft(), box.bottomRight()):
            painter.drawEllipse(corner, 4, 4)
