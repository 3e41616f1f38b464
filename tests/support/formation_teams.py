"""Made-up matches with known formations, written in each of the formats that Kibitz reads.

The team drifts 14 m along the pitch and 6 m across it, and a player strays 4 m and 2.7 m from
their role for seconds at a time, as in RoboCup logs. No two teams of one shape are alike.
"""

import gzip
import json

import numpy as np
from scipy.signal import lfilter

SHAPES = ((4, 4, 2), (4, 3, 3), (3, 5, 2), (5, 3, 2), (3, 4, 3), (4, 2, 3, 1))
DRIFT_M, STRAY_M = (14.0, 6.0), (4.0, 2.7)
STEP_S = 0.1


def name_of(shape):
    return "-".join(map(str, shape))


def wander(rng, shape, memory_s):
    """Unit variance, along the first axis."""
    keep = np.exp(-STEP_S / memory_s)
    steps = rng.normal(size=shape) * np.sqrt(1 - keep**2)
    steps[0] = rng.normal(size=shape[1:])
    return lfilter([1], [1, -keep], steps, axis=0)


def roles(shape, rng):
    """Lines are unevenly far apart, of any width, and curved; each player is a little off."""
    gaps = rng.uniform(0.75, 1.25, len(shape) - 1)
    depths = np.r_[0, np.cumsum(gaps)] / gaps.sum() * rng.uniform(22, 32)
    places = []
    for depth, count in zip(depths, shape, strict=True):
        across = np.linspace(-1, 1, count) if count > 1 else np.zeros(1)
        half_width = min((count - 1) * rng.uniform(5, 10), rng.uniform(20, 26))
        bow = rng.uniform(-1, 4) if count > 2 else 0
        places += zip(
            depth + bow * (across**2 - np.mean(across**2)), half_width * across, strict=True
        )
    return rng.normal(places - np.mean(places, axis=0), (1.2, 1.5))


def team(shape, rng, drift):
    """`[frames, 11, 2]`, attacking towards +x, with the goalkeeper first."""
    frames = len(drift)
    stretch = 1 + 0.15 * wander(rng, (frames, 1, 2), 10)
    stray = wander(rng, (frames, 10, 2), 3) * STRAY_M
    outfield = rng.permutation(roles(shape, rng)) * stretch + stray + drift[:, None] - (4, 0)
    keeper = wander(rng, (frames, 1, 2), 3) - (49, 0)
    return np.concatenate([keeper, outfield.clip((-47, -34), (52, 34))], axis=1)


def match(left, right, seed, frames=600):
    """`[frames, 22, 2]`, and the ball."""
    rng = np.random.default_rng(seed)
    drift = wander(rng, (frames, 2), 15) * DRIFT_M
    xy = np.concatenate([team(left, rng, drift), -team(right, rng, -drift)], axis=1)
    return xy.round(2), (1.5 * drift).clip((-52, -34), (52, 34)).round(2)


def text_log(xy, ball, version=6, modes=None):
    lines = [f"ULG{version}", "(server_param (goal_width 14.02))", "(team 1 Reds Blues 0 0)"]
    for cycle, (places, (ball_x, ball_y)) in enumerate(
        zip(xy.tolist(), ball, strict=True), start=1
    ):
        if mode := (modes or {1: "play_on"}).get(cycle):
            lines.append(f"(playmode {cycle} {mode})")
        players = " ".join(
            f"(({'lr'[n // 11]} {n % 11 + 1}) 0 {'0x1' if n % 11 else '0x9'} {x} {y} 0 0 90 0"
            " (v h 120) (s 8000 1 1 130600) (f l 5) (c 0 2 98 0 1 101 1 1 0 0 5))"
            for n, (x, y) in enumerate(places)
        )
        lines.append(f"(show {cycle} ((b) {ball_x} {ball_y} 0 0) {players})")
    return "\n".join(lines) + "\n"


def json_log(xy, ball):
    records = [{"team": {"time": 1, "l": {"name": "Reds"}, "r": {"name": "Blues"}}}]
    records.append({"playmode": {"time": 1, "mode": "play_on"}})
    for cycle, (places, (x, y)) in enumerate(zip(xy.tolist(), ball.tolist(), strict=True), start=1):
        players = [
            {"side": "lr"[n // 11], "unum": n % 11 + 1, "state": 1 if n % 11 else 9, "x": x, "y": y}
            for n, (x, y) in enumerate(places)
        ]
        records.append({"show": {"time": cycle, "ball": {"x": x, "y": y}, "players": players}})
    return "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n"


def long_table(xy, ball):
    """The right team comes first, so that the reader must find the ends."""
    rows = ["time,team,player,x,y"]
    for cycle, (places, (ball_x, ball_y)) in enumerate(
        zip(xy.tolist(), ball, strict=True), start=1
    ):
        for n in (*range(11, 22), *range(11)):
            x, y = places[n]
            rows.append(f"{cycle / 10},{('Reds', 'Blues')[n // 11]},{n % 11 + 1},{x},{y}")
        rows.append(f"{cycle / 10},,ball,{ball_x},{ball_y}")
    return "\n".join(rows) + "\n"


def wide_table(xy, ball):
    names = [
        f"{team}_{n}_{axis}" for team in ("Reds", "Blues") for n in range(1, 12) for axis in "xy"
    ]
    values = np.column_stack([np.arange(1, len(xy) + 1), ball, xy.reshape(len(xy), -1)])
    rows = [["cycle", "ball_x", "ball_y", *names], *values.tolist()]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def save(path, text):
    data = text.encode()
    path.write_bytes(gzip.compress(data, 1) if path.suffix == ".gz" else data)
    return path
