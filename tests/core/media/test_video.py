import numpy as np
import pytest
from support.clips import CLIPS, Clip, number_in

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Rect, Regions
from kibitz.core.media import index_cache
from kibitz.core.media.state import state_at, states_at
from kibitz.core.media.video import Video
from kibitz.core.media.writer import write_video
from kibitz.core.storage.home import home


@pytest.mark.parametrize(
    "clip", CLIPS, ids=lambda clip: clip.name.encode("ascii", "replace").decode()
)
def test_every_way_of_reading_gives_the_frame_painted_for_that_time(clip, tmp_path):
    path = clip.write(tmp_path)
    rng = np.random.default_rng(0)
    for cache_bytes in (0, 300_000):
        with Video(path, cache_bytes=cache_bytes) as video:
            assert (video.size, video.warning) == (clip.size, None)
            for t in rng.uniform(0, video.duration_s, 40):
                assert number_in(video.frame_at(t)) == clip.number_at(t)
            first = clip.number_at(0)
            assert len(video) == clip.frames - first
            for number in [*range(len(video))[::-1], *range(len(video))]:
                assert number_in(video.frame(number)) == first + number
            some = rng.choice(len(video), 30).tolist()
            assert [number_in(f) - first for _, f in video.frames(some)] == sorted(set(some))


@pytest.mark.parametrize(
    "clip", [Clip("cut.mp4"), Clip("cut.mkv"), Clip("cut.webm", "libvpx-vp9")], ids=str
)
def test_a_file_cut_short_plays_as_far_as_it_goes_with_a_warning(clip, tmp_path):
    path = clip.write(tmp_path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with Video(path) as video:
        assert "cut short" in video.warning
        assert 20 < len(video) < clip.frames
        for number in range(len(video))[::-1]:
            assert number_in(video.frame(number)) == clip.number_at(video.times_s[number])


@pytest.mark.parametrize("contents", [b"", b"hello", b"#EXTM3U\n#EXTINF:1,\nother.ts\n"])
def test_what_is_not_a_video_is_refused_by_name(contents, tmp_path):
    (path := tmp_path / "notes.mp4").write_bytes(contents)
    with pytest.raises(KibitzError, match=r"notes\.mp4: not an mp4"):
        Video(path)


def test_a_video_with_no_decodable_frame_is_refused(tmp_path):
    data = (path := Clip("blank.mp4").write(tmp_path)).read_bytes()
    start = data.index(b"mdat") + 4
    path.write_bytes(data[:start] + bytes(len(data) - start))
    with pytest.raises(KibitzError, match="no frame that can be decoded"):
        Video(path)


def test_colours_survive_writing_and_reading(tmp_path):
    picture = np.full((65, 49, 3), (30, 200, 90), np.uint8)
    write_video(tmp_path / "green.mp4", (49, 65), [(0.0, picture), (0.5, picture)])
    with Video(tmp_path / "green.mp4") as video:
        assert video.times_s.tolist() == [0, 0.5]
        assert np.abs(video.frame(1).astype(int) - (30, 200, 90)).max() <= 4


def test_a_state_is_the_board_now_and_before_however_it_is_read(tmp_path):
    clip, regions = Clip("state.mp4", variable=True), Regions(Rect(0, 0, 96, 128))
    times_s = np.array([0, 0.1, 0.39, 0.4, 0.5, 2, 2.01, 6])
    with Video(clip.write(tmp_path)) as video:
        for state in list(states_at(video, regions, times_s)):
            past_s = state.t - 0.4 if state.t >= 0.4 else state.t
            assert number_in(state.now.board) == clip.number_at(state.t)
            assert number_in(state.past.board) == clip.number_at(past_s)
            tensor = state.tensor()
            assert tensor.shape == (9, 256, 256)
            assert np.array_equal(tensor[6:], tensor[:3] - tensor[3:6])
            assert np.array_equal(tensor, state_at(video, regions, state.t).tensor())


def test_a_stored_index_gives_the_same_frames_and_a_damaged_one_is_made_again(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(index_cache, "MIN_STORED_FRAMES", 1)
    clip = Clip("long.mp4", variable=True)
    path = clip.write(tmp_path)

    def is_demuxed():
        monkeypatch.setattr(index_cache, "_known", {})
        reports = []
        index_cache.index_frames(path, reports.append)
        with Video(path) as video:
            assert all(number_in(video.frame_at(t)) == clip.number_at(t) for t in (5, 0.3, 2))
        return bool(reports)

    assert [is_demuxed(), is_demuxed()] == [True, False]
    [stored] = home().glob(".cache/*.index")
    data = stored.read_bytes()
    stored.write_bytes(data[:300] + b"\xff" + data[301:])
    assert [is_demuxed(), is_demuxed()] == [True, False]
