"""How long work reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called often with a stage and the fraction of it that is done. It cancels by raising."""


class CancelledError(Exception):
    """The error that a `Progress` raises to stop the work that called it."""


def silent(stage: str, fraction: float) -> None:
    """Do nothing. This is the `Progress` for callers that neither watch nor cancel."""


def part_of(progress: Progress, stage: str, done: int, parts: int) -> Callable[[float], None]:
    """Return a callback for the progress of one of a stage's equal parts, after `done` others."""
    return lambda fraction: progress(stage, (done + fraction) / parts)
