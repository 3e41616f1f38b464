"""Bringing videos and their labels into a project."""

import errno
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from platformdirs import user_documents_path

from kibitz.core.errors import KibitzError
from kibitz.core.formats.labels import read_labels
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.media.frame_index import ROUNDING_S
from kibitz.core.media.index_cache import index_frames
from kibitz.core.media.video import Video
from kibitz.core.progress import Progress, part_of
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.geometry import Regions, Size
from kibitz.core.project.project import Project
from kibitz.core.project.settings import UNSAFE_IN_NAME, Recording
from kibitz.core.project.store import ProjectStore, is_project
from kibitz.models.workflows.relink import locate

DEVICE_ON_WINDOWS = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")


@dataclass(frozen=True)
class Arrival:
    """A video that has been checked, with its labels. Finding this out is the slow part."""

    path: Path
    fingerprint: str
    frame_size: Size
    duration_s: float
    rate: float | None
    events: tuple[Event, ...]
    warnings: tuple[str, ...]


def inspect_video(
    path: Path, events_file: Path | None = None, rate: float | None = None
) -> Arrival:
    """Its labels come from `events_file`, or else from STEM.jsonl beside it."""
    beside = path.resolve().with_suffix(".jsonl") if path.is_dir() else path.with_suffix(".jsonl")
    events_file = events_file or (beside if beside.is_file() else None)
    rate = rate if path.is_dir() else None
    with Video(path, rate) as video:
        events = read_labels(events_file, partial(Video, path, rate)) if events_file else ()
        warnings = [video.warning, late_labels_warning(events_file, events, video.duration_s)]
        found = tuple(filter(None, warnings))
        return Arrival(
            path.resolve(), fingerprint(path), video.size, video.duration_s, rate, events, found
        )


def inspect_videos(
    paths: Sequence[Path], progress: Progress, rate: float | None = None
) -> list[Arrival]:
    arrivals = []
    for done, path in enumerate(paths):
        report = part_of(progress, "Reading videos", done, len(paths))
        report(0)
        if path.is_file():
            index_frames(path, report)  # the slow part, here so that it can be cancelled
        arrivals.append(inspect_video(path, rate=rate))
    return arrivals


def late_labels_warning(
    file: Path | None, events: Sequence[Event], duration_s: float
) -> str | None:
    if late := sum(event.t > duration_s + ROUNDING_S for event in events):
        return (
            f"{file}: {late} label(s) lie past the video's end at {duration_s:.1f} s; kept, unused"
        )
    return None


def import_summary(recording: Recording, read: int, added: int) -> str:
    return f"{recording.name}: {added} label(s) added, {read - added} there already"


def add_videos(
    project: Project, arrivals: Sequence[Arrival], own_regions: Regions | None = None
) -> Project:
    """An edit. A video that the project already has only gains the labels that are new."""
    for arrival in arrivals:
        known = project.recording_with(arrival.fingerprint)
        name = known.name if known else _free_name(project, arrival.path.stem)
        path = _relative(arrival.path, project.folder)
        try:
            regions = own_regions and own_regions.on_frame(arrival.frame_size)
            if known:
                path = known.path if locate(project, known) == project.video_path(known) else path
                project = edits.change_recording(
                    project, name, path=path, regions=regions or known.regions
                )
            else:
                size, duration_s = arrival.frame_size, arrival.duration_s
                recording = Recording(
                    name, path, arrival.fingerprint, size, duration_s, regions, arrival.rate
                )
                project = edits.add_recording(project, recording)
            project = edits.add_events(project, name, arrival.events)
        except KibitzError as error:
            raise KibitzError(f"{arrival.path}: {error}") from None
    return project


def add_marked_videos(
    project: Project, arrivals: Sequence[Arrival], own_regions: Regions | None = None
) -> Project:
    """Where there is no window to mark a board in, a video that would have none is refused."""
    project = add_videos(project, arrivals, own_regions)
    for arrival in arrivals:
        project.require_regions(arrival.path, arrival.frame_size)
    return project


def project_for(video: Path) -> ProjectStore:
    """Where a video opened on its own is labelled: in the project that it lies in, or else in a
    folder beside it, or else, if that cannot be written, among the user's documents."""
    if holder := next(filter(is_project, video.parents[:2]), None):
        return ProjectStore(holder)

    def under(parent: Path) -> ProjectStore:
        folder = parent / f"{video.stem}-kibitz"
        return ProjectStore(folder) if is_project(folder) else ProjectStore.create(folder)

    try:
        return under(video.parent)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        return under(user_documents_path() / "Kibitz")


def new_game_project() -> ProjectStore:
    """For a game that is about to be recorded: a new folder among the user's documents."""
    folders = (user_documents_path() / "Kibitz" / f"My game {number}" for number in count(1))
    return ProjectStore.create(next(each for each in folders if not each.exists()))


def open_recording(project: Project, recording: Recording, **options: int) -> Video:
    """Wherever its video is now. Never another file in its place: the labels would not fit."""
    if path := locate(project, recording):
        return Video(path, recording.rate, **options)
    path = project.video_path(recording)
    if path.exists():
        raise KibitzError(f"{path}: is no longer the video that {recording.name!r} was labelled on")
    raise KibitzError(
        f"{path}: the video of {recording.name!r} is missing; add it again from where it is now"
    )


def open_any(
    project: Project, path: Path, rate: float | None = None
) -> tuple[Video, Regions, Recording | None]:
    """A video that need not be in the project, with the regions that suit it."""
    recording = project.recording_with(fingerprint(path))
    video = Video(path, rate or (recording.rate if recording else None), cache_bytes=0)
    try:
        return (
            video,
            project.require_regions(path, video.size, recording.regions if recording else None),
            recording,
        )
    except KibitzError:
        video.close()
        raise


def moved_videos(project: Project) -> dict[str, str]:
    """The new path of each recording whose video has been found elsewhere."""
    found = {
        each.name: (project.video_path(each), locate(project, each))
        for each in project.settings.recordings
    }
    return {
        name: _relative(now, project.folder)
        for name, (was, now) in found.items()
        if now and now != was
    }


def missing_warnings(project: Project) -> list[str]:
    missing = (each for each in project.settings.recordings if not locate(project, each))
    return [
        f"{each.name} is left out: its video is not at {project.video_path(each)}"
        for each in missing
    ]


def _free_name(project: Project, stem: str) -> str:
    stem = DEVICE_ON_WINDOWS.sub(r"\1_", UNSAFE_IN_NAME.sub("_", stem))
    taken = {name.casefold() for name in project.events}
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def _relative(path: Path, folder: Path) -> str:
    same_drive = path.anchor == folder.anchor
    return (Path(os.path.relpath(path, folder)) if same_drive else path).as_posix()
