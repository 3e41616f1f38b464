from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import progress_bar, warn
from kibitz.core.project.proposals import LIKELY


def propose(
    folder: options.ProjectFolder,
    path: options.VideoFile,
    min_confidence: Annotated[float, typer.Option(min=0, max=1)] = LIKELY,
    fps: options.Fps = None,
) -> None:
    """Print the moves spotted in a video, as event lines with a confidence. It changes no label."""
    from kibitz.core.formats.jsonl import format_proposals
    from kibitz.core.project.checking import fresh_proposals
    from kibitz.core.project.store import open_project
    from kibitz.models.policy.devices import use_threads
    from kibitz.models.workflows.recordings import open_any

    project = open_project(folder)
    video, regions, recording = open_any(project, path, fps)
    with video, progress_bar() as progress:
        from kibitz.models.workflows import propose as workflow
        from kibitz.models.workflows.spotter_lessons import spotter_for

        use_threads(1)
        found = workflow.propose(spotter_for(project, progress), video, regions, progress)
    if recording:
        found = fresh_proposals(project, recording.name, found)
    warn(video.warning)
    print(format_proposals(each for each in found if each.confidence >= min_confidence), end="")
