"""What kibitz.json holds."""

import math
import re
from dataclasses import dataclass, field
from itertools import chain

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import MAX_PIXELS, Grid, Regions, Size
from kibitz.core.project.coverage import Span
from kibitz.core.project.events import Side
from kibitz.core.project.palette import MAX_ACTIONS, Action

FORMAT_VERSION = 2
MAX_LEAD_S = 10.0
MAX_SECONDS, MAX_NAME_BYTES = 1e6, 240
"""Past any video and any file name: only a damaged file has more."""
UNSAFE_IN_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.')
"""A recording's name becomes a file name, on any system."""
GAME_FACTS = ("cycle", "rules")
"""The settings that describe the game for whichever plug-ins need them."""

Value = float | int | str | None


@dataclass(frozen=True)
class Recording:
    """One video of a project, with its regions, matches and marked spans."""

    name: str
    path: str
    """Of the video, from the project's folder, with forward slashes."""
    fingerprint: str
    frame_size: Size
    duration_s: float
    regions: Regions | None = None
    """Its own; None to use the project's."""
    rate: float | None = None
    """Frames a second, for a folder of frames."""
    train: bool = True
    matches: tuple[Span, ...] = ()
    """Empty until they have been found or marked."""
    covered: dict[Side, tuple[Span, ...]] = field(default_factory=dict)
    """What the user has marked. A side is also covered wherever its events are close together."""
    cleared: dict[Side, tuple[Span, ...]] = field(default_factory=dict)
    """What the user has marked as not covered."""
    unexplained: tuple[Span, ...] = ()
    """Where labelling by playing may have missed a move. Not covered until it has a label."""
    typed_s: tuple[float, ...] = ()
    """For a folder of frames: the times that label files gave, which a new rate must not move."""
    digest: str = ""
    """Of the video's pictures, which its copy in another container shares."""
    imported: str = ""
    """A digest of its labels as they came in with the video. It shows if they have been edited."""
    awaits_upgrade: bool = False
    """Whether it is still as format 1 had it, because its video is missing."""

    def __post_init__(self) -> None:
        name_bytes = len(self.name.encode(errors="replace"))
        if not 0 < name_bytes <= MAX_NAME_BYTES or UNSAFE_IN_NAME.search(self.name):
            raise KibitzError(f"{self.name!r:.80} cannot be the name of a recording")
        spans = (
            *self.matches,
            *self.unexplained,
            *chain(*self.covered.values(), *self.cleared.values()),
        )
        sound = {
            "path": "\0" not in self.path,
            "frame size": all(1 <= side <= MAX_PIXELS for side in self.frame_size),
            "duration": 0 <= self.duration_s <= MAX_SECONDS,
            "rate": self.rate is None or 0 < self.rate < math.inf,
            "span": all(map(math.isfinite, chain(*spans))),
        }
        for what in (what for what, is_sound in sound.items() if not is_sound):
            raise KibitzError(f"recording {self.name!r} has an impossible {what}")

    def has_fingerprint(self, fingerprint: str) -> bool:
        """Return whether its video has this fingerprint.

        Format 1 has only the first half of a folder's.
        """
        half = fingerprint[: len(fingerprint) // 2]
        return self.fingerprint in (fingerprint, self.awaits_upgrade and self.rate and half)

    @property
    def match_spans(self) -> tuple[Span, ...]:
        """Return its matches as marked, or else the whole recording as one match."""
        return self.matches or ((0.0, self.duration_s),)


@dataclass(frozen=True)
class Settings:
    format: int = FORMAT_VERSION
    grid: Grid = field(default_factory=Grid)
    lead_s: float = 0.8
    regions: Regions | None = None
    live_regions: Regions | None = None
    """For the screen, if they were nudged there since the project's were last changed."""
    suggestions_per_min: float | None = None
    """None for the run's own choice."""
    suggest_anywhere: bool = False
    """Whether to suggest even on a picture that does not look like play."""
    cycle: int | None = None
    """How many other cards are played before one comes back. None to learn it from the labels."""
    rules: str | None = None
    """The name of this game's rules plug-in."""
    plugins: dict[str, Value] = field(default_factory=dict)
    """The plug-ins' own settings. They are kept even where the plug-in is not installed."""
    actions: tuple[Action, ...] = ()
    recordings: tuple[Recording, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.lead_s <= MAX_LEAD_S:
            raise KibitzError(f"the lead must be 0 to {MAX_LEAD_S:g} seconds, not {self.lead_s}")
        if self.suggestions_per_min is not None and not 0 < self.suggestions_per_min < math.inf:
            raise KibitzError("suggestions a minute must be more than 0")
        if not 0 <= (self.cycle or 0) <= MAX_ACTIONS:
            raise KibitzError(f"the cycle must be 0 to {MAX_ACTIONS} plays, not {self.cycle}")
        if len(self.actions) > MAX_ACTIONS:
            raise KibitzError(f"a project has at most {MAX_ACTIONS} actions")
        _refuse_duplicates("actions are named", [action.id for action in self.actions])
        _refuse_duplicates("actions have the key", [each.key for each in self.actions if each.key])
        # Windows and macOS would give "Match" and "match" the same events file.
        _refuse_duplicates(
            "recordings are named", [each.name.casefold() for each in self.recordings]
        )

    def value(self, key: str) -> Value:
        """Return a plug-in's setting, or None if it has not been set."""
        found: Value = getattr(self, key) if key in GAME_FACTS else self.plugins.get(key)
        return found


def _refuse_duplicates(what: str, values: list[str]) -> None:
    seen = set()
    for value in values:
        if value in seen:
            raise KibitzError(f"two {what} {value!r}")
        seen.add(value)
