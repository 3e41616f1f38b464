"""A proposal: a move that was spotted, offered as a label. It is no event until it is accepted."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from kibitz.core.geometry import Rect
from kibitz.core.project.events import Event

UNKNOWN_ACTION = "__UNKNOWN__"
LIKELY = 0.5
"""Below this confidence, a proposal is only a possible miss, and is offered last."""
SAME_TIME_S, CLICK_ERROR = 0.7, 0.12
AT_ONCE_S = 0.15
"""Two cards that are played further apart than this are two moves."""


@dataclass(frozen=True)
class Proposal:
    event: Event
    confidence: float
    rejected: bool = False

    @property
    def is_likely(self) -> bool:
        return self.confidence >= LIKELY and not self.rejected


def not_among(
    proposals: Iterable[Proposal], events: Sequence[Event], board: Rect
) -> list[Proposal]:
    """Return the proposals that are none of these events, which must be in time order."""

    def is_same(found: Event, event: Event) -> bool:
        if not event.is_move:
            return False
        is_same_side, gap_s = event.side is found.side, abs(event.t - found.t)
        if is_same_side and event.action_id == found.action_id:
            return True
        if not (event.point_px and found.point_px):
            return is_same_side and gap_s < AT_ONCE_S
        # Only a person's label may be late. Otherwise another card there is another move.
        is_in_time = gap_s < AT_ONCE_S or not event.was_proposed
        apart = math.dist(board.to_unit(event.point_px), board.to_unit(found.point_px))
        return is_in_time and apart < CLICK_ERROR and (is_same_side or gap_s < 2 * AT_ONCE_S)

    def is_new(found: Event) -> bool:
        first = bisect_left(events, found.t - SAME_TIME_S, key=attrgetter("t"))
        last = bisect_right(events, found.t + SAME_TIME_S, key=attrgetter("t"))
        return not any(is_same(found, event) for event in events[first:last])

    return [proposal for proposal in proposals if is_new(proposal.event)]
