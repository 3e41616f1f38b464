"""Kibitz from a notebook or a script, without Qt. docs/python.md is its manual."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from kibitz.core.errors import KibitzError
from kibitz.core.media.state import tick_times
from kibitz.core.progress import silent
from kibitz.core.project import store
from kibitz.core.project.geometry import Grid, Rect, Regions
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Settings
from kibitz.models.policy.advice import Advice, Ranking
from kibitz.models.runs import store as runs
from kibitz.models.workflows import predict, recordings

if TYPE_CHECKING:
    from kibitz.models.workflows.train import Outcome

__all__ = [
    "Grid",
    "KibitzError",
    "Ranking",
    "Rect",
    "Regions",
    "add_recordings",
    "new_project",
    "open_project",
    "suggest",
    "train",
]

AnyPath = str | PathLike[str]


def new_project(folder: AnyPath, regions: Regions, **settings: Any) -> Project:
    """`settings` are those of kibitz.json, such as `grid` and `lead_s`."""
    return store.ProjectStore.create(Path(folder), Settings(regions=regions, **settings)).project


def open_project(folder: AnyPath) -> Project:
    return store.open_project(Path(folder))


def add_recordings(project: Project, *videos: AnyPath) -> Project:
    """With the labels in STEM.jsonl beside each. Returns the project as it is now."""
    arrivals = recordings.inspect_videos(list(map(Path, videos)), silent)
    saved = store.ProjectStore(project.folder)
    saved.apply("Add videos", partial(recordings.add_marked_videos, arrivals=arrivals))
    _warn(*(warning for arrival in arrivals for warning in arrival.warnings))
    return saved.project


def train(project: Project, **options: Any) -> "Outcome":
    """`options` are those of `workflows.train.train`."""
    from kibitz.models.workflows.train import train

    _warn(*recordings.missing_warnings(project))
    with _threads_restored():
        return train(project, **options)


def suggest(
    project: Project, video: AnyPath, times_s: Iterable[float] | None = None, run: int | None = None
) -> list[Advice]:
    """At these times, in the order given; by default, five times a second."""
    from kibitz.models.runs.checkpoints import load_run

    loaded = load_run(project, run)
    _warn(runs.differences(project, loaded.info))
    source, regions, _ = recordings.open_any(project, Path(video))
    with source:
        wanted = tick_times(source.duration_s) if times_s is None else np.fromiter(times_s, float)
        for t in wanted.tolist():
            source.require_time(t)
        advices = list(predict.advise(project, loaded, source, regions, wanted))
        silenced = sum(each.is_silenced for each in advices)
        _warn(*predict.footage_warnings(loaded, source, regions, silenced, len(advices)))
    return advices


@contextmanager
def _threads_restored() -> Iterator[None]:
    """Training limits torch's threads and numpy's, which the caller's own work still wants."""
    import torch

    before = torch.get_num_threads()
    try:
        with threadpool_limits():
            yield
    finally:
        torch.set_num_threads(before)


def _warn(*messages: str | None) -> None:
    for message in filter(None, messages):
        warnings.warn(message, stacklevel=3)
