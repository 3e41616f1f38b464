import os
import sys
import time

import psutil
import pytest

from kibitz.core.errors import KibitzError
from kibitz.core.processes import process_pool, result_of
from kibitz.core.progress import CancelledError


def test_a_process_that_dies_is_reported_and_not_waited_for():
    with pytest.raises(KibitzError, match="died"), process_pool(1) as pool:
        result_of(pool.submit(os._exit, 1), lambda: None)


def test_cancelling_ends_a_busy_process():
    def cancel():
        raise CancelledError

    with pytest.raises(CancelledError), process_pool(1) as pool:
        pid = pool.submit(os.getpid).result()
        result_of(pool.submit(time.sleep, 600), cancel)
    assert not psutil.pid_exists(pid)


def test_a_process_imports_nothing_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "signal.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [each for each in sys.path if each])
    with process_pool(1) as pool:
        assert pool.submit(abs, -2).result() == 2
    assert not (tmp_path / "ran").exists()
