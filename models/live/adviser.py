"""Advice from frames as they come off the screen."""

from typing import TYPE_CHECKING

from kibitz.core.arrays import Pixels
from kibitz.core.project.geometry import Regions
from kibitz.models.live.recent import RecentViews
from kibitz.models.policy.timing import Announcement, Gate
from kibitz.models.workflows.advice import Advice

if TYPE_CHECKING:
    from kibitz.models.policy.policy import Policy


class LiveAdviser:
    def __init__(self, policy: "Policy", threshold: float) -> None:
        self._policy = policy
        self._showing = Announcement(Gate(threshold))
        self._recent = RecentViews()

    def advise(self, t: float, pixels: Pixels, regions: Regions) -> tuple[Advice, bool]:
        """Also whether the picture is familiar. If it is not, nothing goes on show."""
        state = self._recent.state(t, pixels, regions)
        prediction = self._policy.predict(state)
        familiar = all(
            self._policy.familiarity.knows(view.board) for view in (state.now, state.past)
        )
        idle = Announcement(Gate(self._showing.gate.threshold))
        self._showing = self._showing.after(prediction) if familiar else idle
        return Advice(prediction, regions, self._showing.move, self._showing.gate.since_s), familiar
