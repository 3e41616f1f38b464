"""Bringing a label file into a recording."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import Choices, Destination, video_stem
from kibitz.core.formats.labels import Labels, read_labels
from kibitz.core.geometry import Grid, Regions
from kibitz.core.media.video import Video
from kibitz.core.media.video_facts import VideoFacts
from kibitz.core.names import as_on_disk
from kibitz.core.project import edits
from kibitz.core.project.locating import open_recording, recording_of
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording


def file_beside(video: Path) -> Path | None:
    """Return a video's STEM.jsonl, or a folder of frames' NAME.jsonl, if there is one."""
    stem = (video := video.resolve()).name if video.is_dir() else video.stem
    return beside if (beside := as_on_disk(video.parent / f"{stem}.jsonl")).is_file() else None


def is_named_for(file: Path, video: Path) -> bool:
    return video_stem(file.stem) == video_stem(video.name)


def videos_for(file: Path, videos: Sequence[Path]) -> list[Path]:
    """Return which of the videos that a label file came with it is still to be read for."""
    named = [each for each in videos if is_named_for(file, each)]
    return [each for each in named or videos if file.resolve() != file_beside(each)]


def labels_for_recording(
    project: Project, recording: Recording, file: Path, choices: Choices | None = None
) -> Labels:
    """Read a file's labels for a recording, whose video is needed only if they count in frames."""
    regions = project.regions_of(recording)
    destination = Destination(
        (recording.name, recording.path),
        recording.frame_size,
        recording.duration_s,
        partial(open_recording, project, recording),
        tuple(name for name in project.events if name != recording.name),
        regions.board if regions else None,
        project.settings.grid,
    )
    return read_labels(file, destination, choices)


def labels_for_video(
    project: Project | None,
    video: VideoFacts,
    file: Path,
    choices: Choices | None = None,
    regions: Regions | None = None,
) -> Labels:
    """Read a file's labels for a video that need not be in the project.

    `regions` are any of the video's own.
    """
    known = recording_of(project, video) if project else None
    if project:
        own = regions or (known.regions if known else None)
        regions = project.regions_on(video.frame_size, own)
    destination = Destination(
        (video.name, *([known.name] if known else ())),
        video.frame_size,
        video.duration_s,
        partial(Video, video.path, video.rate),
        tuple(r.name for r in project.settings.recordings if r != known) if project else (),
        regions.board if regions else None,
        project.settings.grid if project else Grid(),
    )
    return read_labels(file, destination, choices)


def add_labels(project: Project, name: str, labels: Labels) -> Project:
    """Return the project with these labels added to a recording.

    If an action cannot join the palette, the error says where the file has it.
    """
    if (recording := project.recording(name)).rate and not labels.by_frame:
        typed_s = sorted({*recording.typed_s, *(event.t for event in labels.events)})
        project = edits.change_recording(project, name, typed_s=tuple(typed_s))
    try:
        return edits.add_events(project, name, labels.events)
    except KibitzError:
        for action_id, place in labels.first_uses.items():
            use = next(event for event in labels.events if event.action_id == action_id)
            try:
                project = edits.add_events(project, name, [use])
            except KibitzError as error:
                raise KibitzError(f"{place}: {error}") from None
        raise


def import_summary(before: Project, after: Project, name: str, labels: Labels) -> str:
    """Return what an `add_labels` did, in words."""
    added = len(after.events[name]) - len(before.events[name])
    return f"{name}: {added} label(s) added, {len(labels.events) - added} there already"
