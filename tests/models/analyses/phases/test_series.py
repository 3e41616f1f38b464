import numpy as np
import pytest

from kibitz.models.analyses.phases.series import read_series

ROWS = np.arange(90)


def read(folder, name, values, **options):
    noise = np.random.default_rng(0).normal(size=len(values))
    rows = (f"{a:.4f},{b}" for a, b in zip(noise, values, strict=True))
    (path := folder / "run.csv").write_text("\n".join([f"a,{name}", *rows]))
    return read_series(path, **options)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("elapsed_s", (ROWS / 30).round(2)),
        ("Uptime (ms)", (ROWS * 1000 / 30).round()),
        ("time", 1_700_000_000_000 + ROWS * 1000 // 30),
        ("time", 1_700_000_000 + ROWS / 30),
    ],
)
def test_a_clock_gives_seconds_wherever_it_stands(tmp_path, name, values):
    series = read(tmp_path, name, values)
    assert series.names == ("a",)
    assert series.times_s == pytest.approx(ROWS / 30, abs=0.01)


def test_a_counter_is_left_out_unless_it_is_asked_for_and_a_score_is_kept(tmp_path):
    assert read(tmp_path, "n", ROWS).left_out == ("n",)
    assert read(tmp_path, "n", ROWS, decisions="n").names == ("a", "n")
    for rising in (ROWS // 20, ROWS**2):
        assert read(tmp_path, "score", rising).names == ("a", "score")
