"""Proposals from frames as they come off the screen."""

from collections import deque

import numpy as np

from kibitz.core.arrays import Ints, Pixels
from kibitz.core.geometry import Regions
from kibitz.core.media.state import TICK_S, view_of
from kibitz.core.project.proposals import LIKELY, Proposal
from kibitz.models.spotter import changes, naming
from kibitz.models.spotter.spotting import Peak, Spotter, peaks_at

DELAY_TICKS = int(changes.OFFSETS[-1])


class LiveSpotter:
    """A spotter of moves in frames as they come off the screen.

    It cannot wait to see if a stronger peak follows, so a move's first likely one stands.
    """

    def __init__(self, spotter: Spotter) -> None:
        self.spotter = spotter
        self._boards: deque[tuple[float, Pixels]] = deque(maxlen=int(np.ptp(changes.OFFSETS)) + 1)
        self._reported: deque[Peak] = deque(maxlen=8)
        self._tick = 0

    def look(self, t: float, pixels: Pixels, regions: Regions) -> list[Proposal]:
        """Return the moves of a little over a second ago. It looks once a tick, as on a video."""
        if self._boards and t - self._boards[-1][0] < 0.75 * TICK_S:
            return []
        self._boards.append((t, view_of(pixels, regions).board))
        self._tick += 1
        if len(self._boards) <= DELAY_TICKS + 1:
            return []
        spotter, found = self.spotter, []
        clip = [changes.small(board) for board in self._at(changes.OFFSETS)]
        logits = next(spotter.locator.read([changes.changes_of(clip)]))
        for peak in peaks_at(self._tick, logits, spotter.sides):
            is_likely = spotter.calibration.chance(peak.logit) >= LIKELY
            if is_likely and not any(map(peak.is_near, self._reported)):
                self._reported.append(peak)
                then_s, boards = self._boards[-1 - DELAY_TICKS][0], self._at(naming.OFFSETS)
                found.append(spotter.proposal(peak, then_s, boards, regions.board))
        return found

    def _at(self, offsets: Ints) -> list[Pixels]:
        numbers = (len(self._boards) - 1 - DELAY_TICKS + offsets).clip(0)
        return [self._boards[number][1] for number in numbers.tolist()]
