from typing import Annotated

import typer

from kibitz.app.cli.api import options, progress_bar, warn
from kibitz.models.analyses.lookahead.generations import TRAINING_MINUTES, Generation


def selfplay(
    folder: options.ProjectFolder,
    generation: Annotated[
        Generation | None,
        typer.Option(
            case_sensitive=False, help="By default taught, if a match has both sides' labels."
        ),
    ] = None,
    minutes: Annotated[float, typer.Option(min=0, max=10_000)] = TRAINING_MINUTES,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start again; do not go on.")] = False,
) -> None:
    """Train the lookahead's network by self-play, going on from its last checkpoint."""
    from kibitz.core.project.store import open_project
    from kibitz.models.analyses.lookahead.selfplay import train_by_self_play

    with progress_bar() as progress:
        outcome = train_by_self_play(
            open_project(folder),
            generation,
            minutes=minutes,
            seed=seed,
            fresh=fresh,
            progress=progress,
        )
    warn(*outcome.warnings)
    print(outcome.summary)
