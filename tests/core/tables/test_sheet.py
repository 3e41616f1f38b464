import csv
import gzip
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.errors import KibitzError
from kibitz.core.storage.text import read_unzipped
from kibitz.core.tables.sheet import format_sheet, read_sheet
from kibitz.models.analyses.phases.series import read_series

VALUES = [[1.5, -2, 1250.25], [0.25, np.nan, 7], [3, 4.5, 8]]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheet") / "table.csv"

    def save(data):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


@pytest.mark.parametrize(
    "data",
    [
        "a,b,c\n1.5,-2,1250.25\n0.25,,7\n3,4.5,8\n",
        "Run 7;;\r\n;;\r\na;b;c\r\n1,5;−2;1.250,25\r\n;;\r\n0,25;NA;7\r\na;b;c\r\n3;4,5;8\r\n",
        '"a", "b", "c"\r1.5, -2, "1,250.25"\r0.25, #N/A, 7\r3, 4.5, 8,,\r',
        "# a b c\n  1.5   -2\t1.25025e3\n\n0.25 nan 7\n3 4.5 8",
        "a b c\n1,5 -2 1250,25\n0,25 - 7\n3 4,5 8",
        "a,b,c\n(m),(m/s),[%]\n1.5,-2,1250.25\n0.25,,7\n3,4.5,8\n",
        "Exported,2024\na|b|c\n1.5|-2|1250.25\n0.25|inf|7\n3|4.5|8",
        "a\tb\tc\n1.5\t-2\t1250.25\n0.25\t\t7\n3\t4.5\t8\n".encode("utf-16"),
        gzip.compress(b"a,b,c\n1.5,-2,1250.25\n0.25,,7\n3,4.5,8\n", mtime=0),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved, data):
    series = read_series(saved(data))
    assert series.names == ("a", "b", "c")
    np.testing.assert_array_equal(series.values, VALUES)


@pytest.mark.parametrize("title", ["", "Walking\n\n", "Walking,,\n"])
def test_with_no_header_no_row_is_lost(saved, title):
    series = read_series(saved(f"{title}1.5,-2,1250.25\n0.25,,7\n3,4.5,8\n"))
    assert series.names == ("column 1", "column 2", "column 3")
    np.testing.assert_array_equal(series.values, VALUES)


def test_times_counters_and_text_are_not_features(saved):
    path = saved(",Time (s),who,Ball X,kick\n0,0:59.5,a,5,1\n1,1:00,b,3,0\n2,1:02,c,9,1\n")
    series = read_series(path, decisions="KICK")
    assert series.names == ("Ball X", "kick")
    assert series.decisions.tolist() == [False, True]
    assert series.times_s.tolist() == [59.5, 60, 62]
    assert read_series(path, decisions="4-5", ignore="ball_x").names == ("kick",)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("\n\n", "is empty"),
        ("a,b\nx,y\n", "no column of numbers"),
        ("Title\n\na,b\n1,5\n2,soon\n7,4\n", "row 5: \"b\" is 'soon', not a number"),
        ("a,b\noops,5\n2,3\n7,4\n", "row 2: \"a\" is 'oops'"),
        ("#REF!,5\n2,3\n7,4\n", "row 1: \"column 1\" is '#REF!'"),
        ("a;b\n2.5;1\n1,234;1\n0.5;2\n", "row 3.*may mean thousands"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "row 3: has more cells"),
        (gzip.compress(b"1,2\n" * 99, mtime=0)[:-9], "cut short"),
        (b"\x1f\x8bnot a gzip at all", "damaged gzip"),
    ],
)
def test_a_bad_table_is_named_with_its_place_and_cause(saved, data, cause):
    with pytest.raises(KibitzError, match=f"table.csv.*{cause}"):
        read_series(saved(data))


def test_a_gzip_is_bounded_and_may_be_cut_short(saved):
    data = np.random.default_rng(0).bytes(200_000)
    part = read_unzipped(saved(gzip.compress(data)[:150_000]), allow_cut=True)
    assert len(part) > 140_000
    assert data.startswith(part)
    with pytest.raises(KibitzError, match="expands past the limit of 1 MB"):
        read_unzipped(saved(gzip.compress(bytes(2 << 20))), 1 << 20)


def test_written_text_cannot_become_a_formula_and_numbers_stay_numbers():
    rows = csv.reader(io.StringIO(format_sheet(["=a", "b"], [["@x,y", -1.5]])))
    assert list(rows) == [["'=a", "b"], ["'@x,y", "-1.5"]]


pieces = st.sampled_from([*',;\t| "\n\n\r#.-:e\x00', "1", "25", "1,234", "t", "nan", "٣", "1e999"])


@given(st.lists(pieces, max_size=40).map("".join) | st.binary(max_size=30))
def test_any_bytes_give_a_table_or_a_message(saved, data):
    with suppress(KibitzError):
        sheet = read_sheet(saved(data))
        assert all(len(row) >= len(sheet.header) for row in sheet.rows)
        assert len(read_series(saved(data)).values) == len(sheet.rows)
