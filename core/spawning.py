"""Starting processes of our own."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker

SAFE_PATH = "PYTHONSAFEPATH"
_SPAWNING = threading.Lock()


@contextmanager
def spawning() -> Iterator[None]:
    """Processes started here import nothing from the working folder, which may be a project.

    Nor do they hear Ctrl-C, even while they are still importing. A terminal sends it to every
    process of ours, but it is for the first, which ends the others.
    """
    with _SPAWNING, ExitStack() as undo:
        if not os.environ.get(SAFE_PATH):
            os.environ[SAFE_PATH] = "1"
            undo.callback(os.environ.pop, SAFE_PATH)
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # since starting it would undo the block
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield
