"""Sharing work made of Python loops among spawned processes."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.pool import AsyncResult, Pool
from typing import TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")

MAX_PROCESSES = 4


def process_count() -> int:
    return min(os.cpu_count() or 1, MAX_PROCESSES)


def spawned_pool(processes: int) -> Pool:
    """Leaving its `with` block ends the processes at once."""
    return multiprocessing.get_context("spawn").Pool(processes, _prepare)


def awaited(result: AsyncResult[T], meanwhile: Callable[[], None]) -> T:
    """`meanwhile` reports progress, and cancels by raising."""
    while not result.ready():
        meanwhile()
        result.wait(0.1)
    return result.get()


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us
    import numpy  # noqa: F401  (so that its threads are there to be limited)

    threadpool_limits(1)
