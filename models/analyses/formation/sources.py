"""The points to find formations in: from a log, a tracking table or a project's recordings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Point
from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import Span
from kibitz.models.analyses.formation.squad import Squad
from kibitz.models.analyses.tracking.tracking import PITCH_M, Tracking, read_tracking


@dataclass(frozen=True, eq=False)
class Positions:
    """The sides on a pitch or a board, over time."""

    path: Path
    """The file or the project that it came from."""
    squads: tuple[Squad, ...]
    size: Point
    """The pitch, in metres about its centre; or the board, from its top left, as 1 high."""
    span_s: Span
    tracking: Tracking | None = None
    """None for a board."""
    warnings: tuple[str, ...] = ()

    def to_unit(self, xy: Floats) -> Floats:
        """Return the points scaled from 0 to 1 across the pitch or the board."""
        return np.asarray(xy / self.size + (0.5 if self.tracking else 0))


def positions_in_file(
    path: Path, progress: Progress = silent, fps: float | None = None
) -> Positions:
    tracking = read_tracking(path, progress, fps)
    playing = tracking.open_play
    if not playing.any():
        raise KibitzError(f"{path}: has no open play")
    times_s = tracking.times_s
    squads = tuple(
        Squad(
            team.name,
            team.side,
            (team.direction, 0),
            True,
            times_s[playing],
            team.outfield_xy[playing],
        )
        for team in tracking.teams
    )
    warnings = [tracking.warning] if tracking.warning else []
    warnings += (
        f"{path}: {each.name} has {each.players} outfield players; is it facing the right way?"
        for each in squads
        if each.players > 10
    )
    span_s = float(times_s[0]), float(times_s[-1])
    return Positions(path, squads, PITCH_M, span_s, tracking, tuple(warnings))
