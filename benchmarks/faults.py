"""200 kills at random moments. Nothing that was reported saved may be lost."""

import multiprocessing
import os
import random
import shutil
import traceback

from harness import Result
from support import chase
from support import fault_kills as kills

KILLS, KILLS_OF_A_PROJECT = 50, 5
"""Of each kind of work. A child takes up the project as the one before left it."""
WITHIN_S = {kills.labelling: 0.2, kills.importing: 0.2, kills.recording: 0.8, kills.training: 1.0}
PRELOADED = ("kibitz.models.live.recording", "kibitz.models.workflows.train", "torch._dynamo")


def measure(bench):
    if os.name == "posix":
        multiprocessing.set_forkserver_preload(list(PRELOADED))
    folder, rng = bench.work / "faults", random.Random(0)
    shutil.rmtree(folder, ignore_errors=True)
    videos = [chase.write_match(folder / f"match{seed}.mp4", seed, moves=17) for seed in range(2)]
    start = chase.make_project(folder / "start", videos).project
    for work, within_s in WITHIN_S.items():
        failed, midway, saved = 0, 0, {"labels": 0, "epochs": 0}
        for number in range(KILLS):
            if number % KILLS_OF_A_PROJECT == 0:
                project = kills.copy_of(start, folder / "project")
            left = _unfinished(project.folder)
            # Half of the trainings get past their first epoch, to be killed among the checkpoints.
            head_start = work is kills.training and rng.random() < 0.5
            after_s = rng.uniform(0, within_s)
            reports = kills.kill(work, project.folder, number, after_s, after_reports=head_start)
            midway += bool(_unfinished(project.folder) - left)
            for what, _, count in reports:
                saved[what] += count if what == "labels" else 1
            try:
                project = kills.check(project, reports)
            except Exception:
                traceback.print_exc()
                failed += 1
        said = ", ".join(f"{count:,} {what} saved" for what, count in saved.items() if count)
        yield Result(
            f"of {KILLS} kills while {work.__name__}, those that did harm",
            f"{failed} ({said}; {midway} kills left a write unfinished)",
            target="0",
            met=failed == 0,
        )


def _unfinished(folder):
    return {*folder.rglob("*.draft"), *folder.glob(".pending"), *folder.glob(".takes/*.json")}
