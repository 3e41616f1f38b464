"""Where a card will be played: a choice among the cells, as the side that plays sees them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.geometry import Grid, Point
from kibitz.models.analyses.opponent.choice import ChoiceSets, fit_weights, softmax
from kibitz.models.analyses.opponent.counting import CardCounter
from kibitz.models.analyses.opponent.game import Game
from kibitz.models.analyses.opponent.readers.placements import MatchLog, Placement

BLUR, NEAR = 0.05, 0.15
"""In boards: how far a play counts for the cells round it, and how far an answer strays."""
BACK_OFF = 4.0
"""A card's usual places start as this many plays of its kind's, and its kind's as all cards'."""
PENALTY = 3.0
FRESH_S = 5.0
USUAL_PLAYS = 12
MAX_ROWS = 150_000
"""Plays times cells. A few weights need no more than a sample."""
PRIOR = np.array([0, 0, 0.5, 0.3, 1, 0.5, 0.5] + [0] * 12, float)

Group = tuple[str, str | None]
Counts = Mapping[Group, Floats]
"""Of all cards, each kind and each card, the plays in each cell."""


@dataclass(frozen=True)
class PlaceModel:
    """A model of the cell in which a card is played."""

    grid: Grid
    counts: Counts
    weights: Floats

    def chances(self, counter: CardCounter, side: int, cards: Sequence[str | None]) -> Floats:
        """Return each card's chances by `grid_id`, `[cards, cells]`. Each row sums to 1."""
        usual = [_usual(self.grid, self.counts, counter.game, card) for card in cards]
        chances = softmax(_features(self.grid, counter, side, cards, usual) @ self.weights)
        return chances[:, ::-1] if counter.plays_from_top(side) else chances


def learn_places(matches: Sequence[MatchLog], game: Game, grid: Grid) -> PlaceModel:
    ends = [CardCounter(game, match.plays) for match in matches]
    counts = _count(grid, ends)
    placed = sum(play.board_xy is not None for match in matches for play in match.plays)
    step = placed * grid.cells // MAX_ROWS + 1
    rows, chosen, seen = [], [], 0
    for match, end in zip(matches, ends, strict=True):
        # Without this match's own plays, or the counts would seem better than they will prove.
        others = {group: counts[group] - own for group, own in _count(grid, [end]).items()}
        counter = CardCounter(game)
        for play in counter.walk(match.plays):
            if play.board_xy and not (seen := (seen + 1) % step):
                usual = _usual(grid, others, game, play.card)
                rows.append(_features(grid, counter, play.side, [play.card], [usual])[0])
                chosen.append(grid.cell_at(counter.facing(play.side, play.board_xy)))
    if not rows:
        return PlaceModel(grid, counts, PRIOR)
    choices = ChoiceSets(np.concatenate(rows), np.full(len(rows), grid.cells), np.array(chosen))
    return PlaceModel(grid, counts, fit_weights(choices, PRIOR, PENALTY))


@cache
def _centres(grid: Grid) -> Floats:
    return np.array([grid.centre(cell) for cell in range(grid.cells)])


def _spread(grid: Grid, points: Sequence[Point]) -> Floats:
    """Return how many of the points are in or near each cell, `[cells]`."""
    squares = ((np.reshape(points, (-1, 1, 2)) - _centres(grid)) ** 2).sum(axis=2)
    return np.asarray(softmax(-squares / (2 * BLUR**2)).sum(axis=0))


def _mirrored(grid: Grid, values: Floats) -> Floats:
    return values.reshape(grid.rows, grid.columns)[:, ::-1].ravel()


def _groups(game: Game, card: str | None) -> list[Group]:
    return [("all", None), ("kind", game.cards[card].kind), ("card", card)]


def _count(grid: Grid, counters: Iterable[CardCounter]) -> Counts:
    counts: dict[Group, Floats] = defaultdict(lambda: np.zeros(grid.cells))
    for counter in counters:
        for side, player in enumerate(counter.players):
            for card, points in player.places.items():
                spread = _spread(grid, [counter.facing(side, point) for point in points])
                for group in _groups(counter.game, card):
                    counts[group] = counts[group] + spread
    return dict(counts)


def _usual(grid: Grid, counts: Counts, game: Game, card: str | None) -> Floats:
    """Return the log-chances, `[3, cells]`, for all cards, for this one's kind and for itself."""
    levels = [np.full(grid.cells, 1 / grid.cells)]
    for group in _groups(game, card):
        smoothed = BACK_OFF * levels[-1] + np.maximum(counts.get(group, 0), 0)
        levels.append(smoothed / smoothed.sum())
    return np.asarray(np.log(np.array(levels[1:]) + 0.01 / grid.cells))


def _features(
    grid: Grid,
    counter: CardCounter,
    side: int,
    cards: Sequence[str | None],
    usual: Sequence[Floats],
) -> Floats:
    """Return the features of each cell for each card, `[cards, cells, len(PRIOR)]`.

    A mirror image is a feature of its own, since a game may not be symmetric.
    """
    player = counter.players[side]

    def density_of(points: Iterable[Point]) -> Floats:
        return np.log1p(_spread(grid, [counter.facing(side, point) for point in points]))

    anywhere = density_of(points[-1] for points in list(player.places.values())[-USUAL_PLAYS:])
    theirs = _relative(grid, counter, side, counter.players[1 - side].latest)
    mine = _relative(grid, counter, side, player.latest)
    features = []
    for card, places in zip(cards, usual, strict=True):
        here = density_of(player.places.get(card, [])[-USUAL_PLAYS:])
        mirrors = _mirrored(grid, places[2]), here, _mirrored(grid, here)
        is_spell = counter.game.cards[card].kind == "spell"
        features.append([*places, *mirrors, anywhere, *theirs, *mine, *theirs[:2] * is_spell])
    return np.array(features).transpose(0, 2, 1)


def _relative(grid: Grid, counter: CardCounter, side: int, play: Placement | None) -> Floats:
    """Return how each cell lies relative to a play, `[5, cells]`.

    The play's lane and its nearness count more while it is fresh.
    """
    if play is None or play.board_xy is None:
        return np.zeros((5, grid.cells))
    (x, y), (xs, ys) = counter.facing(side, play.board_xy), _centres(grid).T
    fresh = np.exp((play.t - counter.t) / FRESH_S)
    lane = np.tanh(8 * (x - 0.5)) * np.tanh(8 * (xs - 0.5))
    near = np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / (2 * NEAR**2))
    return np.array([lane * fresh, near * fresh, lane, abs(xs - x), 4 * (ys - 0.5) * (y - 0.5)])
