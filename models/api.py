"""Kibitz from a notebook or a script, without Qt. docs/python.md is its manual."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar

import numpy as np
from pydantic import (
    ConfigDict,
    Field,
    GetPydanticSchema,
    InstanceOf,
    TypeAdapter,
    ValidationError,
    validate_call,
)
from threadpoolctl import threadpool_limits

from kibitz.core.errors import KibitzError, describe
from kibitz.core.formats.label_choices import Choices
from kibitz.core.geometry import Grid, Rect, Regions
from kibitz.core.media.state import tick_times
from kibitz.core.progress import silent
from kibitz.core.project import store
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Settings
from kibitz.models.devices import Device
from kibitz.models.runs import store as runs
from kibitz.models.runs.store import Outcome
from kibitz.models.suggestions.advice import Advice, Ranking
from kibitz.models.training.epoch import EPOCHS
from kibitz.models.workflows import predict, recordings

__all__ = [
    "Choices",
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

P = ParamSpec("P")
T = TypeVar("T")
AnyPath = Annotated[str | PathLike[str], GetPydanticSchema(lambda _, handler: handler(Path))]
OWN_SETTINGS = {"format", "recordings"}
"""Keys of kibitz.json that only Kibitz sets."""


def _checked(function: Callable[P, T]) -> Callable[P, T]:
    """Wrap a function to check its arguments' types and raise `KibitzError` for all bad input."""
    validated = validate_call(config=ConfigDict(revalidate_instances="always"))(function)

    @wraps(function)
    def checked(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return validated(*arguments, **options)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            where = f"argument {int(where) + 1}" if where.isdigit() else where
            raise KibitzError(f"{function.__name__}, {where}: {first['msg']}") from None
        except OSError as error:
            raise KibitzError(describe(error)) from error

    return checked


@_checked
def new_project(folder: AnyPath, regions: Regions | None, **settings: Any) -> Project:
    """Create a project in `folder` and return it.

    `settings` are those of kibitz.json, such as `grid` and `lead_s`.
    """
    known = Settings.__dataclass_fields__.keys() - OWN_SETTINGS - {"regions"}
    if unknown := settings.keys() - known:
        raise KibitzError(f"{min(unknown)!r} is not a setting; they are {', '.join(sorted(known))}")
    checked = TypeAdapter(Settings).validate_python(settings | {"regions": regions})
    return store.ProjectStore.create(Path(folder), checked).project


@_checked
def open_project(folder: AnyPath) -> Project:
    return store.open_project(Path(folder))


@_checked
def add_recordings(
    project: InstanceOf[Project], *videos: AnyPath, choices: Choices | None = None
) -> Project:
    """Add videos, with the labels in STEM.jsonl beside each, and return the updated project."""
    saved = store.ProjectStore(project.folder)
    before = saved.project
    inspected_videos = recordings.inspect_videos(
        [*map(Path, videos)], project=before, choices=choices
    )
    saved.apply(
        "Add videos", partial(recordings.add_marked_videos, inspected_videos=inspected_videos)
    )
    _warn(*recordings.import_warnings(before, saved.project, inspected_videos))
    return saved.project


@_checked
def train(
    project: InstanceOf[Project],
    *,
    epochs: Annotated[int, Field(ge=1)] = EPOCHS,
    seed: Annotated[int, Field(ge=0, lt=1 << 63)] = 0,
    resume: bool = False,
    validate: bool = True,
    with_curve: bool = False,
    device: Device = Device.AUTO,
    progress: Callable[[str, float], None] = silent,
) -> Outcome:
    from kibitz.models.workflows.train import train

    _warn(*recordings.missing_warnings(project))
    with _threads_restored():
        return train(
            project,
            device=device,
            seed=seed,
            epochs=epochs,
            resume=resume,
            validate=validate,
            with_curve=with_curve,
            progress=progress,
        )


@_checked
def suggest(
    project: InstanceOf[Project],
    video: AnyPath,
    times_s: list[float] | None = None,
    run: int | None = None,
) -> list[Advice]:
    """Return advice at these times, in the order given; by default, five times a second."""
    from kibitz.models.runs.checkpoints import load_run

    source, regions, _ = recordings.open_any(project, Path(video))
    with source:
        wanted = tick_times(source.duration_s) if times_s is None else np.array(times_s, float)
        for t in wanted.tolist():
            source.require_time(t)
        loaded = load_run(project, run)
        _warn(runs.differences(project, loaded.info))
        advices = list(predict.advise(project, loaded, source, regions, wanted))
        silenced = sum(each.is_silenced for each in advices)
        _warn(*predict.footage_warnings(loaded, source, regions, silenced, len(advices)))
    return advices


@contextmanager
def _threads_restored() -> Iterator[None]:
    """Restore torch's and numpy's thread counts on exit.

    Training limits them, and the caller's own work still wants them.
    """
    import torch

    before = torch.get_num_threads()
    try:
        with threadpool_limits():
            yield
    finally:
        torch.set_num_threads(before)


def _warn(*messages: str | None) -> None:
    for message in filter(None, messages):
        warnings.warn(message, stacklevel=6)
