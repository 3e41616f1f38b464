"""Telling which click made each play, among clicks that collect things or that the game refused.

Two signs are weighed. Plays show at much the same delay after their clicks, and the board changes
where a play lands.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.geometry import Grid
from kibitz.core.media.state import TICK_S, ticks_at
from kibitz.models.dataset.board_cues import patch_at
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.hand.plays import HandPlay
from kibitz.models.live.recording import Click

SHOWS_WITHIN_S = (-0.1, 0.7)
"""When a play shows, from its click. A phone's mirror is slow."""
ROUGH_S = 0.4
"""How early a play's time may be, where no bar gives it."""
MIN_JITTER_S, ODD_DELAY = 0.08, 0.05
"""How much the delay varies at least, and the weight of a click at any other delay."""
NOISE, MAX_CHANGE = 2.0, 1.5
"""A change in levels of 255 that means nothing; and a multiple of the usual that means no more."""
LATEST_SIGN_S = 1.4
CLEAR_LEAD = 2.5
"""How many times likelier than any other a click must be, for its place to be believed."""


class Pair(NamedTuple):
    """The click that made a play, and whether that is sure."""

    click: Click
    is_sure: bool
    """False if a click somewhere else may as well have made the play."""


def pair_clicks(
    recording: CachedRecording,
    grid: Grid,
    plays: Sequence[HandPlay],
    times_s: Floats,
    clicks: Sequence[Click],
) -> tuple[dict[int, Pair], float]:
    """Return the click of each play that has one, and the usual delay from one to the other."""
    delays_s = np.subtract.outer(times_s, [t for t, _, _ in clicks])
    early_s = np.array([max(TICK_S * p.away_ticks, ROUGH_S * (not p.is_paid)) for p in plays])
    is_near = (delays_s >= SHOWS_WITHIN_S[0] - early_s[:, None]) & (delays_s <= SHOWS_WITHIN_S[1])
    changes = np.zeros(is_near.shape)
    for play, click in np.argwhere(is_near).tolist():
        at_once, later = _changes_at(recording, clicks[click], times_s[play])
        changes[play, click] = (at_once + NOISE) * (max(at_once, later) > NOISE)
    if not (clicked := np.flatnonzero(changes.any(axis=1))).size:
        return {}, 0.0

    likeliest = clicked, changes[clicked].argmax(axis=1)
    usual_s = float(np.median(delays_s[likeliest]))
    jitter_s = max(float(np.median(np.abs(delays_s[likeliest] - usual_s))), MIN_JITTER_S)
    by_delay = np.exp(-np.abs(delays_s - usual_s) / jitter_s) + ODD_DELAY
    weights = by_delay * np.minimum(changes / np.median(changes[likeliest]), MAX_CHANGE) ** 2
    chosen = dict[int, int]()
    for play, click in np.argwhere(weights)[np.argsort(-weights[weights > 0])].tolist():
        if play not in chosen and click not in chosen.values():
            chosen[play] = click
    places = [recording.regions.board.to_unit((x, y)) for _, x, y in clicks]

    def is_sure(play: int, click: int) -> bool:
        rivals = np.flatnonzero(weights[play] * CLEAR_LEAD > weights[play, click]).tolist()
        return all(grid.is_same_place(places[click], places[rival]) for rival in rivals)

    pairs = {play: Pair(clicks[n], is_sure(play, n)) for play, n in sorted(chosen.items())}
    return pairs, usual_s


def _changes_at(recording: CachedRecording, click: Click, play_s: float) -> list[float]:
    """Return how much a click's place has changed when a play shows, and a little later."""
    t, x, y = click
    shown_s = max(play_s, t + TICK_S / 2) + 0.99 * TICK_S
    ticks = ticks_at(recording.all_ticks_s, np.array([t, shown_s, shown_s + LATEST_SIGN_S]))
    recording.fetch_ticks(ticks_s := recording.all_ticks_s[ticks], lambda _: None)
    patches = patch_at(recording.thumbs(ticks_s), recording.regions.board.to_unit((x, y)))
    steps = (patches[1:] - patches[0]).reshape(2, -1, 3)
    # A tint over half the board may end with the play, so only the change of pattern counts.
    return list(np.abs(steps - steps.mean(axis=1, keepdims=True)).mean(axis=(1, 2)))
