"""What goes on show, and when. The one rule behind `act` in predict, review, scoring and live."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.media.state import TICK_S
from kibitz.models.hand.tracker import Touch
from kibitz.models.suggestions.prediction import Prediction, highest

MIN_SHOWN_S = 0.8
REPLAY_S = 20.0
"""After this much history, the rule and the hand have all but forgotten where they started."""
RELEASE_ODDS = 0.7
"""A suggestion stays until the odds of a move fall to this share of the threshold's."""
SWITCH_RATIO = 1.5
"""Another move takes over from the one on show when it is this much likelier."""
WEAK_F1, WEAK_SHARE = 0.5, 0.25
"""Timing this weak scores best by being nearly always on, so it gets only this share of time."""
CANDIDATES = 6
EPSILON_S = 1e-6


class Offer(NamedTuple):
    """What may go on show at one moment."""

    t: float
    chance: float
    """The probability that a move is due and can be played; NaN where a scan has not been."""
    moves: Floats
    """`[CANDIDATES, 4]`: action, cell, probability given a move, and seconds until it is ready.
    The likeliest playable moves come first, then rows of zeros."""

    @classmethod
    def of(cls, prediction: Prediction, lead_s: float, *, anywhere: bool = False) -> "Offer":
        """Return what a prediction offers to show. `anywhere` overrules the scene filter."""
        moves = np.zeros((CANDIDATES, 4))
        # Once the player holds a card the choice is made, and only its own layer shows.
        if Touch.HELD in prediction.hand.touches or not (prediction.familiar or anywhere):
            return cls(prediction.t, 0.0, moves)
        usable = prediction.ready_in_s <= lead_s
        joint = (prediction.actions * usable)[:, None] * prediction.cells * prediction.open_cells
        for row, (action, cell) in zip(moves, highest(joint, CANDIDATES), strict=False):
            if joint[action, cell] > 0:
                row[:] = action, cell, joint[action, cell], prediction.ready_in_s[action]
        return cls(prediction.t, prediction.acting * float(joint.sum()), moves)


@dataclass(frozen=True, eq=False)
class Offers:
    """An `Offer` for each of N ticks."""

    times_s: Floats
    chances: Floats
    moves: Floats

    @classmethod
    def of(cls, offers: Sequence[Offer]) -> "Offers":
        return cls(*map(np.array, zip(*offers, strict=True)))

    def __iter__(self) -> Iterator[Offer]:
        return map(Offer, self.times_s.tolist(), self.chances.tolist(), self.moves)

    def __getitem__(self, ticks: slice) -> "Offers":
        return Offers(*(column[ticks] for column in vars(self).values()))


@dataclass(frozen=True)
class DisplayState:
    """What is on show. Immutable, so a moment between ticks can be tried without taking it."""

    threshold: float
    lead_s: float
    move: tuple[int, int] | None = None
    """An action and a cell."""
    since_s: float | None = None
    """When its countdown began."""

    def after(self, offer: Offer) -> "DisplayState":
        t, may_start = offer.t, offer.chance >= self.threshold
        if self.move is None or self.since_s is None:
            return self._showing(offer.moves[0].tolist(), t) if may_start else self
        kept = RELEASE_ODDS * self.threshold
        has_fallen = not offer.chance >= kept / (kept + 1 - self.threshold)  # NaN has too
        if has_fallen and t - self.since_s + EPSILON_S >= MIN_SHOWN_S:
            return self._idle()
        left_s = max(self.since_s + self.lead_s - t, 0) + TICK_S / 2
        best, *others = offer.moves.tolist()
        still = (
            p for *move, p, wait_s in (best, *others) if (*move,) == self.move and wait_s <= left_s
        )
        probability = next(still, 0)
        if may_start and best[2] > SWITCH_RATIO * probability:
            goes_on = best[0] == self.move[0] and best[3] <= left_s
            return self._showing(best, self.since_s if goes_on else t)
        return self if probability else self._idle()

    def through(self, offers: Offers) -> Iterator["DisplayState"]:
        showing = self
        for offer in offers:
            yield (showing := showing.after(offer))

    def act_track(self, offers: Offers) -> Bools:
        return np.array([each.move is not None for each in self.through(offers)], bool)

    def _idle(self) -> "DisplayState":
        return DisplayState(self.threshold, self.lead_s)

    def _showing(self, move: list[float], since_s: float) -> "DisplayState":
        return DisplayState(self.threshold, self.lead_s, (int(move[0]), int(move[1])), since_s)


def runs_of(track: Bools) -> list[tuple[int, int]]:
    """Return the first tick of each run of True, and the tick after its last."""
    edges = np.flatnonzero(np.diff(track, prepend=False, append=False))
    return [(int(start), int(end)) for start, end in edges.reshape(-1, 2)]


def balanced_threshold(chances: Floats) -> float:
    """Return the threshold that best weighs missed moves against false alarms.

    For calibrated probabilities it is half the best F1 score, which they themselves predict.
    """
    hits = np.cumsum(np.sort(np.append(chances, 0))[::-1])
    best = float(np.max(2 * hits / (np.arange(1, len(hits) + 1) + hits[-1])))
    floor = np.quantile(chances, 1 - WEAK_SHARE) if best < WEAK_F1 and len(chances) else 0
    return float(np.clip(max(best / 2, floor), 1e-4, 0.5))


@dataclass(frozen=True)
class ThresholdCurve:
    """How many suggestions a minute each threshold gives, measured on held-out play."""

    player_per_min: float
    thresholds: tuple[float, ...]
    """From the highest down to the one that gives the most suggestions."""
    per_min: tuple[float, ...]
    tolerance: float = 0.0
    """The sampling error of a rate, as a share of it."""

    @classmethod
    def measure(
        cls, tracks: Sequence[Offers], lead_s: float, player_per_min: float
    ) -> "ThresholdCurve":
        chances = np.concatenate([each.chances for each in tracks])
        # Quantiles suit a hesitant policy, even steps a sure one; use both.
        spread = np.quantile(chances, np.linspace(0.3, 1, 12)), np.linspace(0.02, chances.max(), 16)
        thresholds = np.unique(np.clip(np.concatenate(spread), 1e-4, 1 - 1e-4))[::-1].tolist()
        counts = [
            sum(
                len({s.since_s for s in DisplayState(t, lead_s).through(each)} - {None})
                for each in tracks
            )
            for t in thresholds
        ]
        minutes = len(chances) * TICK_S / 60
        end = len(counts) - int(np.argmax(counts[::-1]))
        per_min = tuple(count / minutes for count in counts[:end])
        tolerance = 1 / math.sqrt(max(player_per_min * minutes, 1))
        return cls(player_per_min, tuple(thresholds[:end]), per_min, tolerance)

    def scaled_to(self, player_per_min: float) -> "ThresholdCurve":
        """Return the curve scaled to the player's rate of moves over all their matches.

        The measured play may have been busier or calmer than most.
        """
        per_min = tuple(rate * player_per_min / self.player_per_min for rate in self.per_min)
        return replace(self, player_per_min=player_per_min, per_min=per_min)

    def threshold(self, per_min: float) -> float:
        """Return the middle of the thresholds that give about this rate."""
        miss = np.abs(np.array(self.per_min) - per_min)
        near = miss <= max(miss.min(), min(self.tolerance, 0.2) * per_min)
        fitting = np.array(self.thresholds)[near]
        return float(fitting.max() + fitting.min()) / 2

    def rate(self, threshold: float) -> float:
        return float(np.interp(threshold, self.thresholds[::-1], self.per_min[::-1]))
