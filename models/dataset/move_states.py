"""The one rule for a move's state, in training, the scorecard, review and `--dataset-path`.

It is one lead before the release, or just before the card was held if that was earlier. A card
that is only selected does not move it, since the policy is blind to that: see `frozen_board`.
Where only the board shows a pickup, the policy cannot be blind, and the state comes before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.media.state import ticks_at
from kibitz.core.project.coverage import Span, union
from kibitz.models.hand.cards import EMPTY
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import MAX_HOLD_S, Hands, Touch
from kibitz.models.suggestions.frozen_board import FrozenBoards

LEAVES_BY_S = 1.0
"""A card that stays in its slot until the release has gone this long after it."""
NEARLY_ALL = 0.75
"""Where so many pickups flash, the others flashed between two ticks."""


@dataclass(frozen=True, eq=False)
class TouchTrack:
    """What a recording shows of the player's finger, at each tick."""

    reader: HandReader
    times_s: Floats
    hands: Hands
    on_board: Sequence[Span] = ()
    """The spans in which the board shows a pickup, from `BoardCues.touched_spans`."""

    @cached_property
    def boards(self) -> FrozenBoards:
        return FrozenBoards(self.times_s, self.hands.is_touched)

    def state_times(self, releases_s: Floats, actions: Ints, lead_s: float) -> Floats:
        states_s = np.fmin(releases_s - lead_s, self.pickup_times(releases_s, actions)).clip(0)
        return np.asarray(np.minimum(states_s, self.clean_until(states_s)).round(6))

    def pickup_times(self, releases_s: Floats, actions: Ints) -> Floats:
        """Return the last moment before each card was held; NaN if it was not seen held."""
        starts_s, ends_s = np.reshape([(np.nan, -np.inf), *union(self.on_board)], (-1, 2)).T
        span = np.searchsorted(starts_s[1:], releases_s - 1e-3)
        on_board_s = np.where(ends_s[span] >= releases_s - LEAVES_BY_S / 2, starts_s[span], np.nan)
        return np.asarray(np.fmin(self._left_slots(releases_s, actions), on_board_s))

    def clean_until(self, times_s: Floats) -> Floats:
        """Return the last tick before the next touch begins. Frames after it may show the touch."""
        begins = np.flatnonzero(np.diff(self.boards.is_touched.astype(int)) > 0)
        last_s = np.append(self.times_s[begins], np.inf)
        return np.asarray(last_s[np.searchsorted(begins, ticks_at(self.times_s, times_s))])

    def _left_slots(self, releases_s: Floats, actions: Ints) -> Floats:
        first, last = (np.searchsorted(self.times_s, releases_s - s) for s in (MAX_HOLD_S, 1e-3))
        if not (self.hands.actions.size and (longest := (last - first).max(initial=0))):
            return np.full(len(releases_s), np.nan)
        ticks = last[:, None] - 1 - np.arange(longest)  # [moves, ticks], back from the release
        is_recent, ticks = ticks >= first[:, None], ticks.clip(0)
        since_move_s = self.times_s[ticks] - np.append(-np.inf, releases_s[:-1])[:, None]
        slots = np.where(self.hands.touches == Touch.HELD, EMPTY, self.hands.actions)
        if self.reader.cards.homes is None:
            copies = (slots[ticks] == actions[:, None, None]).sum(axis=2) * is_recent
            # Where its look is not known, go by any slot that has emptied since the move before.
            filled = (slots[ticks] != EMPTY).sum(axis=2) * is_recent * (since_move_s >= LEAVES_BY_S)
            copies = np.where(copies.any(axis=1, keepdims=True), copies, filled)
            seen = copies > copies[:, :1]
        else:
            # In a fixed hand a pickup flashes over the slot, or dims it.
            rests = ((slots[ticks] == actions[:, None, None]) & self.hands.ready[ticks]).any(axis=2)
            seen = rests & ~np.minimum.accumulate(rests, axis=1) & is_recent & (since_move_s >= 0)
        latest = np.take_along_axis(ticks, seen.argmax(axis=1, keepdims=True), axis=1)[:, 0]
        left_s = np.where(seen.any(axis=1), self.times_s[latest], np.nan)
        if self.reader.carry_s and np.isfinite(left_s).mean() >= NEARLY_ALL:
            usual_s = np.nanpercentile(releases_s - left_s, 90)
            return np.where(np.isnan(left_s), releases_s - usual_s, left_s)
        return left_s
