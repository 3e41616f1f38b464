import json
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from support import chase
from support.driver import LEFT
from support.grabber import go_live

from kibitz.app.panels.host import Host
from kibitz.core.duel import painter
from kibitz.core.duel.match import record_match
from kibitz.core.media.video import Video
from kibitz.core.progress import silent
from kibitz.core.project.coverage import within
from kibitz.core.project.jsonl import read_events
from kibitz.core.project.store import ProjectStore, open_project
from kibitz.models.live.spotter import LiveSpotter
from kibitz.models.spotter.training import spotter_for

pytestmark = pytest.mark.xdist_group("proposals")
BOARD_ONLY = replace(painter.REGIONS, hand=None, gauge=None)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """One labelled match of Duel, the start of another with no labels, and a cached spotter."""
    folder = tmp_path_factory.mktemp("proposals")
    videos = record_match(folder / "done.mp4", 1), record_match(folder / "new.mp4", 2, ticks=250)
    (folder / "new.jsonl").rename(folder / "truth.jsonl")
    with pytest.MonkeyPatch.context() as shortened:
        shortened.setattr("kibitz.models.spotter.training.STEPS", (140, 60))
        shortened.setattr("kibitz.models.spotter.naming.STEPS", 150)
        spotter_for(chase.make_project(folder, videos, BOARD_ONLY).project, silent)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


@pytest.fixture
def checking(user, folder):
    user.open(folder)
    user.click_row(user.workspace.panels["Recordings"].tree, 1)
    user.until(lambda: user.session.playhead.frame)
    QTest.mouseClick(user.workspace.next_step.button, LEFT)
    user.until(lambda: user.session.proposal_reviewer.pending, seconds=120)
    return user


def test_the_command_finds_both_sides_moves_and_changes_nothing(kibitz, folder):
    def proposed_and_right(video, labels):
        found = list(map(json.loads, kibitz("propose", folder, folder / video)[1].splitlines()))
        return len(found), sum(
            (each["action_id"], each.get("side", "own")) == (event.action_id, event.side)
            and abs(each["t"] - event.t) <= 0.3
            and abs(complex(each["x"] - event.x, each["y"] - event.y)) < 15
            for event in labels
            for each in found
        )

    before, truth = open_project(folder), read_events(folder / "truth.jsonl")
    proposed, right = proposed_and_right("new.mp4", truth)
    assert right >= 0.8 * max(len(truth), proposed)
    proposed, repeated = proposed_and_right("done.mp4", before.events["done"])
    assert repeated == 0
    assert proposed <= 0.05 * len(before.events["done"])
    assert open_project(folder) == before


def test_the_checking_loop_needs_only_keys_and_each_step_undoes(checking, folder):
    user, proposal_reviewer = checking, checking.session.proposal_reviewer
    first, second, third, fourth = (each.event for each in proposal_reviewer.pending[:4])
    likely = [each for each in proposal_reviewer.pending if each.is_likely]
    assert user.saved == ()
    user.keys("Return")
    assert user.session.playhead.playing
    user.keys("Return", "1", "Del")
    user.click((100, 400))
    user.keys("Return", "Esc")
    saved = {event.t: event for event in user.saved}
    assert {t: event.action_id for t, event in saved.items()} == {
        first.t: first.action_id,
        second.t: "ants",
        fourth.t: fourth.action_id,
    }
    assert saved[fourth.t].point_px == pytest.approx((100, 400), abs=1)
    assert [each.confidence for each in likely] == sorted(each.confidence for each in likely)
    assert [p.event for p in open_project(folder).proposals["new"] if p.rejected] == [third]
    user.keys("Return")
    user.session.playhead.seek((proposal_reviewer.current.event.t + 20) % 40)
    user.keys("1")  # scrubbed away, so the key is for nothing
    user.keys("U", "U", "U", "U")
    assert (user.saved, proposal_reviewer.pending[2].event) == ((), third)


def test_the_contact_sheet_accepts_a_group_and_the_rest_are_not_covered(checking, folder):
    user, panel = checking, checking.workspace.show_dock("Proposals")
    user.until(lambda: panel.sheet.count() and not panel.sheet.item(1).icon().isNull())
    name, count = panel.sheet.item(0).text().split(": ")
    QTest.mouseClick(panel.sheet.viewport(), LEFT, pos=QPoint(20, 12))
    QTest.mouseClick(panel.accept, LEFT)
    assert [event.action_id for event in user.saved] == [name] * int(count)
    project = ProjectStore(folder).project
    waiting_s = [
        p.event.t - 0.8 for p in project.proposals["new"] if p.is_likely and p.event.side == "own"
    ]
    assert waiting_s
    assert not within(waiting_s, project.covered(project.recording("new"))).any()


def test_live_each_move_is_spotted_once_and_soon(folder):
    spotter = LiveSpotter(spotter_for(open_project(folder), silent))
    with Video(folder / "new.mp4") as video:
        found = [
            (t, each.event)
            for t in (tenth / 10 for tenth in range(400))
            for each in spotter.look(t, video.frame_at(t), painter.REGIONS)
            if each.is_likely
        ]
    truth = [event for event in read_events(folder / "truth.jsonl") if event.t < 38.5]
    hits = [
        [t - true.t for t, e in found if e.side is true.side and abs(e.t - true.t) < 0.4]
        for true in truth
    ]
    assert sum(len(each) == 1 for each in hits) >= 0.8 * max(len(truth), len(found))
    assert max(late_s for each in hits for late_s in each) < 1.7


def test_a_panel_hears_of_moves_spotted_live(user, folder, monkeypatch):
    first = read_events(folder / "truth.jsonl")[0]
    user.open(folder)
    host, heard = Host(user.session, "test", user.workspace), []
    host.proposals_changed.connect(lambda: heard.extend(host.proposals))
    host.spot_live()
    go_live(
        user,
        monkeypatch,
        folder / "new.mp4",
        first.t - 1,
        lambda: user.session.live.options.spotter,
    )
    user.until(lambda: first.action_id in [each.event.action_id for each in heard])
    assert host.is_live and host.recording is None and host.t > heard[0].event.t
    host.close()
    assert user.session.live.options.spotter is None
