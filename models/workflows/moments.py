"""Which moments of a recording become samples: the state of each move, and NOOPs from the gaps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.media.state import TICK_S
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.events import Side
from kibitz.models.workflows.footage import Footage
from kibitz.models.workflows.pickups import Pickups

UNSURE_S = 0.5
"""Just before a move's state, the picture is neither that move's nor a NOOP's."""
BEFORE_RELEASE_S = 0.1
MAX_BOARDS = 24_000
"""What one training keeps in the cache: 4.7 GB."""


@dataclass(frozen=True)
class Density:
    """How many states to take for each move. With many labels, fewer of each are as good."""

    offsets_s: tuple[float, ...] = (-TICK_S, 0.0, TICK_S)
    waits_a_move: float = 3.0
    every_nth_move: int = 1

    @classmethod
    def for_moves(cls, count: int) -> "Density":
        pairs_a_move = MAX_BOARDS / 2 / max(count, 1)
        if pairs_a_move >= 3.5:
            return cls(waits_a_move=min(pairs_a_move - 2.5, 3.0))
        every = int(np.ceil(1.2 / pairs_a_move))
        return cls((0.0,), pairs_a_move - 1 / every, every)


@dataclass(frozen=True, eq=False)
class Moments:
    footage: Footage
    lead_s: float
    pickups: Pickups

    @classmethod
    def unheld(cls, footage: Footage, lead_s: float) -> "Moments":
        """The first guess, before the footage has been looked at."""
        return cls(footage, lead_s, Pickups(np.full(len(footage.moves), np.nan)))

    @cached_property
    def states_s(self) -> Floats:
        return state_times(self.footage.releases_s, self.pickups.times_s, self.lead_s)

    @cached_property
    def held(self) -> list[Span]:
        spans = zip(self.pickups.times_s + 1e-3, self.footage.releases_s, strict=True)
        return [*(span for span in spans if np.isfinite(span[0])), *self.pickups.cancelled]

    @cached_property
    def idle_ticks_s(self) -> Floats:
        ticks_s = self.footage.ticks_s
        return ticks_s[within(ticks_s, self.footage.covered) & ~within(ticks_s, self._busy)]

    def move_states_s(self, density: Density) -> Floats:
        """`[moves, offsets]`. No offset reaches past the pickup, or up to the release."""
        latest_s = np.fmin(self.pickups.times_s, self.footage.releases_s - BEFORE_RELEASE_S)
        latest_s = np.maximum(latest_s, self.states_s)
        offsets_s = np.array(density.offsets_s)
        return np.asarray(np.clip(self.states_s[:, None] + offsets_s, 0, latest_s[:, None]))

    def waits_s(self, density: Density) -> Floats:
        """Labelled NOOPs, and idle ticks in a fixed random order, which suits the cache."""
        footage = self.footage
        ticks = np.round(self.idle_ticks_s / TICK_S).astype(int)
        order = np.random.default_rng(0).random(ticks.max(initial=0) + 1)[ticks].argsort()
        drawn_s = self.idle_ticks_s[order[: round(density.waits_a_move * len(footage.moves))]]
        labelled = [e.t for e in footage.events if not e.is_move and e.side is Side.OWN]
        labelled_s = np.maximum(np.array(labelled, float) - self.lead_s, 0)
        usable = ~within(labelled_s, self._busy) & (labelled_s <= footage.index.duration_s)
        waits_s = np.concatenate([drawn_s, labelled_s[usable]])
        # Where frames are seconds apart, a NOOP's may be the very one that a move has.
        taken = footage.index.frames_at(self.move_states_s(density))
        return waits_s[~np.isin(footage.index.frames_at(waits_s), taken)]

    def all_s(self, density: Density) -> Floats:
        kept = slice(None, None, density.every_nth_move)
        moves_s = self.states_s[kept], self.move_states_s(density)[kept].ravel()
        return np.concatenate([*moves_s, self.waits_s(density)])

    @cached_property
    def _busy(self) -> list[Span]:
        moves = zip(self.states_s - UNSURE_S, self.footage.releases_s + 1e-3, strict=True)
        return [*moves, *self.held]


def state_times(releases_s: Floats, pickups_s: Floats, lead_s: float) -> Floats:
    """A move's state is one lead before its release, or before its pickup if that was earlier."""
    return np.asarray(np.fmin(releases_s - lead_s, pickups_s).clip(0).round(6))
