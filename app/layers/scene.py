"""What there is to draw at one moment, and where the frame lies on the thing being painted."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from operator import attrgetter

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from kibitz.core.geometry import Grid, Point, Rect, Regions, Size
from kibitz.core.project.events import NOOP, Event
from kibitz.core.project.proposals import UNKNOWN_ACTION
from kibitz.core.project.settings import Settings
from kibitz.models.live.shown import Shown
from kibitz.models.suggestions.advice import Advice, Ranking

LINGER_S = 1.5
"""A label stays on the canvas this long after its move."""
NEUTRAL = "#9aa4b2"


class Layer(Flag):
    GRID = auto()
    LABELS = auto()
    HEATMAP = auto()
    SUGGESTIONS = auto()
    HAND = auto()
    SHOWN = auto()
    PROPOSALS = auto()
    PANELS = auto()
    SELECTED = auto()


@dataclass(frozen=True)
class Style:
    """The user's choice of what to draw: the layers, the ranking and the heatmap's action."""

    layers: Layer = ~Layer(0)
    ranking: Ranking = field(default_factory=Ranking)
    heatmap_action: str | None = None
    """None for all actions together."""


@dataclass(frozen=True)
class Scene:
    """Everything that the layers need to paint one moment."""

    t: float
    settings: Settings
    regions: Regions
    events: Sequence[Event] = ()
    advice: Advice | None = None
    lead_s: float | None = None
    """The run's lead. With one, a label shows ahead of its move, beside the suggestion for it."""
    style: Style = field(default_factory=Style)
    shown: Sequence[Shown] = ()
    proposals: Sequence[Event] = ()
    plugin_layers: Sequence["PaintLayer"] = ()
    """Plug-in panels' layers. Only the GUI thread may paint them."""

    @property
    def grid(self) -> Grid:
        return self.advice.prediction.grid if self.advice else self.settings.grid

    @property
    def visible_events(self) -> Sequence[Event]:
        ahead_s = self.lead_s + 0.4 if self.lead_s is not None else 0.0
        time = attrgetter("t")
        first = bisect_left(self.events, self.t - LINGER_S, key=time)
        return self.events[first : bisect_right(self.events, self.t + ahead_s + 1e-3, key=time)]

    def colour(self, action_id: str) -> QColor:
        return colour_of(self.settings, action_id)


def name_of(action_id: str) -> str:
    return {NOOP: "NOOP", UNKNOWN_ACTION: "unknown"}.get(action_id, action_id)


def colour_of(settings: Settings, action_id: str) -> QColor:
    return QColor(next((a.colour for a in settings.actions if a.id == action_id), NEUTRAL))


@dataclass(frozen=True)
class Viewport:
    """The map from a frame's pixels to the painter's own units. Lines and text are not scaled."""

    scale: float = 1.0
    origin: QPointF = field(default_factory=QPointF)

    @classmethod
    def fitting(cls, frame: Size, room: QSizeF, zoom: float = 1.0) -> "Viewport":
        scale = max(min(room.width() / frame[0], room.height() / frame[1]), 1e-3) * zoom
        spare = room - QSizeF(*frame) * scale
        return cls(scale, QPointF(spare.width() / 2, spare.height() / 2))

    def point(self, point_px: Point) -> QPointF:
        return self.origin + QPointF(*point_px) * self.scale

    def rect(self, rect: Rect) -> QRectF:
        return QRectF(self.point((rect.x, rect.y)), QSizeF(rect.width, rect.height) * self.scale)

    def frame(self, size: Size) -> QRectF:
        return QRectF(self.origin, QSizeF(*size) * self.scale)

    def to_pixels(self, point: QPointF) -> Point:
        moved = (point - self.origin) / self.scale
        return moved.x(), moved.y()


PaintLayer = Callable[[QPainter, Viewport, Scene], None]
