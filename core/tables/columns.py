"""Reading a column's name: what it holds, and in which unit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kibitz.core.tables.sheet_cells import plain

SECONDS_IN = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "μs", "microseconds"), 1e-6),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("mmss", "hhmmss", "mss", "hmmss"), 1.0),
}
FRAMES = ("frame", "frames")
PIXELS = ("", "px", "pixel", "pixels")
SHARE_IN = {
    **dict.fromkeys(("norm", "normalized", "normalised", "rel", "relative", "01"), 1.0),
    **dict.fromkeys(("share", "frac", "fraction", "ratio"), 1.0),
    **dict.fromkeys(("percent", "pct", "perc"), 0.01),
}
UNITS = {*SECONDS_IN, *FRAMES, *PIXELS, *SHARE_IN} - {""}
BRACKETED = re.compile(r"(.*)[(\[](.*)[)\]]\s*")
JOINED = r"pos|position|coord|loc|click|mouse|screen|cent(?:er|re)|norm|rel|px|min|max|tl|br"
JOINED_AXIS = re.compile(rf"(?i)([xy])({JOINED})|({JOINED})([xy])")
"""As in xpos."""
BESIDE_AXIS = {
    *("pos", "position", "place", "point", "loc", "location", "click", "mouse", "screen", "p", "c"),
    *("coord", "coordinate", "centre", "center", "target", "drop"),
}
"""Words beside x or y that do not change its meaning."""
CORNERS = {"1", "2", "max", "tl", "br"}
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_A-Za-z]+")


class Column(NamedTuple):
    """A column's name, split into its words and its unit."""

    name: str
    words: tuple[str, ...]
    unit: str
    """Like the words, it has no case or punctuation. It is empty if none is given."""

    @classmethod
    def named(cls, name: str) -> "Column":
        """Parse a column's name into words and a unit.

        `Time (ms)`, `time_ms` and `timeMs` are all the word "time" in the unit "ms".
        """
        text, unit = name[:200].replace("%", " percent "), ""
        if bracketed := BRACKETED.fullmatch(text):
            text, unit = bracketed[1], plain(bracketed[2])
        if joined := JOINED_AXIS.fullmatch(text.strip()):
            text = " ".join(filter(None, joined.groups()))
        words = list(map(plain, WORD.findall(text)))
        if not unit and len(words) > 1 and (units := [word for word in words if word in UNITS]):
            is_counter = words[0] in FRAMES  # as in frame_index
            unit = "" if is_counter else units[-1]
            words = [word for word in words if word not in (unit, "in")]
        return cls(name, tuple(words), unit)

    @property
    def stem(self) -> str:
        return "".join(self.words)

    @property
    def is_corner(self) -> bool:
        """Return whether it is a coordinate of a box's corner, as in x1 or xmin."""
        return bool({*self.words} & {*"xy"}) and (
            self.unit == "min" or bool({*self.words} & CORNERS)
        )

    @property
    def time_unit(self) -> str:
        """Return its unit, or its whole name if that is a unit of time."""
        return self.unit or (self.stem if self.stem in SECONDS_IN else "")


def with_stems(columns: Iterable[Column], *stems: str) -> list[Column]:
    """Return the columns that have these stems, in the order of the stems."""
    return sorted((c for c in columns if c.stem in stems), key=lambda c: stems.index(c.stem))


def axis_column(columns: Iterable[Column], axis: str) -> Column | None:
    """Return the plainest of the columns that are about x, or about y."""
    about = (c for c in columns if axis in c.words or c.stem in (f"p{axis}", f"c{axis}"))
    found = (each for each in about if not each.is_corner)
    return min(found, key=lambda c: (len({*c.words} - BESIDE_AXIS), c.name != axis), default=None)


def minutes_beside(seconds: Column, columns: Iterable[Column]) -> Column | None:
    """Return the column of minutes, where a time is given as minutes and seconds."""
    is_seconds = SECONDS_IN.get(seconds.stem) == 1
    return next((c for c in columns if is_seconds and SECONDS_IN.get(c.stem) == 60), None)
