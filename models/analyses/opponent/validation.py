"""How often the forecast is right on held-out play, beside what trivial guesses achieve."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

import numpy as np

from kibitz.core.geometry import Grid
from kibitz.core.progress import Progress, silent
from kibitz.models.analyses.opponent.counting import CardCounter
from kibitz.models.analyses.opponent.folds import Fold
from kibitz.models.analyses.opponent.predictor import Predictor, learn
from kibitz.models.analyses.opponent.readers.card_table import CardTable
from kibitz.models.analyses.opponent.readers.placements import Placement

T = TypeVar("T")

FIRST_SCORED = 9
"""A side's plays before this one mostly reveal its deck."""


@dataclass(frozen=True)
class Hits:
    """The shares of plays whose answer was the first guess, and among the first three."""

    top1: float
    top3: float


@dataclass(frozen=True)
class Score:
    """The model's top-1 and top-3 accuracy on one question, beside the baselines'."""

    top1: float
    top3: float
    plays: int
    baselines: dict[str, Hits]


@dataclass(frozen=True)
class Validation:
    """The scores for the next card, its type and its cell.

    A score is None if no held-out play has what it needs.
    """

    next_action: Score | None
    next_type: Score | None
    next_cell: Score | None


def validate(
    folds: Sequence[Fold],
    cards: CardTable,
    grid: Grid,
    cycle: int | None = None,
    progress: Progress = silent,
) -> Validation:
    ranks: dict[str, list[dict[str, int]]] = defaultdict(list)
    for number, fold in enumerate(folds):
        progress("Scoring held-out play", number / len(folds))
        predictor = learn(fold.learnt, cards, grid, cycle)
        majority = _majority(fold, predictor)
        for match in fold.held_out:
            progress("Scoring held-out play", number / len(folds))
            counter = CardCounter(predictor.game)
            for play in counter.walk(match.plays):
                if play.t >= fold.from_s and counter.players[play.side].turns + 1 >= FIRST_SCORED:
                    for question, answer, guesses in _guesses(predictor, majority, counter, play):
                        ranks[question].append(
                            {who: _rank(answer, guesses[who]) for who in guesses}
                        )
    return Validation(*(_score(ranks[question]) for question in ("card", "type", "cell")))


def _rank(answer: object, guesses: Sequence[object]) -> int:
    return guesses.index(answer) if answer in guesses[:3] else 3


def _commonest(values: Iterable[T | None]) -> list[T]:
    return [value for value, _ in Counter(values).most_common(4) if value is not None]


def _cell(grid: Grid, counter: CardCounter, play: Placement) -> int | None:
    """Return the play's cell, counted from its side's own end so that both sides' plays add up."""
    if play.board_xy is None:
        return None
    cell = grid.cell_at(play.board_xy)
    return grid.cells - 1 - cell if counter.plays_from_top(play.side) else cell


def _majority(fold: Fold, predictor: Predictor) -> dict[str, Sequence[object]]:
    game, grid = predictor.game, predictor.places.grid
    cards = [play.card for match in fold.learnt for play in match.plays]
    ends = ((CardCounter(game, match.plays), match) for match in fold.learnt)
    return {
        "card": _commonest(cards),
        "type": _commonest(game.cards[card].kind for card in cards),
        "cell": _commonest(_cell(grid, end, play) for end, match in ends for play in match.plays),
    }


def _guesses(
    predictor: Predictor,
    majority: dict[str, Sequence[object]],
    counter: CardCounter,
    play: Placement,
) -> Iterator[tuple[str, object, dict[str, Sequence[object]]]]:
    """Yield each question that the play answers, its answer, and everyone's guesses, best first."""
    game, player = predictor.game, counter.players[play.side]
    forecast = predictor.forecast(counter, play.side)
    if play.card is not None:
        back = [card for card, age in reversed(player.ages.items()) if age >= game.cycle]
        guesses = {
            "model": [reply.action_id for reply in forecast.replies],
            "majority": majority["card"],
            "commonest_in_match": [card for card, _ in player.played.most_common(3)],
            "latest_back": back,
        }
        yield "card", play.card, guesses
    if kind := game.cards[play.card].kind:
        kinds: dict[str, float] = defaultdict(float)
        for reply in forecast.replies:
            if each := game.cards[reply.action_id].kind:
                kinds[each] += reply.chance
        ranked = sorted(kinds, key=lambda each: -kinds[each])
        yield "type", kind, {"model": ranked, "majority": majority["type"]}
    if (cell := _cell(forecast.grid, counter, play)) is not None and forecast.heat is not None:
        heat = forecast.heat[::-1] if counter.plays_from_top(play.side) else forecast.heat
        yield "cell", cell, {"model": np.argsort(-heat).tolist(), "majority": majority["cell"]}


def _score(ranks: Sequence[dict[str, int]]) -> Score | None:
    if not ranks:
        return None
    hits = {
        who: Hits(*(fmean(rank[who] < top for rank in ranks) for top in (1, 3))) for who in ranks[0]
    }
    model = hits.pop("model")
    return Score(model.top1, model.top3, len(ranks), hits)
