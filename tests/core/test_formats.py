import csv
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.clips import Clip

from kibitz.core.errors import KibitzError
from kibitz.core.formats.labels import Format, format_labels, read_labels
from kibitz.core.media.video import Video
from kibitz.core.project.events import NOOP, Event, Side

CLEAN = (Event(1.5, "géant", 10.5, 20, Side.OPPONENT), Event(62, NOOP))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = Clip("clip.mp4").write(tmp_path_factory.mktemp("formats"))

    def read_as(suffix, text, encoding="utf-8"):
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, f"labels{suffix}")).write_bytes(text.encode(encoding))
            return read_labels(file, lambda: Video(path))

    read_as.open_video = lambda: Video(path)
    return read_as


names = st.sampled_from(["a", "=SUM(A1)", "'=x", "'q", "-1", "@b", 'x,"y";z', "<é&>", "猫 2"])
places = st.just((-1.0, -1.0)) | st.tuples(st.floats(0, 96), st.floats(0, 128))
extras = st.dictionaries(st.sampled_from(["note", "=k", "Time"]), st.integers() | names | st.none())
events = st.builds(
    lambda t, name, xy, side, extra: Event(t, name, *xy, side, extra),
    st.floats(0, 6),
    names,
    places,
    st.sampled_from(Side),
    extras,
)


@pytest.mark.parametrize(
    ("kind", "suffix"), list(zip(Format, (".jsonl", ".csv", ".xml"), strict=True))
)
@given(st.lists(events, max_size=4))
def test_export_then_import_changes_nothing(read, kind, suffix, some):
    some.sort(key=lambda event: event.t)
    back = read(suffix, format_labels(some, kind, read.open_video))
    assert [(each, each.extra) for each in back] == [(each, each.extra) for each in some]


@given(st.lists(events, max_size=4))
def test_no_exported_cell_can_become_a_formula(some):
    cells = (
        cell
        for row in csv.reader(io.StringIO(format_labels(some, Format.CSV, None)))
        for cell in row
    )
    assert all(cell == "-1.0" or not cell.startswith(("=", "+", "-", "@")) for cell in cells)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("t,x,y,action_id,side\n1.5,10.5,20,géant,opponent\n62,-1,-1,__NOOP__,\n", "utf-8"),
        (
            "My labels;;\r\n;;\r\nSide;Action;Time (s);X;Y\r\n"
            ";__noop__;1:02;;\r\n;;;;\r\nOpponent; géant;1,5;10,5;20\r\n",
            "utf-8-sig",
        ),
        (
            "T\tX\tY\tAction ID\tSide\r\n1.5\t10.5\t20\tgéant\topponent\r\n"
            "00:01:02.0\t\t\t__NOOP__\r\n",
            "utf-16",
        ),
    ],
)
def test_a_table_as_spreadsheets_save_it_reads_like_a_clean_one(read, text, encoding):
    assert read(".CSV", text, encoding) == CLEAN


def test_boris_gives_the_starts_of_behaviours_with_no_place(read):
    tabular = (
        "Observation id,one\n,\nTime,Media file path,Subject,Behavior,Status\n"
        "1.0,v,opponent,a,START\n2.0,v,opponent,a,STOP\n3.0,v,,b,POINT\n"
    )
    aggregated = (
        "Observation id\tSubject\tBehavior\tStart (s)\tStop (s)\n"
        "one\topponent\ta\t1.0\t2.0\none\tNo focal subject\tb\t3.0\t3.0\n"
    )
    assert (
        read(".csv", tabular)
        == read(".tsv", aggregated)
        == (Event(1, "a", side=Side.OPPONENT), Event(3, "b"))
    )


def test_a_cvat_track_is_an_event_where_it_appears_at_any_resolution(read):
    text = """<annotations><meta><task><original_size><width>48</width><height>64</height>
      </original_size></task></meta><track id="0" label="a">
      <box frame="25" outside="0" xtl="10" ytl="10" xbr="20" ybr="30"/>
      <box frame="26" outside="0" xtl="0" ytl="0" xbr="9" ybr="9"/>
      <box frame="27" outside="1" xtl="0" ytl="0" xbr="9" ybr="9"/></track></annotations>"""
    assert read(".xml", text) == (Event(1, "a", 30, 40),)
    with pytest.raises(KibitzError, match="is for a 48x48 video"):
        read(".xml", text.replace("64", "48"))


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".csv", "a,b\n1,2\n", "has no header"),
        (".csv", "t,action\n1,a\nsoon,b\n", "row 3.*not a number"),
        (".csv", "t,action\n1,5,a\n", "row 2: has more cells"),
        (".tsv", "t\taction\n2.5\ta\n1,234\ta\n", "row 3.*may mean thousands"),
        (".xml", "<annotations>", "not XML"),
        (
            ".xml",
            '<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>',
            "EntitiesForbidden",
        ),
        (
            ".xml",
            '<annotations><track id="7" label="a">'
            '<points frame="900" points="1,2"/></track></annotations>',
            "track 7: frame 900",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_place_and_cause(read, suffix, text, cause):
    with pytest.raises(KibitzError, match=f"labels.*{cause}"):
        read(suffix, text)
