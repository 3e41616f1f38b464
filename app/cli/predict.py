import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import warn
from kibitz.core.errors import KibitzError
from kibitz.models.devices import Device, use_threads
from kibitz.models.suggestions.prediction import ScoreMode

if TYPE_CHECKING:
    from kibitz.models.suggestions.advice import Advice, Ranking


def predict(
    folder: options.ProjectFolder,
    path: options.VideoFile,
    at: Annotated[float | None, typer.Option(metavar="SECONDS", help="One moment.")] = None,
    every: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="From 0 to the end.")
    ] = None,
    dataset_path: Annotated[
        Path | None, typer.Option(metavar="EVENTS", help="A line for each event, at its state.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many suggestions.")] = 3,
    exclude_noop: Annotated[
        bool, typer.Option("--exclude-noop", help="List moves even when it is time to wait.")
    ] = False,
    score_mode: Annotated[ScoreMode, typer.Option(case_sensitive=False)] = ScoreMode.MUL,
    overlay: Annotated[
        Path | None, typer.Option(metavar="FILE.png|.mp4", help="Also draw the suggestions in.")
    ] = None,
    anywhere: options.Anywhere = False,
    fps: options.Fps = None,
    number: options.RunNumber = None,
    device: options.DeviceChoice = Device.CPU,
    part: options.Part = None,
    own: options.Own = None,
    opponent: options.Opponent = None,
    places: options.PlacesIn = None,
    action_column: options.ActionColumn = None,
    offset: options.OffsetIs = None,
) -> None:
    """Print a JSON line of suggestions for each moment of a video."""
    from kibitz.core.formats.labels import Labels
    from kibitz.core.media.video_facts import VideoFacts
    from kibitz.core.project.edits import change_settings
    from kibitz.core.project.store import open_project
    from kibitz.models.runs import store as runs
    from kibitz.models.suggestions.advice import Ranking
    from kibitz.models.workflows import predict as workflow
    from kibitz.models.workflows.importing import labels_for_video
    from kibitz.models.workflows.recordings import open_any

    if not dataset_path and (at is None) == (every is None):
        raise KibitzError("give one of --at, --every and --dataset-path")
    project, ranking = open_project(folder), Ranking(top, score_mode, exclude_noop)
    if anywhere:
        project = change_settings(project, suggest_anywhere=True)
    video, regions, _ = open_any(project, path, fps)
    with video:
        labels, choices = (
            Labels(),
            options.choices_from(part, own, opponent, places, action_column, offset),
        )
        if dataset_path:
            labels = labels_for_video(project, VideoFacts.of(video), dataset_path, choices)
        events = labels.events
        runs.checkpoint_path(project, number)
        from kibitz.models.runs.checkpoints import load_run

        use_threads(1)  # the other cores do better at decoding
        run = load_run(project, number, device)
        if dataset_path:
            times_s = workflow.times_of_events(run, video, regions, events)
        elif at is not None:
            times_s = workflow.times_at(video, at)
        else:
            times_s = workflow.times_every(video, every or 0)
        silenced: list[float] = []
        advices = _printing(
            workflow.advise(project, run, video, regions, times_s), ranking, silenced
        )
        if overlay:
            from kibitz.app.layers import export
            from kibitz.app.layers.scene import Scene, Style
            from kibitz.app.widgets.theme import prepare_drawing

            export.check_target(project, overlay, path, len(times_s))
            prepare_drawing()
            blank = Scene(
                0, project.settings, regions, events, None, run.info.lead_s, Style(ranking=ranking)
            )
            export.export(video, overlay, blank, advices)
        for _ in advices:
            pass
        unlike = workflow.footage_warnings(run, video, regions, len(silenced), len(times_s))
        warn(video.warning, *labels.notes, runs.differences(project, run.info), *unlike)


def _printing(
    advices: Iterable["Advice"], ranking: "Ranking", silenced: list[float]
) -> Iterator["Advice"]:
    for advice in advices:
        print(json.dumps(advice.record(ranking)))
        silenced += [advice.prediction.t] * advice.is_silenced
        yield advice
