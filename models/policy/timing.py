"""When to show a suggestion. The one rule behind `act` in predict, review and live."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.media.state import TICK_S
from kibitz.models.policy.prediction import Prediction, Suggestion

MIN_SHOWN_S = 0.8
STALE_S = 2.4
BEAT_S = 4.0
"""A rest ends on a multiple of this, so that replays from different starts fall into step."""
REPLAY_S = 12.0
"""After this much history, the rule has all but forgotten where it started."""
RELEASE_ODDS = 0.7
"""A suggestion stays until the odds of acting fall to this share of the threshold's."""
SWITCH_RATIO = 1.5
"""Another move takes over from the one on show when it is this much likelier."""
EPSILON_S = 1e-6


@dataclass(frozen=True)
class Gate:
    """Opens when the probability of acting reaches the threshold."""

    threshold: float
    since_s: float | None = None
    resting_until_s: float = 0.0
    """After going stale it stays shut until then, or until the probability has fallen."""

    @property
    def act(self) -> bool:
        return self.since_s is not None

    def after(self, t: float, acting: float) -> "Gate":
        kept = RELEASE_ODDS * self.threshold
        fallen = not acting >= kept / (kept + 1 - self.threshold)  # NaN, for unscanned, has too
        if self.since_s is None:
            if t + EPSILON_S < self.resting_until_s:
                return Gate(self.threshold) if fallen else self
            return Gate(self.threshold, t) if acting >= self.threshold else self
        shown_s = t - self.since_s + EPSILON_S
        if fallen and shown_s >= MIN_SHOWN_S:
            return Gate(self.threshold)
        if shown_s < STALE_S:
            return self
        return Gate(self.threshold, None, math.ceil((t + MIN_SHOWN_S) / BEAT_S) * BEAT_S)


@dataclass(frozen=True)
class Announcement:
    """What is on show. Immutable, so a moment between ticks can be tried without taking it."""

    gate: Gate
    move: Suggestion | None = None

    def after(self, prediction: Prediction) -> "Announcement":
        gate = self.gate.after(prediction.t, prediction.acting)
        if not gate.act:
            return Announcement(gate)
        if self.move and prediction.acting < gate.threshold:
            return replace(self, gate=gate)  # a fading state says little about what to play
        (best,) = prediction.moves(1)
        if self.move:
            action = prediction.action_ids.index(self.move.action_id)
            if best.score < SWITCH_RATIO * prediction.suggestion(action, self.move.grid_id).score:
                return replace(self, gate=gate)
        return Announcement(gate, best)


def act_track(times_s: Floats, acting: Floats, threshold: float) -> Bools:
    gate, track = Gate(threshold), []
    for t, probability in zip(times_s.tolist(), acting.tolist(), strict=True):
        gate = gate.after(t, probability)
        track.append(gate.act)
    return np.array(track, bool)


def runs_of(track: Bools) -> list[tuple[int, int]]:
    """The first tick of each run of True, and the tick after its last."""
    edges = np.flatnonzero(np.diff(track, prepend=False, append=False))
    return [(int(start), int(end)) for start, end in edges.reshape(-1, 2)]


@dataclass(frozen=True)
class Pace:
    """How many suggestions a minute each threshold gives, measured on held-out play."""

    player_per_min: float
    thresholds: tuple[float, ...]
    """From the highest down to the one that gives the most suggestions."""
    per_min: tuple[float, ...]
    tolerance: float = 0.0
    """The sampling error of a rate, as a share of it."""

    @classmethod
    def measure(cls, tracks: Sequence[tuple[Floats, Floats]], player_per_min: float) -> "Pace":
        """From times and probabilities of acting, on the lattice."""
        acting = np.concatenate([probabilities for _, probabilities in tracks])
        # Quantiles suit a hesitant policy, even steps a sure one; use both.
        spread = np.quantile(acting, np.linspace(0.3, 1, 40)), np.linspace(0.02, acting.max(), 40)
        thresholds = np.unique(np.clip(np.concatenate(spread), 1e-4, 1 - 1e-4))[::-1]
        counts = [sum(len(runs_of(act_track(*track, t))) for track in tracks) for t in thresholds]
        minutes = len(acting) * TICK_S / 60
        end = int(np.argmax(counts)) + 1
        while end < len(counts) and counts[end] == counts[end - 1]:
            end += 1
        per_min = tuple(count / minutes for count in counts[:end])
        tolerance = 1 / math.sqrt(max(player_per_min * minutes, 1))
        return cls(player_per_min, tuple(thresholds[:end].tolist()), per_min, tolerance)

    def scaled_to(self, player_per_min: float) -> "Pace":
        """For all the player's matches, where the measured play was busier or calmer than most."""
        per_min = tuple(rate * player_per_min / self.player_per_min for rate in self.per_min)
        return replace(self, player_per_min=player_per_min, per_min=per_min)

    def threshold(self, per_min: float | None = None) -> float:
        """Midway through the thresholds that give about this rate; by default, the player's."""
        rates = np.array(self.per_min)
        miss = np.abs(rates - (per_min or self.player_per_min))
        near = miss <= max(miss.min(), min(self.tolerance, 0.2) * (per_min or self.player_per_min))
        fitting = np.array(self.thresholds)[near]
        return float(fitting.max() + fitting.min()) / 2
