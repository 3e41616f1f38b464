"""Bringing videos and their labels into a project."""

import errno
import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from platformdirs import user_documents_path

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import AmbiguousError, Choices
from kibitz.core.formats.labels import Labels
from kibitz.core.geometry import Regions
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.media.index_cache import index_frames
from kibitz.core.media.video import Video
from kibitz.core.media.video_facts import VideoFacts
from kibitz.core.names import folded_file_name
from kibitz.core.progress import Progress, part_of, silent
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.format_1 import on_todays_picture
from kibitz.core.project.jsonl import format_events
from kibitz.core.project.locating import locate, recording_of
from kibitz.core.project.locating import open_recording as open_recording  # plug-ins find it here
from kibitz.core.project.project import Project
from kibitz.core.project.settings import UNSAFE_IN_NAME, Recording
from kibitz.core.project.store import ProjectStore, is_project
from kibitz.models.workflows.importing import add_labels, file_beside, labels_for_video

DEVICE_ON_WINDOWS = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")


@dataclass(frozen=True)
class InspectedVideo:
    """A video that has been checked, with its labels. Finding this out is the slow part."""

    video: VideoFacts
    labels: Labels = field(default_factory=Labels)
    is_asked_for: bool = False
    """Whether the user named the labels' file, which did not just lie beside the video."""
    warning: str | None = None


def inspect_videos(
    paths: Sequence[Path],
    progress: Progress = silent,
    rate: float | None = None,
    events_file: Path | None = None,
    *,
    project: Project | None = None,
    choices: Choices | None = None,
    regions: Regions | None = None,
) -> list[InspectedVideo]:
    """Check the videos, and read their labels from `events_file` or else STEM.jsonl beside each."""
    inspected_videos = []
    for done, path in enumerate(paths):
        report = part_of(progress, "Reading videos", done, len(paths))
        report(0)
        if path.is_file():
            index_frames(path, report)  # the slow part, here so that it can be cancelled
        with Video(path, rate_of(project, path) if rate is None and project else rate) as video:
            facts, warning = VideoFacts.of(video), video.warning
        file = events_file or file_beside(path)
        try:
            labels = labels_for_video(project, facts, file, choices, regions) if file else Labels()
        except AmbiguousError:
            known = recording_of(project, facts) if project and not events_file else None
            if not (project and known and project.events[known.name]):
                raise
            labels = Labels()  # the recording's own stay as they are, so there is nothing to ask
        inspected_videos.append(InspectedVideo(facts, labels, events_file is not None, warning))
    return inspected_videos


def inspect_video(path: Path) -> InspectedVideo:
    return inspect_videos([path])[0]


def add_videos(
    project: Project, inspected_videos: Sequence[InspectedVideo], own_regions: Regions | None = None
) -> Project:
    """Return the project with these videos and their labels added.

    Labels that the user has worked on are left as they are, unless the user named the labels' file.
    """
    for inspected in inspected_videos:
        video, known = inspected.video, recording_of(project, inspected.video)
        name = known.name if known else _free_name(project, video.name)
        takes_labels = not known or inspected.is_asked_for or _only_adds(project, known, inspected)
        try:
            regions = own_regions and own_regions.on_frame(video.frame_size)
            if known:
                project = _found_again(project, known, inspected, regions)
            else:
                path = _relative(video.path, project.folder)
                facts = video.fingerprint, video.frame_size, video.duration_s, regions, video.rate
                recording = Recording(name, path, *facts, digest=video.digest)
                project = edits.add_recording(project, recording)
        except KibitzError as error:
            raise KibitzError(f"{video.path}: {error}") from None
        if takes_labels:
            project = add_labels(project, name, inspected.labels)
        if takes_labels and not (known and inspected.is_asked_for):
            project = edits.change_recording(project, name, imported=_digest(project.events[name]))
    return project


def import_warnings(
    before: Project, after: Project, inspected_videos: Sequence[InspectedVideo]
) -> list[str]:
    """Return what the user should know of an `add_videos`."""
    found = []
    for inspected in inspected_videos:
        video, known = inspected.video, recording_of(before, inspected.video)
        found += [inspected.warning] if inspected.warning else []
        if known and known.rate != video.rate:
            found.append(
                f"{known.name}: now has {video.rate:g} frames a second. Labels that a file gave"
                " in seconds keep their times, and all others their frames"
            )
        if not known or inspected.is_asked_for or _only_adds(before, known, inspected):
            found += inspected.labels.notes
        elif lacking := _lacking(after, known.name, inspected.labels.events):
            found.append(
                f"{known.name}: its labels stay as you left them. {file_beside(video.path)} has"
                f" {lacking} other(s); import it if you want those"
            )
    return found


def add_marked_videos(
    project: Project, inspected_videos: Sequence[InspectedVideo], own_regions: Regions | None = None
) -> Project:
    """Return the project with these videos added, refusing any that would have no marked board.

    It is for callers that have no window to mark one in.
    """
    project = add_videos(project, inspected_videos, own_regions)
    for inspected in inspected_videos:
        project.require_regions(inspected.video.path, inspected.video.frame_size)
    return project


def project_for(video: Path) -> ProjectStore:
    """Open or create the project in which a video opened on its own is labelled.

    That is the project that it lies in, or else a folder beside it, or else, if that cannot be
    written, one among the user's documents.
    """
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
    """Create a project among the user's documents, for a game that is about to be recorded."""
    folders = (user_documents_path() / "Kibitz" / f"My game {number}" for number in count(1))
    return ProjectStore.create(next(each for each in folders if not each.exists()))


def open_any(
    project: Project, path: Path, rate: float | None = None
) -> tuple[Video, Regions, Recording | None]:
    """Open any video, and return it, the regions that suit it, and its recording if it has one."""
    video = Video(path, rate or rate_of(project, path), cache_bytes=0)
    try:
        recording = recording_of(project, VideoFacts.of(video))
        own = recording.regions if recording else None
        return video, project.require_regions(path, video.size, own), recording
    except KibitzError:
        video.close()
        raise


def rate_of(project: Project, path: Path) -> float | None:
    """Return the rate of a folder of frames that the project has."""
    known = project.recording_with(fingerprint(path)) if path.is_dir() else None
    return known.rate if known else None


def videos_to_note(project: Project) -> list[InspectedVideo]:
    """Return the videos that have moved, or whose digest the project lacks, for `add_videos`."""
    found = ((each, locate(project, each)) for each in project.settings.recordings)
    return [
        InspectedVideo(VideoFacts.at(path, each.rate), is_asked_for=True)
        for each, path in found
        if path and (path != project.video_path(each) or not each.digest)
    ]


def missing_warnings(project: Project) -> list[str]:
    missing = (each for each in project.settings.recordings if not locate(project, each))
    paths = ((each.name, project.video_path(each)) for each in missing)
    return [
        f"{name} is left out: "
        + (
            f"{path} has changed since it was labelled"
            if path.exists()
            else f"its video is not at {path}"
        )
        for name, path in paths
    ]


def _found_again(
    project: Project, known: Recording, inspected: InspectedVideo, regions: Regions | None
) -> Project:
    video, name = inspected.video, known.name
    if known.awaits_upgrade:
        project = on_todays_picture(project, name, video.path)
    if known.rate and video.rate and known.rate != video.rate:
        offered = () if inspected.labels.by_frame else inspected.labels.events
        typed_s = {*known.typed_s, *(event.t for event in offered)}
        old_rate, rate = known.rate, video.rate

        def new_time(t: float) -> float:
            return t if t in typed_s else round(round(t * old_rate, 3) / rate, 6)

        project = edits.map_labels(project, name, new_time)
        project = edits.change_recording(
            project, name, rate=video.rate, duration_s=video.duration_s
        )
    is_there = locate(project, known) == project.video_path(known)
    path = known.path if is_there else _relative(video.path, project.folder)
    regions = regions or project.recording(name).regions
    return edits.change_recording(project, name, path=path, regions=regions, digest=video.digest)


def _only_adds(project: Project, known: Recording, inspected: InspectedVideo) -> bool:
    """Return whether its labels are untouched since they came in, and the file still has them."""
    present = project.events[known.name]
    if known.imported != _digest(present):
        return False
    offered = edits.spelt_alike(project, inspected.labels.events)
    return set(present) <= set(offered)


def _lacking(project: Project, name: str, events: Sequence[Event]) -> int:
    """Return how many of these events the recording lacks, by time and action.

    Places are not compared, since a file's may be on the picture as format 1 showed it.
    """
    present = {(event.t, event.action_id) for event in project.events[name]}
    return len({(e.t, e.action_id) for e in edits.spelt_alike(project, events)} - present)


def _digest(events: Sequence[Event]) -> str:
    return hashlib.sha256(format_events(events).encode(errors="replace")).hexdigest()[:16]


def _free_name(project: Project, stem: str) -> str:
    stem = DEVICE_ON_WINDOWS.sub(r"\1_", UNSAFE_IN_NAME.sub("_", stem))
    taken = set(map(folded_file_name, project.events))
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if folded_file_name(name) not in taken)


def _relative(path: Path, folder: Path) -> str:
    same_drive = path.anchor == folder.anchor
    return (Path(os.path.relpath(path, folder)) if same_drive else path).as_posix()
