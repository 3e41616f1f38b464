from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from kibitz.app.cli.terminal import progress_bar, say
from kibitz.app.cli.train import train


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Where to make it.")
    ] = None,
    window: Annotated[bool, typer.Option(help="Do it in the window.")] = True,
    matches: Annotated[int | None, typer.Option(min=1, max=500, help="How many to record.")] = None,
) -> int:
    """Make a labelled project from Duel, the bundled game; train it; open it."""
    from kibitz.models.workflows.demo import MATCHES, default_folder, open_demo, record_matches
    from kibitz.models.workflows.recordings import InspectedVideo, add_videos

    folder, count = folder or default_folder(), matches or MATCHES
    if window:
        from kibitz.app.window.main_window import run_window

        return run_window(lambda main_window: main_window.open_demo(folder, count))

    store = open_demo(folder)

    def add(inspected: InspectedVideo) -> None:
        store.apply("Add a match", partial(add_videos, inspected_videos=[inspected]))

    with progress_bar() as progress:
        record_matches(store.project, count, progress, add)
    say(f"The demo is in {store.project.folder}")
    train(folder)
    return 0
