"""Covered spans: where every move of a side is labelled, so that no event means NOOP."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.project.events import Event, Side

Span = tuple[float, float]

ALWAYS = (0.0, 1e6)
"""Longer than any video."""
MAX_GAP_S = 30.0
SLOW_GAP_S, USUAL_GAPS = 20.0, 3.0
"""If the usual gap is over `SLOW_GAP_S`, a gap is long only past `USUAL_GAPS` times the usual."""


def covered_spans(
    events: Iterable[Event], side: Side = Side.OWN, matches: Sequence[Span] = ()
) -> list[Span]:
    """Return the spans from a side's first event to its last in each match, less the long gaps."""
    times_s = np.array([event.t for event in events if event.side is side])
    gaps_s = np.diff(times_s)
    usual_s = np.sort(gaps_s)[(len(gaps_s) - 1) // 2] if len(gaps_s) > 1 else 0
    joined = gaps_s <= (USUAL_GAPS * usual_s if usual_s > SLOW_GAP_S else MAX_GAP_S)
    if matches:
        match = np.searchsorted(np.ravel(matches), times_s, side="right")
        joined &= (match[1:] == match[:-1]) & (match[1:] % 2 == 1)
    edges = times_s[np.flatnonzero(np.diff(joined, prepend=False, append=False))].tolist()
    return union(zip(edges[::2], edges[1::2], strict=True))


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
    edges = [-math.inf, *(edge for hole in union(holes) for edge in hole), math.inf]
    between = list(zip(edges[::2], edges[1::2], strict=True))
    return union((max(a, low), min(b, high)) for a, b in spans for low, high in between)


def within(times: Floats, spans: Sequence[Span]) -> Bools:
    """Return which of `times` lie in some span, its start included and its end not."""
    edges = np.ravel(union(spans))
    return np.asarray(np.searchsorted(edges, times, side="right") % 2 == 1)
