"""Advice from frames as they come off the screen."""

from collections import deque
from typing import TYPE_CHECKING

from kibitz.core.arrays import Pixels
from kibitz.core.media.state import PAST_S, State, View, view_of
from kibitz.core.project.geometry import Regions
from kibitz.models.policy.timing import Announcement, Gate
from kibitz.models.workflows.advice import Advice

if TYPE_CHECKING:
    from kibitz.models.policy.policy import Policy

PAST_TOLERANCE_S = 0.2


class LiveAdviser:
    def __init__(self, policy: "Policy", threshold: float) -> None:
        self._policy = policy
        self._showing = Announcement(Gate(threshold))
        self._recent: deque[tuple[float, View]] = deque()

    def state(self, t: float, pixels: Pixels, regions: Regions) -> State:
        """Its past is the frame nearest to `PAST_S` ago, however unevenly the frames came."""
        now = view_of(pixels, regions)
        while self._recent and self._recent[0][0] < t - PAST_S - PAST_TOLERANCE_S:
            self._recent.popleft()
        self._recent.append((t, now))
        then, past = min(self._recent, key=lambda each: abs(t - PAST_S - each[0]))
        return State(t, now, past if abs(t - PAST_S - then) <= PAST_TOLERANCE_S else now)

    def advise(self, t: float, pixels: Pixels, regions: Regions) -> tuple[Advice, bool]:
        """Also whether the picture is familiar. If it is not, nothing goes on show."""
        state = self.state(t, pixels, regions)
        prediction = self._policy.predict(state)
        familiar = all(
            self._policy.familiarity.knows(view.board) for view in (state.now, state.past)
        )
        idle = Announcement(Gate(self._showing.gate.threshold))
        self._showing = self._showing.after(prediction) if familiar else idle
        return Advice(prediction, regions, self._showing.move, self._showing.gate.since_s), familiar
