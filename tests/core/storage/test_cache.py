import os

import numpy as np

from kibitz.core.storage import cache
from kibitz.core.storage.frame_store import FrameStore


def test_a_damaged_frame_store_keeps_only_what_is_sound(tmp_path):
    path, pictures = tmp_path / "store", np.arange(36, dtype=np.uint8).reshape(3, 2, 2, 3)
    store = FrameStore(path, (2, 2, 3))
    for number, picture in zip((7, 3, 9), pictures, strict=True):
        store.add(number, picture)
    assert np.array_equal(FrameStore(path, (2, 2, 3)).read(9, 7), pictures[[2, 0]])

    path.write_bytes(path.read_bytes()[:-1] + b"\xff")
    mended = FrameStore(path, (2, 2, 3))
    assert [number in mended for number in (7, 3, 9)] == [True, True, False]
    mended.add(9, pictures[2])
    assert np.array_equal(mended.read(7, 3, 9), pictures)


def test_the_cache_drops_its_oldest_files_to_stay_within_its_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 25)
    paths = [cache.cache_path(tmp_path, "scan", number) for number in range(4)]
    for age, path in enumerate(paths):
        path.write_bytes(bytes(10))
        os.utime(path, (age, age))
    cache.trim_cache(tmp_path, keep=[paths[0]])
    assert [path.exists() for path in paths] == [True, False, False, True]
