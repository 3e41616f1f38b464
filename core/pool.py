"""Sharing work made of Python loops among spawned processes."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from typing import Any, Self, TypeVar

from threadpoolctl import threadpool_limits

from kibitz.core.errors import KibitzError
from kibitz.core.spawning import spawning

T = TypeVar("T")
Pending = Callable[[Callable[[], object]], T]
"""Waits for a result. Meanwhile it calls its argument, which may cancel by raising."""

MAX_PROCESSES = 4


class Pool:
    """Leaving its `with` block ends the processes at once."""

    def __init__(self, at_most: int = MAX_PROCESSES) -> None:
        self.size = min(os.cpu_count() or 1, at_most, MAX_PROCESSES)
        with spawning():
            self._pool = multiprocessing.get_context("spawn").Pool(self.size, _prepare)
        self._processes = list(self._pool._pool)  # type: ignore[attr-defined]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.terminate()

    def start(self, work: Callable[..., T], *arguments: Any) -> Pending[T]:
        result = self._pool.apply_async(work, arguments)

        def wait(meanwhile: Callable[[], object]) -> T:
            while not result.ready():
                meanwhile()
                # The standard pool replaces a dead process, and waits for its result for ever.
                if any(process.exitcode is not None for process in self._processes):
                    raise KibitzError("a background process died, perhaps for lack of memory")
                result.wait(0.1)
            return result.get()

        return wait


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us
    import numpy  # noqa: F401  (so that its threads are there to be limited)

    threadpool_limits(1)
