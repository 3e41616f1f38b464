"""Which board the policy sees while the player touches a card.

Selecting or dragging a card changes the board too, by a tint or a ghost. So while a card is
touched, the policy keeps the board from just before; hand and gauge go on as they are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.media.state import ticks_at

MAX_FROZEN_S = 3.0
"""A board older than this is no use, and gives way to the present one. That cannot be echoed
either, since the policy has never trained on such boards."""


def is_fresh(age_s: Floats | float) -> Bools:
    return np.less_equal(age_s, MAX_FROZEN_S + 1e-6)


@dataclass(frozen=True, eq=False)
class FrozenBoards:
    """The times of the boards that the policy sees, over a whole recording.

    `Observer` applies the same rule to frames as they come.
    """

    ticks_s: Floats
    is_touched: Bools

    def untouched_times(self, times_s: Floats) -> Floats:
        """Return each time, or the last tick before the touch if a card is touched then."""
        ticks = ticks_at(self.ticks_s, times_s)
        return np.where(self.is_touched[ticks], self.ticks_s[self._last_untouched[ticks]], times_s)

    def board_times(self, times_s: Floats) -> Floats:
        """Return when the board that the policy sees at each time is from."""
        untouched_s = self.untouched_times(times_s)
        return np.where(is_fresh(times_s - untouched_s), untouched_s, times_s)

    @cached_property
    def _last_untouched(self) -> Ints:
        return np.maximum.accumulate(np.where(self.is_touched, 0, np.arange(len(self.ticks_s))))
