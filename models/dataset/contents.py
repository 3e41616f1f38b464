"""What the labels say stands in each cell: the cell scorer's second training target."""

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.geometry import Grid
from kibitz.models.dataset.sample_times import SampleTimes
from kibitz.models.policy.cell_scorer import NEVER_PLAYED
from kibitz.models.policy.samples import UNSURE

STANDS_S = (0.2, 15.0)
"""A piece is taken to stand where it was played from this long after, until this long."""


def contents_at(times: SampleTimes, boards_s: Floats, grid: Grid) -> Ints:
    """Return each cell's contents: 1 + the action lately played there, if any ever was.

    The shape is `[N, rows, columns]`.
    """
    recording = times.recording
    contents = np.full((len(boards_s), grid.cells), NEVER_PLAYED, np.int16)
    starts_s = [start for start, _ in recording.matches]
    matches = np.searchsorted(starts_s, boards_s, side="right")
    for move, action in zip(recording.moves, times.actions.tolist(), strict=True):
        if board_xy := recording.board_xy(move):
            ages_s = boards_s - move.t
            after = (ages_s >= 0) & (matches == np.searchsorted(starts_s, move.t, side="right"))
            stands = (ages_s[after] >= STANDS_S[0]) & (ages_s[after] <= STANDS_S[1])
            contents[after, grid.cell_at(board_xy)] = np.where(stands, 1 + action, UNSURE)
    return contents.reshape(-1, grid.rows, grid.columns)
