"""A squad's formation over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from kibitz.core.geometry import Point
from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import Span
from kibitz.models.analyses.assignment import cheapest_labels
from kibitz.models.analyses.formation.lines import fit_lines
from kibitz.models.analyses.formation.options import FormationOptions
from kibitz.models.analyses.formation.roles import find_roles
from kibitz.models.analyses.formation.shape import (
    MAX_POINTS,
    MIN_POINTS,
    find_shape,
    named_by_roles,
)
from kibitz.models.analyses.formation.squad import Squad

MAX_WINDOWS = 400
WINDOW_POINTS = 600
MIN_BOARD_POINTS = 30
"""The fewest points in a window. With fewer, the tenths of a board's lines are mostly chance."""
MAX_EVIDENCE, CHANGE_COST = 5.0, 8.0
"""In nats. One window cannot pay for a change, so a stretch of odd play is not taken for one."""


@dataclass(frozen=True)
class FormationInterval:
    start_s: float
    end_s: float
    name: str
    confidence: float | None = None


def find_intervals(
    squad: Squad,
    options: FormationOptions,
    picks: Sequence[Point] = (),
    progress: Progress = silent,
) -> list[FormationInterval]:
    """Return the intervals in which the squad keeps one formation, in order.

    Where the method has no probabilities, each window simply has its own name.
    """
    by_roles, windows = named_by_roles(squad, options, picks), _windows(squad, options.window_s)
    votes: dict[float, dict[str, float]] = {}
    for done, span in enumerate(windows):
        progress(f"Following {squad.name}", done / len(windows))
        part = squad.during(span).sample(WINDOW_POINTS)
        if by_roles and len(part.points) >= MIN_POINTS:
            votes[span[0]] = _chances(part)
        elif shape := find_shape(part, options, picks):
            votes[span[0]] = {shape.name: 1.0}
    if not votes:
        return []
    end_s = windows[-1][1]
    spans = _runs(_steadied(votes) if by_roles else _winners(votes), end_s)
    if not by_roles:
        return [FormationInterval(*span, name) for span, name in spans.items()]
    # A whole interval says more than its windows' votes, and may turn out the same as the next.
    pooled = {span[0]: _chances(squad.during(span)) for span in spans}
    return [
        FormationInterval(*span, name, _chances(squad.during(span)).get(name, 0))
        for span, name in _runs(_winners(pooled), end_s).items()
    ]


def _windows(squad: Squad, window_s: float) -> list[Span]:
    if not len(squad.times_s):
        return []
    start_s, end_s = squad.times_s[0], np.nextafter(squad.times_s[-1], np.inf)
    count = int(np.clip(round((end_s - start_s) / window_s), 1, MAX_WINDOWS))
    edges_s = np.linspace(start_s, end_s, count + 1).tolist()
    return list(pairwise(edges_s if squad.is_team else _widened(squad, edges_s)))


def _widened(squad: Squad, edges_s: Sequence[float]) -> list[float]:
    """Return the windows' edges, less those that would leave a window too few points."""
    counts = np.r_[0, np.cumsum(squad.present.sum(axis=1))]
    before = counts[np.searchsorted(squad.times_s, edges_s)]
    kept = [0]
    for edge in range(1, len(edges_s) - 1):
        if min(before[edge] - before[kept[-1]], before[-1] - before[edge]) >= MIN_BOARD_POINTS:
            kept.append(edge)
    return [edges_s[edge] for edge in (*kept, -1)]


def _chances(squad: Squad) -> dict[str, float]:
    """Return each formation's probability as `find_shape` would, without its decision graph."""
    roles = find_roles(squad.sample(MAX_POINTS).xy)
    return fit_lines(squad.depth_width(roles.mean(axis=0))).chances


def _winners(votes: dict[float, dict[str, float]]) -> dict[float, str]:
    return {start_s: next(iter(chances)) for start_s, chances in votes.items()}


def _steadied(votes: dict[float, dict[str, float]]) -> dict[float, str]:
    """Return the likeliest name for each window when each change has a price."""
    names = sorted({name for each in votes.values() for name in each})
    odds = np.array([[each.get(name, 0) for name in names] for each in votes.values()])
    costs = -np.log(np.maximum(odds / odds.max(axis=1, keepdims=True), np.exp(-MAX_EVIDENCE)))
    labels = cheapest_labels(costs, np.full(len(costs), CHANGE_COST))
    return {start_s: names[label] for start_s, label in zip(votes, labels, strict=True)}


def _runs(names: dict[float, str], end_s: float) -> dict[Span, str]:
    """Return a span for each run of one name, given a name for each start."""
    starts_s = [next(run) for _, run in groupby(names, names.get)]
    return {span: names[span[0]] for span in pairwise([*starts_s, end_s])}
