from pathlib import Path
from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import progress_bar, warn
from kibitz.models.devices import Device, use_threads


def evaluate(
    folder: options.ProjectFolder,
    videos: Annotated[list[Path] | None, typer.Argument(metavar="[VIDEO...]")] = None,
    details: options.Details = False,
    as_json: options.AsJson = False,
    number: options.RunNumber = None,
    device: options.DeviceChoice = Device.CPU,
) -> None:
    """Print the scorecard on held-out play, or on other videos with STEM.jsonl beside them."""
    from kibitz.app.cli.scorecard import print_scorecard
    from kibitz.core.project.store import open_project
    from kibitz.models.runs.store import differences

    project = open_project(folder)
    from kibitz.models.runs.checkpoints import load_run
    from kibitz.models.workflows import evaluate as workflow

    use_threads(1)
    run = load_run(project, number, device)
    with progress_bar() as progress:
        card = workflow.evaluate(project, run, videos or (), progress)
    warn(differences(project, run.info), *card.warnings)
    print_scorecard(card, as_json=as_json, details=details)
