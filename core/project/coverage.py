"""Covered spans: where every move of a side is labelled, so that no event means NOOP."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.project.events import Event, Side

Span = tuple[float, float]

MAX_GAP_S = 30.0


def covered_spans(events: Iterable[Event], side: Side = Side.OWN) -> list[Span]:
    """From a side's first event to its last, less the long gaps. `events` are in time order."""
    times = [event.t for event in events if event.side is side]
    return union(gap for gap in pairwise(times) if gap[1] - gap[0] <= MAX_GAP_S)


def union(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if end <= start:
            continue
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    kept = union(spans)
    for low, high in union(holes):
        kept = union(part for a, b in kept for part in ((a, min(b, low)), (max(a, high), b)))
    return kept


def within(times: Floats, spans: Sequence[Span]) -> Bools:
    """Which of `times` lie in some span, its start included and its end not."""
    edges = np.ravel(union(spans))
    return np.asarray(np.searchsorted(edges, times, side="right") % 2 == 1)
