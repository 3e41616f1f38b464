"""Nothing changes a label behind the user's back."""

import json
import os
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from PIL import Image
from support.clips import Clip, copied, numbered

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Rect, Regions
from kibitz.core.project import edits
from kibitz.core.project.events import Event, Side
from kibitz.core.project.locating import locate
from kibitz.core.project.proposals import Proposal
from kibitz.core.project.settings import Settings
from kibitz.core.project.store import ProjectStore, open_project
from kibitz.models.workflows.recordings import add_videos, inspect_video

BESIDE = [Event(1, "a", 10, 10), Event(2, "b", 20, 20)]
REGIONS = Regions(Rect(0, 0, 24, 32))


def with_labels(video, events=BESIDE):
    video.with_suffix(".jsonl").write_text("".join(each.line for each in events))
    return video


@pytest.fixture
def added(tmp_path, kibitz):
    """A project with one video, and the two labels that lay beside it."""
    ProjectStore.create(tmp_path / "p", Settings(regions=REGIONS))
    kibitz("add", tmp_path / "p", with_labels(Clip("v.mp4", frames=80).write(tmp_path)))
    return ProjectStore(tmp_path / "p")


def labels_of(store):
    return list(open_project(store.project.folder).events["v"])


def test_any_edits_undos_and_additions_leave_the_labels_that_a_list_would_have(tmp_path):
    video = with_labels(Clip("v.mp4", frames=80).write(tmp_path))
    inspected_videos = [
        inspect_video(video),
        inspect_video(with_labels(copied(video, tmp_path / "v.mkv"))),
    ]
    times, names, numbers = st.integers(0, 3), st.sampled_from("abc"), st.integers(0, 9)

    class Labelling(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.folder = Path(tempfile.mkdtemp(dir=tmp_path))
            self.store = ProjectStore.create(self.folder)
            self.store.apply("Add", partial(add_videos, inspected_videos=inspected_videos[:1]))
            self.reopen()
            self.now = [(e.t, e.action_id, None) for e in BESIDE]

        def edit(self, edit, expected):
            """The model refuses to have one label twice, and so must the project."""
            keys = [each[:2] for each in expected]
            before = self.store.project
            try:
                self.store.apply("Edit", edit)
            except KibitzError:
                assert len(set(keys)) < len(keys)
            if self.store.project is not before:
                self.past, self.future = [*self.past, self.now], []
            if len(set(keys)) == len(keys):
                self.now = expected

        def change(self, number, **changes):
            if events := self.store.project.events["v"]:
                old = events[number % len(events)]
                new = replace(old, **changes)
                rest = [each for each in self.now if each[:2] != (old.t, old.action_id)]
                expected = [*rest, (new.t, new.action_id, new.extra.get("note"))]
                new = replace(
                    new, x=10 + 10 * (new.action_id == "b"), y=10 + 10 * (new.action_id == "b")
                )
                self.edit(partial(edits.replace_events, name="v", old=[old], new=[new]), expected)

        @rule(t=times, name=names)
        def label(self, t, name):
            event = Event(t, name, *[10 + 10 * (name == "b")] * 2)
            self.edit(
                partial(edits.add_events, name="v", events=[event]), [*self.now, (t, name, None)]
            )

        @rule(number=numbers)
        def delete(self, number):
            for old in self.store.project.events["v"][number % 3 :][:1]:
                rest = [each for each in self.now if each[:2] != (old.t, old.action_id)]
                self.edit(partial(edits.remove_events, name="v", events=[old]), rest)

        @rule(number=numbers, t=times)
        def move(self, number, t):
            self.change(number, t=t)

        @rule(number=numbers, name=names)
        def relabel(self, number, name):
            self.change(number, action_id=name)

        @rule(number=numbers, note=numbers)
        def annotate(self, number, note):
            self.change(number, extra={"note": note})

        @rule(inspected=st.sampled_from(inspected_videos))
        def add_again(self, inspected):
            self.edit(partial(add_videos, inspected_videos=[inspected]), self.now)

        @rule()
        def undo(self):
            self.store.undo()
            if self.past:
                self.future, self.now = [*self.future, self.now], self.past.pop()

        @rule()
        def redo(self):
            self.store.redo()
            if self.future:
                self.past, self.now = [*self.past, self.now], self.future.pop()

        @rule()
        def reopen(self):
            self.store, self.past, self.future = ProjectStore(self.folder), [], []

        @invariant()
        def the_disk_agrees(self):
            (events,) = open_project(self.folder).events.values()
            found = [(e.t, e.action_id, e.extra.get("note")) for e in events]
            assert sorted(found, key=lambda e: e[:2]) == sorted(self.now, key=lambda e: e[:2])

    run_state_machine_as_test(Labelling, settings=settings(max_examples=30, stateful_step_count=20))


def test_adding_again_takes_new_lines_only_while_the_labels_are_untouched(added, kibitz, tmp_path):
    more = [*BESIDE, Event(3, "c")]
    kibitz("add", tmp_path / "p", with_labels(tmp_path / "v.mp4", more))
    assert labels_of(added) == more
    added.apply("Delete", partial(edits.remove_events, name="v", events=more))
    assert "has 3 other(s); import it" in kibitz("add", tmp_path / "p", tmp_path / "v.mp4")[2]
    assert labels_of(added) == []
    kibitz("add", tmp_path / "p", tmp_path / "v.mp4", "--events", tmp_path / "v.jsonl")
    assert labels_of(added) == more


def test_a_video_copied_into_another_container_keeps_its_labels(added, kibitz, tmp_path):
    copy = copied(tmp_path / "v.mp4", tmp_path / "v.mkv")
    (tmp_path / "v.mp4").unlink()
    assert locate(added.project, added.project.recording("v")) == copy
    kibitz("add", tmp_path / "p", copy.rename(tmp_path / "renamed.mkv"))
    project = open_project(tmp_path / "p")
    assert (project.events, project.recording("v").path) == ({"v": (*BESIDE,)}, "../renamed.mkv")
    assert kibitz("export", tmp_path / "p", "v", "--format", "cvat")[0] == 0


def test_a_corrected_rate_keeps_clicks_on_their_frames_and_typed_times(tmp_path, kibitz):
    (frames := tmp_path / "game.1").mkdir()
    for number in range(40):
        Image.fromarray(numbered(number, (24, 32))).save(frames / f"{number}.png")
    (tmp_path / "game.1.jsonl").write_text(BESIDE[0].line)
    store = ProjectStore.create(tmp_path / "p", Settings(regions=REGIONS))
    kibitz("add", tmp_path / "p", frames, "--fps", 10)
    store.apply("Label", partial(edits.add_events, name="game.1", events=[Event(3, "c")]))
    for number, table in enumerate(("t,action\n0.4,d", "frame,action\n6,e")):
        (file := tmp_path / f"{number}.csv").write_text(table)
        kibitz("import", tmp_path / "p", "game.1", file)
    assert "now has 20 frames a second" in kibitz("add", tmp_path / "p", frames, "--fps", 20)[2]
    project = open_project(tmp_path / "p")
    assert (project.recording("game.1").rate, project.recording("game.1").duration_s) == (20, 2)
    assert {*project.events["game.1"]} == {
        BESIDE[0],
        Event(1.5, "c"),
        Event(0.4, "d"),
        Event(0.3, "e"),
    }
    assert "0 label(s) added" in kibitz("import", tmp_path / "p", "game.1", file)[2]


def test_an_events_file_is_found_if_respelt_and_otherwise_said_to_be_missing(tmp_path, kibitz):
    store = ProjectStore.create(tmp_path / "p", Settings(regions=REGIONS))
    kibitz("add", tmp_path / "p", with_labels(Clip("été.mp4", frames=80).write(tmp_path)))
    (file,) = (tmp_path / "p" / "events").iterdir()
    file = file.rename(file.with_name(normalize("NFD", "ÉTÉ.jsonl")))
    store.apply("Label", partial(edits.add_events, name="été", events=[Event(3, "c")]))
    assert (len(file.read_text().splitlines()), len(list(file.parent.iterdir()))) == (3, 1)
    file.rename(file.with_name("garbled.jsonl"))
    code, _, error = kibitz("export", tmp_path / "p", "été")
    assert (code, "is missing" in error, "garbled.jsonl" in error) == (2, True, True)


@pytest.mark.parametrize("held", ["kibitz.json", "v.jsonl"])
def test_an_edit_that_fails_on_a_file_held_open_never_lands(added, monkeypatch, held):
    before, real = open_project(added.project.folder), os.replace

    def refusing(source, target):
        if Path(target).name == held:
            raise PermissionError(13, "in use")
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refusing)
        patch.setattr("time.sleep", lambda _: None)
        with pytest.raises(OSError, match="nothing was changed"):
            added.apply("Rename", lambda project: edits.rename_action(project, "a", "z"))
        assert open_project(before.folder) == before
    assert open_project(before.folder) == added.project == before


def test_marks_store_only_what_was_marked_and_never_cover_a_menu(added):
    project = edits.add_events(added.project, "v", [Event(t, "a") for t in (10, 20, 30)])
    unchecked = replace(project, proposals={"v": (Proposal(Event(15, "b"), 0.9),)})
    marked = edits.cover(unchecked, "v", Side.OWN, (30, 50), is_covered=True)
    marked = edits.cover(marked, "v", Side.OWN, (22, 24), is_covered=False)
    assert marked.covered(marked.recording("v")) == [(1, 12), (15.5, 22), (24, 50)]
    checked = edits.change_recording(
        replace(marked, proposals={}), "v", matches=((0, 35), (45, 60))
    )
    assert checked.covered(checked.recording("v")) == [(1, 22), (24, 35), (45, 50)]


def test_names_in_other_unicode_forms_are_one_action(added):
    names = ["ﾅｲﾄ", "ナイト", normalize("NFD", "バルーン"), "バルーン", "Ａ"]
    project = edits.add_events(added.project, "v", [Event(9, name) for name in names])
    assert project.action_ids == ("a", "b", "ナイト", "バルーン")


def test_the_action_that_is_one_too_many_is_named_by_file_and_line(added, kibitz, tmp_path):
    lines = "".join(Event(1, f"n{number}").line for number in range(250))
    (tmp_path / "many.jsonl").write_text(lines)
    assert (
        "many.jsonl, line 199: "
        in kibitz("import", tmp_path / "p", "v", tmp_path / "many.jsonl")[2]
    )
    shutil.copy(tmp_path / "many.jsonl", tmp_path / "p" / "events" / "v.jsonl")
    assert "v.jsonl, line 199: " in kibitz("export", tmp_path / "p", "v")[2]


def test_an_edit_that_could_not_be_read_back_is_refused(added):
    for edit in (
        partial(edits.add_events, name="v", events=[Event(float("nan"), "a")]),
        partial(edits.change_settings, grid="6x9"),
    ):
        with pytest.raises(KibitzError):
            added.apply("Bad", edit)
    assert labels_of(added) == BESIDE
    assert json.loads((added.project.folder / "kibitz.json").read_text())["grid"]["rows"] == 9
