"""Long work on a thread of its own, with progress and cancel."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from kibitz.core.errors import KibitzError, describe
from kibitz.core.progress import CancelledError

T = TypeVar("T")

REPORT_EVERY_S = 0.1
log = logging.getLogger(__name__)


def failure_message(error: BaseException) -> str:
    """Return what to tell the user of an error. Log one that is not theirs to put right."""
    if isinstance(error, KibitzError | OSError):
        return describe(error)
    log.error("Unexpected error", exc_info=error)
    return f"Something went wrong: {error!r}. Help ▸ Show the log has the details."


class Job(QObject):
    """A piece of work on a thread of its own.

    Its signals arrive on the GUI thread. Nothing but `ended` arrives after `cancel`.
    """

    progressed = Signal()
    failed = Signal(str)
    ended = Signal()
    _call = Signal(object)
    _finished = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.stage, self.fraction = title, 0.0
        self.running = True
        self._cancelled = threading.Event()
        self._stage_began = time.monotonic(), 0.0
        self._reported_at = 0.0
        self._thread: threading.Thread | None = None
        self._call.connect(self._deliver)
        self._finished.connect(self._end)

    def start(self, work: Callable[["Job"], T], on_done: Callable[[T], object]) -> None:
        self._thread = threading.Thread(target=self._run, args=(work, on_done), name=self.stage)
        self._thread.start()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    @property
    def seconds_left(self) -> float | None:
        """Return the estimated time left in this stage; None until there is enough to go by."""
        began_at, began_with = self._stage_began
        spent_s, done = self._reported_at - began_at, self.fraction - began_with
        return spent_s * (1 - self.fraction) / done if spent_s > 1 and done > 0 else None

    def progress(self, stage: str, fraction: float) -> None:
        """Report progress, or raise if the job was cancelled. This is the work's `Progress`."""
        if self._cancelled.is_set():
            raise CancelledError
        now = time.monotonic()
        if stage != self.stage:
            self._stage_began = now, fraction
        elif now - self._reported_at < REPORT_EVERY_S:
            return
        self.stage, self.fraction, self._reported_at = stage, fraction, now
        self._call.emit(self.progressed.emit)

    def relay(self, callback: Callable[[T], object]) -> Callable[[T], None]:
        """Wrap a callback so that the work can call it and the GUI thread runs it."""
        return lambda value: self._call.emit(lambda: callback(value))

    def _run(self, work: Callable[["Job"], Any], on_done: Callable[[Any], object]) -> None:
        try:
            self.relay(on_done)(work(self))
        except CancelledError:
            pass
        except (Exception, SystemExit) as error:
            self.relay(self.failed.emit)(failure_message(error))
        finally:
            self._finished.emit()

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._cancelled.is_set():
            call()

    def _end(self) -> None:
        self.running = False
        self.ended.emit()


class Jobs(QObject):
    """Every job of a window, so that it can show them, and stop them all before it closes."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.running: list[Job] = []

    def start(
        self,
        title: str,
        work: Callable[[Job], T],
        on_done: Callable[[T], object] = lambda _: None,
        on_failure: Callable[[str], object] | None = None,
    ) -> Job:
        job = Job(title)
        job.progressed.connect(self.changed)
        job.failed.connect(on_failure or self.failed)
        job.ended.connect(self._prune)
        self.running.append(job)
        job.start(work, on_done)
        self.changed.emit()
        return job

    def stop_all(self) -> None:
        for job in self.running:
            job.cancel()
        for job in self.running:
            job.wait()

    def _prune(self) -> None:
        self.running = [job for job in self.running if job.running]
        self.changed.emit()
