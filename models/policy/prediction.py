"""What the policy says of one state, and the ranked suggestions that follow from it."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.project.events import NOOP
from kibitz.core.project.geometry import Grid, Point

if TYPE_CHECKING:
    from kibitz.models.hand.reader import HandReadings

NO_CELL = -1
HEATMAP_SIDE = 48
TINY = 1e-12


def heatmap_shape(grid: Grid) -> tuple[int, int]:
    """Rows and columns: a whole number of bins to a cell, so that cells sum exactly."""
    rows, columns = (n * max(math.ceil(HEATMAP_SIDE / n), 2) for n in (grid.rows, grid.columns))
    return rows, columns


class ScoreMode(StrEnum):
    MUL = "mul"
    ADD = "add"
    LOGADD = "logadd"

    def combine(self, action_prob: Floats, cell_prob: Floats) -> Floats:
        if self is ScoreMode.ADD:
            return action_prob + cell_prob
        product = action_prob * cell_prob
        return product if self is ScoreMode.MUL else np.log(product + TINY)


@dataclass(frozen=True)
class Suggestion:
    action_id: str
    grid_id: int
    board_xy: Point | None
    """The likeliest point in the cell; None for NOOP."""
    action_prob: float
    cell_prob: float
    """Given this action."""
    score: float


@dataclass(frozen=True, eq=False)
class Prediction:
    t: float
    action_ids: tuple[str, ...]
    grid: Grid
    acting: float
    """The probability that a move comes one lead from now."""
    actions: Floats
    """`[actions]`, given a move."""
    heatmaps: Floats
    """`[actions, rows, columns]`, each given its action."""
    hand: "HandReadings"

    @property
    def action_probs(self) -> dict[str, float]:
        moves = zip(self.action_ids, (self.acting * self.actions).tolist(), strict=True)
        return {NOOP: 1 - self.acting, **dict(moves)}

    @cached_property
    def cells(self) -> Floats:
        """`[actions, cells]`, each given its action."""
        count, height, width = self.heatmaps.shape
        rows, columns = self.grid.rows, self.grid.columns
        masses = _summing(rows, height) @ self.heatmaps @ _summing(columns, width).T
        return masses.reshape(count, rows * columns)

    @property
    def grid_probs(self) -> Floats:
        return self.actions @ self.cells

    def heatmap(self, action_id: str | None = None) -> Floats:
        if action_id in self.action_ids:
            return np.asarray(self.heatmaps[self.action_ids.index(action_id)])
        return np.tensordot(self.actions, self.heatmaps, axes=1)

    def moves(self, top: int = 3, mode: ScoreMode = ScoreMode.MUL) -> list[Suggestion]:
        scores = mode.combine(self.acting * self.actions[:, None].astype(float), self.cells)
        top = min(top, scores.size)
        best = np.argpartition(-scores, top - 1, axis=None)[:top]
        pairs = (divmod(int(n), self.grid.cells) for n in best[np.argsort(-scores.flat[best])])
        return [self.suggestion(action, cell, mode) for action, cell in pairs]

    def ranked(
        self, act: bool, top: int = 3, mode: ScoreMode = ScoreMode.MUL, exclude_noop: bool = False
    ) -> list[Suggestion]:
        """NOOP leads when it is time to wait, and is left out otherwise.

        It is never ranked by score: one probability against products of two would always win.
        """
        moves = self.moves(top, mode)
        if act or exclude_noop:
            return moves
        waiting = 1 - self.acting
        score = float(mode.combine(np.array(waiting), np.array(1.0)))
        return [Suggestion(NOOP, NO_CELL, None, waiting, 1.0, score), *moves][:top]

    def suggestion(self, action: int, cell: int, mode: ScoreMode = ScoreMode.MUL) -> Suggestion:
        action_prob = self.acting * float(self.actions[action])
        cell_prob = float(self.cells[action, cell])
        score = float(mode.combine(np.array(action_prob), np.array(cell_prob)))
        point = self._peak(self.heatmaps[action], cell)
        return Suggestion(self.action_ids[action], cell, point, action_prob, cell_prob, score)

    def _peak(self, heatmap: Floats, cell: int) -> Point:
        """The centre of mass round the cell's hottest bin, which is finer than a bin."""
        height, width = heatmap.shape
        down, across = height // self.grid.rows, width // self.grid.columns
        gx, gy = self.grid.coordinates(cell)
        bins = heatmap[gy * down : (gy + 1) * down, gx * across : (gx + 1) * across]
        row, column = (max(n - 1, 0) for n in divmod(int(bins.argmax()), across))
        near = bins[row : row + 3, column : column + 3].tolist()
        masses = [(m + TINY, x, y) for y, line in enumerate(near) for x, m in enumerate(line)]
        total = sum(m for m, _, _ in masses)
        dx, dy = sum(m * x for m, x, _ in masses) / total, sum(m * y for m, _, y in masses) / total
        return (gx * across + column + dx + 0.5) / width, (gy * down + row + dy + 0.5) / height


@cache
def _summing(cells: int, bins: int) -> Floats:
    """`[cells, bins]`: each row adds up one cell's bins."""
    return np.eye(cells, dtype=np.float32).repeat(bins // cells, axis=1)
