"""One worker for which the newest request wins, so that no queue builds up behind a slow one."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from kibitz.app.jobs.job import failure_message

T = TypeVar("T")


class Latest(QObject):
    """A worker thread that runs only the newest of the requests that wait for it."""

    failed = Signal(str)
    _answered = Signal(int, object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._worker = ThreadPoolExecutor(1, name)
        self._lock = threading.Lock()
        self._waiting: Callable[[], None] | None = None
        self._generation = 0
        self._answered.connect(self._deliver)

    def submit(self, work: Callable[[], T], on_done: Callable[[T], object]) -> None:
        """Queue `work` in place of any that has not started. `on_done` runs on the GUI thread."""
        generation = self._generation

        def answer() -> None:
            try:
                result = work()
            except Exception as error:
                message = failure_message(error)
                self._answered.emit(generation, lambda: self.failed.emit(message))
            else:
                self._answered.emit(generation, lambda: on_done(result))

        with self._lock:
            idle, self._waiting = self._waiting is None, answer
        if idle:
            self._worker.submit(self._take, generation)

    def forget(self, tidy: Callable[[], object] = lambda: None) -> None:
        """Drop every answer still to come. `tidy` runs on the worker, once it is done with them."""
        with self._lock:
            self._generation += 1
            self._waiting = None
        self._worker.submit(tidy)

    def close(self) -> None:
        self._generation += 1
        self._worker.shutdown()

    def _take(self, generation: int) -> None:
        with self._lock:
            if generation != self._generation:
                return  # what waits now must wait for the tidying too
            answer, self._waiting = self._waiting, None
        if answer:
            answer()

    def _deliver(self, generation: int, call: Callable[[], object]) -> None:
        if generation == self._generation:
            call()
