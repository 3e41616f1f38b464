"""Whether a project has enough labels to train on."""

from kibitz.core.errors import KibitzError
from kibitz.core.project.project import Project

MIN_MOVES = 10


def require_enough_labels(project: Project) -> None:
    if (moves := project.training_moves) < MIN_MOVES:
        raise KibitzError(
            f"{project.folder}: label {MIN_MOVES - moves} more of your own moves;"
            f" training needs {MIN_MOVES} and there are {moves}"
        )
