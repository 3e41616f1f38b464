"""Counting cards, as a watchful player does. It is all that a forecast knows of its match."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from kibitz.core.geometry import Point
from kibitz.models.analyses.opponent.game import Game, Income
from kibitz.models.analyses.opponent.readers.placements import OWN, Placement

MAX_REMEMBERED = 40
"""Cards of one side. In a game with more, those not seen for longest count as new again."""


@dataclass(frozen=True)
class ResourceEstimate:
    """A side's estimated resource at `t`."""

    income: Income
    t: float
    level: float
    doubt: float = 0.0
    """How much less there may be, after plays of unknown cost. A full gauge settles it."""

    @property
    def unsure(self) -> bool:
        return self.doubt > 0

    def at(self, t: float) -> "ResourceEstimate":
        level = self.level + self.income.earned(self.t, t)
        overflow = max(level - self.income.cap, 0)
        return ResourceEstimate(self.income, t, level - overflow, max(self.doubt - overflow, 0))

    def paying(self, cost: float | None) -> "ResourceEstimate":
        doubt = self.doubt + (self.income.usual_cost if cost is None else 0)
        level = self.level - (self.income.usual_cost if cost is None else cost)
        return ResourceEstimate(self.income, self.t, max(level, 0), min(doubt, self.income.cap))


@dataclass
class SideState:
    resource: ResourceEstimate | None
    turns: int = 0
    latest: Placement | None = None
    ages: dict[str, int] = field(default_factory=dict)
    """Of each revealed card, how many others have been played since. The oldest is first."""
    played: Counter[str] = field(default_factory=Counter)
    passed_over: Counter[str] = field(default_factory=Counter)
    """How often each was in hand while another was played."""
    follows: Counter[tuple[str | None, str]] = field(default_factory=Counter)
    answers: Counter[tuple[str | None, str]] = field(default_factory=Counter)
    """How often a card came after one of this side's, and after one of the other's."""
    places: dict[str | None, list[Point]] = field(default_factory=dict)


class CardCounter:
    """A running count of both sides' cards and resources through one match."""

    def __init__(self, game: Game, plays: Iterable[Placement] = ()) -> None:
        resource = ResourceEstimate(game.income, 0, game.income.cap / 2) if game.income else None
        self.game, self.players, self.t = game, (SideState(resource), SideState(resource)), 0.0
        """`t` is the time now. Forecasts are of a play that is made then."""
        self._own_lean = 1e-6  # with nothing to go by, the player is at the bottom
        for play in plays:
            self.see(play)

    def plays_from_top(self, side: int) -> bool:
        """Return whether the side's end is at the top, by where both have played so far.

        Logs differ, even from one match to the next.
        """
        return (self._own_lean < 0) == (side == OWN)

    def facing(self, side: int, board_xy: Point) -> Point:
        """Return the point as `side` sees it, with its own end at the bottom."""
        return (1 - board_xy[0], 1 - board_xy[1]) if self.plays_from_top(side) else board_xy

    def unanswered(self, side: int) -> Placement | None:
        """Return the other side's latest play, unless `side` has played since."""
        mine, theirs = self.players[side].latest, self.players[1 - side].latest
        return theirs if theirs and (mine is None or theirs.t >= mine.t) else None

    def walk(self, plays: Iterable[Placement]) -> Iterator[Placement]:
        """Yield each play while the counter has seen only those at earlier times."""
        for t, group in groupby(plays, attrgetter("t")):
            self.t = t
            yield from (together := list(group))
            for play in together:
                self.see(play)

    def see(self, play: Placement) -> None:
        player, card = self.players[play.side], self.game.cards[play.card]
        if player.resource:
            player.resource = player.resource.at(play.t).paying(card.cost)
        self._turn_cycle(player, play.card)
        if play.card is not None:
            player.played[play.card] += 1
            if player.latest:
                player.follows[player.latest.card, play.card] += 1
            if threat := self.unanswered(play.side):
                player.answers[threat.card, play.card] += 1
        if play.board_xy:
            player.places.setdefault(play.card, []).append(play.board_xy)
            if card.kind != "spell":  # which is thrown anywhere
                self._own_lean += (play.board_xy[1] - 0.5) * (1 if play.side == OWN else -1)
        player.turns, player.latest, self.t = player.turns + 1, play, play.t

    def _turn_cycle(self, player: SideState, card: str | None) -> None:
        cycle, ages = self.game.cycle, player.ages
        age = cycle if card is None else ages.pop(card, cycle)
        # A card that is back too soon shows that plays were missed, since it was last played.
        missed = max(cycle - age, 0)
        if missed and player.resource:
            player.resource = player.resource.paying(None)
        for other, other_age in ages.items():
            player.passed_over[other] += other_age >= cycle
            ages[other] += 1 + missed * (other_age > age)
        if card is not None:
            ages[card] = 0
            if card not in player.played:  # it has been in hand since early in the first cycle
                player.passed_over[card] = max(player.turns - cycle // 2, 0)
        if len(ages) > MAX_REMEMBERED:
            del ages[next(iter(ages))]
