import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import formation_teams as teams

from kibitz.core.errors import KibitzError
from kibitz.core.media.foreground import background_of, foreground
from kibitz.models.analyses.tracking.tracking import read_tracking

XY, BALL = teams.match((4, 4, 2), (4, 3, 3), seed=0, frames=40)
LOG, JSON = teams.text_log(XY, BALL), teams.json_log(XY, BALL)
LONG, WIDE = teams.long_table(XY, BALL), teams.wide_table(XY, BALL)


def read(folder, name, text):
    return read_tracking(teams.save(folder / name, text))


def positions(tracking):
    return np.concatenate([team.xy for team in tracking.teams], axis=1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rcg", teams.text_log(XY, BALL, version=4)),
        ("a.rcg.gz", LOG.replace("\n", "\r\n")),
        ("named wrongly.gz", LOG),
        ("a.rcg", JSON),
        ("unclosed.json", JSON.removesuffix("]\n")),
        ("a.rcg", JSON.replace("{", "{\n  ")),
        ("long.csv.gz", LONG),
        ("wide.csv", WIDE),
        ("excel.csv", "\ufeffFinal\n\n" + WIDE.replace(",", ";").replace(".", ",")),
    ],
    ids=lambda value: value[:17],
)
def test_every_format_gives_the_same_match(tmp_path, name, text):
    tracking = read(tmp_path, name, text)
    assert [(t.name, t.side) for t in tracking.teams] == [("Reds", "left"), ("Blues", "right")]
    assert [np.flatnonzero(t.goalkeepers).tolist() for t in tracking.teams] == [[0], [0]]
    assert positions(tracking) == pytest.approx(XY)
    assert tracking.ball_xy == pytest.approx(BALL)
    assert tracking.times_s == pytest.approx(np.arange(1, 41) / 10)
    assert tracking.warning is None


@pytest.mark.parametrize("text", [LOG, JSON], ids=["text", "json"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_log_that_is_cut_short_gives_its_whole_frames(tmp_path, text, pack):
    data = pack(text.encode())
    (path := tmp_path / "cut.rcg").write_bytes(data[: len(data) * 5 // 9])
    tracking = read_tracking(path)
    assert 15 < len(tracking.times_s) < 25
    assert positions(tracking) == pytest.approx(XY[: len(tracking.times_s)])
    assert "cut short" in tracking.warning


def test_stoppages_are_not_open_play_and_add_no_time(tmp_path):
    text = teams.text_log(XY, BALL, modes={1: "kick_off_l", 11: "play_on", 31: "goal_l"})
    tracking = read(tmp_path, "a.rcg", text + text.splitlines()[-1])
    assert tracking.open_play.tolist() == [False] * 10 + [True] * 20 + [False] * 10


def test_teams_that_change_ends_are_turned_back(tmp_path):
    half = np.repeat([1, -1], 20)
    tracking = read(tmp_path, "a.csv", teams.wide_table(XY * half[:, None, None], BALL))
    assert np.isclose(positions(tracking), XY).all(axis=(1, 2)).sum() >= 39


@pytest.mark.parametrize("place", [0, -9999])
def test_a_parked_player_is_absent(tmp_path, place):
    xy = XY.copy()
    xy[30:, 5] = place
    tracking = read(tmp_path, "a.csv", teams.wide_table(xy, BALL))
    xy[30:, 5] = np.nan
    assert positions(tracking) == pytest.approx(xy, nan_ok=True)


@pytest.mark.parametrize("size", [(1, 1), (100, 100), (105, 68), (10500, 6800)])
def test_other_units_become_metres_from_the_centre(tmp_path, size):
    moved = (XY / (105, 68) + 0.5) * size
    tracking = read(tmp_path, "a.csv", teams.wide_table(moved, BALL))
    assert np.abs(positions(tracking) - XY).max() < (12 if size == (100, 100) else 1e-6)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.rcg", "ULG6\n(server_param (goal_width 14))\n", "has no frames"),
        ("a.rcg", teams.text_log(XY[:, :11], BALL), r"only one team \(Reds\)"),
        ("a.rcg", "ULG\x03\x00\x01", "old binary form"),
        ("a.rcg", LOG.replace("(show 2 ((b) ", "(show 2 ((b) x"), "line 6: .* damaged"),
        ("a.rcg", JSON.replace('"time": 2,', '"time" 2,'), "line 5: .* damaged"),
        ("a.csv", "a,b\n1,2\n", "no header with"),
        ("a.csv", LONG.replace("0.1,Reds,2,", "0.1,Reds,3,"), "row 14: a later row"),
        ("a.csv", WIDE.replace("Reds_2_y", "note"), '"Reds_2_x" has no column for its y'),
    ],
    ids=lambda value: value[:17],
)
def test_bad_input_is_named(tmp_path, name, text, cause):
    with pytest.raises(KibitzError, match=f"{name}.*{cause}"):
        read(tmp_path, name, text)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "write", [teams.text_log, teams.json_log, teams.long_table, teams.wide_table]
)
@given(
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 40),
            st.sampled_from([*'(),"\n -9]{', "", "nan", "1e999", "null", "9" * 30]),
        ),
        max_size=4,
    )
)
def test_damage_never_crashes_a_reader(tmp_path_factory, write, edits):
    text = write(XY[:2], BALL[:2])
    for share, length, new in edits:
        at = int(share * len(text))
        text = text[:at] + new + text[at + length :]
    with suppress(KibitzError):
        tracking = read(tmp_path_factory.getbasetemp(), "fuzzed", text)
        assert (np.diff(tracking.times_s) > 0).all()
        assert not np.isinf(positions(tracking)).any()


def test_the_foreground_is_what_moves():
    boards = np.full((9, 9, 9, 3), 200, np.uint8)
    moving = np.eye(9, dtype=bool)[:, None] & np.eye(9, dtype=bool)[:, :, None]
    boards[moving, 1] = 20
    assert (foreground(boards, background_of(boards, len(boards))) == moving).all()


@pytest.mark.parametrize(
    ("name", "stamp"),
    [
        ("timestamp", lambda t: f"0 days 00:00:{t:09.6f}"),
        ("timestamp", lambda t: f"2026-05-01T19:00:{t:06.3f}Z"),
        ("Time [ms]", lambda t: round(1000 * t)),
        ("video_time", lambda t: f"{t:.1f}"),
        ("millis", lambda t: round(1000 * t)),
        ("minute,second", lambda t: f"0,{t:.1f}"),
        ("gameClock", lambda t: f"00:{int(t + 1e-6):02}"),
    ],
)
def test_a_time_column_gives_the_times_in_any_form(tmp_path, name, stamp):
    rows = (f"{stamp(n / 10)},{n},-9,{n % 3},9,{n % 5}" for n in range(35))
    text = "\n".join([f"{name},frame,home_1_x,home_1_y,away_1_x,away_1_y", *rows])
    assert read(tmp_path, "t.csv", text).times_s == pytest.approx(np.arange(35) / 10)


@pytest.mark.parametrize(
    ("stamps", "cause"),
    [("noon,noon,dusk", "not a time"), ("3,2,1", "does not rise"), ("0,40,80", r"time \(ms\)")],
)
def test_a_time_column_that_cannot_be_used_is_never_passed_over(tmp_path, stamps, cause):
    rows = (f"{t},{n},-9,{n},9,{n}" for n, t in enumerate(stamps.split(",")))
    with pytest.raises(KibitzError, match=cause):
        read(tmp_path, "t.csv", "\n".join(["time,frame,a_1_x,a_1_y,b_1_x,b_1_y", *rows]))


def test_a_vendors_files_become_a_table_in_metres(tmp_path, kibitz):
    for team, x in (("Home", 0.25), ("Away", 0.75)):
        titles = f",,,{team},,,\n,,,7,,,\nPeriod,Frame,Time [s],Player7,,Ball,\n"
        rows = (f"1,{n},{n / 25},{x},{0.5 + n / 100},0.5,0.5\n" for n in range(1, 6))
        (tmp_path / f"{team}.csv").write_text(titles + "".join(rows))
    assert "kibitz tracking" in kibitz("formation", tmp_path / "Home.csv")[2]
    files, table = (tmp_path / "Home.csv", tmp_path / "Away.csv"), tmp_path / "table.csv"
    assert kibitz("tracking", "metrica", *files, "--out", table)[0] == 0
    tracking = read_tracking(table)
    assert np.diff(tracking.times_s) == pytest.approx(0.04)
    assert [team.xy[0, 0, 0] for team in tracking.teams] == pytest.approx([-26.25, 26.25])
    assert "cannot be read as tracab" in kibitz("tracking", "tracab", *files, "--out", table)[2]
