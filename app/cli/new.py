from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import say


def new(
    folder: options.ProjectFolder,
    roi: options.Board,
    grid: Annotated[str, typer.Option(metavar="COLUMNSxROWS", help="The board's cells.")] = "6x9",
    lead_sec: Annotated[float, typer.Option(help="How far ahead of a move to suggest it.")] = 0.8,
    hand: options.Hand = None,
    slots: options.Slots = 4,
    gauge: options.Gauge = None,
    rules: Annotated[
        str | None, typer.Option(help="The game's rules plug-in, such as duel.")
    ] = None,
) -> None:
    """Make a project. The regions are the default for its recordings."""
    from kibitz.core.project.settings import Settings
    from kibitz.core.project.store import ProjectStore
    from kibitz.core.rules import load_rules

    if rules:
        load_rules(rules)
    regions = options.regions_from(roi, hand, slots, gauge)
    ProjectStore.create(
        folder,
        Settings(grid=options.parse_grid(grid), lead_s=lead_sec, regions=regions, rules=rules),
    )
    say(f"Made {folder}")
