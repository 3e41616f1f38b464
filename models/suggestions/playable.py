"""Which moves can be played: the card is in the hand and ready, and the cell is open to it.

No game's rules are known, so each rule here is learnt, and holds only if the labels keep it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.geometry import Grid
from kibitz.models.hand.cards import UNKNOWN
from kibitz.models.hand.tracker import Hands

GAUGE_SLACK = 0.04
"""How far a reading of the gauge may be off."""
MIN_PLACED = 20
"""With fewer labels, there is no telling where an action cannot go."""
REACH = 1.5
"""An action can go this many times as far from its labels as the loneliest is from the others."""
MIN_EXPECTED, KEPT_SHARE = 4.0, 0.3
"""Cells count as taken if chance would put this many moves on them, and under this share went."""


@dataclass(frozen=True, eq=False)
class Playability:
    """The learnt rules for when and where actions can be played. Each array has a row for each."""

    needs_card: Bools
    """Whether it must be seen in the hand, ready."""
    may_be_unknown: Bools
    """Whether it may be a card whose look was never learnt, so that it needs an unknown slot."""
    gauge_needed: Floats
    """The level at which it can be played; NaN if that is not known."""
    is_exact: Bools
    """Whether that level was seen, as the one at which its card lights up."""
    gauge_per_s: float
    zones: Bools
    """`[actions, cells]`: where it can ever go."""
    needs_free_cell: Bools

    @classmethod
    def of_everything(cls, count: int, grid: Grid) -> "Playability":
        never = np.zeros(count, bool)
        anywhere = np.ones((count, grid.cells), bool)
        return cls(never, never, np.full(count, np.nan), never, 0.0, anywhere, never)

    def with_costs(self, costs: Sequence[float | None]) -> "Playability":
        """Let the project's costs, in whatever unit, stand in for levels that were only guessed."""
        known = np.array(costs, float)
        both = (known > 0) & (self.gauge_needed > 0)
        if (both & self.is_exact).any():
            both &= self.is_exact
        if not both.any():
            return self
        levels = known * np.median(self.gauge_needed[both] / known[both])
        kept = self.is_exact | np.isnan(known)
        return replace(self, gauge_needed=np.where(kept, self.gauge_needed, levels))

    def ready_in_s(self, hands: Hands) -> Floats:
        """Return the seconds until each action can be played, as `[N, actions]`.

        It is 0 if the action can be played now, and infinity if there is no telling.
        """
        holds = hands.actions[:, None, :] == np.arange(len(self.needs_card))[:, None]
        present, lit = holds.any(axis=2), (holds & hands.ready[:, None]).any(axis=2)
        short = self.gauge_needed - hands.levels[:, None]
        filled_s = short.clip(1e-3) / max(self.gauge_per_s, 1e-9)
        waits_s = np.where(short > GAUGE_SLACK, filled_s, 0)
        if not hands.actions.shape[1]:
            return waits_s
        # An unlit card with gauge enough is cooling down.
        unlit_s = np.where(short > -GAUGE_SLACK, filled_s, np.inf)
        lit_s = np.where(self.is_exact, 0, waits_s)
        by_card_s = np.where(lit, lit_s, np.where(present, unlit_s, np.inf))
        absent = self.may_be_unknown & ~(hands.actions == UNKNOWN).any(axis=1, keepdims=True)
        return np.where(self.needs_card, by_card_s, np.where(absent, np.inf, waits_s))

    def open_cells(self, taken: Bools) -> Bools:
        """Return where each action can go, as `[actions, cells]`, given the taken `[cells]`."""
        return np.asarray(self.zones & ~(self.needs_free_cell[:, None] & taken))


def learn_zones(actions: Ints, cells: Ints, action_count: int, grid: Grid) -> Bools:
    """Return the cells near enough to those where each action was played, as `[actions, cells]`."""
    zones = np.ones((action_count, grid.cells), bool)
    for action in np.flatnonzero(np.bincount(actions, minlength=action_count) >= MIN_PLACED):
        used, counts = np.unique(cells[actions == action], return_counts=True)
        places = np.column_stack(np.divmod(used, grid.columns))
        apart = np.linalg.norm(places[counts == 1, None] - places, axis=2)
        loneliest = np.where(apart > 0, apart, np.inf).min(axis=1).max(initial=0.5)
        unused = ~np.isin(np.arange(grid.cells), used).reshape(grid.rows, grid.columns)
        distances = cv2.distanceTransform(unused.astype(np.uint8), cv2.DIST_L2, 0)
        zones[action] = distances.ravel() <= REACH * loneliest
    return zones


def learn_free_cells(actions: Ints, cells: Ints, taken: Bools, action_count: int) -> Bools:
    """Return which actions avoid cells lately played in, given as `[moves, cells]`."""
    used = np.zeros((action_count, taken.shape[1]))
    np.add.at(used, (actions, cells), 1)
    counts = used.sum(axis=1)
    chances = (taken * used[actions]).sum(axis=1) / counts[actions]
    expected = np.bincount(actions, chances, action_count)
    landed = np.bincount(actions, taken[np.arange(len(cells)), cells], action_count)
    exempt = (landed >= 3) & (landed > KEPT_SHARE * expected)
    avoided = expected[~exempt].sum()
    is_kept = avoided >= MIN_EXPECTED and landed[~exempt].sum() < KEPT_SHARE * avoided
    return np.asarray(~exempt & is_kept)
