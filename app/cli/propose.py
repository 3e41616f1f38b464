from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import progress_bar, say, warn
from kibitz.core.errors import KibitzError
from kibitz.core.project.proposals import LIKELY


def propose(
    folder: options.ProjectFolder,
    path: Annotated[
        Path | None,
        typer.Argument(metavar="[VIDEO]", help="Or else every recording with no labels."),
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Save the confident ones as labels.")
    ] = False,
    min_confidence: Annotated[float, typer.Option(min=0, max=1)] = LIKELY,
    fps: options.Fps = None,
) -> None:
    """Print the moves found in videos, as event lines with a confidence."""
    from kibitz.core.project import proposal_edits
    from kibitz.core.project.jsonl import format_proposals
    from kibitz.core.project.project import Project
    from kibitz.core.project.store import ProjectStore
    from kibitz.models.dataset.cached_recording import CachedRecording
    from kibitz.models.workflows import propose as workflow
    from kibitz.models.workflows.recordings import missing_warnings, open_any

    store = ProjectStore(folder)
    project, is_added = store.project, True
    with progress_bar() as progress:
        if path is None:
            warn(*missing_warnings(project))
            offer = workflow.propose_for_all(project, progress)
        else:
            video, regions, recording = open_any(project, path, fps)
            with video:
                shown = CachedRecording.showing(project, video, regions)
            warn(video.warning)
            if accept and not recording:
                raise KibitzError(f"{path}: is not in the project; add it before accepting")
            is_added = recording is not None
            shown = replace(shown, name=recording.name) if recording else shown
            offer = workflow.propose(project, [shown], progress)
    say(offer.accuracy)
    for name, found in offer.proposals.items():
        fresh = proposal_edits.fresh_proposals(project, name, found) if is_added else found
        likely = [each for each in fresh if each.confidence >= min_confidence]
        print(format_proposals(likely, {} if path else {"recording": name}), end="")

    def save(project: Project) -> Project:
        return proposal_edits.accept_confident(
            offer.add_to(project), offer.proposals, min_confidence
        )

    if accept:
        store.apply("Accept", save)
        counts = [sum(map(len, each.events.values())) for each in (project, store.project)]
        say(f"Saved {counts[1] - counts[0]} label(s).")
