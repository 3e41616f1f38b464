"""What the user chooses. This imports nothing slow, since every command's start-up loads it."""

from dataclasses import dataclass
from enum import StrEnum

MAX_CLUSTERS = 50


class FormationMethod(StrEnum):
    ROLES = "roles"
    """Lines fitted to the team's roles. A board has no roles, so there it is the same as PEAKS."""
    PEAKS = "peaks"
    """The paper's recipe: density peaks of the raw positions, read by the clusters' sizes."""
    KMEANS = "kmeans"
    """K-means, which the paper compares its recipe with."""


class Kernel(StrEnum):
    GAUSSIAN = "gaussian"
    COUNTING = "counting"


class Points(StrEnum):
    """What to cluster in a recording."""

    PLACEMENTS = "placements"
    UNITS = "units"


@dataclass(frozen=True)
class FormationOptions:
    method: FormationMethod = FormationMethod.ROLES
    kernel: Kernel = Kernel.GAUSSIAN
    clusters: int | None = None
    """By default, three for a team, as in the paper; on a board, as many as stand out."""
    cutoff: float | None = None
    window_s: float = 30.0
