import os

import pytest

from kibitz.core.errors import KibitzError
from kibitz.core.pool import Pool


def test_a_process_that_dies_is_reported_and_not_waited_for():
    with Pool(1) as pool:
        assert pool.start(pow, 2, 5)(lambda: None) == 32
        with pytest.raises(KibitzError, match="died"):
            pool.start(os._exit, 1)(lambda: None)
