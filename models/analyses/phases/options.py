"""What the user may choose. It is light to import, since the command line needs it to start."""

from dataclasses import dataclass
from enum import StrEnum

from kibitz.core.errors import KibitzError

MAX_WINDOW, MAX_CLUSTERS, MAX_RESTARTS, MAX_SEED = 50, 24, 100, 2**31 - 1
RESTARTS = 4


class PhaseMethod(StrEnum):
    FS_TICC = "fs-ticc"
    TICC = "ticc"
    K_MEANS = "kmeans"
    FUZZY_C_MEANS = "fcm"

    @property
    def label(self) -> str:
        return {"kmeans": "K-means", "fcm": "Fuzzy c-means"}.get(self, self.upper())

    @property
    def has_window(self) -> bool:
        return self in (PhaseMethod.FS_TICC, PhaseMethod.TICC)


@dataclass(frozen=True)
class PhaseOptions:
    """The options for finding phases. What is None is chosen from the data."""

    method: PhaseMethod = PhaseMethod.FS_TICC
    window: int | None = None
    clusters: int | None = None
    stickiness: float = 1.0
    """Multiplies the switching cost."""
    restarts: int = RESTARTS
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value, least, most in (
            ("window", self.window, 1, MAX_WINDOW),
            ("clusters", self.clusters, 1, MAX_CLUSTERS),
            ("stickiness", self.stickiness, 0.01, 100),
            ("restarts", self.restarts, 1, MAX_RESTARTS),
            ("seed", self.seed, 0, MAX_SEED),
        ):
            if value is not None and not least <= value <= most:
                raise KibitzError(f"{name} must be {least} to {most}, not {value}")
