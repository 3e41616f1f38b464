import json
import shutil

import cv2
import numpy as np
import pytest
import torch
from support import chase
from support.clips import Clip, number_in

from kibitz.core.media.video import Video
from kibitz.core.project.store import open_project

uses_trained = pytest.mark.xdist_group("trained")


def lines_of(result):
    code, out, _ = result
    assert code == 0
    return [json.loads(line) for line in out.splitlines()]


def read_picture(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)


def test_frame_saves_the_exact_upright_frame(kibitz, tmp_path):
    clip, out = Clip("縦.mov", rotation=90, variable=True), tmp_path / "絵.png"
    assert kibitz("frame", clip.write(tmp_path), "--at", 3.3, "--out", out)[0] == 0
    assert number_in(read_picture(out)) == clip.number_at(3.3)


def test_add_takes_the_labels_beside_a_video_once(kibitz, matches, tmp_path):
    assert kibitz("new", tmp_path / "p", "--roi", chase.BOARD, "--grid", "4X5")[0] == 0
    for _ in range(2):
        assert kibitz("add", tmp_path / "p", *matches[:2])[0] == 0
    assert kibitz("import", tmp_path / "p", "match1", matches[1].with_suffix(".jsonl"))[0] == 0
    exported = lines_of(kibitz("export", tmp_path / "p", "match1"))
    assert exported == [
        json.loads(line) for line in matches[1].with_suffix(".jsonl").read_text().splitlines()
    ]
    assert list(open_project(tmp_path / "p").events) == ["match0", "match1"]


def test_bad_input_exits_2_with_one_line_and_changes_nothing(kibitz, store, matches, tmp_path):
    project, video = store.project.folder, shutil.copy(matches[1], tmp_path / "video.mp4")
    (tmp_path / "text.mp4").write_text("hello")
    (tmp_path / "bad.jsonl").write_text('{"t": 1, "action_id": "a"}\n{"t": oops}\n')
    kibitz("new", tmp_path / "big", "--roi", "0,0,900,900")
    cases = {
        "text.mp4: not an mp4": ("add", project, video, tmp_path / "text.mp4"),
        "gone.mp4: No such file": ("add", project, tmp_path / "gone.mp4"),
        "bad.jsonl, line 2: not JSON": ("add", project, video, "--events", tmp_path / "bad.jsonl"),
        "video.mp4: the board 0,0,900,900 lies outside": ("add", tmp_path / "big", video),
        "no board is marked on a frame shaped like 96x128": (
            "add",
            project,
            Clip("c.mp4").write(tmp_path),
        ),
        "is a project already": ("new", project, "--roi", "0,0,9,9"),
        "is not X,Y,W,H": ("new", tmp_path / "n", "--roi", "1,2,3"),
        "not a Kibitz project": ("train", tmp_path),
        "label 10 more": ("train", tmp_path / "big"),
        "has no trained run": ("predict", project, video, "--at", 1),
        "give one of": ("predict", project, video),
        "has no frame at 999 s": ("frame", video, "--at", 999, "--out", tmp_path / "f.png"),
        "no such project, video or command": ("trian",),
    }
    if not torch.cuda.is_available():
        cases["device cuda: not available"] = ("train", project, "--device", "cuda")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.json*")}
    for message, arguments in cases.items():
        code, out, err = kibitz(*arguments)
        assert (code, out, err.count("\n")) == (2, "", 1), err
        assert message.lower() in err.lower() or "gone.mp4" in err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.json*")} == before


@uses_trained
def test_predict_answers_each_event_at_its_lead(kibitz, trained, matches):
    labels = matches[4].with_suffix(".jsonl")
    events = [json.loads(line) for line in labels.read_text().splitlines()]
    lines = lines_of(
        kibitz(
            "predict",
            trained.project.folder,
            matches[4],
            "--dataset-path",
            labels,
            "--top",
            2,
            "--exclude-noop",
        )
    )
    for line, event in zip(lines, events, strict=True):
        top = line["suggestions"][0]
        assert line["t"] == pytest.approx(event["t"] - 0.8)
        assert list(line["action_probs"]) == ["__NOOP__", "fire", "ice"]
        assert sum(line["action_probs"].values()) == pytest.approx(1, abs=1e-4)
        assert (len(line["grid_probs"]), len(line["suggestions"])) == (54, 2)
        assert top["grid_id"] == top["gy"] * 6 + top["gx"]
        assert ((top["x"] - 10) // 20, (top["y"] - 10) // 20) == (top["gx"], top["gy"])
        assert np.hypot(top["x"] - event["x"], top["y"] - event["y"]) < 15


@uses_trained
def test_one_moment_agrees_with_a_sweep_and_reads_nothing_later(kibitz, trained, matches, tmp_path):
    folder = trained.project.folder
    sweep = lines_of(kibitz("predict", folder, matches[4], "--every", 0.5))
    assert len(sweep) == 120
    for line in sweep[60:66]:
        (single,) = lines_of(kibitz("predict", folder, matches[4], "--at", line["t"]))
        assert single["act"] == line["act"] == (line["suggestions"][0]["grid_id"] >= 0)
        assert single["grid_probs"] == pytest.approx(line["grid_probs"], abs=1e-4)
    (just_before_a_raider,) = lines_of(kibitz("predict", folder, matches[4], "--at", 30.99))
    assert not just_before_a_raider["act"]


@uses_trained
def test_overlays_are_drawn_into_a_picture_and_a_video(kibitz, trained, qapp, tmp_path):
    folder, video = trained.project.folder, chase.write_match(tmp_path / "short.mp4", 9, moves=2)
    (line,) = lines_of(
        kibitz("predict", folder, video, "--at", 1.4, "--overlay", tmp_path / "o.png")
    )
    lines_of(kibitz("predict", folder, video, "--every", 0.2, "--overlay", tmp_path / "o.mp4"))
    x, y = (round(line["shown"][key]) for key in "xy")
    with Video(video) as plain, Video(tmp_path / "o.mp4") as drawn:
        assert drawn.times_s == pytest.approx(plain.times_s)
        for picture in (read_picture(tmp_path / "o.png"), drawn.frame_at(1.4)):
            change = np.abs(picture.astype(int) - plain.frame_at(1.4)).max(axis=2)
            assert change[y - 4 : y + 5, x - 4 : x + 5].max() > 100 > change[:5].max()
    assert kibitz("predict", folder, video, "--every", 1, "--overlay", video)[0] == 2


@uses_trained
def test_evaluate_prints_the_scorecard_as_text_or_json(kibitz, trained, matches):
    card = json.loads(kibitz("evaluate", trained.project.folder, matches[4], "--json")[1])
    text = kibitz("evaluate", trained.project.folder, matches[4])[1]
    assert card["moves"] == 20
    assert text.startswith(card["verdict"])
    assert f"What  {card['rows']['action_top1']['model']['value']:4.0%}" in text
    assert "Always commonest" not in text
    assert "Always commonest" in kibitz("evaluate", trained.project.folder, "--details")[1]


def test_the_demo_records_both_sides_and_trains(kibitz, tmp_path, brief):
    code, out, _ = kibitz("demo", tmp_path, "--no-window", "--matches", 1)
    events = open_project(tmp_path).events["duel-1"]
    assert (code, {e.side for e in events}, events[0].extra) == (
        0,
        {"own", "opponent"},
        {"seed": 1},
    )
    assert "held-out moves" in out
