"""Advice from frames as they come off the screen."""

from typing import TYPE_CHECKING

from kibitz.core.arrays import Pixels
from kibitz.core.geometry import Regions
from kibitz.models.live.recent import RecentViews
from kibitz.models.suggestions.advice import Advice, DisplayRule

if TYPE_CHECKING:
    from kibitz.models.policy.policy import Policy


class LiveAdviser:
    def __init__(self, policy: "Policy", rule: DisplayRule) -> None:
        self._policy, self._rule, self._showing = policy, rule, rule.idle
        self._recent, self._observer = RecentViews(), policy.observer()

    def advise(self, t: float, pixels: Pixels, regions: Regions) -> Advice:
        seen = self._observer.observe(self._recent.state(t, pixels, regions))
        advice = self._rule.advise(self._policy.predict(seen), regions, self._showing)
        self._showing = advice.showing
        return advice
