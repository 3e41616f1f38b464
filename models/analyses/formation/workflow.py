"""Naming each side's formation, for the match and over time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Point
from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import Span, within
from kibitz.models.analyses.formation.changes import FormationInterval, find_intervals
from kibitz.models.analyses.formation.options import FormationOptions
from kibitz.models.analyses.formation.shape import Shape, find_shape, named_by_roles
from kibitz.models.analyses.formation.sources import Positions
from kibitz.models.analyses.formation.squad import Squad

WINDOW_POINTS = 2000

Picks = Mapping[str, Sequence[Point]]
"""Centres chosen on the decision graph, by side."""


@dataclass(frozen=True, eq=False)
class Formation:
    """One squad's formation, for the match and over time."""

    squad: Squad
    shape: Shape
    """For the match. By roles, it is that of the play in the formation that was held longest."""
    intervals: tuple[FormationInterval, ...]
    is_of_whole_match: bool
    """False if `shape` leaves out the play in other formations."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """Every side's formation, with the positions and options that it was found from."""

    positions: Positions
    options: FormationOptions
    formations: tuple[Formation, ...]
    """Left team or own side first."""

    def window_round(self, t: float) -> Span:
        """Return the window centred on `t`, shifted to keep its length at the ends of the play."""
        (first_s, last_s), length_s = self.positions.span_s, self.options.window_s
        start_s = max(min(t - length_s / 2, last_s - length_s), first_s)
        return start_s, start_s + length_s


def analyse(
    positions: Positions,
    options: FormationOptions,
    picks: Picks | None = None,
    progress: Progress = silent,
) -> Analysis:
    formations = []
    for squad in positions.squads:
        centres = (picks or {}).get(squad.side, ())
        intervals = find_intervals(squad, options, centres, progress)
        is_whole = len(intervals) < 2 or not named_by_roles(squad, options, centres)
        held = squad if is_whole else _longest_held(squad, intervals)
        if not (shape := find_shape(held, options, centres)):
            raise KibitzError(f"{positions.path}: {squad.name} has too little open play to cluster")
        # A single interval is the match, and a window's smaller sample may name it otherwise.
        if len(intervals) == 1:
            intervals = [replace(intervals[0], name=shape.name, confidence=shape.confidence)]
        formations.append(Formation(squad, shape, tuple(intervals), is_whole))
    return Analysis(positions, options, tuple(formations))


def shapes_during(analysis: Analysis, span: Span, picks: Picks) -> list[Shape | None]:
    """Return each side's shape during `span`, from fewer points, to keep up with a playhead."""
    return [
        find_shape(squad.during(span), analysis.options, picks.get(squad.side, ()), WINDOW_POINTS)
        for squad in analysis.positions.squads
    ]


def _longest_held(squad: Squad, intervals: Sequence[FormationInterval]) -> Squad:
    """Return the squad's frames in the formation that it held longest.

    The average of two formations would be neither.
    """
    spans = defaultdict(list)
    for interval in intervals:
        spans[interval.name].append((interval.start_s, interval.end_s))
    masks = (within(squad.times_s, each) for each in spans.values())
    return squad.frames(max(masks, key=lambda mask: int(mask.sum())))
