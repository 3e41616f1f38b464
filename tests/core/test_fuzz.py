"""Whatever a file holds, it is read, or refused with a KibitzError that names it."""

import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import Destination
from kibitz.core.formats.labels import Format, format_labels, read_labels
from kibitz.core.geometry import Rect, Regions
from kibitz.core.media.state import tick_times
from kibitz.core.media.video import Video
from kibitz.core.project import edits, files, jsonl
from kibitz.core.project.events import Event, Side
from kibitz.core.project.palette import Action
from kibitz.core.project.panel_notes import read_notes
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import Proposal
from kibitz.core.project.settings import Recording, Settings
from kibitz.core.storage.typed_json import dump_typed
from kibitz.models.analyses.phases import series
from kibitz.models.live.shown import read_shown

EVENTS = (Event(1.2, "fire", 30, 40, extra={"k": [1]}), Event(2, "ice", side=Side.OPPONENT))
REGIONS = Regions(Rect(1, 1, 50, 50), Rect(1, 60, 50, 9), frame_size=(140, 200))
SPANS = ((0.0, 5.0),)
SETTINGS = Settings(
    regions=REGIONS,
    actions=(Action("fire", "#e69f00", "1", ("old",), 3),),
    recordings=(
        Recording("a", "a.mp4", "f", (140, 200), 9, REGIONS, 5, True, SPANS, {Side.OWN: SPANS}),
    ),
)
ODD = [
    *("null", "true", "-1", "0", "1e300", "1e999", "NaN", "9" * 400, "9" * 5000, "[]", "{}"),
    *('""', '"../x"', r'"\u0000"', r'"\ud800"', f'"{"n" * 300}"', "[" * 5000),
]
splices = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 9),
        st.sampled_from([*ODD, *'\n",;<>&']).map(str.encode) | st.binary(max_size=3),
    ),
    min_size=1,
    max_size=3,
)


def spliced(data, changes):
    for share, length, new in changes:
        at = int(share * len(data))
        data = data[:at] + new + data[at + length :]
    return data


def with_each_value_odd(value):
    """JSON texts in which one value, at any depth, has been replaced."""
    yield from ODD
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            holed = value.copy()
            holed[key] = "HOLE"
            for text in with_each_value_odd(value[key]):
                yield json.dumps(holed).replace('"HOLE"', text)


def use_project(folder):
    project = files.read(folder)
    for recording in project.settings.recordings:
        project.covered(recording)
        project.video_path(recording)
        project.regions_of(recording)
        tick_times(recording.duration_s, 1000)
    files.changes(Project(folder / "elsewhere"), project)
    return project


def use_shown(folder):
    json.dumps([vars(each) for each in read_shown(Project(folder), "a")], allow_nan=False)


PROJECT_FILES = {
    "kibitz.json": (dump_typed(SETTINGS).decode(), use_project),
    "events/a.jsonl": (EVENTS[0].line, use_project),
    "notes/proposals/a.jsonl": (jsonl.format_proposals([Proposal(EVENTS[0], 0.9)]), use_project),
    "notes/panels/p.json": ('{"format": 1, "data": {"a": [1]}}', partial(read_notes, panel_id="p")),
    "notes/shown/a.jsonl": ('{"t": 1, "action_id": "fire", "board_xy": [0.5, 0.5]}', use_shown),
}


@pytest.fixture(scope="module", params=PROJECT_FILES)
def one_file(request, tmp_path_factory):
    """A sound text for one file of a project, and a function that tries another in its place."""
    folder = tmp_path_factory.mktemp("fuzzed")
    for name, (text, _) in PROJECT_FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    text, use = PROJECT_FILES[request.param]
    use(folder)
    return text, partial(attempt, folder / request.param, partial(use, folder))


def attempt(path, use, data):
    path.write_bytes(data)
    try:
        use()
    except KibitzError as error:
        assert path.name in str(error)


def test_any_odd_value_in_a_projects_file_is_usable_or_refused(one_file):
    text, try_out = one_file
    for odd in with_each_value_odd(json.loads(text)):
        try_out(odd.encode())


@given(splices)
def test_any_damage_to_a_projects_file_is_usable_or_refused(one_file, changes):
    text, try_out = one_file
    try_out(spliced(text.encode(), changes))


@pytest.fixture(scope="module", params=Format)
def labels(request, tmp_path_factory, matches):
    suffix = request.param.replace("cvat", "xml")
    path, open_video = (
        tmp_path_factory.mktemp("fuzzed") / f"labels.{suffix}",
        partial(Video, matches[0]),
    )
    destination = Destination(("match0",), (140, 200), 60, open_video)
    return (
        path,
        format_labels(EVENTS, request.param, open_video),
        partial(read_labels, path, destination),
    )


@given(splices)
def test_any_damage_to_labels_is_read_or_refused(labels, changes):
    path, text, read = labels
    attempt(path, read, spliced(text.encode(), changes))


def test_any_odd_value_among_labels_is_read_or_refused(labels):
    path, text, read = labels
    for value in ("utf-8", "140", "1.2", "30", "fire", "own", '{"k": [1]}', '"6"', '{""k"": [1]}'):
        for odd in ODD if value in text else ():
            attempt(path, read, text.replace(value, odd).encode())


@given(splices)
def test_any_damage_to_a_series_is_read_or_refused(tmp_path_factory, changes):
    path, text = tmp_path_factory.getbasetemp() / "series.csv", b"t,a,b\n0,1,2\n1,3,4\n2,5,6\n"
    attempt(path, partial(series.read_series, path), spliced(text, changes))


def test_an_action_that_could_not_be_saved_is_refused(tmp_path):
    with pytest.raises(KibitzError, match="an action's name"):
        edits.add_actions(Project(tmp_path), ["\ud800"])
