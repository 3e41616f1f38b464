"""Finding moves in a stream of states."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from kibitz.core.arrays import Floats
from kibitz.core.media.state import BOARD_PX, PAST_S, State
from kibitz.models.policy.devices import prefers_bfloat16
from kibitz.models.spotter.network import STRIDE_PX, SpotterNetwork, padded

BATCH = 8
FAINTEST = 0.1
SAME_PLACE, SAME_TIME_S = 0.06, 0.5
MAX_PEAKS = 4


class Peak(NamedTuple):
    t: float
    side: int
    chance: float
    board_xy: Floats
    action_logits: Floats


@dataclass(frozen=True, eq=False)
class Spotted:
    t: float
    side: int
    confidence: float
    board_xy: tuple[float, float]
    action_logits: Floats
    """The last is for a move of an unknown kind."""


def peaks_in(network: SpotterNetwork, states: Iterable[State], sides: list[int]) -> Iterator[Peak]:
    remaining, bfloat16 = iter(states), prefers_bfloat16(torch.device("cpu"))
    while batch := list(islice(remaining, BATCH)):
        frames = np.stack([padded(np.stack([s.now.board, s.past.board])) for s in batch])
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            seen = network(frames)
        logits = seen.sides[:, sides]
        is_peak = (logits == functional.max_pool2d(logits, 3, 1, 1)) & (logits.sigmoid() > FAINTEST)
        # A cut to a menu changes everything at once, and is no move.
        is_peak &= is_peak.sum(dim=(2, 3), keepdim=True) <= MAX_PEAKS
        for number, side, row, column in is_peak.nonzero().tolist():
            place = np.array([column, row]) + 0.5 + seen.offsets[number, :, row, column].numpy()
            chance = float(logits[number, side, row, column].sigmoid())
            actions = seen.actions[number, :, row, column].log_softmax(dim=0).numpy()
            yield Peak(batch[number].t, sides[side], chance, place * STRIDE_PX / BOARD_PX, actions)


def moves_from(peaks: list[Peak]) -> list[Spotted]:
    """A move shows in each state whose past is from before it: two ticks running, as a rule."""
    free = np.ones(len(peaks), bool)
    times_s, sides, chances = (np.array([peak[n] for peak in peaks]) for n in range(3))
    places = np.array([peak.board_xy for peak in peaks]).reshape(-1, 2)
    moves = []
    for best in np.argsort(-chances).tolist():
        if not free[best]:
            continue
        near = free & (sides == sides[best]) & (np.abs(times_s - times_s[best]) <= SAME_TIME_S)
        near &= np.abs(places - places[best]).max(axis=1) <= SAME_PLACE
        free &= ~near
        weights = chances[near] ** 2 / (chances[near] ** 2).sum()
        by_tick = sorted(chances[near & (times_s == t)].max() for t in np.unique(times_s[near]))
        x, y = np.clip(weights @ places[near], 0, 1).tolist()
        logits = weights @ np.array([peaks[n].action_logits for n in np.flatnonzero(near).tolist()])
        t = max(float(weights @ times_s[near]) - PAST_S * 3 / 8, 0)
        confidence = float(0.55 * by_tick[-1] + 0.45 * sum(by_tick[-2:-1]))
        moves.append(Spotted(t, int(sides[best]), confidence, (x, y), logits))
    return sorted(moves, key=lambda move: move.t)
