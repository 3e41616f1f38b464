"""Running tasks that release the GIL side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from kibitz.core.progress import CancelledError

T = TypeVar("T")
Report = Callable[[float], None]


def side_by_side(tasks: Sequence[Callable[[Report], T]], workers: int, report: Report) -> list[T]:
    """Return each task's result. They report as one, and the first to fail stops the others.

    The caller is one of the workers, since each new thread keeps the memory that it has used.
    """
    waiting, done = iter(range(len(tasks))), [0.0] * len(tasks)
    results, errors = dict[int, T](), list[BaseException]()

    def report_for(number: int, fraction: float) -> None:
        if errors:
            raise CancelledError
        done[number] = fraction
        report(sum(done) / len(done))

    def work() -> None:
        try:
            for number in waiting:
                report_for(number, 0)
                results[number] = tasks[number](partial(report_for, number))
                report_for(number, 1)
        except BaseException as error:
            errors.append(error)

    with ThreadPoolExecutor(workers) as pool:
        try:
            others = [pool.submit(work) for _ in range(workers - 1)]
            work()
            wait(others)
        except BaseException as error:  # Ctrl-C
            errors.append(error)
    if errors:
        raise errors[0]
    return [results[number] for number in range(len(tasks))]
