"""What a game must tell a search, and finding the plug-in that does."""

import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from kibitz.core.arrays import Floats
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Point
from kibitz.core.plugins import PLUGIN_ERRORS, find_plugins

GROUP, ATTRIBUTE = "kibitz.rules", "RULES"
Position = TypeVar("Position")


class Rules(ABC, Generic[Position]):
    """A game of turns between sides 0 and 1. A move is a number below `move_count`.

    No method changes a position. In a real-time game the turns are short, and waiting is a move.
    """

    move_count: int

    @abstractmethod
    def start(self, seed: int) -> Position: ...

    @abstractmethod
    def to_move(self, position: Position) -> int: ...

    @abstractmethod
    def legal_moves(self, position: Position) -> list[int]:
        """Return the moves that are allowed: at least one, until the game is over."""

    @abstractmethod
    def step(self, position: Position, move: int) -> Position: ...

    @abstractmethod
    def result(self, position: Position) -> float | None:
        """Return 1 if side 0 has won, 0 if side 1 has, 0.5 for a draw; None while play goes on."""

    @abstractmethod
    def encode(self, position: Position) -> Floats:
        """Return the position as a float32 vector of fixed length, as the side to move sees it."""

    def quick_move(self, position: Position, rng: random.Random) -> int:
        """Return a move for a rollout: by default, a random legal one.

        A few rules of thumb make plain search much better than this does.
        """
        return rng.choice(self.legal_moves(position))


@dataclass(frozen=True)
class Play:
    """An event, in the terms of the rules."""

    t: float
    """From the start of its match."""
    side: int
    """0 is the player's own."""
    action_id: str
    board_xy: Point | None
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False)


class RecordedRules(Rules[Position]):
    """Rules that can also follow a recording. A plug-in supplies these."""

    action_ids: Collection[str]
    turn_s: float
    """From one of a side's turns to its next."""

    @abstractmethod
    def replay(
        self, plays: Sequence[Play], moments: Iterable[tuple[float, int]]
    ) -> Iterator[Position]:
        """Yield the position after the earlier plays, for each (time, side to move) in time order.

        Raises KibitzError at a play that cannot have happened.
        """

    def replays_exactly(self, plays: Sequence[Play]) -> bool:
        """Return whether replaying these plays gives exactly the match that was recorded.

        Labels placed by eye are a little off, and a simulation can make much of that.
        """
        return False

    @abstractmethod
    def move_of(self, position: Position, play: Play | None) -> int | None:
        """Return the legal move most like the play, if there is one. No play stands for waiting."""

    @abstractmethod
    def play_of(self, position: Position, move: int) -> Play | None:
        """Return the play that a move stands for; None for waiting."""


def rules_names() -> list[str]:
    """Return the names of the rules plug-ins, without running their code."""
    return [plugin.name for plugin in find_plugins(GROUP, ATTRIBUTE)]


def load_rules(name: str) -> RecordedRules[Any]:
    plugin = next((each for each in find_plugins(GROUP, ATTRIBUTE) if each.name == name), None)
    if plugin is None:
        known = ", ".join(rules_names())
        raise KibitzError(f"no rules plug-in named {name!r} is installed (there is: {known})")
    try:
        rules = plugin.load()
    except PLUGIN_ERRORS as error:
        raise KibitzError(f"rules plug-in {name!r}: {error!r}") from error
    if not isinstance(rules, RecordedRules):
        raise KibitzError(f"rules plug-in {name!r}: its {ATTRIBUTE} must be a RecordedRules")
    return rules
