"""From a frame to suggestions, and scanning a whole recording."""

import shutil
from dataclasses import replace

import av
import torch
from article import ArticleNetwork
from footage import duel_project, phone_clip
from harness import faster, kibitz, median_time, timed

from kibitz.core.media.state import State, view_of
from kibitz.core.media.video import Video
from kibitz.core.project.store import open_project
from kibitz.models.policy.devices import use_threads
from kibitz.models.workflows.recordings import add_videos, inspect_video
from kibitz.models.workflows.scan import scan_recording
from kibitz.models.workflows.trained import load_run


def measure(bench):
    folder, clip = duel_project(bench), phone_clip(bench)
    project = add_videos(open_project(folder), [inspect_video(clip)])
    run, recording = load_run(project), project.recording(clip.stem)
    network, state = ArticleNetwork(9).eval(), torch.rand(1, 9, 256, 256)
    theirs_s = {}
    for threads in (2, 1):
        use_threads(threads)
        with torch.no_grad():
            theirs_s[threads] = median_time(lambda: network(state), 60)

    board_only = replace(project.regions_of(recording), hand=None, gauge=None)
    with Video(clip) as video:
        frames = video.frame_at(19.6), video.frame_at(20)
    for what, regions in (
        ("board only", board_only),
        ("with hand and gauge", project.regions_of(recording)),
    ):
        past = view_of(frames[0], regions)

        def suggest(regions=regions, past=past):
            return run.policy.predict(State(20, view_of(frames[1], regions), past)).ranked(True)

        what, ours_s = (
            f"720×1280 frame to suggestions on 1 thread, {what}",
            median_time(suggest, 500),
        )
        for threads, seconds in theirs_s.items():
            yield faster(what, ours_s, f"article's forward pass on {threads}", seconds, 10)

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
