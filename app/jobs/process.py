"""A spawned process for work made of Python loops, which on a thread would stall the window."""

import multiprocessing
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from kibitz.core.errors import KibitzError
from kibitz.core.processes import spawning
from kibitz.core.progress import CancelledError, Progress

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection

T = TypeVar("T")

POLL_S = 0.02
GRACE_S = 1.0
"""Cancelled work that reports no progress for this long is killed."""
STOP = b""


class WorkerProcess:
    """A child process that runs one piece of work at a time.

    It starts at the first `run` and stays for the next, with its imports and caches.
    """

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._child: tuple[BaseProcess, Connection] | None = None

    def run(
        self,
        work: Callable[[Progress], Iterable[T]],
        progress: Progress,
        on_value: Callable[[T], object],
        stage: str,
    ) -> None:
        """Run `work` in the process, and block until it ends.

        `work`, and what it yields, must be picklable.
        """
        request, fraction = pickle.dumps(work), 0.0
        with self._turn:
            progress(stage, fraction)
            pipe = self._started()
            try:
                pipe.send_bytes(request)
                while True:
                    match pipe.recv() if pipe.poll(POLL_S) else None:
                        case "progress", stage, fraction:
                            pass
                        case "value", value:
                            on_value(value)
                        case "end", error:
                            break
                    progress(stage, fraction)
            except (EOFError, OSError):
                self._kill()
                raise KibitzError(
                    f"{stage}: its process died, perhaps for lack of memory"
                ) from None
            except BaseException:
                self._interrupt(pipe)
                raise
        if error:
            raise error

    def close(self) -> None:
        if child := self._child:
            child[0].kill()  # so that a job which is waiting for it lets go at once
        with self._turn:
            self._kill()

    def _started(self) -> Connection:
        if self._child is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            with spawning():
                process.start()
            theirs.close()
            self._child = process, ours
        return self._child[1]

    def _interrupt(self, pipe: Connection) -> None:
        deadline = time.monotonic() + GRACE_S
        with suppress(EOFError, OSError):
            pipe.send_bytes(STOP)
            while (left_s := deadline - time.monotonic()) > 0 and pipe.poll(left_s):
                if pipe.recv()[0] == "end":
                    return
        self._kill()

    def _kill(self) -> None:
        if self._child:
            (process, pipe), self._child = self._child, None
            process.kill()
            process.join()
            pipe.close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the window, which then ends us
    with suppress(EOFError, OSError):
        while True:
            if (request := pipe.recv_bytes()) != STOP:  # a stop may come just too late
                pipe.send(("end", _attempt(request, pipe)))


def _attempt(request: bytes, pipe: Connection) -> Exception | None:
    due = 0.0

    def send(*message: Any) -> None:
        if pipe.poll():
            raise CancelledError
        pipe.send(message)

    def progress(stage: str, fraction: float) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + POLL_S
            send("progress", stage, fraction)

    try:
        for value in pickle.loads(request)(progress):
            send("value", value)
    except (CancelledError, KibitzError, OSError) as error:
        return error
    except Exception as error:
        # Its own class might not survive pickling, and its traceback never does.
        copy = RuntimeError(f"{type(error).__name__}: {error}")
        copy.add_note(traceback.format_exc())
        return copy
    return None
