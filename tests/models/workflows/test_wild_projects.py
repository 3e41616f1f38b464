import shutil

import numpy as np
import pytest
from support import chase
from support.clips import number_in, numbered

from kibitz.core.errors import KibitzError
from kibitz.core.media.video import Video
from kibitz.core.media.writer import write_picture, write_video
from kibitz.core.progress import silent
from kibitz.core.project import edits
from kibitz.core.project.coverage import within
from kibitz.core.project.events import Event
from kibitz.core.project.locating import open_recording
from kibitz.core.project.store import open_project
from kibitz.models.dataset.matches import find_matches
from kibitz.models.dataset.prepare import prepare_dataset
from kibitz.models.runs.checkpoints import load_run
from kibitz.models.workflows.evaluate import evaluate
from kibitz.models.workflows.recordings import add_videos, missing_warnings, videos_to_note


@pytest.fixture
def home(tmp_path, matches):
    (videos := tmp_path / "a" / "videos").mkdir(parents=True)
    for match in matches[:2]:
        shutil.copy(match, videos), shutil.copy(match.with_suffix(".jsonl"), videos)
    store = chase.make_project(tmp_path / "a" / "project", sorted(videos.glob("*.mp4")))
    assert not missing_warnings(store.project)
    return tmp_path / "a"


def test_a_project_moved_away_from_its_videos_still_finds_them(home, tmp_path):
    (far := tmp_path / "b" / "c" / "d").mkdir(parents=True)
    project = open_project((home / "project").rename(far / "project"))
    with open_recording(project, project.recording("match1")) as video:
        assert video.path == home / "videos" / "match1.mp4"


def test_a_renamed_video_is_found_by_its_fingerprint_and_a_missing_one_disables_only_itself(home):
    (home / "videos" / "match0.mp4").rename(home / "final.mp4")
    (home / "videos" / "match1.mp4").unlink()
    project = open_project(home / "project")
    noted = add_videos(project, videos_to_note(project))
    assert (noted.recording("match0").path, noted.events) == ("../final.mp4", project.events)
    assert [line.split()[0] for line in missing_warnings(project)] == ["match1"]
    assert [
        each.name for each in prepare_dataset(project, silent, validate=True).splits.values()
    ] == ["match0"]


def test_another_video_under_the_same_name_is_refused(home):
    (home / "videos" / "match1.mp4").replace(home / "videos" / "match0.mp4")
    project = open_project(home / "project")
    with pytest.raises(KibitzError, match="no longer the video"):
        open_recording(project, project.recording("match0"))


def test_a_folder_of_numbered_frames_is_a_recording(kibitz, tmp_path):
    for number in (8, 9, 10, 12):
        write_picture(tmp_path / "frames" / f"take2_{number}.png", numbered(number, (96, 128)))
    kibitz("new", tmp_path / "p", "--roi", "0,0,90,90")
    assert "needs its rate" in kibitz("add", tmp_path / "p", tmp_path / "frames")[2]
    assert kibitz("add", tmp_path / "p", tmp_path / "frames", "--fps", 10)[0] == 0
    project = open_project(tmp_path / "p")
    with open_recording(project, project.recording("frames")) as video:
        assert [number_in(video.frame_at(t / 10)) for t in (4, 0, 3, 1)] == [12, 8, 10, 9]


@pytest.fixture(scope="module")
def evening(tmp_path_factory):
    """Three matches of a minute, each after ten seconds of menu."""
    path = tmp_path_factory.mktemp("evening") / "evening.mp4"
    matches = [chase.write_match(path.with_stem(str(seed)), seed) for seed in (10, 11, 12)]

    def frames():
        for number, match in enumerate(matches):
            yield number * 70.0, np.full((200, 140, 3), (200, 200, 230), np.uint8)
            with Video(match) as video:
                yield from (
                    (number * 70 + 10 + n / 5, f) for n, f in video.frames(range(len(video)))
                )

    write_video(path, chase.SIZE, frames())
    return path


@pytest.mark.parametrize("labels", [(), (Event(12.2, "fire"),)])
def test_matches_are_found_between_menus(evening, store, labels):
    with Video(evening) as video:
        found = find_matches(video, store.project.settings.regions, labels)
    assert np.ravel(found) == pytest.approx([10, 70, 80, 140, 150, 210], abs=1)


def test_coverage_and_validation_go_by_match(evening, tmp_path):
    events = [Event(70 * m + 12.2 + 3 * n, "fire", 50, 50) for m in range(3) for n in range(20)]
    project = edits.add_events(chase.make_project(tmp_path, [evening]).project, "evening", events)
    dataset = prepare_dataset(project, silent, validate=True)
    (times,) = dataset.splits
    assert not within(times.waits_s(dataset.plan), [(70.5, 79.5), (140.5, 149.5)]).any()
    assert (dataset.data.training.move_count, dataset.data.held_out.move_count) == (40, 20)


@pytest.mark.xdist_group("trained")
def test_menus_are_not_scored_as_play(evening, trained, tmp_path):
    video = shutil.copy(evening, tmp_path / "evening.mp4")
    events = [Event(70 * m + 12.2 + 3 * n, "fire", 50, 50) for m in range(3) for n in range(20)]
    video.with_suffix(".jsonl").write_text("".join(event.line for event in events))
    card = evaluate(trained.project, load_run(trained.project), [video])
    assert card.minutes == pytest.approx(3 * 58 / 60, abs=0.1)
