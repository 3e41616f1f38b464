"""Finding moves on the board alone, in a stream of ticks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kibitz.core.arrays import Ints, Pixels
from kibitz.core.geometry import Point, Rect
from kibitz.core.project.events import Event, Side
from kibitz.core.project.proposals import UNKNOWN_ACTION, Proposal
from kibitz.models.policy.checkpoint import prefixed, under
from kibitz.models.spotter.accuracy import ProposalAccuracy
from kibitz.models.spotter.calibration import Calibration
from kibitz.models.spotter.examples import SIDES
from kibitz.models.spotter.fitting import new_locator
from kibitz.models.spotter.naming import Namer, crop_at
from kibitz.models.spotter.network import Locator, centre_at, nearby

FAINTEST = -3.0
PEAK_RADIUS, SAME_TICKS, SURE_LOGIT = 0.11, 4, 1.0
"""Peaks this close are one move's, unless both are sure and a tick lies between them."""
MAX_PEAKS = 3
"""A side makes no more moves at once. More peaks than this, all sure, are a cut to a menu."""


class Peak(NamedTuple):
    """A possible move: a local maximum of the locator's logits at one tick."""

    tick: int
    side: Side
    logit: float
    board_xy: Point

    def is_near(self, other: "Peak") -> bool:
        apart = np.abs(np.subtract(self.board_xy, other.board_xy)).max()
        ticks = 1 if min(self.logit, other.logit) > SURE_LOGIT else SAME_TICKS
        return bool(abs(self.tick - other.tick) <= ticks and apart <= PEAK_RADIUS)


@dataclass(frozen=True, eq=False)
class Spotter:
    """The trained locator and namer, which propose moves from the board alone."""

    locator: Locator
    namer: Namer
    action_ids: tuple[str, ...]
    sides: tuple[Side, ...]
    calibration: Calibration
    accuracy: ProposalAccuracy

    def proposal(self, peak: Peak, t: float, boards: Sequence[Pixels], board: Rect) -> Proposal:
        """Return the proposal for a peak. `boards` are those at `naming.OFFSETS` from it."""
        action = self.namer.action_of(crop_at(boards, peak.board_xy))
        x, y = (round(value, 1) for value in board.to_pixels(peak.board_xy))
        event = Event(round(t, 3), (*self.action_ids, UNKNOWN_ACTION)[action], x, y, peak.side)
        return Proposal(event, round(self.calibration.chance(peak.logit), 3))

    def arrays(self) -> dict[str, Any]:
        weights = prefixed("locator", self.locator.state_dict())
        weights |= prefixed("namer", self.namer.state_dict())
        named = {name: each.numpy() for name, each in weights.items()}
        return named | {"calibration": self.calibration, "trust": self.accuracy}

    @classmethod
    def from_arrays(
        cls, action_ids: tuple[str, ...], sides: tuple[Side, ...], **arrays: Any
    ) -> "Spotter":
        tensors = {name: torch.from_numpy(each) for name, each in arrays.items()}
        locator, namer = new_locator(), Namer(len(action_ids))
        locator.load_state_dict(under("locator", tensors))
        namer.load_state_dict(under("namer", tensors))
        calibration, accuracy = (arrays[name].tolist() for name in ("calibration", "trust"))
        return cls(
            locator,
            namer,
            action_ids,
            sides,
            Calibration(*calibration),
            ProposalAccuracy(*accuracy),
        )


def peaks_at(tick: int, logits: Tensor, sides: Iterable[Side]) -> list[Peak]:
    """Return these sides' peaks in one tick's `[sides, 32, 32]` logits."""
    found = []
    for side in sides:
        own = logits[SIDES.index(side)]
        if own.max() > FAINTEST - 2.2:  # or not even nine places together are enough
            near = nearby(own[None])
            is_peak = (near == functional.max_pool2d(near, 5, 1, 2)) & (near > FAINTEST)
            peaks = [
                Peak(tick, side, float(near[0, row, column]), centre_at(own, row, column))
                for row, column in is_peak[0].nonzero().tolist()
            ]
            if sum(each.logit > 0 for each in peaks) <= MAX_PEAKS:
                found += sorted(peaks, key=lambda each: -each.logit)[:MAX_PEAKS]
    return found


def strongest(peaks: Sequence[Peak]) -> list[Peak]:
    """Return, in order of time, the peaks with no stronger one near them, of either side."""
    ticks = np.array([each.tick for each in peaks])
    bounds: Ints = np.searchsorted(ticks, [ticks - SAME_TICKS, ticks + SAME_TICKS + 1]).T
    return [
        peak
        for peak, (first, end) in zip(peaks, bounds.tolist(), strict=True)
        if peak is max(filter(peak.is_near, peaks[first:end]), key=lambda each: each.logit)
    ]
