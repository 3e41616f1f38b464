from pathlib import Path
from typing import Annotated

import typer

from kibitz.core.errors import KibitzError


def open_window(
    path: Annotated[Path | None, typer.Argument(help="A project or a video.")] = None,
) -> int:
    """Open the window on a project or a video, or on its start page."""
    if path and not path.exists():
        raise KibitzError(f"{path}: no such project, video or command; see kibitz --help")
    from kibitz.app.window.main_window import run_window

    return run_window(lambda window: window.open_paths([path] if path else []))
