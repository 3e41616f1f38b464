import os
import sys

import pytest

from kibitz.core.errors import KibitzError
from kibitz.core.pool import Pool


def test_a_process_that_dies_is_reported_and_not_waited_for():
    with Pool(1) as pool:
        assert pool.start(pow, 2, 5)(lambda: None) == 32
        with pytest.raises(KibitzError, match="died"):
            pool.start(os._exit, 1)(lambda: None)


def test_a_process_imports_nothing_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "signal.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [each for each in sys.path if each])
    with Pool(1) as pool:
        assert pool.start(abs, -2)(lambda: None) == 2
    assert not (tmp_path / "ran").exists()
