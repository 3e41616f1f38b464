"""What a project needs to know of a video, so that it need not be opened again."""

from dataclasses import dataclass
from pathlib import Path

from kibitz.core.geometry import Size
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.media.video import Video


@dataclass(frozen=True)
class VideoFacts:
    path: Path
    fingerprint: str
    digest: str
    frame_size: Size
    duration_s: float
    rate: float | None

    @classmethod
    def of(cls, video: Video) -> "VideoFacts":
        path, rate = video.path.resolve(), video.rate if video.path.is_dir() else None
        return cls(path, fingerprint(path), video.digest, video.size, video.duration_s, rate)

    @classmethod
    def at(cls, path: Path, rate: float | None = None) -> "VideoFacts":
        with Video(path, rate, cache_bytes=0, threads=1) as video:
            return cls.of(video)

    @property
    def name(self) -> str:
        """Return a file's name without its ending, or a folder's whole name, dots and all."""
        return self.path.stem if self.rate is None else self.path.name
