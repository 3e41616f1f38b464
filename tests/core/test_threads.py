import time

import pytest

from kibitz.core.threads import side_by_side


def test_results_keep_their_order_and_progress_reaches_the_end():
    reported = []
    tasks = [lambda _: time.sleep(0.05) or "slow", lambda _: "quick"]
    assert side_by_side(tasks, 2, reported.append) == ["slow", "quick"]
    assert max(reported) == 1


def test_a_failure_stops_the_others_and_is_the_one_raised():
    def endless(report):
        while True:
            report(0.5)
            time.sleep(0.005)

    with pytest.raises(ZeroDivisionError):
        side_by_side([endless, lambda _: 1 / 0], 2, lambda _: None)
