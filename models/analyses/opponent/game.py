"""What the plays give away of a game's rules: its cycle, its deck and its income."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.models.analyses.opponent.readers.card_table import CardTable
from kibitz.models.analyses.opponent.readers.placements import OPPONENT, OWN, MatchLog, Placement

MAX_CYCLE = 20
MAX_EARLY_SHARE = 0.25
"""A missed move makes a card seem to come back early, so a cycle need not be perfect."""
MIN_EVIDENCE = 5.0
"""In log-likelihood, over having no cycle."""
PERIOD_S, MAX_PERIODS = 60.0, 10
"""Many games pay faster as a match goes on."""


@dataclass(frozen=True)
class Income:
    """How fast a side gains its resource, and how much of it a side can hold."""

    per_s: tuple[float, ...]
    """In each period of a match. The last goes on."""
    cap: float
    usual_cost: float

    def earned(self, start_s: float, end_s: float) -> float:
        return self._until(end_s) - self._until(start_s)

    def _until(self, t: float) -> float:
        period = min(int(max(t, 0) / PERIOD_S), len(self.per_s) - 1)
        return sum(self.per_s[:period]) * PERIOD_S + self.per_s[period] * (t - period * PERIOD_S)


@dataclass(frozen=True)
class Game:
    """A game's cards, and its rules as far as the plays show them."""

    cards: CardTable
    cycle: int
    """How many other cards are played before one comes back; 0 if it is back at once."""
    deck: int
    """How many different cards a side usually shows."""
    income: Income | None
    """None unless most costs are known."""


def learn_game(matches: Sequence[MatchLog], cards: CardTable, cycle: int | None = None) -> Game:
    sides = list(_sides(matches))
    shown = [len({play.card for play in plays} - {None}) for plays in sides]
    deck = round(float(np.quantile(shown or [0], 0.75, method="lower")))
    return Game(cards, _cycle(sides) if cycle is None else cycle, deck, _income(sides, cards))


def _sides(matches: Sequence[MatchLog]) -> Iterator[list[Placement]]:
    for match in matches:
        for side in (OWN, OPPONENT):
            if plays := [play for play in match.plays if play.side == side]:
                yield plays


def _cycle(sides: Sequence[Sequence[Placement]]) -> int:
    """Return the age at which a card's chance of being played steps up, or 0 if it never does.

    It is the likeliest change point. A card's age is how many others its side has played since.
    """
    offered, taken = np.zeros((2, 2 * MAX_CYCLE))
    for plays in sides:
        last: dict[str, int] = {}
        for turn, play in enumerate(plays):
            if play.card in last:
                age = turn - last[play.card] - 1
                offered[: age + 1] += 1
                taken[age : age + 1] += 1
            if play.card is not None:
                last[play.card] = turn
        for turn in last.values():
            offered[: len(plays) - turn - 1] += 1

    def fit(ages: slice) -> tuple[float, float]:
        hits, tries = taken[ages].sum(), offered[ages].sum()
        rate = (hits + 0.1) / (tries + 0.2)
        return rate, hits * math.log(rate) + (tries - hits) * math.log(1 - rate)

    evidence = {0: fit(slice(None))[1] + MIN_EVIDENCE}
    for cycle in range(1, MAX_CYCLE + 1):
        (early, before), (late, after) = fit(slice(cycle)), fit(slice(cycle, None))
        if early < MAX_EARLY_SHARE * late:
            evidence[cycle] = before + after
    return max(evidence, key=evidence.__getitem__)


def _income(sides: Sequence[Sequence[Placement]], cards: CardTable) -> Income | None:
    """Return the estimated income, or None unless most costs are known.

    Players spend about what they earn, so the rate of spending stands for the income.
    """
    costs = np.array([cards[play.card].cost for plays in sides for play in plays], float)
    if not np.nansum(costs) or np.isnan(costs).mean() > 0.5:
        return None
    usual = float(np.nanmean(costs))
    # A side's last play only marks where its log ends.
    ends = np.cumsum([len(plays) for plays in sides]) - 1
    times_s = np.array([play.t for plays in sides for play in plays])
    periods = np.minimum(times_s // PERIOD_S, MAX_PERIODS - 1).astype(int)
    paid = np.nan_to_num(costs, nan=usual)
    paid[ends] = 0
    spent = np.bincount(periods, paid)
    starts_s = np.arange(len(spent)) * PERIOD_S
    lengths_s = np.append(np.diff(starts_s), np.inf)
    watched_s = (times_s[ends, None] - starts_s).clip(0, lengths_s).sum(axis=0)
    overall = spent.sum() / max(watched_s.sum(), 1)
    per_s = (spent + overall * PERIOD_S) / (watched_s + PERIOD_S)
    cap = 10.0 ** max(math.ceil(math.log10(np.nanmax(costs))), 1)
    return Income(tuple(per_s.tolist()), cap, usual)
