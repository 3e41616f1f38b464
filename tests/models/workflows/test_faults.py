"""Kills, full disks, read-only folders, damaged files, and links that lead out of a project."""

import errno
import os
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from filelock import FileLock
from support import fault_kills as kills

from kibitz.core.desktop.screen import Screenshot
from kibitz.core.errors import KibitzError, describe
from kibitz.core.geometry import Grid, Rect
from kibitz.core.progress import silent
from kibitz.core.project import edits, files
from kibitz.core.project.events import Event
from kibitz.core.project.locating import locate
from kibitz.core.project.panel_notes import write_notes
from kibitz.core.project.store import ProjectStore, open_project
from kibitz.core.storage import cache, journal
from kibitz.core.storage.checkpoints import read_arrays_with, write_arrays_with
from kibitz.models.analyses.lookahead.network import SearchNetwork
from kibitz.models.analyses.lookahead.stored_networks import TrainingInfo, write_network
from kibitz.models.hand.card_book import CardBook
from kibitz.models.live.recording import LiveRecording, finished_recordings
from kibitz.models.runs import store as runs
from kibitz.models.runs.locks import training_lock
from kibitz.models.workflows import demo

uses_trained = pytest.mark.xdist_group("trained")
PICTURE = np.full((48, 48, 3), 99, np.uint8)


def contents(folder):
    """Locks come and go."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in paths if path.name != ".lock"}


def label_anew(store):
    """With a new action, so that two files change."""
    store.apply("Label", partial(edits.add_events, name="match0", events=[Event(1, "new")]))


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(target, target.is_dir())
    except OSError:
        pytest.skip("links cannot be made here")


def flips(data, places):
    for place in places:
        yield data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


def test_a_kill_loses_nothing_that_was_reported_saved(store):
    project = store.project
    for number, work in enumerate((kills.labelling, kills.importing, kills.recording)):
        reports = kills.kill(work, project.folder, number, 0, after_reports=3)
        project = kills.check(project, reports)
    assert len(project.settings.recordings) == 2


@pytest.mark.parametrize("room", range(3))
def test_a_disk_that_fills_during_a_change_to_several_files_keeps_none(store, monkeypatch, room):
    before, writes = contents(store.project.folder), iter(range(room))

    def fsync(_):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError) as caught:
        label_anew(store)
    assert describe(caught.value).endswith("project: cannot be written: No space left on device")
    assert contents(store.project.folder) == before


def test_a_project_that_cannot_be_locked_opens_unless_half_an_edit_is_there(store, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied", ".lock")

    folder = store.project.folder
    monkeypatch.setattr(FileLock, "acquire", refuse)
    assert open_project(folder) == store.project
    with pytest.raises(PermissionError, match="cannot be written"):
        label_anew(store)
    (folder / journal.PENDING).mkdir()
    (folder / journal.PENDING / journal.JOURNAL).write_text('[["kibitz.json", true]]')
    with pytest.raises(KibitzError, match="last edit was interrupted"):
        open_project(folder)


def test_an_edit_that_would_make_a_file_too_large_to_open_is_refused(store, monkeypatch):
    before = contents(store.project.folder)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(KibitzError, match=r"match0\.jsonl: would be larger"):
        label_anew(store)
    assert contents(store.project.folder) == before


def test_a_text_editors_dangling_link_does_not_stop_a_project_opening(store):
    folder = store.project.folder
    link(folder / "events" / ".#match0.jsonl", folder / "someone@somewhere.123")
    assert open_project(folder) == store.project


def test_no_flipped_bit_changes_what_a_checkpoint_says(tmp_path):
    path, arrays = tmp_path / "net", {"a": np.arange(6, dtype=np.float32).reshape(2, 3).T}
    write_arrays_with(path, arrays, "info", info := TrainingInfo("duel", 120))
    for damaged in flips(data := path.read_bytes(), range(len(data))):
        path.write_bytes(damaged)
        with suppress(KibitzError):
            found, found_info = read_arrays_with(path, "info", TrainingInfo, 1)
            assert (found["a"].tolist(), found_info) == ([[0, 3], [1, 4], [2, 5]], info)
    write_arrays_with(path, arrays, "info", replace(info, format=2))
    with pytest.raises(KibitzError, match="net: format 2 needs a newer Kibitz"):
        read_arrays_with(path, "info", TrainingInfo, 1)


def test_no_flipped_bit_changes_what_the_cache_says(tmp_path):
    path, numbers = tmp_path / "scan", np.arange(3111)
    cache.write_arrays(path, numbers=numbers)
    for damaged in flips(data := path.read_bytes(), [*range(220), *range(-100, -1)]):
        path.write_bytes(damaged)
        found = cache.read_arrays(path, lambda numbers: numbers)
        assert found is None or np.array_equal(found, numbers)
    path.write_bytes(data)
    assert cache.read_arrays(path, lambda numbers: len(numbers)) == len(numbers)


@pytest.mark.parametrize("damage", [b"", b"\0\xff"])
def test_a_damaged_card_picture_or_place_of_a_video_does_no_harm(store, matches, damage):
    project, recording = store.project, store.project.settings.recordings[0]
    CardBook(project).add(PICTURE)
    locate(project, recording)
    for path in (*project.folder.glob("notes/cards/*.png"), *project.folder.glob(".cache/*")):
        path.write_bytes(damage)
    assert CardBook(project).pictures() == {}
    assert locate(project, recording) == matches[0].resolve()


@pytest.mark.parametrize("text", ["{", '{"format": 2}', '{"format": 1, "events": ["["]}'])
def test_a_damaged_or_newer_take_or_note_is_reported_and_left_alone(store, text):
    folder, said = store.project.folder, []
    for name in (".takes/live.json", "notes/panels/p.json", "notes/cards/cards.json"):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text.replace('"events"', '"actions": 1, "events"'))
    before = contents(folder)
    assert not list(finished_recordings(store.project, said.append))
    assert "live.json" in said[0]
    for use in (partial(write_notes, folder, "p", {}), partial(CardBook, store.project)):
        with pytest.raises(KibitzError, match=r"\.json"):
            use()
    assert contents(folder) == before


def train_a_little(project):
    from kibitz.models.workflows.train import train

    train(project, epochs=1)


def start_take(project):
    LiveRecording(project, Screenshot(0, PICTURE, Rect(0, 0, 48, 48)), None).close()


def lock_training(project):
    with training_lock(project):
        pass


WRITERS = [
    (".lock", lambda project: label_anew(ProjectStore(project.folder))),
    (".pending", lambda project: label_anew(ProjectStore(project.folder))),
    ("events", lambda project: label_anew(ProjectStore(project.folder))),
    (".training.lock", lock_training),
    ("runs", train_a_little),
    (".cache", lambda project: locate(project, project.settings.recordings[0])),
    (".cache", lambda project: cache.trim_cache(project.folder, max_bytes=1)),
    ("notes", lambda project: write_notes(project.folder, "p", {})),
    ("notes/cards", lambda project: CardBook(project).add(PICTURE)),
    ("notes/shown", start_take),
    (".takes", start_take),
    (".takes", lambda project: list(finished_recordings(project))),
    ("videos", start_take),
    ("videos", lambda project: demo.record_matches(project, 1, silent, print)),
    ("selfplay", lambda project: write_network(project, "zero", SearchNetwork({}), 0)),
]


@pytest.mark.parametrize(("name", "write"), WRITERS, ids=[name for name, _ in WRITERS])
def test_a_link_cannot_lead_a_write_outside_the_project(store, tmp_path, name, write):
    (outside := tmp_path / "outside").mkdir()
    (outside / "precious.json").write_text("keep")
    if (path := store.project.folder / name).exists():
        path.rename(tmp_path / "aside")
    link(path, outside / "precious.json" if name.endswith(".lock") else outside)
    with pytest.raises(KibitzError, match=r"leads outside the project|jsonl: is missing"):
        write(store.project)
    assert [(each.name, each.read_text()) for each in outside.iterdir()] == [
        ("precious.json", "keep")
    ]
    assert not journal.is_unfinished(store.project.folder)


@uses_trained
def test_a_run_follows_its_actions_even_when_they_swap_names(trained):
    from kibitz.models.runs.checkpoints import load_run

    def names_after(*renamings):
        project = trained.project
        for old, new in renamings:
            project = edits.rename_action(project, old, new)
        return load_run(project).policy.action_ids

    assert names_after(("fire", "x"), ("ice", "fire"), ("x", "ice")) == ("ice", "fire")
    assert names_after(("fire", "flame"), ("ice", "fire")) == ("flame", "fire")
    assert names_after(("ice", "fire")) == names_after(("fire", "ice")) == ("fire", "ice")


@uses_trained
def test_a_run_says_the_same_whatever_the_projects_grid_lead_and_order(trained, matches, kibitz):
    folder, labels = trained.project.folder, matches[4].with_suffix(".jsonl")
    predict = partial(kibitz, "predict", folder, matches[4], "--dataset-path", labels)
    before = predict()[1]
    actions = trained.project.settings.actions[::-1]
    trained.apply("Set", partial(edits.change_settings, grid=Grid(9, 6), lead_s=2, actions=actions))
    code, after, warning = predict()
    assert (code, after) == (0, before)
    assert "6x9 grid" in warning
    assert "lead of 0.8 s" in warning

    path = runs.checkpoint_path(trained.project)
    path.write_bytes(damaged := path.read_bytes().replace(rb"lead_s\": 0.8", rb"lead_s\": 0.9"))
    assert "best.safetensors: damaged" in predict()[2]
    assert path.read_bytes() == damaged
