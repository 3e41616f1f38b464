"""An event: one labelled move."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from kibitz.core.project.geometry import Point

NOOP = "__NOOP__"
NO_PLACE = -1.0


class Side(StrEnum):
    OWN = "own"
    OPPONENT = "opponent"


@dataclass(frozen=True)
class Event:
    t: float
    """The release, in seconds from the first frame."""
    action_id: str
    x: float = NO_PLACE
    y: float = NO_PLACE
    side: Side = Side.OWN
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """Keys that Kibitz does not know. They survive every edit."""

    @property
    def is_move(self) -> bool:
        return self.action_id != NOOP

    @property
    def is_own_move(self) -> bool:
        return self.is_move and self.side is Side.OWN

    @property
    def point_px(self) -> Point | None:
        placed = self.is_move and (self.x, self.y) != (NO_PLACE, NO_PLACE)
        return (self.x, self.y) if placed else None
