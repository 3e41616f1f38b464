import csv
import io
import json
import tempfile
from datetime import time
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.clips import Clip

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import AmbiguousError, Choices, Destination, Offset, Places
from kibitz.core.formats.labels import Format, format_labels, read_labels
from kibitz.core.geometry import Rect
from kibitz.core.media.video import Video
from kibitz.core.project.events import NOOP, Event, Side

CLEAN = (Event(1.5, "géant", 10.5, 20, Side.OPPONENT), Event(62, NOOP))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = Clip("clip.mp4").write(tmp_path_factory.mktemp("formats"))

    destination = Destination(
        ("clip",), (96, 128), 4.8, lambda: Video(path), ("sibling",), Rect(8, 16, 60, 90)
    )

    def read_as(suffix, text, encoding="utf-8", **choices):
        with tempfile.TemporaryDirectory() as folder:
            data = text if isinstance(text, bytes) else text.encode(encoding)
            (file := Path(folder, f"labels{suffix}")).write_bytes(data)
            return read_labels(file, destination, Choices(**choices)).events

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
    back = read(suffix, format_labels(some, kind, read.open_video), places=Places.PIXELS)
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
        (".csv", f"t,action\n1,a\n2,{'b' * 101}\n", "row 3.*at most 100"),
        (".csv", "t,action,x\n1,a,5\n", 'row 2: "y" is missing'),
        (".csv", "t,action,xmin,ymin,xmax,ymax\n1,a,1,2,3,4", '"xmin" is not a point'),
        (".csv", "Media file,Behavior,Start (s)\na.mp4;clip.mp4,a,3", "run on through a.mp4"),
        (".csv", "time,action\n1500,a\n3000,b", r'name it "time \(ms\)"'),
        (".csv", "time (beats),action\n1,a\n", "not in seconds"),
        (".json", '[\n{"t": 1,,}]', "line 2: not JSON"),
        (".boris", '{"observations": {"one": {}}}', "is a BORIS project.*Export events"),
        (".json", '[{"data": {}, "annotations": []}]', "Label Studio"),
        (".xls", b"\xd0\xcf\x11\xe0....", "save it as that, or as CSV"),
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


MINE, THEIRS = Event(1, "a", 48, 32), Event(2, "b", 24, 96, Side.OPPONENT)
BORIS = (
    "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,Modifier #1,Time,"
)
BORIS += "Media file name\n"


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def cvat(tracks, meta=""):
    shapes = (
        f'<track id="{n}" label="{label}" task_id="{task}"><points frame="{frame}" points="{xy}">'
        + "".join(f'<attribute name="{key}">{value}</attribute>' for key, value in said.items())
        + "</points></track>"
        for n, (task, frame, label, xy, said) in enumerate(tracks)
    )
    return f"<annotations><meta>{meta}</meta>{''.join(shapes)}</annotations>"


TASKS = "".join(
    f"<task><id>{n}</id><size>{size}</size><source>{name}</source></task>"
    for n, size, name in ((1, 500, "other.mp4"), (2, 120, "clip.mp4"))
)
SAME = {
    "units": (".csv", "Time (ms),Team,Card,X (px),Y (px)\n1000,me,a,48,32\n2000,Enemy,b,24,96", {}),
    "frames": (".csv", "frame,pos_x,pos_y,action,is_opponent\n25,48,32,a,0\n50,24,96,b,TRUE", {}),
    "pairs": (".csv", 't,action,position,who\n1,a,"(48, 32)",\n2,b,24 96,opponent', {}),
    "semicolons": (".csv", "t;x;y;action;side\n1,000;48;32;a;\n2,000;24;96;b;opponent", {}),
    "videos": (
        ".csv",
        "file,t,x,y,action,side\nb.mp4,3,1,1,c,\nC:\\v\\CLIP.mkv,1,48,32,a,\n,2,24,96,b,opponent",
        {},
    ),
    "shares": (
        ".csv",
        "t,x,y,action,side\n1,.5,.25,a,\n2,.25,.75,b,opponent",
        {"places": Places.FRAME},
    ),
    "percent": (
        ".csv",
        "t,x %,y %,action,side\n1,50,25,a,\n2,25,75,b,opponent",
        {"places": Places.FRAME},
    ),
    "names": (".csv", "t,x,y,action,player\n1,48,32,a,Ann\n2,24,96,b,Bo", {"own": ("Ann",)}),
    "two actions": (
        ".csv",
        "t,x,y,action,card,side\n1,48,32,play,a,\n2,24,96,play,b,opponent",
        {"action_column": "card"},
    ),
    "matches": (
        ".csv",
        "match,t,x,y,action,side\n7,1,48,32,a,\n7,2,24,96,b,opponent\n8,1,5,5,c,",
        {"parts": ("7",)},
    ),
    "joined": (".csv", "min,sec,XPOS,YPOS,action,by\n0,1,48,32,a,me\n0,2,24,96,b,enemy", {}),
    "stated units": (
        ".csv",
        "time,time_unit,x,y,frame_width,frame_height,action,my_move\n"
        "1000,ms,96,64,192,256,a,yes\n2000,ms,48,192,192,256,b,no",
        {},
    ),
    "two clocks": (
        ".csv",
        "time,video_time,x,y,action,side\n14:03:22,0 days 00:00:01,48,32,a,\n"
        "14:03:23,2,24,96,b,foe",
        {},
    ),
    "files": (
        ".csv",
        "filename,t,x,y,action,side\nclip,1,48,32,a,\nclip,2,24,96,b,foe\nother,3,1,1,c,",
        {},
    ),
    "offset": (
        ".json",
        json.dumps(
            {
                "offset_s": 0.5,
                "events": [
                    {"t": 0.5, "x": 48, "y": 32, "card": "a"},
                    {"t": 1.5, "x": 24, "y": 96, "card": "b", "side": "foe"},
                ],
            }
        ),
        {"offset": Offset.ADD},
    ),
    "percent signs": (
        ".csv",
        "t,x,y,action,side\n1,50%,25%,a,\n2,25%,75%,b,opponent",
        {"places": Places.FRAME},
    ),
    "colours": (
        ".csv",
        "t,x,y,action,team_color\n1,48,32,a,red\n2,24,96,b,blue",
        {"own": ("red",)},
    ),
    "label and action": (
        ".csv",
        "t,x,y,label,action,side\n1,48,32,a,deploy,\n2,24,96,b,cast,opponent",
        {"action_column": "label"},
    ),
    "own keys": (
        ".jsonl",
        "".join(
            json.dumps(json.loads(e.line) | {"game": n, "clip": f"{n}.gif", "modifiers": ["shift"]})
            + "\n"
            for n, e in enumerate((MINE, THEIRS))
        ),
        {},
    ),
    "CVAT attributes": (
        ".xml",
        cvat(
            [
                (1, 25, "a", "48,32", {"card": "rare", "team": "__undefined__"}),
                (1, 50, "b", "24,96", {"card": "common", "team": "opponent"}),
            ]
        ),
        {},
    ),
    "CVAT sides": (
        ".xml",
        cvat([(1, 25, "a", "48,32", {"side": "red"}), (1, 50, "b", "24,96", {"side": "blue"})]),
        {"own": ("red",)},
    ),
    "CVAT types": (
        ".xml",
        cvat(
            [
                (1, 25, "play", "48,32", {"type": "a"}),
                (1, 50, "play", "24,96", {"type": "b", "side": "opponent"}),
            ]
        ),
        {"action_column": "type"},
    ),
    "array": (".json", f"[\n{MINE.line},{THEIRS.line}]", {}),
    "article": (
        ".jsonl",
        "".join(e.line.replace('"t"', '"t_state": 0.2, "t_action"') for e in (MINE, THEIRS)),
        {},
    ),
    "proposals": (
        ".jsonl",
        "".join(
            json.dumps(json.loads(e.line) | {"recording": name}) + "\n"
            for e, name in ((MINE, "clip"), (MINE, "sibling"), (THEIRS, "clip"))
        ),
        {},
    ),
    "workbook": (
        ".xlsx",
        workbook(
            other=[("t", "action"), (3, "c")],
            clip=[
                ("Mine",),
                ("t", "x", "y", "card", "side"),
                (1, 48, 32, "a"),
                (2.0, 24, 96, "b", "foe"),
            ],
        ),
        {},
    ),
    "CVAT project": (
        ".xml",
        cvat(
            [
                (1, 400, "c", "1,1", {}),
                (2, 525, "a", "48,32", {"side": "left", "t": "soon"}),
                (2, 550, "b", "24,96", {"team": "opponent"}),
            ],
            f"<project><tasks>{TASKS}</tasks></project>",
        ),
        {},
    ),
}


@pytest.mark.parametrize(("suffix", "text", "choices"), SAME.values(), ids=SAME)
def test_a_file_gives_what_it_says_or_asks_and_offers_the_answer(read, suffix, text, choices):
    assert (found := read(suffix, text, **choices)) == (MINE, THEIRS)
    assert read(".jsonl", format_labels(found, Format.JSONL, None)) == found
    if choices:
        with pytest.raises(AmbiguousError, match=r"labels.*\? Say with --") as asked:
            read(suffix, text)
        assert Choices(**choices) in asked.value.answers.values()


def test_minutes_are_counted_and_two_columns_can_name_an_action(read):
    text = "minutes,seconds,action,card\n1,3,play,knight\n1,5,emote,"
    assert read(".csv", text, action_column="action+card") == (
        Event(63, "play knight"),
        Event(65, "emote"),
    )


def test_a_time_typed_into_excel_is_read_as_it_looks(read):
    book = openpyxl.Workbook()
    for row in (("time", "action"), (time(0, 3), "a"), (time(0, 0, 4), "b")):
        book.active.append(row)
    book.active["A2"].number_format = "h:mm"
    book.save(data := io.BytesIO())
    assert read(".xlsx", data.getvalue()) == (Event(3, "a"), Event(4, "b"))


def test_a_modifier_that_names_a_side_gives_the_side(read):
    text = "Time,Behavior,Modifier #1\n1,a,None\n2,b,opponent"
    assert read(".csv", text) == (Event(1, "a"), Event(2, "b", side=Side.OPPONENT))


def test_labels_for_another_of_the_projects_recordings_are_asked_about(read):
    with pytest.raises(AmbiguousError, match="sibling"):
        read(".csv", "video,t,action\nsibling.mp4,1,a")


def test_places_on_the_board_or_by_cell_are_put_on_the_frame(read):
    assert read(".csv", "t,x,y,action\n1,.5,.1,a", places=Places.BOARD)[0].point_px == (38, 25)
    assert read(".csv", "t,grid_id,action\n1,7,a")[0].point_px == (23, 31)
    with pytest.raises(AmbiguousError, match="tile_x"):
        read(".csv", "t,tile_x,tile_y,action\n1,3,4,a")


def test_boris_times_are_the_videos_own_and_modifiers_tell_actions_apart(read):
    row = "one,player #1:a.mp4;clip.mp4,2,100.000;4.800,{},play,{},{},{}\n".format
    rows = (
        row("me", "x", 3, "a.mp4"),
        row("me", "a", 103, "clip.mp4"),
        row("", "None", 104, "clip.mp4"),
    )
    assert read(".csv", BORIS + "".join(rows)) == (Event(1, "play a"), Event(2, "play"))
    older = (
        "Time offset (s),2.0\nTime,Media file path,Total length,Subject,Behavior,Status\n"
        "3,a.mp4,104.8,,x,POINT\n103.000,clip.mp4,104.8,,a,POINT\n"
    )
    assert read(".csv", older) == (Event(1, "a"),)
    with pytest.raises(KibitzError, match=r"does not say where clip\.mp4 starts"):
        read(".csv", older + "110,z.mp4,204.8,,x,POINT\n")


@pytest.mark.parametrize(
    ("name", "encoding"), [("ナイト", "cp932"), ("géant", "cp1252"), ("великан", "cp1251")]
)
def test_excels_own_encodings_and_any_spelling_of_noop_are_read(read, name, encoding):
    text = f"t,x,y,action\r\n1.5,10,20,{name}\r\n3,,,No-op\r\n"
    assert read(".csv", text, encoding) == (Event(1.5, name, 10, 20), Event(3, NOOP))
