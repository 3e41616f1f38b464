"""Where the game was last time. That belongs to this computer, so it is not in the project."""

import json
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path

from kibitz.app.preferences import preferences, project_key
from kibitz.core.desktop.screen import CaptureArea, other_windows
from kibitz.core.desktop.system import open_system
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Rect


def remember_area(project_folder: Path, area: CaptureArea) -> None:
    window = area.window and (area.window.title, astuple(area.window.rect))
    preferences().setValue(
        project_key(project_folder, "target"),
        json.dumps([astuple(area.rect), window, area.whole_window]),
    )


def remembered_area(project_folder: Path) -> CaptureArea | None:
    """Return the project's last capture area; None if it has none or its window is not open."""
    if not (text := preferences().value(project_key(project_folder, "target"))):
        return None
    rect, was_in, whole_window = json.loads(str(text))
    if not was_in:
        return CaptureArea(Rect(*rect))
    with closing(open_system()) as system:
        window = next((each for each in other_windows(system) if each.title == was_in[0]), None)
    return (
        CaptureArea(Rect(*rect), replace(window, rect=Rect(*was_in[1])), whole_window)
        if window
        else None
    )


def named_area(region: Rect | None, title: str | None) -> CaptureArea | None:
    """Return the capture area that the command line names, by a region or a window's title."""
    with closing(open_system()) as system:
        if region:
            return CaptureArea.of_region(region, system)
        if title is None:
            return None
        windows = other_windows(system)
    matches = [each for each in windows if title.casefold() in each.title.casefold()]
    if not matches:
        raise KibitzError(f"no window's title has {title!r} in it")
    return CaptureArea.of_window(min(matches, key=lambda each: len(each.title)))
