"""Proposals from frames as they come off the screen."""

from collections import deque

from kibitz.core.arrays import Pixels
from kibitz.core.media.state import TICK_S
from kibitz.core.project.geometry import Regions
from kibitz.core.project.proposals import Proposal
from kibitz.models.live.recent import RecentViews
from kibitz.models.spotter.spotting import Peak, moves_from, peaks_in
from kibitz.models.workflows.propose import proposal_of
from kibitz.models.workflows.spotter_lessons import Spotter

SETTLE_S = 0.9
"""After this long, no later frame can add to what was seen of a move."""


class LiveSpotter:
    def __init__(self, spotter: Spotter) -> None:
        self.spotter = spotter
        self._recent = RecentViews()
        self._peaks: deque[Peak] = deque()
        self._looked_s = -TICK_S

    def look(self, t: float, pixels: Pixels, regions: Regions) -> list[Proposal]:
        """The moves that have settled since the last look. It looks once a tick, as on a video."""
        if t - self._looked_s < 0.75 * TICK_S:
            return []
        since_s, self._looked_s = self._looked_s - SETTLE_S, t
        state = self._recent.state(t, pixels, regions)
        self._peaks.extend(peaks_in(self.spotter.network, [state], self.spotter.side_numbers))
        while self._peaks and self._peaks[0].t < since_s - 2 * SETTLE_S:
            self._peaks.popleft()
        moves = (move for move in moves_from(list(self._peaks)) if since_s < move.t <= t - SETTLE_S)
        return [proposal_of(move, self.spotter.action_ids, regions) for move in moves]
