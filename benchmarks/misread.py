"""Every file of the shared folder's data/faults, through the command line, by its README."""

import json
import shutil
import subprocess
from zipfile import ZipFile

import cv2
import numpy as np
from harness import Result, command

NO_PLACE = (-1, -1)
LABELS = {
    "boris_two_observations.csv": [(1, "archer", *NO_PLACE, "own")],
    "two_videos.csv": [(1.5, "knight", 100, 50, "own")],
    "boris_modifiers.csv": [
        (1, "play archer", *NO_PLACE, "own"),
        (3, "play giant", *NO_PLACE, "own"),
    ],
    "boris_subjects.csv": [(1, "archer", *NO_PLACE, "own"), (3, "giant", *NO_PLACE, "opponent")],
    "team_and_units.csv": [(1.5, "knight", 100, 50, "opponent")],
    "shares_and_noop.csv": [
        (1.5, "knight", 113.6, 47.04, "own"),
        (2.5, "giant", 40, 76.8, "own"),
        (3.5, "__NOOP__", *NO_PLACE, "own"),
    ],
    "boris_decimal_comma.csv": [
        (3.3, "knight", *NO_PLACE, "own"),
        (9.9, "giant", *NO_PLACE, "own"),
    ],
    "excel_japanese.csv": [(1.5, "ナイト", 100, 50, "own"), (3, "巨人", 120, 60, "own")],
    "array.json": [(1.5, "a", 1, 2, "own")],
    "dataset.jsonl": [(2.2, "archer", 30, 50, "own")],
    "cvat_side_left.xml": [(1, "archer", 80, 40, "own")],
}
ANSWERS = {
    "boris_subjects.csv": ("--own", "Player 1"),
    "shares_and_noop.csv": ("--places", "frame"),
}
"""Without these, it must ask for them."""
ACTIONS = {"book.xlsx": 1, "name_forms.csv": 3}
NAMED = {"game.boris": "BORIS project", "studio.json": "Label Studio"}
FRAMES = (
    ("b_frames.avi", 1.2, 36),
    ("b_frames_copied.mp4", 1.2, 36),
    ("clock_restarts.ts", 2.2, 66),
    ("intra_refresh.mp4", 1.0, 30),
    ("intra_refresh.mp4", 1.2, 36),
)


def run(*arguments):
    return subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", check=False)


def row(what, found, wanted):
    return Result(what, f"{found!s:.60}", target=f"{wanted!s:.60}", met=found == wanted)


def measure(bench):
    faults = bench.data("data", "faults")
    yield from labels(bench, faults)
    yield from videos(bench, faults)
    shutil.rmtree(unzipped := bench.work / "unzipped", ignore_errors=True)
    ZipFile(faults / "from_japanese_windows.zip").extractall(unzipped)
    said = run("export", unzipped / "p", "試合1").stderr
    yield row("from_japanese_windows.zip: said to be missing", "is missing" in said, True)
    yield row(
        "timedelta.csv", "0:00 to 1:00" in run("formation", faults / "timedelta.csv").stdout, True
    )
    said = run("formation", faults / "metrica_home.csv").stderr
    yield row("metrica_home.csv: says how to bring it in", "kibitz tracking" in said, True)


def labels(bench, faults):
    def imported(name, *options):
        folder = bench.project("misread", [faults / "clip.mp4"], "--roi", "0,0,160,96")
        said = run("import", folder, "clip", faults / name, *options).stderr
        lines = map(json.loads, run("export", folder, "clip").stdout.splitlines())
        return [(e["t"], e["action_id"], e["x"], e["y"], e.get("side", "own")) for e in lines], said

    for name, wanted in LABELS.items():
        yield row(name, imported(name, *ANSWERS.get(name, ()))[0], wanted)
    for name, (option, _) in ANSWERS.items():
        events, said = imported(name)
        yield row(f"{name}: asks for {option}", option in said and not events, True)
    for name, count in ACTIONS.items():
        yield row(f"{name}: actions", len({event[1] for event in imported(name)[0]}), count)
    for name, words in NAMED.items():
        yield row(f"{name}: is named", words in imported(name)[1], True)


def videos(bench, faults):
    def frame(name, t):
        said = run(
            "frame", faults / name, "--at", t, "--out", out := bench.work / "frame.png"
        ).stderr
        return cv2.imread(str(out), cv2.IMREAD_COLOR_RGB).astype(int), said

    numbered = np.array(
        [frame("clip.mp4", n / 30)[0] for n in (29, 30, 31, 34, 35, 36, 37, 65, 66, 67)]
    )
    for name, t, wanted in FRAMES:
        pixels, said = frame(name, t)
        nearest = np.abs(numbered - pixels).sum(axis=(1, 2, 3)).argmin()
        found = (29, 30, 31, 34, 35, 36, 37, 65, 66, 67)[nearest]
        yield row(f"{name} at {t} s, and any warning", (found, said), (wanted, ""))
    yield row("clock_restarts.ts lasts 9 s", "9.000 s" in frame("clock_restarts.ts", 99)[1], True)
    yield row("wide_pixels.mp4", frame("wide_pixels.mp4", 0)[0].shape[1::-1], (160, 96))
    red = np.abs(frame("untagged_hd.mp4", 0)[0] - (220, 40, 40)).max(axis=2) <= 3
    yield row("untagged_hd.mp4 has a patch of 220, 40, 40", bool(red.mean() > 0.005), True)
    grass = np.median(frame("hdr.mp4", 20)[0], axis=(0, 1))
    yield row(f"hdr.mp4's grass is {grass}", bool(np.abs(grass - (70, 140, 70)).max() <= 4), True)
