"""A project's recordings as points on the board: where moves were placed, or where units went."""

from collections.abc import Sequence

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Rect
from kibitz.core.media.foreground import background_of
from kibitz.core.media.state import shrink, tick_times
from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import within
from kibitz.core.project.events import Side
from kibitz.core.project.locating import open_recording
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.analyses.formation.options import Points
from kibitz.models.analyses.formation.shape import MIN_POINTS
from kibitz.models.analyses.formation.sources import Positions
from kibitz.models.analyses.formation.squad import Squad
from kibitz.models.analyses.formation.units import MAX_UNITS, find_units

EVERY_S = 0.5
MAX_FRAMES = 3000
BACKGROUND_FRAMES = 31
SEARCH_PX = 160

Track = tuple[Floats, Floats]
"""Times `[frames]`, and `board_xy` `[frames, points, 2]`."""


def positions_in_project(
    project: Project,
    name: str | None = None,
    points: Points = Points.PLACEMENTS,
    progress: Progress = silent,
) -> Positions:
    """Return the positions in one recording, or in all of them laid end to end."""
    recordings = [project.recording(name)] if name else project.settings.recordings
    if not recordings:
        raise KibitzError(f"{project.folder}: has no recordings")
    board = _board(project, recordings[0])
    size = board.width / board.height, 1.0
    starts_s = np.cumsum([0, *(each.duration_s for each in recordings)])

    def joined(tracks: Sequence[Track]) -> Track:
        times_s = np.concatenate([t + at for (t, _), at in zip(tracks, starts_s, strict=False)])
        order = np.argsort(times_s, kind="stable")
        return times_s[order], np.concatenate([xy for _, xy in tracks])[order] * size

    placed = {side: joined([_placements(project, r, side) for r in recordings]) for side in Side}
    x, y = _forward(placed[Side.OWN][1], placed[Side.OPPONENT][1], size)
    if points is Points.UNITS:
        units = joined([_units(project, each, progress) for each in recordings])
        squads = [Squad("Units", "both", (x, y), False, *units)]
    else:
        squads = [
            Squad(side.title(), side.value, forward, False, *placed[side])
            for side, forward in ((Side.OWN, (x, y)), (Side.OPPONENT, (-x, -y)))
        ]
    if not (squads := [each for each in squads if len(each.points) >= MIN_POINTS]):
        where = f"{project.folder}, {name}" if name else project.folder
        if points is Points.UNITS:
            raise KibitzError(f"{where}: nothing moves on the board")
        raise KibitzError(
            f"{where}: has fewer than {MIN_POINTS} placed moves; label some, or use the units"
        )
    return Positions(project.folder, tuple(squads), size, (0.0, float(starts_s[-1])))


def _board(project: Project, recording: Recording) -> Rect:
    path = project.video_path(recording)
    return project.require_regions(path, recording.frame_size, recording.regions).board


def _placements(project: Project, recording: Recording, side: Side) -> Track:
    board = _board(project, recording)
    moves = [
        (event.t, *board_xy)
        for event in project.events[recording.name]
        if event.side is side and (board_xy := event.on_board(board))
    ]
    rows = np.array(moves, float).reshape(-1, 3)
    return rows[:, 0], rows[:, None, 1:]


def _forward(own: Floats, opponent: Floats, size: tuple[float, float]) -> tuple[int, int]:
    """Return the direction in which the player attacks.

    It is up the screen, as most games have it, unless the placements clearly say otherwise.
    """
    if not len(own):
        return 0, -1
    target = opponent.mean(axis=(0, 1)) if len(opponent) else np.divide(size, 2)
    x, y = (target - own.mean(axis=(0, 1))) / size
    if size[0] > size[1] and abs(x) > max(abs(y), 0.1):
        return int(np.sign(x)), 0
    return 0, 1 if len(opponent) and y > 0.1 else -1


def _units(project: Project, recording: Recording, progress: Progress) -> Track:
    """Return where the units are on the board through a recording's matches.

    Each match has its own background, since the scenery may change between them.
    """
    board = _board(project, recording)
    scale = min(SEARCH_PX / max(board.size), 1)
    size = max(round(board.width * scale), 1), max(round(board.height * scale), 1)
    ticks_s = tick_times(recording.duration_s, max(EVERY_S, recording.duration_s / MAX_FRAMES))
    times_s: list[float] = []
    found: list[Floats] = []
    with open_recording(project, recording, cache_bytes=0) as video:
        for match in recording.match_spans:
            if not (numbers := video.index.frames_at(ticks_s[within(ticks_s, [match])])).size:
                continue
            small = {}
            for number, frame in video.frames(numbers):
                progress(f"Finding units in {recording.name}", number / len(video))
                small[number] = shrink(board.crop(frame), size)
            background = background_of(list(small.values()), BACKGROUND_FRAMES)
            times_s += video.times_s[list(small)].tolist()
            found += (find_units(each, background) for each in small.values())
    return np.array(times_s), np.reshape(found, (-1, MAX_UNITS, 2))
