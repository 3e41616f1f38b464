"""One recording of the screen, from its first frame until it has joined the project.

All of it is on disk as it goes, under `.takes/`, so `finished_recordings` finds it after a kill.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from pathlib import Path

from filelock import Timeout

from kibitz.core.desktop.recorder import Recorder
from kibitz.core.desktop.screen import Screenshot
from kibitz.core.errors import KibitzError
from kibitz.core.formats.labels import Labels
from kibitz.core.geometry import Regions
from kibitz.core.media.video_facts import VideoFacts
from kibitz.core.project import edits
from kibitz.core.project.coverage import Span
from kibitz.core.project.jsonl import parse_event
from kibitz.core.project.project import Project
from kibitz.core.storage.files import inside, locked, write_atomically
from kibitz.core.storage.typed_json import dump_typed, read_typed
from kibitz.models.live.shown import LASTS_S, shown_line, shown_path
from kibitz.models.suggestions.advice import Advice
from kibitz.models.workflows.recordings import InspectedVideo, add_videos

PENDING_FOLDER = ".takes"

Click = tuple[float, float, float]
"""The time of a release over the board, and its place in pixels."""


@dataclass(frozen=True)
class _RecordingInfo:
    regions: Regions | None
    events: tuple[str, ...] = ()
    """As lines of JSONL. Format 1 has these, and no clicks."""
    clicks: tuple[Click, ...] | None = None
    """None unless the player asked for labels."""
    uncovered: tuple[Span, ...] = ()
    format: int = 2


class LiveRecording:
    """A recording of the screen in progress: its video, its clicks and what was on show."""

    def __init__(
        self, project: Project, first: Screenshot, regions: Regions | None, *, label: bool = False
    ) -> None:
        self.began_at_s, self.size = first.at_s, (first.pixels.shape[1], first.pixels.shape[0])
        name = f"live-{datetime.now():%Y-%m-%d-%H%M%S}-{os.urandom(2).hex()}"
        video = inside(project.folder, "videos", f"{name}.mkv")
        self._info_path = inside(project.folder, PENDING_FOLDER, f"{name}.json")
        self._shown_path = shown_path(project, name)
        for path in (video, self._info_path, self._shown_path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as opened:
            opened.enter_context(locked(project.folder, f"{PENDING_FOLDER}/{name}.lock"))
            self._save(_RecordingInfo(regions, clicks=() if label else None))
            self._recorder = Recorder(video, self.size)
            opened.callback(self._recorder.close)
            self._opened = opened.pop_all()
        self._shown: object = None
        self._noted_at_s = 0.0

    @property
    def clicks(self) -> int | None:
        return None if self._info.clicks is None else len(self._info.clicks)

    def add_frame(self, shot: Screenshot) -> bool:
        """Offer a frame to the recorder, and return whether it was accepted."""
        return self._recorder.offer(round(shot.at_s - self.began_at_s, 3), shot.pixels)

    def add_click(self, click: Click) -> None:
        self._save(replace(self._info, clicks=(*(self._info.clicks or ()), click)))

    def uncover(self, span: Span) -> None:
        self._save(replace(self._info, uncovered=(*self._info.uncovered, span)))

    def note_advice(self, at_s: float, advice: Advice | None) -> None:
        """Write a line when the move on show changes, and now and then while it stays."""
        shown, since_s = advice and advice.showing.move, at_s - self._noted_at_s
        if shown != self._shown or (shown and since_s >= LASTS_S / 2):
            self._shown, self._noted_at_s = shown, at_s
            with self._shown_path.open("a", encoding="utf-8") as file:
                file.write(shown_line(at_s - self.began_at_s, advice))

    def close(self) -> None:
        self._opened.close()

    def _save(self, info: _RecordingInfo) -> None:
        write_atomically(self._info_path, dump_typed(info))
        self._info = info


@dataclass(frozen=True)
class FinishedRecording:
    """A live recording that has ended and has still to join the project."""

    info_path: Path
    inspected: InspectedVideo
    regions: Regions | None
    uncovered: tuple[Span, ...]
    clicks: tuple[Click, ...] | None = None
    """The clicks that `clicks.labelled` has still to turn into labels."""
    summary: str = ""

    def add_to(self, project: Project) -> Project:
        """Return the project with this recording and its labels added.

        It is a final edit, since the labels are nowhere else. Call `forget` once it is saved.
        """
        size = self.inspected.video.frame_size
        usual = project.regions_on(size) if project.frame_size else None
        regions = self.regions and replace(self.regions, frame_size=size)
        own = regions if regions and usual and _differ(regions, usual) else None
        project = add_videos(project, [self.inspected], own if usual else regions)
        recording = project.recording_with(self.inspected.video.fingerprint)
        if recording:  # and its labels count as made here, not as read from a file
            changes = {"unexplained": self.uncovered, "imported": ""}
            project = edits.change_recording(project, recording.name, **changes)
        return project

    def forget(self) -> None:
        _forget(self.info_path)


def finished_recordings(
    project: Project, on_damaged: Callable[[str], object] = print
) -> Iterator[FinishedRecording]:
    """Yield the pending recordings that no Kibitz is still making, whether stopped or killed."""
    for path in sorted(inside(project.folder, PENDING_FOLDER).glob("*.json")):
        try:
            with locked(project.folder, f"{PENDING_FOLDER}/{path.stem}.lock"):
                info = read_typed(path, _RecordingInfo, 2)
            if recorded := _finished(project, path, info):
                yield recorded
        except Timeout:
            continue
        except (KibitzError, OSError, ValueError, RecursionError) as error:
            on_damaged(f"{path}: holds labels of a recording that cannot be read ({error})")


def _finished(project: Project, path: Path, info: _RecordingInfo) -> FinishedRecording | None:
    events = sorted((parse_event(json.loads(line)) for line in info.events), key=attrgetter("t"))
    try:
        video = VideoFacts.at(inside(project.folder, "videos", f"{path.stem}.mkv"))
    except (KibitzError, FileNotFoundError):
        if events or info.clicks:
            raise
        _forget(path)  # it ended before its first frame was written
        return None
    return FinishedRecording(
        path,
        InspectedVideo(video, Labels(tuple(events))),
        info.regions,
        info.uncovered,
        info.clicks,
    )


def _differ(one: Regions, other: Regions) -> bool:
    """Return whether two sets of regions differ by more than the rounding of a rescale."""
    if one.named.keys() != other.named.keys() or one.slots != other.slots:
        return True
    pairs = zip(one.named.values(), other.named.values(), strict=True)
    return any(
        max(abs(a.x - b.x), abs(a.y - b.y), abs(a.right - b.right), abs(a.bottom - b.bottom)) > 1
        for a, b in pairs
    )


def _forget(info_path: Path) -> None:
    for path in (info_path, info_path.with_suffix(".lock")):
        path.unlink(missing_ok=True)
