"""Setting play aside for validation: whole matches, or a block of time when there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

import numpy as np

from kibitz.core.project.coverage import Span, subtract, union, within
from kibitz.core.project.geometry import Regions
from kibitz.models.hand.holds import MAX_HOLD_S
from kibitz.models.workflows.footage import Footage

HELD_OUT_SHARE = 0.14
BLOCK_SHARE = 0.2
MIN_MOVES_TO_SPLIT = 15
MIN_HELD_OUT_MOVES = 3
GUARD_S = 1.0
"""Between the last training label and the held-out block."""
END_S = 1e9


@dataclass(frozen=True)
class Part:
    """What a run did with one recording."""

    name: str
    fingerprint: str
    regions: Regions
    trained: tuple[Span, ...] = ((0.0, END_S),)
    held_out: tuple[Span, ...] = ()


def split(
    footages: Sequence[Footage], *, validate: bool, earlier: Sequence[Part] = ()
) -> dict[Footage, Part]:
    """A resumed run keeps its `earlier` split, or held-out play would be play that it has seen."""
    before = {part.fingerprint: (part.trained, part.held_out) for part in earlier}
    if not earlier and validate and sum(len(f.moves) for f in footages) >= MIN_MOVES_TO_SPLIT:
        before = {
            footage.fingerprint: (tuple(subtract([(0.0, END_S)], spans)), tuple(union(spans)))
            for footage, spans in _whole_matches(footages).items()
        }
        if not before:
            largest = max(footages, key=lambda each: len(each.moves))
            before = {largest.fingerprint: _last_block(largest)}
    return {
        each: Part(each.name, each.fingerprint, each.regions, *before.get(each.fingerprint, ()))
        for each in footages
    }


def _whole_matches(footages: Sequence[Footage]) -> dict[Footage, list[Span]]:
    """In order of fingerprint, which is as good as random and changes little as more are added."""
    total = sum(len(each.moves) for each in footages)
    chosen: dict[Footage, list[Span]] = {}
    held = 0
    for footage in sorted(footages, key=attrgetter("fingerprint")):
        cuts = [0.0, *((a[1] + b[0]) / 2 for a, b in pairwise(footage.matches)), END_S]
        for match in list(pairwise(cuts))[::-1]:
            after = held + (moves := int(within(footage.releases_s, [match]).sum()))
            closer = abs(after - HELD_OUT_SHARE * total) < abs(held - HELD_OUT_SHARE * total)
            if moves >= MIN_HELD_OUT_MOVES and after <= total / 2 and (closer or not chosen):
                chosen.setdefault(footage, []).append(match)
                held = after
    return chosen


def _last_block(footage: Footage) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """It starts soon after a training move, so that the first held-out state lies inside it."""
    releases_s = footage.releases_s
    held = min(max(round(BLOCK_SHARE * len(releases_s)), MIN_HELD_OUT_MOVES), len(releases_s) - 1)
    if held < 1:
        return ((0.0, END_S),), ()
    last_s, first_s = releases_s[-held - 1 :][:2]
    end_s = float(max(np.nextafter(last_s, END_S), first_s - MAX_HOLD_S))
    return ((0.0, end_s),), ((float(min(end_s + GUARD_S, max(first_s, end_s))), END_S),)
