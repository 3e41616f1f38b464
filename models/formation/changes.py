"""A squad's formation over time."""

from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import Span
from kibitz.models.formation.lines import fit_lines
from kibitz.models.formation.options import Options
from kibitz.models.formation.roles import find_roles
from kibitz.models.formation.shape import MAX_POINTS, MIN_POINTS, find_shape, has_roles
from kibitz.models.formation.squad import Squad
from kibitz.models.phases.assignment import cheapest_labels

MAX_WINDOWS = 400
WINDOW_POINTS = 600
MAX_EVIDENCE, CHANGE_COST = 5.0, 8.0
"""In nats. One window cannot pay for a change, so an odd spell of play is not taken for one."""


@dataclass(frozen=True)
class Spell:
    start_s: float
    end_s: float
    name: str
    confidence: float | None


def find_spells(squad: Squad, options: Options, progress: Progress = silent) -> list[Spell]:
    """They follow on from each other, and cover all of the squad's play."""
    windows, chances = [], []
    spans = _windows(squad, options.window_s)
    for done, span in enumerate(spans):
        progress(f"Following {squad.name}", done / len(spans))
        if found := _chances(squad.during(span), options, WINDOW_POINTS):
            windows.append(span)
            chances.append(found)
    if not windows:
        return []
    names = sorted({name for each in chances for name in each})
    odds = np.array([[each.get(name, 0) for name in names] for each in chances])
    costs = -np.log(np.maximum(odds / odds.max(axis=1, keepdims=True), np.exp(-MAX_EVIDENCE)))
    labels = cheapest_labels(costs, np.full(len(costs), CHANGE_COST))
    changes_s = [windows[n + 1][0] for n in np.flatnonzero(np.diff(labels))]
    # A whole spell says more than its windows' votes, and may turn out the same as the next.
    spells = [
        _spell(squad, span, options) for span in pairwise([spans[0][0], *changes_s, spans[-1][1]])
    ]
    runs = [list(run) for _, run in groupby(spells, lambda each: each.name)]
    return [
        run[0]
        if len(run) == 1
        else _spell(squad, (run[0].start_s, run[-1].end_s), options, run[0].name)
        for run in runs
    ]


def _windows(squad: Squad, window_s: float) -> list[Span]:
    if not len(squad.times_s):
        return []
    start_s, end_s = squad.times_s[0], np.nextafter(squad.times_s[-1], np.inf)
    count = int(np.clip(round((end_s - start_s) / window_s), 1, MAX_WINDOWS))
    return list(pairwise(np.linspace(start_s, end_s, count + 1).tolist()))


def _spell(squad: Squad, span: Span, options: Options, name: str | None = None) -> Spell:
    squad = squad.during(span)
    chances = _chances(squad, options, MAX_POINTS)
    name, by_roles = (
        name or next(iter(chances), "?"),
        has_roles(squad, options) and not options.clusters,
    )
    return Spell(*span, name, chances.get(name, 0) if by_roles else None)


def _chances(squad: Squad, options: Options, most_points: int) -> dict[str, float]:
    """Of each name, likeliest first. Naming by roles needs no decision graph, so none is made."""
    squad = squad.sample(most_points)
    if len(squad.points) >= MIN_POINTS and has_roles(squad, options) and not options.clusters:
        return fit_lines(squad.depth_width(find_roles(squad.xy).mean(axis=0))).chances
    shape = find_shape(squad, options)
    return {shape.name: 1.0} if shape else {}
