"""Running tasks that release the GIL side by side."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from kibitz.core.progress import CancelledError

T = TypeVar("T")
Report = Callable[[float], None]


def side_by_side(tasks: Sequence[Callable[[Report], T]], workers: int, report: Report) -> list[T]:
    """Return each task's result. They report as one, and the first to fail stops the others."""
    done, failed = [0.0] * len(tasks), threading.Event()

    def run(number: int) -> T:
        def report_own(fraction: float) -> None:
            if failed.is_set():
                raise CancelledError
            done[number] = fraction
            report(sum(done) / len(done))

        report_own(0)
        result = tasks[number](report_own)
        report_own(1)
        return result

    with ThreadPoolExecutor(workers) as pool:
        try:
            futures = [pool.submit(run, number) for number in range(len(tasks))]
            for future in as_completed(futures):
                future.result()
        finally:
            failed.set()
    return [future.result() for future in futures]
