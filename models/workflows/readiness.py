"""Whether a project has enough labels to train on."""

from kibitz.core.errors import KibitzError
from kibitz.core.project.project import Project

MIN_MOVES = 10


def training_moves(project: Project) -> int:
    return sum(
        event.is_own_move and event.t <= recording.duration_s
        for recording in project.settings.recordings
        if recording.train
        for event in project.events[recording.name]
    )


def require_enough_labels(project: Project) -> None:
    if (moves := training_moves(project)) < MIN_MOVES:
        raise KibitzError(
            f"{project.folder}: label {MIN_MOVES - moves} more of your own moves;"
            f" training needs {MIN_MOVES} and there are {moves}"
        )
