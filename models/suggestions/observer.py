"""States as the policy may see them: with the hand tracked, and blind to the player's choice."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from kibitz.core.media.state import PAST_S, State, stacked
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import BLIND_S, Hands, HandTracker
from kibitz.models.suggestions.frozen_board import is_fresh
from kibitz.models.suggestions.scene_filter import SceneFilter

BATCH = 8


@dataclass(frozen=True, eq=False)
class Observation:
    """What the policy sees at one moment: a state and the tracked hand."""

    t: float
    state: State
    """Its own time is earlier than `t` while a card is touched: see `frozen_board`."""
    hand: Hands
    """The hand at this moment alone, but with the first axis kept."""
    familiar: bool = True
    """Whether the picture is play, and not a menu or another program."""


class Observer:
    """A maker of observations from one video's states, or the screen's, given in order of time."""

    def __init__(self, reader: HandReader, scenes: SceneFilter) -> None:
        self._tracker, self._scenes = HandTracker(reader), scenes
        self._hand: Hands | None = None
        self._untouched: State | None = None
        self._tick_s = self._strange_s = -math.inf

    def observe(self, state: State) -> Observation:
        return self._observe([state], [True])[0]

    def observe_all(
        self, states: Iterable[State], is_tick: Iterable[bool] | None = None
    ) -> Iterator[Observation]:
        """Yield an observation for each state.

        A state that is no tick has the hand of the tick before, and leaves no trace.
        """
        remaining, flags = iter(states), None if is_tick is None else iter(is_tick)
        while batch := list(islice(remaining, BATCH)):
            yield from self._observe(batch, [next(flags) if flags else True for _ in batch])

    def _observe(self, states: Sequence[State], is_tick: Sequence[bool]) -> list[Observation]:
        ticks = [state for state, flag in zip(states, is_tick, strict=True) if flag]
        hands = _follow(self._tracker, ticks) if ticks else None
        found, done = [], 0
        for state, flag in zip(states, is_tick, strict=True):
            if flag and hands:
                self._hand, self._tick_s, done = hands[done : done + 1], state.t, done + 1
            hand = self._hand
            if hand is None or state.t - self._tick_s > BLIND_S:
                hand = _follow(HandTracker(self._tracker.reader), [state])
            is_play = bool(hand.in_view[0]) or self._scenes.is_play(state.now.board)
            # Just after a menu, the past frame is still the menu's.
            familiar = is_play and not 0 <= state.t - self._strange_s <= PAST_S
            seen, untouched = state, self._untouched
            if not hand.is_touched[0]:
                untouched = state
            elif untouched and is_fresh(state.t - untouched.t):
                now = replace(state.now, board=untouched.now.board)
                seen = State(untouched.t, now, untouched.past)
            if flag:
                self._untouched = untouched
                self._strange_s = self._strange_s if is_play else state.t
            found.append(Observation(state.t, seen, hand, familiar))
        return found


def _follow(tracker: HandTracker, states: Sequence[State]) -> Hands:
    slots, gauges = [state.now.slots for state in states], [state.now.gauge for state in states]
    return tracker.follow(np.array([state.t for state in states]), stacked(slots), stacked(gauges))
