from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.core.geometry import Rect


def live(
    folder: options.ProjectFolder,
    region: Annotated[
        Rect | None, options.rect_option("The whole game picture", "the screen")
    ] = None,
    window: Annotated[
        str | None, typer.Option(metavar="TITLE", help="Or the game's window.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(min=0, max=86_400, help="Then stop.")] = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print a line for each state.")] = False,
    record: Annotated[bool, typer.Option("--record", help="Save it as a recording.")] = False,
    label: Annotated[bool, typer.Option("--label", help="Record, and label your plays.")] = False,
    anywhere: options.Anywhere = False,
    rate: Annotated[float, typer.Option(min=5, max=60, help="States a second.")] = 10,
) -> None:
    """Show suggestions over the game. With no region or window, it uses the last, or asks."""
    from kibitz.app.cli.live_alone import LiveArguments, run_live
    from kibitz.core.project.store import ProjectStore

    run_live(
        ProjectStore(folder),
        LiveArguments(region, window, seconds, jsonl, record or label, label, rate, anywhere),
    )
