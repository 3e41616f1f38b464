"""Labels in any format that Kibitz reads or writes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from operator import attrgetter
from pathlib import Path

from kibitz.core.formats import cvat, json_labels, table_labels
from kibitz.core.formats.label_actions import actions_of
from kibitz.core.formats.label_choices import Choices, Destination, Reading
from kibitz.core.formats.label_places import places_of
from kibitz.core.formats.label_rows import Rows
from kibitz.core.formats.label_sides import sides_of
from kibitz.core.formats.label_times import counts_frames, is_boris, time_column, timed_rows
from kibitz.core.media.frame_index import ROUNDING_S
from kibitz.core.media.video import Video
from kibitz.core.project import jsonl
from kibitz.core.project.events import NO_PLACE, Event

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
LABEL_SUFFIXES = (".jsonl", ".json", ".xml", ".boris", *TABLE_SUFFIXES)


class Format(StrEnum):
    """A format that labels can be exported in."""

    JSONL = "jsonl"
    CSV = "csv"
    CVAT = "cvat"


@dataclass(frozen=True)
class Labels:
    """The events read from a label file, with notes on how they were read."""

    events: tuple[Event, ...] = ()
    """In time order."""
    notes: tuple[str, ...] = ()
    """What the user should know of how they were read."""
    first_uses: Mapping[str, str] = field(default_factory=dict)
    """For each action, in the file's order: the file and place where it first comes."""
    by_frame: bool = False
    """Whether the file counts frames, rather than giving times."""


def read_labels(path: Path, destination: Destination, choices: Choices | None = None) -> Labels:
    """Read a label file in the format that its ending gives, or else as JSON.

    It may raise `AmbiguousError`.
    """
    reading, suffix = Reading(path, destination, choices or Choices()), path.suffix.lower()
    if suffix == ".xml":
        rows = cvat.read_cvat(reading)
    else:
        rows = (
            table_labels.read_table(reading)
            if suffix in TABLE_SUFFIXES
            else json_labels.read_json(path)
        )
    events, first_uses = _events_of(rows, reading) if rows.rows else ([], {})
    if late := sum(event.t > destination.duration_s + ROUNDING_S for event in events):
        end = f"the video's end at {destination.duration_s:.1f} s"
        reading.note(f"{late} label(s) lie past {end}; kept, unused")
    time = time_column(rows.columns)
    by_frame = suffix == ".xml" or bool(time and counts_frames(rows, time))
    in_order = tuple(sorted(events, key=attrgetter("t")))
    return Labels(in_order, tuple(reading.notes), first_uses, by_frame)


def format_labels(events: Iterable[Event], kind: Format, open_video: Callable[[], Video]) -> str:
    if kind is Format.CVAT:
        with open_video() as video:
            return cvat.format_cvat(events, video.index, video.size, video.path.name)
    return table_labels.format_table(events) if kind is Format.CSV else jsonl.format_events(events)


def _events_of(every: Rows, reading: Reading) -> tuple[list[Event], dict[str, str]]:
    rows, times_s, time = timed_rows(every, reading)
    if not rows.rows:
        return [], {}
    sides, side_column = sides_of(rows, reading)
    actions, action_columns = actions_of(rows, reading, side_column)
    points, place_columns = places_of(rows, reading)
    used = {time, *action_columns, side_column, *place_columns, *rows.applied}
    # BORIS repeats all that it knows of the observation in every row.
    kept = {c.name for c in rows.columns if "comment" in c.words or not is_boris(rows)}
    kept -= {each.name for each in used if each}
    events, first_uses = [], dict[str, str]()
    for row, t, action, side, point in zip(rows, times_s, actions, sides, points, strict=True):
        x, y = point or (NO_PLACE, NO_PLACE)
        others = {name: cell for name, cell in row.cells.items() if name in kept or not name}
        record = {"t": t, "x": x, "y": y, "action_id": action, "side": side}
        try:
            events.append(event := jsonl.parse_event({**others, **row.extra, **record}))
        except (ValueError, OverflowError, RecursionError) as error:
            raise rows.error(row, error) from None
        if event.action_id not in first_uses:
            first_uses[event.action_id] = f"{rows.path}, {row.place}"
    return events, first_uses
