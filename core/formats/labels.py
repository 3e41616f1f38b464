"""Labels in any format that Kibitz reads or writes."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path

from kibitz.core.formats import cvat, jsonl, tables
from kibitz.core.media.video import Video
from kibitz.core.project.events import Event

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
LABEL_SUFFIXES = (".jsonl", ".json", ".xml", *TABLE_SUFFIXES)

OpenVideo = Callable[[], Video]
"""Called only for a format that counts in frames."""


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    CVAT = "cvat"


def read_labels(path: Path, open_video: OpenVideo) -> tuple[Event, ...]:
    """By the file's ending; JSONL if that says nothing."""
    if path.suffix.lower() == ".xml":
        with open_video() as video:
            return cvat.read_cvat(path, video.index, video.size)
    return (
        tables.read_table(path)
        if path.suffix.lower() in TABLE_SUFFIXES
        else jsonl.read_events(path)
    )


def format_labels(events: Iterable[Event], kind: Format, open_video: OpenVideo) -> str:
    if kind is Format.CVAT:
        with open_video() as video:
            return cvat.format_cvat(events, video.index, video.size, video.path.name)
    return tables.format_table(events) if kind is Format.CSV else jsonl.format_events(events)
