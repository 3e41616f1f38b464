"""Hand and gauge together, as a reading for people and as features for the action head."""

from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.models.hand.cards import CardReader
from kibitz.models.hand.gauge import GaugeReader

PER_ACTION = 3
GAUGE_KNOTS = np.linspace(0, 1, 6)


@dataclass(frozen=True, eq=False)
class HandReadings:
    """Of N frames, or of one with that axis left out.

    Without a hand there are no slots; without a gauge the levels are NaN.
    """

    actions: Ints
    """`[N, slots]`: an action's number, `EMPTY` or `UNKNOWN`."""
    playable: Bools
    levels: Floats


def feature_count(action_count: int) -> int:
    return PER_ACTION * action_count + len(GAUGE_KNOTS) + 1


@dataclass(frozen=True, eq=False)
class HandReader:
    action_count: int
    cards: CardReader | None = None
    gauge: GaugeReader | None = None

    def read(self, count: int, slots: Pixels | None, gauges: Pixels | None) -> HandReadings:
        actions: Ints = np.zeros((count, 0), int)
        playable: Bools = np.zeros((count, 0), bool)
        if self.cards and slots is not None:
            found, ready = self.cards.read(slots.reshape(-1, *slots.shape[2:]))
            actions, playable = found.reshape(slots.shape[:2]), ready.reshape(slots.shape[:2])
        if self.gauge and gauges is not None:
            return HandReadings(actions, playable, self.gauge.read(gauges))
        return HandReadings(actions, playable, np.full(count, np.nan))

    def features(self, readings: HandReadings) -> Floats:
        """`[N, features]`: for each action, whether its card is missing, is grey, or is missing
        while a slot is empty or unknown and so may be about to arrive; then the gauge's level.

        All are zero where nothing was read, and for an action whose card is not known.
        """
        holds = readings.actions[:, :, None] == np.arange(self.action_count)
        present = holds.any(axis=1)
        greyed = present & ~(holds & readings.playable[:, :, None]).any(axis=1)
        missing = np.zeros_like(present)
        if self.cards and readings.actions.shape[1]:
            missing = ~present & np.isin(np.arange(self.action_count), self.cards.actions)
        distance = np.abs(readings.levels[:, None] - GAUGE_KNOTS) / GAUGE_KNOTS[1]
        gauge = np.column_stack([np.maximum(1 - distance, 0), 4 * readings.levels - 2])
        arriving = missing & (readings.actions < 0).any(axis=1, keepdims=True)
        return np.hstack([missing, greyed, arriving, np.nan_to_num(gauge)]).astype(np.float32)
