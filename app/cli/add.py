from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import progress_bar, say, warn
from kibitz.core.errors import KibitzError


def add(
    folder: options.ProjectFolder,
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...")],
    events: Annotated[Path | None, typer.Option(help="Labels, in place of STEM.jsonl.")] = None,
    roi: options.Board = None,
    hand: options.Hand = None,
    slots: options.Slots = 4,
    gauge: options.Gauge = None,
    fps: options.Fps = None,
    part: options.Part = None,
    own: options.Own = None,
    opponent: options.Opponent = None,
    places: options.PlacesIn = None,
    action_column: options.ActionColumn = None,
    offset: options.OffsetIs = None,
) -> None:
    """Add videos, or folders of them, each with the labels in STEM.jsonl. All or none are added."""
    from kibitz.core.media.video_files import videos_at
    from kibitz.core.project.store import ProjectStore
    from kibitz.models.workflows.recordings import (
        add_marked_videos,
        import_warnings,
        inspect_videos,
        missing_warnings,
    )

    videos = [video for each in videos for video in videos_at(each)]
    if events and len(videos) > 1:
        raise KibitzError(f"{events}: --events holds the labels of one video, not {len(videos)}")
    store, own_regions = ProjectStore(folder), options.regions_from(roi, hand, slots, gauge)
    before, choices = (
        store.project,
        options.choices_from(part, own, opponent, places, action_column, offset),
    )
    with progress_bar() as progress:
        inspected_videos = inspect_videos(
            videos, progress, fps, events, project=before, choices=choices, regions=own_regions
        )
    store.apply(
        "Add videos",
        partial(add_marked_videos, inspected_videos=inspected_videos, own_regions=own_regions),
    )
    warn(
        *missing_warnings(store.project), *import_warnings(before, store.project, inspected_videos)
    )
    for name, labels in store.project.events.items():
        if name not in before.events or len(labels) != len(before.events[name]):
            say(f"{name}: {len(labels) - len(before.events.get(name, ()))} label(s) added")
    if store.project == before:
        say("The project has these videos already")
