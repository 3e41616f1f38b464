"""The phase now, from the frames so far."""

from collections import deque

import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.geometry import Regions
from kibitz.core.media.foreground import background_of
from kibitz.core.media.state import view_of
from kibitz.models.analyses.assignment import advance, capped
from kibitz.models.analyses.phases.board import EVERY_S, BoardFeatures, thumb_of, zone_features
from kibitz.models.analyses.phases.clustering.fitting import Assigner

BACKGROUND_EVERY_ROWS, BACKGROUND_SAMPLES, FIRST_SAMPLES = 5, 45, 9


class PhaseTracker:
    """A tracker of the present phase, row by row: the forward half of the assignment.

    It keeps to a phase until that is half a switch dearer than the best, or the name on the screen
    would flicker.
    """

    def __init__(self, assigner: Assigner) -> None:
        self._assigner = assigner
        self._rows: deque[Floats] = deque(maxlen=assigner.window)
        self._phase: int | None = None
        self._totals: Floats = np.zeros(len(assigner.model.means))

    def add(self, state: Floats) -> int | None:
        """Add a row and return the present phase, or None until a window is full.

        `state` is the row's first columns; the rest count as their mean.
        """
        assigner = self._assigner
        row = np.concatenate([state, assigner.scale.mean[len(state) :]])
        self._rows.append(np.nan_to_num(assigner.scale.apply(row))[assigner.columns])
        if len(self._rows) < assigner.window:
            return None
        costs = assigner.model.costs(np.concatenate(self._rows)[None])
        costs = capped(costs, assigner.switch_cost, assigner.window)[0]
        self._totals = advance(self._totals - self._totals.min(), costs, assigner.switch_cost)
        behind = self._totals - self._totals.min()
        if self._phase is None or behind[self._phase] > assigner.switch_cost / 2:
            self._phase = int(behind.argmin())
        return self._phase


class LivePhase:
    """The phase of a live game, which must be given every frame.

    The background starts as a recording's, and becomes this game's.
    """

    def __init__(self, assigner: Assigner, board: BoardFeatures) -> None:
        self.phase: int | None = None
        self._tracker, self._gauge = PhaseTracker(assigner), board.gauge
        self._background = board.background
        self._samples = deque([board.background] * FIRST_SAMPLES, BACKGROUND_SAMPLES)
        self._past: Pixels | None = None
        self._tick = -1

    def see(self, t: float, frame: Pixels, regions: Regions) -> None:
        if (tick := int(t / EVERY_S + 1e-6)) == self._tick:
            return
        view = view_of(frame, regions)
        thumb, past = thumb_of(view), self._past
        self._tick, self._past = tick, thumb
        if tick % BACKGROUND_EVERY_ROWS == 0:
            self._samples.append(thumb)
            self._background = background_of(list(self._samples), BACKGROUND_SAMPLES)
        if past is not None:
            state = zone_features(thumb[None], past[None], self._background)[0]
            if self._gauge and view.gauge is not None:
                state = np.append(state, self._gauge.read(view.gauge[None]))
            self.phase = self._tracker.add(state)
