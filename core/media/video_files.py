"""Which files of a folder are videos."""

from pathlib import Path

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".webm", ".m4v", ".avi", ".flv", ".ts", ".mts", ".m2ts")


def videos_at(path: Path) -> list[Path]:
    """Return the videos in a folder, by name; or the path itself, if it has none or is a file."""
    inside = sorted(path.iterdir()) if path.is_dir() else []
    # macOS leaves a "._" file beside each one on a memory card.
    visible = (each for each in inside if not each.name.startswith("."))
    return [each for each in visible if each.suffix.lower() in VIDEO_SUFFIXES] or [path]
