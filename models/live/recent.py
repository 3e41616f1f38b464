"""States from frames as they come off the screen."""

from collections import deque

from kibitz.core.arrays import Pixels
from kibitz.core.geometry import Regions
from kibitz.core.media.state import PAST_S, State, View, view_of

PAST_TOLERANCE_S = 0.2


class RecentViews:
    """The screen's latest views, kept to give each state its past frame."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, View]] = deque()

    def state(self, t: float, pixels: Pixels, regions: Regions) -> State:
        """Return the state at a new frame.

        Its past is the frame nearest to `PAST_S` ago, however unevenly the frames came.
        """
        now = view_of(pixels, regions)
        while self._recent and self._recent[0][0] < t - PAST_S - PAST_TOLERANCE_S:
            self._recent.popleft()
        self._recent.append((t, now))
        then, past = min(self._recent, key=lambda each: abs(t - PAST_S - each[0]))
        return State(t, now, past if abs(t - PAST_S - then) <= PAST_TOLERANCE_S else now)
