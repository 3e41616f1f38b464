"""The live game's match so far, from the moves that the spotter has seen."""

import math
from collections.abc import Iterable
from operator import attrgetter

from kibitz.core.geometry import Regions
from kibitz.core.project.coverage import MAX_GAP_S
from kibitz.core.project.events import Event
from kibitz.core.project.proposals import Proposal
from kibitz.models.analyses.opponent.project_logs import Moment

MIN_MENU_S = 4.0
ECHO_S = 1.0
"""A lingering effect can be spotted twice within this time."""
OPENING_S = 5.0
"""Live, a match is taken to have begun this long before its first move."""


class LiveMatch:
    """A filter for the moves of the present match. A menu or a long silence ends a match."""

    def __init__(self) -> None:
        self._since_s = self._in_play_s = -math.inf

    def restart(self, t: float) -> None:
        self._since_s = t

    def see(self, t: float, *, in_play: bool) -> None:
        if in_play:
            if t - self._in_play_s >= MIN_MENU_S:
                self._since_s = max(self._since_s, self._in_play_s)
            self._in_play_s = t

    def moment(self, proposals: Iterable[Proposal], regions: Regions | None, t: float) -> Moment:
        """Return the present match up to `t`, from the likely proposals.

        Doubtful moves are left out: the cycle shows up those that were real.
        """
        moves = (each.event for each in proposals if each.is_likely)
        events: list[Event] = []
        for event in sorted(moves, key=attrgetter("t"))[::-1]:
            if event.t <= self._since_s or (events[-1].t if events else t) - event.t > MAX_GAP_S:
                break
            if events and _is_echo(events[-1], event):
                events.pop()
            events.append(event)
        return Moment(events[-1].t - OPENING_S if events else t, t, events[::-1], regions)


def _is_echo(later: Event, event: Event) -> bool:
    return later.t - event.t < ECHO_S and (later.side, later.action_id) == (
        event.side,
        event.action_id,
    )
