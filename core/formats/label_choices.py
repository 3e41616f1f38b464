"""What a label file is read for, and the user's answers where it can be read in several ways."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid, Rect, Size
from kibitz.core.media.video import Video
from kibitz.core.media.video_files import VIDEO_SUFFIXES
from kibitz.core.names import folded

ALL_PARTS = "all"
MAX_LISTED = 8


class Places(StrEnum):
    """The unit of a file's x and y."""

    PIXELS = "pixels"
    FRAME = "frame"
    BOARD = "board"
    NONE = "none"


class Offset(StrEnum):
    """The way in which a file's offset, if it gives one, turns its times into the video's."""

    ADD = "add"
    SUBTRACT = "subtract"
    NONE = "none"


@dataclass(frozen=True)
class Choices:
    """The user's answers on how to read a label file."""

    parts: tuple[str, ...] = ()
    """The videos, observations, tasks or sheets to take."""
    own: tuple[str, ...] = ()
    opponent: tuple[str, ...] = ()
    """The file's names for each side. Given one side's, any other name is the other side's."""
    places: Places | None = None
    action_column: str | None = None
    """The column that names the action, or several, as in "action+card"."""
    offset: Offset | None = None
    must_name_video: bool = False
    """The file came with several videos, so only rows that name this one are its."""


class AmbiguousError(KibitzError):
    """The error raised when a file can be read in several ways.

    Its message names the command line's option for choosing one.
    """

    def __init__(self, question: str, option: str, answers: Mapping[str, Choices]) -> None:
        super().__init__(f"{question} Say with {option}.")
        self.question, self.answers = question, answers


@dataclass(frozen=True)
class Destination:
    """The recording that labels are read for."""

    names: tuple[str, ...]
    """The recording's own name, and its video's."""
    frame_size: Size
    duration_s: float
    open_video: Callable[[], Video]
    """Called only for a file that counts in frames."""
    other_names: tuple[str, ...] = ()
    """The names of the project's other recordings."""
    board: Rect | None = None
    grid: Grid = field(default_factory=Grid)


@dataclass(frozen=True)
class Reading:
    """One reading of a label file."""

    path: Path
    destination: Destination
    choices: Choices
    notes: list[str] = field(default_factory=list)
    """What the user should know of how it was read."""

    def note(self, text: str) -> None:
        self.notes.append(f"{self.path}: {text}")

    def chosen_parts(self, names: Iterable[str], kind: str) -> list[str]:
        """Return which of the file's videos, or parts of another `kind`, are this recording's."""
        names, asked = list(dict.fromkeys(names)), {folded(each) for each in self.choices.parts}
        ours = {video_stem(each) for each in self.destination.names}
        others = {video_stem(each) for each in self.destination.other_names}
        chosen = [each for each in names if {folded(each), video_stem(each)} & asked]
        if not chosen and ALL_PARTS in asked and (kind != "video" or len(names) == 1):
            return names
        if not chosen and len(matching := [n for n in names if video_stem(n) in ours]) == 1:
            chosen = matching
        if not chosen and kind == "video" and self.choices.must_name_video:
            if not any(names):
                raise KibitzError(
                    f"{self.path}: does not say which video it is for; open that, and import it"
                )
            return []
        if not chosen and len(names) == 1 and video_stem(names[0]) not in others:
            if kind == "video" and names[0]:
                self.note(f"its labels were made on {names[0]}")
            return names
        if not chosen and names:
            choices = self.choices
            answers = names + [ALL_PARTS] * (kind != "video")
            raise AmbiguousError(
                f"{self.path}: has labels for the {kind}(s) {listed(names)}."
                f" Which is {self.destination.names[0]}?",
                "--part NAME" + f", or --part {ALL_PARTS}" * (kind != "video"),
                {each: replace(choices, parts=(*choices.parts, each)) for each in answers},
            )
        if left := [each for each in names if each not in chosen]:
            self.note(f"the labels of {listed(left)} are left out")
        return chosen


def video_stem(name: str) -> str:
    """Return a video's name without its folders or ending, as any system writes those."""
    name = name.partition("?")[0] if "://" in name else name
    stem = folded(re.split(r"[/\\]", name.rstrip("/\\"))[-1].strip())
    return stem.rpartition(".")[0] if stem.endswith(VIDEO_SUFFIXES) else stem


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(repr(n[-60:]) for n in names[:MAX_LISTED]) + ", …" * (len(names) > MAX_LISTED)
