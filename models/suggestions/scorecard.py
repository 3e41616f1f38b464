"""A policy's figures on held-out play, beside those of two policies that know nothing."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.geometry import Grid, Point, Rect
from kibitz.core.media.state import TICK_S
from kibitz.models.suggestions.display import runs_of
from kibitz.models.suggestions.prediction import Prediction

Z_95 = 1.96
IN_TIME_S = 0.4
"""A move is announced if `act` is on within this of its state's time."""
SHIFT_SHARES = (0.17, 0.29, 0.41, 0.53, 0.67, 0.71, 0.83)
MEASURES = ("action", "cell", "within_one_cell", "both")


@dataclass(frozen=True)
class Figure:
    """A measured value with its interval."""

    value: float
    low: float
    high: float
    """A 95% interval."""


@dataclass(frozen=True)
class ScoreRow:
    """One measure's figure for the model, beside those of the two baselines."""

    model: Figure
    commonest: Figure | None
    """The figure for always suggesting the commonest moves of the training labels."""
    noop: Figure | None
    """The figure for never suggesting anything."""
    p_value: float | None = None
    """The chance that the model would lead `commonest` by so much here, if it were no better."""


@dataclass(frozen=True)
class Guess:
    """The three likeliest actions, cells and moves, the likeliest first, and the top point."""

    actions: tuple[str, ...]
    cells: tuple[int, ...]
    moves: tuple[tuple[str, int], ...]
    board_xy: Point

    @classmethod
    def of(cls, prediction: Prediction) -> "Guess":
        moves = prediction.moves(3)
        return cls(
            tuple(prediction.action_ids[n] for n in np.argsort(-prediction.actions)[:3]),
            tuple(np.argsort(-prediction.grid_probs)[:3].tolist()),
            tuple((move.action_id, move.grid_id) for move in moves),
            moves[0].board_xy or (0.5, 0.5),
        )

    @classmethod
    def commonest(cls, moves: Sequence[tuple[str, Point | None]], grid: Grid) -> "Guess":
        actions = Counter(action for action, _ in moves)
        pairs = Counter((action, grid.cell_at(xy)) for action, xy in moves if xy)
        cells = Counter(cell for _, cell in pairs.elements())
        top_cells = tuple(cell for cell, _ in cells.most_common(3))
        return cls(
            tuple(action for action, _ in actions.most_common(3)),
            top_cells,
            tuple(pair for pair, _ in pairs.most_common(3)),
            grid.centre(top_cells[0]) if top_cells else (0.5, 0.5),
        )


@dataclass(frozen=True)
class Trial:
    """One held-out move, and the guess made from its state."""

    action_id: str
    board_xy: Point | None
    board: Rect
    guess: Guess

    def hit(self, measure: str, guess: Guess, top: int, grid: Grid) -> bool | None:
        """Return whether a guess is right by this measure.

        It is None where the move has no place to be right about.
        """
        if measure == "action":
            return self.action_id in guess.actions[:top]
        if self.board_xy is None:
            return None
        cell = grid.cell_at(self.board_xy)
        if measure == "both":
            return (self.action_id, cell) in guess.moves[:top]
        reach = int(measure == "within_one_cell")
        return any(grid.distance(cell, other) <= reach for other in guess.cells[:top])

    def error_px(self, guess: Guess) -> float | None:
        if self.board_xy is None:
            return None
        return math.dist(self.board.to_pixels(self.board_xy), self.board.to_pixels(guess.board_xy))


@dataclass(frozen=True, eq=False)
class Track:
    """When `act` was on in a stretch of covered play, and when the player moved."""

    times_s: Floats
    act: Bools
    states_s: Floats
    """For each move, its state's time."""
    releases_s: Floats
    held: Bools | bool = False
    """The ticks that show the player's choice. What is on show in them announces nothing."""

    def announced(self, shift: int = 0) -> Bools:
        """Return which moves had a suggestion on show in time.

        `shift` moves `act` on by so many ticks, round the ends, to see what luck would do.
        """
        on_s = self.times_s[np.roll(self.act, shift) & np.logical_not(self.held)]
        first = np.searchsorted(on_s, self.states_s - IN_TIME_S - 1e-6)
        return np.asarray(np.searchsorted(on_s, self.states_s + IN_TIME_S + 1e-6) > first)

    def false_alarms(self) -> list[tuple[float, float]]:
        """Return the spans of `act` that hold no move and were in time for none."""
        spans = self.times_s[np.array(runs_of(self.act), int).reshape(-1, 2) - (0, 1)]
        # The earliest state of this move and of all that follow it.
        earliest_s = np.minimum.accumulate(np.append(self.states_s, np.inf)[::-1])[::-1]
        coming_s = earliest_s[np.searchsorted(self.releases_s, spans[:, 0])]
        return list(map(tuple, spans[coming_s - IN_TIME_S > spans[:, 1] + 1e-6].tolist()))


@dataclass(frozen=True)
class CurvePoint:
    """A point on the learning curve: the top-1 accuracies with this many labels."""

    labels: int
    action: float
    cell: float
    both: float


@dataclass(frozen=True)
class Scorecard:
    moves: int
    minutes: float
    rows: dict[str, ScoreRow]
    confusion: dict[str, dict[str, int]]
    """Counts by the action played, then by the action suggested."""
    verdict: str = ""
    label_problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """Warnings of footage unlike the training's."""
    learning_curve: tuple[CurvePoint, ...] = ()
    format: int = 1


def score(
    trials: Sequence[Trial], tracks: Sequence[Track], commonest: Guess, grid: Grid
) -> Scorecard:
    rows = {}
    for measure in MEASURES:
        for top in (1, 3):
            model = [trial.hit(measure, trial.guess, top, grid) for trial in trials]
            baseline = [trial.hit(measure, commonest, top, grid) for trial in trials]
            if count := len(model) - model.count(None):
                hits = model.count(True), baseline.count(True), 0
                own, usual, never = (proportion(each, count) for each in hits)
                rows[f"{measure}_top{top}"] = ScoreRow(
                    own, usual, never, paired_p_value(model, baseline)
                )
    if placed := [trial for trial in trials if trial.board_xy]:
        errors = _median([trial.error_px(trial.guess) for trial in placed])
        rows["error_px"] = ScoreRow(errors, _median([t.error_px(commonest) for t in placed]), None)

    ticks = sum(len(track.times_s) for track in tracks)
    moves = sum(len(track.states_s) for track in tracks)
    minutes = ticks * TICK_S / 60
    if ticks and moves:
        rows |= _announcements(tracks)
        alarms = sum(len(track.false_alarms()) for track in tracks)
        rows["false_alarms_per_min"] = ScoreRow(_rate(alarms, minutes), None, Figure(0, 0, 0))
        # Ticks are not independent, but the stretches between moves nearly are.
        on = proportion(sum(int(track.act.sum()) for track in tracks) / ticks * moves, moves)
        rows["time_on"] = ScoreRow(on, Figure(1, 1, 1), Figure(0, 0, 0))

    confusion: dict[str, Counter[str]] = {}
    for trial in trials:
        confusion.setdefault(trial.action_id, Counter())[trial.guess.actions[0]] += 1
    return Scorecard(len(trials), minutes, rows, {k: dict(confusion[k]) for k in sorted(confusion)})


def _announcements(tracks: Sequence[Track]) -> dict[str, ScoreRow]:
    """Return the rows for moves announced in time, one of them against luck.

    The baseline for good timing is the same suggestions at the wrong times.
    """
    model = np.concatenate([track.announced() for track in tracks])
    shifted = [[t.announced(round(share * len(t.act))) for t in tracks] for share in SHIFT_SHARES]
    by_luck = np.array([np.concatenate(each) for each in shifted])
    # The typical shift is the peer, since any one may happen to fall in step with the moves.
    typical = by_luck[np.argsort(by_luck.sum(axis=1))[len(by_luck) // 2]]
    own, luck, always, never = (
        proportion(float(hits), len(model)) for hits in (model.sum(), typical.sum(), len(model), 0)
    )
    return {
        "announced": ScoreRow(own, always, never),
        "announced_over_luck": ScoreRow(
            own, luck, None, paired_p_value(model.tolist(), typical.tolist())
        ),
    }


def paired_p_value(one: Sequence[bool | None], other: Sequence[bool | None]) -> float:
    """Return McNemar's exact one-sided p-value for `one` being right more often than `other`."""
    pairs = list(zip(map(bool, one), map(bool, other), strict=True))
    wins, losses = pairs.count((True, False)), pairs.count((False, True))
    ways = sum(math.comb(wins + losses, fewer) for fewer in range(losses + 1))
    return float(ways / 2 ** (wins + losses))


def proportion(hits: float, count: int) -> Figure:
    """Return the share of hits, with Wilson's interval."""
    share, weight = hits / count, Z_95**2 / count
    centre = (share + weight / 2) / (1 + weight)
    half = math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
    return Figure(share, max(centre - half, 0), min(centre + half, 1))


def _median(values: Sequence[float | None]) -> Figure:
    """Return the median, with the interval between the ranks that a fair coin would give."""
    half = min(Z_95 / 2 / math.sqrt(len(values)), 0.5)
    return Figure(*np.quantile(np.array(values, float), [0.5, 0.5 - half, 0.5 + half]).tolist())


def _rate(count: int, minutes: float) -> Figure:
    """Return the count a minute, with the score interval of a Poisson count."""
    centre, half = count + Z_95**2 / 2, Z_95 * math.sqrt(count + Z_95**2 / 4)
    return Figure(count / minutes, max(centre - half, 0) / minutes, (centre + half) / minutes)
