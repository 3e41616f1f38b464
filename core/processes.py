"""Starting processes of our own."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import TypeVar

from kibitz.core.errors import KibitzError

T = TypeVar("T")

POOL_SIZE = min(os.cpu_count() or 1, 4)
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
SAFE_PATH = "PYTHONSAFEPATH"
_SPAWNING = threading.Lock()


@contextmanager
def spawning() -> Iterator[None]:
    """Keep processes started in this block from importing from the working folder.

    That folder may be a project. A terminal sends Ctrl-C to every process of ours, but it is for
    the first, which ends the others. So it waits until the block ends, and except on Windows the
    new processes do not hear it while they are importing.
    """
    with _SPAWNING, ExitStack() as undo:
        if not os.environ.get(SAFE_PATH):
            os.environ[SAFE_PATH] = "1"
            undo.callback(os.environ.pop, SAFE_PATH)
        if threading.current_thread() is threading.main_thread():
            heard: list[int] = []
            undo.callback(lambda: signal.raise_signal(signal.SIGINT) if heard else None)
            handler = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
            undo.callback(signal.signal, signal.SIGINT, handler)
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # since starting it would undo the block
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextmanager
def process_pool(size: int = POOL_SIZE) -> Iterator[Executor]:
    """Share work made of Python loops among processes. Leaving the block ends them at once."""
    from loky import ProcessPoolExecutor

    with spawning():  # this starts loky's own tracker of resources, which undoes the block
        pool = ProcessPoolExecutor(
            size,
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            env={SAFE_PATH: "1", **ONE_THREAD},
        )
    try:
        with spawning():
            pool.submit(int)  # the first piece of work starts every process
        yield pool
    except BrokenProcessPool:
        raise KibitzError("a background process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(kill_workers=True)


def result_of(future: Future[T], meanwhile: Callable[[], object]) -> T:
    """Wait for a pool's result. `meanwhile` is called often, and may cancel by raising."""
    while not future.done():
        meanwhile()
        wait([future], timeout=0.1)
    return future.result()
