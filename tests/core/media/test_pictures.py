"""A video shows as it does in a player: on time, in shape, the right way round, and in colour."""

from fractions import Fraction
from itertools import product

import av
import numpy as np
import pytest
from PIL import Image
from support.clips import Clip, copied, number_in, numbered, still

from kibitz.core.errors import KibitzError
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.media.video import Video

COLOURS = np.array([(70, 140, 70), (220, 40, 40), (30, 60, 200), (128, 128, 128)])
TO_BT_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])


def numbers_of(video):
    order = np.random.default_rng(0).permutation(len(video)).tolist()
    found = {n: number_in(video.frame(n)) for n in order}
    return [found[n] for n in range(len(video))]


def test_an_mp4_copied_from_an_avi_has_its_frames_in_order(tmp_path):
    path = copied(Clip("b.avi", frames=60).write(tmp_path), tmp_path / "copy.mp4")
    with Video(path, cache_bytes=0) as video:
        assert numbers_of(video) == list(range(60))


@pytest.mark.parametrize("starts_s", [(2, 2), (2, 500, 3), (900, 2)])
def test_a_transport_stream_runs_on_where_its_clock_restarts_or_jumps(tmp_path, starts_s):
    clips = [Clip(f"{n}.ts", frames=30 + n, start_ms=1000 * s) for n, s in enumerate(starts_s)]
    (path := tmp_path / "joined.ts").write_bytes(
        b"".join(clip.write(tmp_path).read_bytes() for clip in clips)
    )
    with Video(path, cache_bytes=0) as video:
        assert numbers_of(video) == [n for clip in clips for n in range(clip.frames)]
        assert (np.diff(video.times_s), video.warning) == (pytest.approx(0.04), None)


def test_a_copy_in_any_container_has_the_same_digest_and_another_video_has_not(tmp_path):
    padded = "nal-hrd=cbr:vbv-maxrate=900:vbv-bufsize=20:bitrate=900:qpmin="  # all end alike
    path, other = (
        Clip(f"{n}.mp4", frames=40, x264=f"{padded}{n}").write(tmp_path) for n in (20, 21)
    )
    copies = [copied(path, tmp_path / f"copy.{each}") for each in ("mkv", "mov", "ts", "flv")]
    digests = []
    for each in (other, path, *copies):
        with Video(each) as video:
            digests.append(video.digest)
    assert [digests.count(each) for each in digests[:2]] == [1, 5]


@pytest.mark.parametrize(
    ("aspect", "size"), [(Fraction(4, 3), (128, 64)), (Fraction(2, 3), (64, 64))]
)
def test_pixels_are_made_square(tmp_path, aspect, size):
    with Video(still(tmp_path / "v.mp4", numbered(77, (96, 64)), aspect=aspect)) as video:
        assert (video.size, video.frame(2).shape[1::-1], number_in(video.frame(2))) == (
            size,
            size,
            77,
        )


@pytest.mark.parametrize(
    ("rotation", "hflip", "vflip"), list(product((0, 90), *[(False, True)] * 2))
)
def test_a_display_matrix_turns_and_mirrors(tmp_path, rotation, hflip, vflip):
    stored = numbered(0b1011, (96, 64))
    path = still(tmp_path / "v.mp4", stored, rotation=rotation, hflip=hflip, vflip=vflip)
    shown = np.rot90(stored, rotation // 90)[:: 1 - 2 * vflip, :: 1 - 2 * hflip]
    with Video(path) as video:
        assert np.abs(video.frame(0) - shown.astype(int)).mean() < 3


def coded(path, codes, weights, size, **tags):
    """Stripes of R'G'B' codes from 0 to 1, turned into Y'CbCr here with these luma weights."""
    luma = codes @ weights
    chroma = (codes[:, [2, 0]] - luma[:, None]) / (2 - 2 * np.array(weights)[[2, 0]])
    levels = np.column_stack([64 + 876 * luma, 512 + 896 * chroma]).round().astype(np.uint16)
    planes = levels.T[:, None].repeat(size[1], axis=1).repeat(size[0] // len(codes), axis=2)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 5, options={"preset": "ultrafast", "qp": "4"})
        stream.width, stream.height, stream.pix_fmt = *size, "yuv444p10le"
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        frame = av.VideoFrame(*size, "yuv444p10le")
        for plane, values in zip(frame.planes, planes, strict=True):
            plane.update(values.tobytes())
        container.mux([*stream.encode(frame), *stream.encode()])
    with Video(path) as video:
        return video.frame(0)[5, size[0] // 8 :: size[0] // 4].astype(int)


@pytest.mark.parametrize(
    ("size", "weights"),
    [((1280, 720), (0.2126, 0.7152, 0.0722)), ((640, 480), (0.299, 0.587, 0.114))],
)
def test_an_untagged_video_is_bt_709_if_it_is_hd(tmp_path, size, weights):
    assert coded(tmp_path / "v.mp4", COLOURS / 255, weights, size) == pytest.approx(COLOURS, abs=3)


@pytest.mark.parametrize("transfer", ["PQ", "HLG"])
def test_hdr_is_brought_to_ordinary_colours(tmp_path, transfer):
    weights, nits = (0.2627, 0.678, 0.0593), 203 * (COLOURS / 255) ** 2.4 @ TO_BT_2020.T
    if transfer == "PQ":
        power = (nits / 10_000) ** (2610 / 16384)
        codes = ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
    else:
        scene = nits / 1000 * (nits @ weights / 1000)[:, None] ** (-0.2 / 1.2)
        bright = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-6)) + 0.55991073
        codes = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": {"PQ": 16, "HLG": 18}[transfer]}
    assert coded(tmp_path / "v.mp4", codes, weights, (128, 64), **tags) == pytest.approx(
        COLOURS, abs=6
    )


def folder_of(folder, numbers, size=(24, 32)):
    folder.mkdir()
    for place, number in enumerate(numbers):
        Image.fromarray(numbered(number, size)).save(folder / f"{place}.bmp")
    return folder


def test_folders_of_frames_that_differ_only_in_the_middle_are_told_apart(tmp_path):
    folders = (folder_of(tmp_path / str(n), (1, middle, 3)) for n, middle in enumerate((2, 2, 5)))
    one, twin, other = map(fingerprint, folders)
    assert one == twin != other


def test_any_picture_of_a_folder_is_held_to_the_limit_on_size(tmp_path):
    folder = folder_of(tmp_path / "frames", (1, 2, 3))
    Image.new("1", (9000, 8)).save(folder / "3.png")
    with pytest.raises(KibitzError, match=r"3\.png: is 9000x8; a frame is at most 8192"):
        Video(folder, 10)
