"""Presses and releases of the left button, from a process of their own.

On Windows every click waits for the listener, so it must never share an interpreter with torch.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from kibitz.core.desktop.system import open_system
from kibitz.core.errors import KibitzError
from kibitz.core.processes import spawning

START_WAIT_S = 15


class Button(NamedTuple):
    """One press or release of the left button, with its time and its place on the screen."""

    at_s: float
    """By `time.perf_counter`, which all processes share."""
    pressed: bool
    x: int
    y: int


class MouseWatcher:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_listen, args=(theirs,), daemon=True)
        with spawning():
            self._process.start()
        theirs.close()
        try:
            ready = self._pipe.poll(START_WAIT_S) and self._pipe.recv()
        except (EOFError, OSError):
            ready = False
        if not ready:
            self.close()
            raise KibitzError("the mouse cannot be watched; on macOS, allow Input Monitoring")

    def drain(self) -> Iterator[Button]:
        try:
            while self._pipe.poll():
                yield self._pipe.recv()
        except (EOFError, OSError):
            raise KibitzError(
                "the mouse can no longer be watched, so labelling has stopped"
            ) from None

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _listen(pipe: Any) -> None:
    def end_with_the_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    open_system().watch_mouse(
        lambda pressed, x, y: pipe.send(Button(time.perf_counter(), pressed, x, y)),
        lambda: pipe.send(True),
    )
