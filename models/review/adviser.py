"""Advice for whichever frame the playhead is on, by the same rule as `kibitz predict`."""

from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.geometry import Regions
from kibitz.core.media.state import State, state_at
from kibitz.core.media.video import Video
from kibitz.models.review.scan import Scan
from kibitz.models.suggestions.advice import Advice, DisplayRule
from kibitz.models.suggestions.display import REPLAY_S
from kibitz.models.suggestions.frozen_board import MAX_FROZEN_S, FrozenBoards
from kibitz.models.suggestions.observer import Observation

if TYPE_CHECKING:
    from kibitz.models.policy.policy import Policy


class Adviser:
    """A source of advice at any time in a video, for use by one thread.

    The scan stands in for the replay, so a seek costs a single state.
    """

    def __init__(self, policy: "Policy", video: Video, regions: Regions) -> None:
        self._policy, self._video, self._regions = policy, video, regions

    def at(self, t: float, scan: Scan | None, rule: DisplayRule) -> tuple[Advice, State]:
        """Return the advice, and the state that the policy saw."""
        showing = rule.idle
        if scan and scan.is_done[scan.tick_at(t)]:
            before = slice(scan.tick_at(t - REPLAY_S), int(np.searchsorted(scan.times_s, t - 1e-4)))
            for offer in scan.offers_for(anywhere=rule.anywhere, ticks=before):
                showing = showing.after(offer)
            seen = self._recalled(t, scan)
        else:
            seen = self._policy.observer().observe(state_at(self._video, self._regions, t))
        return rule.advise(self._policy.predict(seen), self._regions, showing), seen.state

    def _recalled(self, t: float, scan: Scan) -> Observation:
        tick = scan.tick_at(t)
        recent = slice(max(scan.tick_at(t - MAX_FROZEN_S) - 1, 0), tick + 1)
        boards = FrozenBoards(scan.times_s[recent], scan.hands[recent].is_touched)
        state = state_at(self._video, self._regions, float(boards.board_times(np.array(t))))
        return Observation(t, state, scan.hands[tick : tick + 1], bool(scan.familiar[tick]))
