"""What the policy says of one state, and the ranked suggestions that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import compress

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid, Point
from kibitz.core.project.events import NOOP
from kibitz.models.hand.cards import EMPTY, UNKNOWN
from kibitz.models.hand.tracker import Hands
from kibitz.models.suggestions.places import TINY, Aims

NO_CELL, GONE = -1, -1
MAPPED_ACTIONS = 12
"""The heatmap of all actions is made from the likeliest."""


class ScoreMode(StrEnum):
    """A way to combine an action's probability and its cell's into one score."""

    MUL = "mul"
    ADD = "add"
    LOGADD = "logadd"

    @classmethod
    def named(cls, name: str) -> "ScoreMode":
        if name not in tuple(cls):
            raise KibitzError(f"the score's mode is one of {', '.join(cls)}, not {name!r}")
        return cls(name)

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
    """`[actions]`, given a move. It is 0 for an action that had no training label."""
    cells: Floats
    """`[actions, cells]`, each given its action."""
    aims: Aims
    hand: Hands
    ready_in_s: Floats
    """`[actions]`: how soon each can be played; infinite if there is no telling."""
    open_cells: Bools
    """`[actions, cells]`: where each can go."""
    familiar: bool = True
    """Whether the picture is play, and not a menu or another program."""
    gauge_level: float | None = None
    """From 0 to 1, where the gauge is known to be a bar."""
    gone: frozenset[str] = frozenset()
    """The actions that the project no longer has. They keep their rows, at no probability."""

    def merged(self, merged_into: Sequence[int]) -> "Prediction":
        """Return the prediction with each action counted as the one that `merged_into` numbers.

        An action whose number is `GONE` is left out.
        """
        members = np.equal.outer(np.arange(len(merged_into)), merged_into)
        shares = members * self.actions
        actions = shares.sum(axis=1)
        cells = (shares + TINY * np.eye(len(merged_into))) @ self.cells
        cards = np.append(
            np.where(np.equal(merged_into, GONE), UNKNOWN, merged_into), [UNKNOWN, EMPTY]
        )
        return replace(
            self,
            actions=actions / actions.sum(),
            cells=cells / cells.sum(axis=1, keepdims=True),
            hand=replace(self.hand, actions=cards[self.hand.actions]),
            ready_in_s=np.where(shares > 0, self.ready_in_s, np.inf).min(axis=1),
            open_cells=(shares > 0) @ self.open_cells,
            gone=frozenset(
                compress(self.action_ids, (n not in merged_into for n in range(len(merged_into))))
            ),
        )

    @property
    def action_probs(self) -> dict[str, float]:
        moves = zip(self.action_ids, (self.acting * self.actions).tolist(), strict=True)
        return {NOOP: 1 - self.acting, **{name: p for name, p in moves if name not in self.gone}}

    @property
    def grid_probs(self) -> Floats:
        return self.actions @ self.cells

    def heatmap(self, action_id: str | None = None) -> Floats:
        actions = np.argsort(-self.actions)[:MAPPED_ACTIONS].tolist()
        shares = self.actions[actions] / self.actions[actions].sum()
        if action_id is not None:
            if action_id == NOOP or action_id not in list(self.action_probs):
                known = ", ".join(list(self.action_probs)[1:])
                raise KibitzError(f"the run has no action {action_id!r} (it has: {known})")
            actions, shares = [self.action_ids.index(action_id)], np.ones(1)
        bins = self.aims.by_cell(actions, self.grid)
        masses = self.cells[actions].reshape(-1, self.grid.rows, 1, self.grid.columns, 1)
        maps = bins * (masses / bins.sum(axis=(2, 4), keepdims=True))
        return np.tensordot(shares, maps, axes=1).reshape(self.aims.usual.shape[1:])

    def moves(self, top: int = 3, mode: ScoreMode = ScoreMode.MUL) -> list[Suggestion]:
        require_top(top)
        mode = ScoreMode.named(mode)
        trained = np.flatnonzero(self.actions > 0).tolist()
        chances = self.acting * self.actions[trained, None].astype(float)
        pairs = highest(mode.combine(chances, self.cells[trained]), top)
        return self.suggestions([(trained[row], cell) for row, cell in pairs], mode)

    def ranked(
        self, act: bool, top: int = 3, mode: ScoreMode = ScoreMode.MUL, exclude_noop: bool = False
    ) -> list[Suggestion]:
        """Return the top suggestions, led by NOOP when it is time to wait and without it if not.

        NOOP is never ranked by score: one probability against products of two would always win.
        """
        moves = self.moves(top, mode)
        if act or exclude_noop:
            return moves
        waiting = 1 - self.acting
        score = float(ScoreMode(mode).combine(np.array(waiting), np.array(1.0)))
        return [Suggestion(NOOP, NO_CELL, None, waiting, 1.0, score), *moves][:top]

    def suggestions(
        self, moves: Sequence[tuple[int, int]], mode: ScoreMode = ScoreMode.MUL
    ) -> list[Suggestion]:
        """Return a suggestion for each pair of an action and a cell."""
        actions, found = list(dict(moves)), []
        bins = self.aims.by_cell(actions, self.grid)
        for action, cell in moves:
            action_prob = self.acting * float(self.actions[action])
            cell_prob = float(self.cells[action, cell])
            score = float(mode.combine(np.array(action_prob), np.array(cell_prob)))
            gx, gy = self.grid.coordinates(cell)
            dx, dy = _peak(bins[actions.index(action), gy, :, gx])
            point = (gx + dx) / self.grid.columns, (gy + dy) / self.grid.rows
            name = self.action_ids[action]
            found.append(Suggestion(name, cell, point, action_prob, cell_prob, score))
        return found


def require_top(top: object) -> None:
    if not (isinstance(top, int | np.integer) and top >= 1):
        raise KibitzError(f"top must be a whole number from 1, not {top!r}")


def highest(scores: Floats, top: int) -> list[tuple[int, int]]:
    """Return the rows and columns of the highest scores, the highest first."""
    top = min(top, scores.size)
    best = np.argpartition(-scores, top - 1, axis=None)[:top]
    return [divmod(n, scores.shape[1]) for n in best[np.argsort(-scores.flat[best])].tolist()]


def _peak(bins: Floats) -> Point:
    """Return the centre of mass round a cell's hottest bin, from 0 to 1 across the cell."""
    down, across = bins.shape
    row, column = (max(n - 1, 0) for n in divmod(int(bins.argmax()), across))
    near = bins[row : row + 3, column : column + 3].tolist()
    masses = [(m, x, y) for y, line in enumerate(near) for x, m in enumerate(line)]
    total = sum(m for m, _, _ in masses)
    dx, dy = sum(m * x for m, x, _ in masses) / total, sum(m * y for m, _, y in masses) / total
    return (column + dx + 0.5) / across, (row + dy + 0.5) / down
