"""How long work reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called often with a stage and the fraction of it that is done. It cancels by raising."""


class CancelledError(Exception):
    """Raised by a `Progress` to stop the work that called it."""


def silent(stage: str, fraction: float) -> None:
    """A `Progress` for callers that neither watch nor cancel."""
