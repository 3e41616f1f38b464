"""From a frame to suggestions, and scanning a whole recording."""

import shutil
import subprocess
import sys
from pathlib import Path

import av
from footage import DUEL_REGIONS, duel_project, duels, phone_clip
from harness import faster, kibitz, median_time, timed
from real_games import GARDEN, ROYALE, garden_videos, royale_videos

from kibitz.core.project.store import open_project
from kibitz.models.devices import use_threads
from kibitz.models.review.scan import scan_recording
from kibitz.models.runs.checkpoints import load_run
from kibitz.models.workflows.recordings import add_videos, inspect_video

TURNS = 3


def frame_times(bench, videos, options, played):
    """Ours and the last release's: each the best of some turns, taken alternately."""
    commands = []
    for name, env in (("ours", None), ("released", bench.released())):
        folder = bench.project(f"frame-{name}", videos, *options, env=env)
        kibitz("train", folder, "--epochs", 2, env=env)
        commands.append(
            ([sys.executable, Path(__file__).with_name("frame_time.py"), folder, played, name], env)
        )
    turns = [
        [float(subprocess.check_output(c, env=env)) for c, env in commands] for _ in range(TURNS)
    ]
    return map(min, zip(*turns, strict=True))


def measure(bench):
    folder, clip = duel_project(bench), phone_clip(bench)
    games = {"Duel at 720×1280": (duels(bench, [1, 2, 3]), DUEL_REGIONS, clip)}
    if bench.shared:
        garden, royale = garden_videos(bench, "train"), royale_videos(bench, "train")
        games["garden"] = garden[:3], GARDEN.options(), garden[3]
        games["royale"] = royale[:3], ROYALE.options(), royale[3]
    for game, inputs in games.items():
        ours_s, theirs_s = frame_times(bench, *inputs)
        yield faster(f"Frame to suggestions, {game}", ours_s, bench.release, theirs_s, 1)

    use_threads(1)
    project = add_videos(open_project(folder), [inspect_video(clip)])
    run, recording = load_run(project), project.recording(clip.stem)

    def decode():
        with av.open(str(clip)) as container:
            container.streams.video[0].thread_type = "AUTO"
            for _ in container.decode(video=0):
                pass

    def scan():
        shutil.rmtree(folder / ".cache", ignore_errors=True)
        scan_recording(project, run, recording)

    decode_s = median_time(decode, 3)
    yield faster(
        "Scan a minute of 720×1280 at 30 fps", median_time(scan, 3), "only decoding", decode_s, 0.6
    )
    command_s = timed(lambda: kibitz("predict", folder, clip, "--every", 0.2))
    yield faster(
        "The same by `kibitz predict`, start-up included", command_s, "only decoding", decode_s
    )
