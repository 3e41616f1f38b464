import json
import os
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.errors import KibitzError
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.settings import Recording
from kibitz.core.project.store import ProjectStore, open_project


def files_of(folder):
    paths = (folder / "kibitz.json", *folder.glob("events/*.jsonl"))
    return {path.name: path.read_bytes() for path in paths}


def rename(project, old, new):
    action = next(action for action in project.settings.actions if action.id == old)
    return edits.change_action(project, old, replace(action, id=new))


def label(store, t, action_id="fire"):
    store.apply("Label", partial(edits.add_events, name="match0", events=[Event(t, action_id)]))


def some_edit(project, kind, number):
    names, actions = list(project.events), project.action_ids
    if kind == "recording" or not names:
        return edits.add_recording(
            project, Recording(f"r{number}", "v.mp4", str(number), (9, 9), 9)
        )
    name = names[number % len(names)]
    if kind == "remove recording":
        return edits.remove_recording(project, name)
    if kind == "label" or not actions:
        return edits.add_events(project, name, [Event(number, f"é{number % 3}", extra={"k": 1})])
    if kind == "rename":
        return rename(project, actions[number % len(actions)], f"renamed{number}")
    return edits.remove_events(project, name, project.events[name][:number])


kinds = st.sampled_from(["recording", "remove recording", "label", "label", "rename", "delete"])


@given(st.lists(st.tuples(kinds, st.integers(0, 5)), max_size=10))
def test_any_edits_are_on_disk_at_once_and_undo_restores_the_files(steps):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        store = ProjectStore.create(folder)
        start = files_of(folder)
        for kind, number in steps:
            before = store.project
            try:
                store.apply(kind, partial(some_edit, kind=kind, number=number))
            except KibitzError:
                assert store.project is before
            assert open_project(folder) == store.project
        end = files_of(folder)
        while store.undo_title:
            store.undo()
        assert files_of(folder) == start
        while store.redo_title:
            store.redo()
        assert files_of(folder) == end


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_of_a_change_to_several_files_leaves_all_of_it_or_none(store, tmp_path):
    before, outcomes = store.project, set()
    after = rename(before, "fire", "flame")
    for survives in count():
        folder = shutil.copytree(before.folder, tmp_path / f"try{survives}")
        victim, steps = ProjectStore(folder), count()

        def dying(real, *arguments, steps=steps, survives=survives):
            if next(steps) >= survives:
                raise Killed
            return real(*arguments)

        with pytest.MonkeyPatch.context() as patch:
            for name in ("replace", "fsync"):
                patch.setattr(os, name, partial(dying, getattr(os, name)))
            try:
                victim.apply("Rename", partial(rename, old="fire", new="flame"))
                break
            except Killed:
                pass
        found = replace(open_project(folder), folder=before.folder)
        assert found in (before, after)
        outcomes.add(found == after)
    assert outcomes == {False, True}


def test_a_full_disk_changes_nothing_and_names_the_file(store, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = files_of(store.project.folder)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"match0\.jsonl"):
        label(store, 0.5)
    assert files_of(store.project.folder) == before
    assert store.project == open_project(store.project.folder)


def test_a_second_kibitz_builds_on_the_first_ones_labels(store):
    other = ProjectStore(store.project.folder)
    label(store, 0.1)
    label(other, 0.2)
    store.undo()
    assert [e.t for e in open_project(store.project.folder).events["match0"][:2]] == [0.1, 0.2]


def test_a_file_edited_by_hand_is_taken_in_and_a_broken_one_is_never_overwritten(store):
    path = store.project.folder / "events" / "match0.jsonl"
    path.write_text('{"t": 9, "action_id": "new", "note": "mine"}\n')
    label(store, 1)
    assert [json.loads(line).get("note") for line in path.read_text().splitlines()] == [
        None,
        "mine",
    ]
    assert "new" in store.project.action_ids

    path.write_text("{oops")
    with pytest.raises(KibitzError, match="line 1"):
        label(store, 2)
    assert path.read_text() == "{oops"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 2', '"format": 99', "needs a newer Kibitz"),
        ('"lead_s": 0.8', '"lead_s": "soon"', "lead_s"),
        ('"name": "match0"', '"name": "../../outside"', "cannot be the name"),
        ('"columns": 6', '"columns": 6000', "1 to 64"),
        ("{", "[", "damaged"),
    ],
)
def test_a_bad_project_file_is_refused_and_left_alone(store, old, new, cause):
    path = store.project.folder / "kibitz.json"
    path.write_text(text := path.read_text().replace(old, new, 1))
    with pytest.raises(KibitzError, match=f"kibitz.json.*{cause}"):
        open_project(path.parent)
    assert path.read_text() == text


def test_a_journal_cannot_reach_outside_the_project(store, tmp_path):
    (victim := tmp_path / "precious").write_text("keep")
    (pending := store.project.folder / ".pending").mkdir()
    (pending / "journal.json").write_text('[["../precious", false]]')
    with pytest.raises(KibitzError, match="not the project's"):
        open_project(store.project.folder)
    assert victim.exists()


def test_a_key_moves_to_the_action_that_takes_it(store):
    fire, ice = store.project.settings.actions
    project = edits.change_action(store.project, "ice", replace(ice, key=fire.key))
    assert [action.key for action in project.settings.actions] == ["", fire.key]


def test_names_that_differ_only_in_case_are_one_action(store):
    typed = [Event(n, name) for n, name in enumerate(["FIRE", "Air", "air", "air"])]
    assert edits.add_events(store.project, "match0", typed).action_ids == ("fire", "ice", "air")
