"""One side's points over time: a team's outfield players, or placements or units on a board."""

from dataclasses import dataclass, replace

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.project.coverage import Span

NOMINAL_PLAYERS = 10
"""A board has no players to count, so its lines are named in tenths."""


@dataclass(frozen=True, eq=False)
class Squad:
    """One side's points in each frame: a team's outfield players, or placements or units."""

    name: str
    side: str
    forward: tuple[int, int]
    """The way that it attacks, as a unit vector."""
    is_team: bool
    times_s: Floats
    """`[frames]`, in order, of open play only."""
    xy: Floats
    """`[frames, most points in a frame, 2]`, padded with NaN."""

    @property
    def present(self) -> Bools:
        return np.asarray(~np.isnan(self.xy[..., 0]))

    @property
    def points(self) -> Floats:
        return self.xy[self.present]

    @property
    def players(self) -> int:
        """Return how many players a formation counts.

        It is a high quantile, since trackers lose players far more often than they add them.
        """
        if not self.is_team:
            return NOMINAL_PLAYERS
        return int(np.quantile(self.present.sum(axis=1), 0.9, method="lower"))

    def frames(self, which: Bools | Ints | slice) -> "Squad":
        return replace(self, times_s=self.times_s[which], xy=self.xy[which])

    def during(self, span: Span) -> "Squad":
        return self.frames(slice(*np.searchsorted(self.times_s, span)))

    def sample(self, most_points: int) -> "Squad":
        """Return the squad in evenly spread frames; for a team, only those that show all of it."""
        counts = self.present.sum(axis=1)
        wanted = counts == self.players if self.is_team and counts.size else counts > 0
        usable = np.flatnonzero(wanted & (counts > 0))
        return self.frames(usable[:: max(-(-counts[usable].sum() // most_points), 1)])

    def depth_width(self, xy: Floats) -> Floats:
        """Return `xy`, `[..., 2]`, as depth, which grows towards the opponent, and width."""
        x, y = self.forward
        return np.asarray(xy @ np.array([[x, -y], [y, x]], float))
