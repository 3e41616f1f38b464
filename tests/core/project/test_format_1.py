"""A project that version 0.1.0 wrote. The values here may be read another way, but never change."""

import json
import shutil
from dataclasses import astuple, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from support import ROOT, chase
from support.clips import Clip, still

from kibitz.core.geometry import Grid, Rect, Regions
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.media.writer import write_video
from kibitz.core.project import edits, proposal_edits
from kibitz.core.project.events import Event, Side
from kibitz.core.project.locating import open_recording
from kibitz.core.project.panel_notes import read_notes
from kibitz.core.project.proposals import Proposal
from kibitz.core.project.store import ProjectStore, open_project
from kibitz.models.analyses.opponent.project_cards import table_of
from kibitz.models.analyses.phases import notes as phase_notes
from kibitz.models.hand.card_book import CardBook
from kibitz.models.live.shown import read_shown
from kibitz.models.runs import store as runs
from kibitz.models.runs.checkpoints import load_run
from kibitz.models.workflows.train import train

FIXTURE = ROOT / "tests" / "fixtures" / "format-1"


@pytest.fixture
def old(tmp_path):
    return open_project(shutil.copytree(FIXTURE, tmp_path / "old"))


def contents(folder):
    def parsed(path):
        data = path.read_bytes()
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in data.splitlines()]
        return json.loads(data) if path.suffix == ".json" else data

    return {p.relative_to(folder): parsed(p) for p in folder.rglob("[!.]*") if p.is_file()}


def holds(new, old):
    """A later version may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_its_settings_are_read(old):
    settings, rest = old.settings, (Rect(10, 200, 60, 30), 2, Rect(10, 232, 120, 8), (140, 240))
    assert (settings.grid, settings.lead_s, settings.suggestions_per_min) == (Grid(4, 6), 0.6, 12.5)
    assert (settings.cycle, settings.rules) == (1, "chase")
    assert settings.regions == Regions(Rect(10, 10, 120, 180), *rest)
    assert settings.live_regions == Regions(Rect(12, 11, 120, 180), *rest)
    assert [(a.id, a.colour, a.key, a.former_ids, a.cost) for a in settings.actions] == [
        ("fire", "#e69f00", "1", (), 3),
        ("glacé", "#56b4e9", "2", ("ice",), 4.5),
        ("巨人", "#009e73", "3", (), None),
        ("card_1", "#f0e442", "4", (), None),
    ]


def test_its_recordings_are_read(old):
    assert [(r.name, r.path, r.rate, r.train) for r in old.settings.recordings] == [
        ("first", "videos/first.mp4", None, True),
        ("second", "videos/second.mp4", None, True),
        ("third", "videos/third.mp4", None, True),
        ("frames", "frames", 2, False),
    ]
    frames = old.recording("frames")
    assert frames.fingerprint == "22a9a66345b48d82f5f7b0bf248acd92"
    assert (frames.frame_size, frames.duration_s) == ((280, 480), 30)
    assert frames.regions == Regions(
        Rect(24, 20, 232, 352), Rect(20, 400, 180, 60), 3, Rect(20, 464, 240, 16), (280, 480)
    )
    assert (frames.matches, frames.unexplained) == (((0.5, 12), (15, 29)), ((7, 8.5),))
    assert frames.covered == {Side.OWN: ((1, 10), (16, 25)), Side.OPPONENT: ((2, 9),)}


def test_its_events_and_proposals_are_read(old):
    assert [len(each) for each in old.events.values()] == [24, 24, 12, 5]
    assert [(e.t, e.action_id, e.point_px, e.side, e.extra) for e in old.events["frames"]] == [
        (1.25, "fire", (100.5, 200), "own", {"by": "mouse"}),
        (3, "__NOOP__", None, "own", {}),
        (4.5, "glacé", None, "own", {}),
        (6, "巨人", (80, 96), "opponent", {"note": "<b>é</b>", "tags": [1, {"deep": None}]}),
        (22, "fire", (30, 40), "own", {}),
    ]
    assert old.proposals["frames"] == (
        Proposal(Event(9.5, "fire", 60, 70), 0.75),
        Proposal(Event(18, "__UNKNOWN__", 150, 300, Side.OPPONENT), 0.25),
        Proposal(Event(24, "glacé", 200, 100), 0.875, rejected=True),
    )


def test_its_notes_of_live_play_are_read(old):
    assert [astuple(each) for each in read_shown(old, "frames")] == [
        (0.5, 1.25, "fire", (0.25, 0.5)),
        (4, 4.5, "ice", (0.75, 0.125)),
    ]
    assert CardBook(old).pictures()["card_1"][10, 8].tolist() == [240, 200, 40]


def test_its_panels_data_are_read(old, qapp):
    from kibitz.app.plugins.formation.controls import FormationControls

    chosen = FormationControls(read_notes(old.folder, "formation")).options
    assert (chosen.method, chosen.kernel) == ("peaks", "counting")
    assert (chosen.clusters, chosen.window_s) == (4, 45)

    phases = phase_notes.Notes.of(read_notes(old.folder, phase_notes.PANEL_ID))
    [name] = phases.names
    assert (name.text, name.extent) == ("Opening", {"first": [(0, 20), (40, 50)], "second": []})
    assert (phases.recording, astuple(phases.options)) == ("first", ("ticc", 3, 2, 1.5, 2, 7))

    giant = table_of(old)["Giant"]
    assert (giant.names, giant.kind, giant.cost) == (("巨人", "Giant"), "troop", 5)
    assert (giant.tags, giant.abilities) == (("attacks: ground",), {"hitpoints": 900})


def test_saving_it_again_loses_nothing(old):
    store = ProjectStore(old.folder)
    for name in old.events:
        store.apply("Add", partial(edits.add_events, name=name, events=[Event(0.5, "new")]))
    store.apply(
        "Reject", partial(proposal_edits.reject, name="frames", rejected=old.proposals["frames"])
    )
    while store.undo_title:
        store.undo()
    before, after = contents(FIXTURE), contents(old.folder)
    assert after[Path("kibitz.json")]["format"] == 2
    del before[Path("kibitz.json")]["format"]
    assert [path for path in before if not holds(after[path], before[path])] == []


def test_its_scorecard_is_read(old):
    card = runs.read_scorecard(runs.run_folder(old, 1))
    assert (card.moves, card.confusion) == (24, {"fire": {"fire": 14}, "ice": {"ice": 10}})
    assert card.rows["error_px"].model.value == pytest.approx(2.172, abs=0.001)


def test_its_run_suggests_what_it_did(old, kibitz, tmp_path):
    def frame(number):
        """Painted here, since a change to the shared game must not move the recorded figures."""
        pixels = np.zeros((240, 140, 3), np.uint8)
        pixels[:200], pixels[232:, 10:130] = (60, 100, 60), (200, 60, 200)
        cv2.circle(pixels, (25, 215), 11, (250, 70, 40), -1)
        cv2.rectangle(pixels, (44, 204), (54, 226), (60, 160, 250), -1)
        if number >= 5:
            cv2.circle(pixels, (55, 60), number - 1, (60, 160, 250), -1)
        return number / 5, pixels

    write_video(video := tmp_path / "raid.mp4", (140, 240), map(frame, range(15)))
    calm, raid = (
        json.loads(kibitz("predict", old.folder, video, "--at", t)[1]) for t in (0.6, 1.6)
    )
    assert (calm["act"], raid["act"]) == (False, True)
    assert raid["action_probs"] == pytest.approx({"__NOOP__": 0, "fire": 0, "glacé": 1}, abs=0.05)
    best = raid["suggestions"][0]
    assert (best["action_id"], best["grid_id"]) == ("glacé", 17)
    assert (best["x"], best["y"]) == pytest.approx((55.7, 134.8), abs=3)
    assert best["score"] == pytest.approx(0.86, abs=0.15)


def test_its_run_can_be_trained_further(old, matches, tmp_path, monkeypatch):
    monkeypatch.setattr("kibitz.models.training.trainer.steps_an_epoch", lambda _: 1)
    store = chase.make_project(tmp_path / "new", matches[:1], grid=Grid(4, 6))
    shutil.copytree(old.folder / "runs", store.project.folder / "runs")
    folder = runs.run_folder(store.project, 1)
    shutil.copy(folder / runs.BEST, folder / runs.LAST)
    before = load_run(store.project)
    train(store.project, epochs=1, resume=True)
    after = load_run(store.project)
    assert (before.info.format, after.info.format) == (1, runs.RUN_FORMAT)
    assert len(after.info.epochs) == len(before.info.epochs) + 1
    aims = (each.policy.network.pointer.place_head.shared.detach() for each in (before, after))
    assert np.allclose(*aims, atol=0.02)


def test_its_marked_spans_cover_what_they_did_outside_the_menus(old):
    bare = replace(old, proposals={})
    assert bare.covered(old.recording("frames")) == [(1, 10), (16, 25)]


def labelled_in_format_1(folder, video, size, t, point_px):
    """A project with one label and a board round it, on the picture as 0.1.0 showed it."""
    x, y = point_px
    regions = {"board": {"x": x - 6, "y": y - 6, "width": 12, "height": 12}, "frame_size": size}
    recording = {"name": "v", "path": str(video), "frame_size": size, "duration_s": 1}
    recording["fingerprint"] = fingerprint(video)
    (folder / "events").mkdir(parents=True)
    (folder / "events" / "v.jsonl").write_text(Event(t, "a", x, y).line)
    settings = {"format": 1, "regions": regions, "recordings": [recording]}
    (folder / "kibitz.json").write_text(json.dumps(settings))
    return folder


@pytest.mark.parametrize(
    "look",
    [{"aspect": Fraction(3, 2)}, {"hflip": True}, {"vflip": True}, {"rotation": 90, "hflip": True}],
    ids=str,
)
def test_a_label_stays_on_its_spot_in_a_video_that_now_shows_otherwise(tmp_path, look):
    stored = cv2.circle(np.zeros((64, 96, 3), np.uint8), (20, 14), 4, (255, 255, 255), -1)
    video = still(tmp_path / "v.mp4", stored, **look)
    with av.open(str(video)) as container:
        shown = np.rot90(stored, round(next(container.decode(video=0)).rotation / 90))
    y, x = np.argwhere(shown[..., 0]).mean(axis=0).round().tolist()
    folder = labelled_in_format_1(tmp_path / "p", video, shown.shape[1::-1], 0.2, (int(x), int(y)))
    video.rename(away := tmp_path / "p" / ".away")
    store = ProjectStore(folder)
    store.apply("While it is missing", partial(edits.change_settings, lead_s=1))
    away.rename(video)
    for lead_s in (2, 3):  # once upgraded and saved, it is not moved again
        (store := ProjectStore(folder)).apply("Save", partial(edits.change_settings, lead_s=lead_s))
    project = open_project(folder)
    (event,), recording = project.events["v"], project.recording("v")
    with open_recording(project, recording) as now:
        assert now.frame(0)[round(event.y), round(event.x), 0] > 200
        assert recording.frame_size == now.size
    assert project.regions_of(recording).board.to_unit(event.point_px) == pytest.approx((0.5, 0.5))


def test_a_label_stays_on_its_frame_after_a_jump_of_the_clock(tmp_path):
    parts = (Clip(f"{s}.ts", frames=30, start_ms=1000 * s).write(tmp_path) for s in (2, 102))
    (video := tmp_path / "v.ts").write_bytes(b"".join(each.read_bytes() for each in parts))
    project = open_project(labelled_in_format_1(tmp_path / "p", video, (96, 128), 100.4, (9, 9)))
    with open_recording(project, project.recording("v")) as now:
        assert now.number_at(project.events["v"][0].t) == 30 + 10
