from collections.abc import Sequence
from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import progress_bar, say, warn
from kibitz.models.devices import Device
from kibitz.models.training.epoch import EPOCHS, Epoch


def train(
    folder: options.ProjectFolder,
    device: options.DeviceChoice = Device.AUTO,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Repeats a run on the CPU.")] = 0,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the newest run.")] = False,
    epochs: Annotated[int, typer.Option(min=1, max=1000)] = EPOCHS,
    validation: Annotated[bool, typer.Option(help="Hold some play out, and score on it.")] = True,
    learning_curve: Annotated[
        bool, typer.Option("--learning-curve", help="Also train on a quarter and a half.")
    ] = False,
    details: options.Details = False,
    as_json: options.AsJson = False,
) -> None:
    """Train a policy on the project's labels, and print its scorecard."""
    from kibitz.app.cli.scorecard import print_scorecard
    from kibitz.core.project.store import open_project
    from kibitz.models.dataset.readiness import require_enough_labels

    project = open_project(folder)
    require_enough_labels(project)  # at once, before torch takes its seconds to load
    from kibitz.models.workflows import train as workflow
    from kibitz.models.workflows.recordings import missing_warnings

    warn(*missing_warnings(project))

    with progress_bar() as progress:
        outcome = workflow.train(
            project,
            device=device,
            seed=seed,
            epochs=epochs,
            resume=resume,
            validate=validation,
            with_curve=learning_curve,
            progress=progress,
            on_epoch=_report,
        )
    say(f"Saved run {outcome.number}")
    if outcome.scorecard:
        print_scorecard(outcome.scorecard, as_json=as_json, details=details)
    else:
        say("Nothing was held out, so there is no scorecard")


def _report(epochs: Sequence[Epoch]) -> None:
    epoch = epochs[-1]
    held_out = "" if epoch.held_out_loss is None else f", held out {epoch.held_out_loss:.2f}"
    say(f"Epoch {epoch.number}: loss {epoch.loss:.2f}{held_out}")
