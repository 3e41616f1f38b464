"""A project at one moment. It never changes, so any thread may hold one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.project.coverage import Span, covered_spans
from kibitz.core.project.events import Event, Side
from kibitz.core.project.geometry import Regions, Size
from kibitz.core.project.settings import Recording, Settings


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: Settings = field(default_factory=Settings)
    events: Mapping[str, tuple[Event, ...]] = field(default_factory=dict)
    """By recording, in time order."""

    @property
    def action_ids(self) -> tuple[str, ...]:
        return tuple(action.id for action in self.settings.actions)

    def recording(self, name: str) -> Recording:
        for recording in self.settings.recordings:
            if recording.name.casefold() == name.casefold():
                return recording
        known = ", ".join(self.events) or "none"
        raise KibitzError(f"{self.folder}: no recording is named {name!r} (it has: {known})")

    def recording_with(self, fingerprint: str) -> Recording | None:
        recordings = self.settings.recordings
        return next((each for each in recordings if each.fingerprint == fingerprint), None)

    def video_path(self, recording: Recording) -> Path:
        return (self.folder / recording.path).resolve()

    def covered(self, recording: Recording, side: Side = Side.OWN) -> Sequence[Span]:
        if side in recording.covered:
            return recording.covered[side]
        return covered_spans(self.events[recording.name], side)

    @property
    def frame_size(self) -> Size | None:
        """That of the frames that the project's regions were drawn on."""
        regions = self.settings.live_regions or self.settings.regions
        return regions.frame_size if regions else None

    def regions_of(self, recording: Recording) -> Regions | None:
        return self.regions_on(recording.frame_size, recording.regions)

    def regions_on(self, size: Size, own: Regions | None = None) -> Regions | None:
        """The first regions that suit a frame: its own, the project's, or some recording's."""
        others = (each.regions for each in self.settings.recordings)
        known = filter(None, (own, self.settings.regions, *others))
        return next(filter(None, (regions.on_frame(size) for regions in known)), None)

    def require_regions(self, video: Path, size: Size, own: Regions | None = None) -> Regions:
        try:
            regions = self.regions_on(size, own)
        except KibitzError as error:
            raise KibitzError(f"{video}: {error}") from None
        if regions is None:
            raise KibitzError(
                f"{video}: no board is marked on a frame shaped like {size[0]}x{size[1]};"
                " mark it in the window, or add the video with --roi"
            )
        return regions
