"""Advice for whichever frame the playhead is on, by the same rule as `kibitz predict`."""

from functools import lru_cache
from typing import TYPE_CHECKING

from kibitz.core.media.state import State, state_at
from kibitz.core.media.video import Video
from kibitz.core.project.geometry import Regions
from kibitz.models.policy.prediction import Prediction
from kibitz.models.policy.timing import REPLAY_S, Announcement, Gate
from kibitz.models.workflows.advice import Advice
from kibitz.models.workflows.scan import Scan

if TYPE_CHECKING:
    from kibitz.models.policy.policy import Policy


class Adviser:
    """For one thread. The scan stands in for the replay, so a seek costs only a few states."""

    def __init__(self, policy: "Policy", video: Video, regions: Regions) -> None:
        self._policy, self._video, self._regions = policy, video, regions
        self._predict_tick = lru_cache(maxsize=32)(self._predict)

    def at(self, t: float, scan: Scan | None, threshold: float) -> tuple[Advice, State]:
        showing = Announcement(Gate(threshold))
        if scan:
            ticks = range(scan.tick_at(t - REPLAY_S), scan.tick_at(t - 1e-4) + 1)
            gates = [showing.gate]
            for tick in ticks:
                gates.append(gates[-1].after(float(scan.times_s[tick]), float(scan.acting[tick])))
            # Which move is on show depends only on the ticks since the gate opened.
            last_shut = max(number for number, gate in enumerate(gates) if not gate.act)
            showing = Announcement(gates[last_shut])
            for tick in ticks[last_shut:]:
                showing = showing.after(self._predict_tick(float(scan.times_s[tick])))
        state = state_at(self._video, self._regions, t)
        prediction = self._policy.predict(state)
        showing = showing.after(prediction)
        return Advice(prediction, self._regions, showing.move, showing.gate.since_s), state

    def _predict(self, t: float) -> Prediction:
        return self._policy.predict(state_at(self._video, self._regions, t))
