"""The user's names for phases.

A phase's number changes from fit to fit, so a name is kept with the stretches of time that it was
given to. It shows on a phase only if that covers mostly the same time. Otherwise it waits, and
comes back if a later fit finds its phase again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.core.project.coverage import Span, union

MAX_NAME_LENGTH = 60
SAME_PHASE = 0.7
"""Shared time over joint time. Above a half, no two phases can both match one name."""

Extent = dict[str, list[Span]]
"""The times of one phase in every source that was fitted, even those in which it never occurs."""


@dataclass(frozen=True)
class Name:
    """A user's name for a phase, with the times that it was given to."""

    text: str
    extent: Extent


def place_names(names: Sequence[Name], extents: Sequence[Extent]) -> list[Name | None]:
    """Return the newest name that matches each phase, or None where none does."""
    return [
        next((name for name in reversed(names) if _overlap(name.extent, each) >= SAME_PHASE), None)
        for each in extents
    ]


def waiting_names(names: Sequence[Name], extents: Sequence[Extent]) -> list[str]:
    """Return the names that were given in these sources, and fit none of these phases."""
    shown = {name.text for name in place_names(names, extents) if name}
    here = (name for name in names if any(name.extent.get(source) for source in extents[0]))
    return list(dict.fromkeys(name.text for name in here if name.text not in shown))


def with_name(names: Sequence[Name], extent: Extent, text: str) -> tuple[Name, ...]:
    """Return the names with `text` in place of the phase's old name. No text takes it away."""
    others = tuple(name for name in names if _overlap(name.extent, extent) < SAME_PHASE)
    text = " ".join(text.split())[:MAX_NAME_LENGTH]
    return (*others, Name(text, extent)) if text else others


def _overlap(one: Extent, other: Extent) -> float:
    """Return Jaccard's index of two extents, over the sources that both know."""
    both = [[*one[source], *other[source]] for source in one.keys() & other.keys()]
    joint = sum(_length(union(spans)) for spans in both)
    return sum(map(_length, both)) / joint - 1 if joint else 0


def _length(spans: Sequence[Span]) -> float:
    return sum(end - start for start, end in spans)
