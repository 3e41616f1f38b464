"""An event: one labelled move."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from kibitz.core.geometry import Point, Rect

NOOP = "__NOOP__"
NO_PLACE = -1.0
BY_MOUSE = "mouse"
"""The "by" of an event that labelling by playing made."""
BY_PROPOSAL, BY_PLACING = "proposal", "proposal and click"
"""The "by" of a proposal accepted as it was, and of one that the user gave its place."""


class Side(StrEnum):
    OWN = "own"
    OPPONENT = "opponent"


@dataclass(frozen=True)
class Event:
    """One labelled move: the time of its release, its action, its target in pixels and its side."""

    t: float
    """The release, in seconds from the first frame."""
    action_id: str
    x: float = NO_PLACE
    y: float = NO_PLACE
    side: Side = Side.OWN
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """Keys that Kibitz does not know. They survive every edit."""

    @cached_property
    def line(self) -> str:
        """Return the event as a line of JSONL.

        It is cached, since every edit writes all of a recording's events again.
        """
        side = {} if self.side is Side.OWN else {"side": self.side}
        record = {"t": self.t, "x": self.x, "y": self.y, "action_id": self.action_id, **side}
        return json.dumps({**record, **self.extra}, ensure_ascii=False) + "\n"

    def on_board(self, board: Rect) -> Point | None:
        """Return its place as shares of the board; None if it has none, or it is off the board."""
        point_px = self.point_px
        return board.to_unit(point_px) if point_px and board.contains(point_px) else None

    @property
    def is_move(self) -> bool:
        return self.action_id != NOOP

    @property
    def is_own_move(self) -> bool:
        return self.is_move and self.side is Side.OWN

    @property
    def was_proposed(self) -> bool:
        """Return whether Kibitz found it, in which case it is no test of Kibitz finding moves."""
        return self.extra.get("by") in (BY_PROPOSAL, BY_PLACING, BY_MOUSE)

    @property
    def is_placed_by_user(self) -> bool:
        return self.is_own_move and bool(self.point_px) and self.extra.get("by") != BY_PROPOSAL

    def placed_at(self, x: float, y: float) -> "Event":
        """Return the event as placed by the user, so that a proposed place now counts as theirs."""
        by = {"by": BY_PLACING} if self.extra.get("by") == BY_PROPOSAL else {}
        return replace(self, x=x, y=y, extra={**self.extra, **by})

    @property
    def point_px(self) -> Point | None:
        placed = self.is_move and (self.x, self.y) != (NO_PLACE, NO_PLACE)
        return (self.x, self.y) if placed else None
