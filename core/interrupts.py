"""A terminal sends Ctrl-C to every process of ours. It is for the first, which ends the others."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker


@contextmanager
def deaf_children() -> Iterator[None]:
    """Processes started here do not hear Ctrl-C, even while they are still importing."""
    if sys.platform == "win32":
        yield
    else:
        resource_tracker.ensure_running()  # since starting it would undo the block
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
