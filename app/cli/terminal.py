"""Progress and warnings. They go to standard error, so that standard output holds only data."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from kibitz.core.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr)


def warn(*messages: str | None) -> None:
    for message in filter(None, messages):
        say(f"kibitz: warning: {message}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a `Progress` that draws a bar until the work is done. In a pipe it draws nothing."""
    from rich import console, progress

    terminal = console.Console(stderr=True)
    with progress.Progress(
        console=terminal, transient=True, redirect_stdout=False, disable=not terminal.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)

        def report(stage: str, fraction: float) -> None:
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage)
            bar.update(task, completed=fraction)

        yield report
