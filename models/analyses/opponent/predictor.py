"""The card and the place together: p(card, cell) = p(card) · p(cell | card)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from kibitz.core.arrays import Floats
from kibitz.core.geometry import Grid, Point
from kibitz.models.analyses.opponent.cards import CardModel, learn_cards
from kibitz.models.analyses.opponent.counting import CardCounter
from kibitz.models.analyses.opponent.game import Game, learn_game
from kibitz.models.analyses.opponent.places import PlaceModel, learn_places
from kibitz.models.analyses.opponent.readers.card_table import CardTable
from kibitz.models.analyses.opponent.readers.placements import MatchLog

PLACED_CARDS = 8
"""Only the likeliest get a place of their own; the rest share that of an unknown card."""
MAX_LEARNT_PLAYS = 10_000


@dataclass(frozen=True)
class Reply:
    """A card that a side may play next, with its chance and its place."""

    action_id: str
    chance: float
    board_xy: Point | None
    """The middle of its likeliest cell."""


@dataclass(frozen=True, eq=False)
class Forecast:
    replies: tuple[Reply, ...]
    """The likeliest first. What they leave of 1 is for a card that cannot be named."""
    grid: Grid
    heat: Floats | None
    """`[cells]`, summing to 1. None if no place has been seen."""


@dataclass(frozen=True)
class Predictor:
    """A game's rules, with the models of the next card and of its place."""

    game: Game
    cards: CardModel
    places: PlaceModel
    plays_learnt: int

    def forecast(self, counter: CardCounter, side: int) -> Forecast:
        """Return the forecast of the side's next play, if it comes at `counter.t`."""
        grid, chances = self.places.grid, self.cards.chances(counter, side)
        ranked = sorted(filter(None, chances), key=lambda card: (-chances[card], card))
        heat, spots = None, {}
        if self.places.counts or counter.players[side].places:
            placed = ranked[:PLACED_CARDS]
            cells = self.places.chances(counter, side, [*placed, None])
            shares = [chances[card] for card in placed]
            heat = np.array([*shares, max(1 - sum(shares), 0)]) @ cells
            spots = dict(zip(placed, map(grid.centre, cells.argmax(axis=1).tolist()), strict=False))
        replies = tuple(Reply(card, chances[card], spots.get(card)) for card in ranked)
        return Forecast(replies, grid, heat)


def learn(
    matches: Sequence[MatchLog], cards: CardTable, grid: Grid, cycle: int | None = None
) -> Predictor:
    """Return a predictor that has learnt from both sides of the matches.

    With no matches, it goes by the cycle and by the match that it is shown.
    """
    step = sum(len(match.plays) for match in matches) // MAX_LEARNT_PLAYS + 1
    matches = [MatchLog(match.name, match.plays[:MAX_LEARNT_PLAYS]) for match in matches[::step]]
    game, plays = learn_game(matches, cards, cycle), sum(len(match.plays) for match in matches)
    import scipy.optimize  # noqa: F401  (loaded now, so that its threads are there to be limited)

    with threadpool_limits(1):  # the matrices are so small that threads only wait
        return Predictor(game, learn_cards(matches, game), learn_places(matches, game, grid), plays)
