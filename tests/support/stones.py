"""A game in which nothing moves between turns: complete the one row that lacks a single stone."""

import cv2
import numpy as np

from kibitz.core.geometry import Grid, Rect, Regions
from kibitz.core.media.writer import write_video
from support.chase import COLOURS, FPS, write_labels

GRID, SIZE, REGIONS = Grid(4, 5), (140, 170), Regions(Rect(10, 10, 120, 150))
TURN_S, ANSWERED_S = 3.0, 1.8


def centre(row, column):
    return 25 + 30 * int(column), 25 + 30 * int(row)


def write_match(path, seed, turns=40):
    rng, frames, events = np.random.default_rng(seed), [], []
    for turn in range(turns):
        frame = np.full((SIZE[1], SIZE[0], 3), (200, 170, 110), np.uint8)
        target = rng.integers(GRID.rows)
        for row in range(GRID.rows):
            action, columns = str(rng.choice(list(COLOURS))), rng.permutation(GRID.columns)
            for column in columns[: 3 if row == target else rng.integers(3)]:
                cv2.circle(frame, centre(row, column), 11, COLOURS[action], -1)
            if row == target:
                x, y = centre(row, columns[3])
                events.append(
                    {"t": turn * TURN_S + ANSWERED_S, "x": x, "y": y, "action_id": action}
                )
        answered = cv2.circle(frame.copy(), (x, y), 11, COLOURS[events[-1]["action_id"]], -1)
        before = round(ANSWERED_S * FPS)
        frames += [frame] * before + [answered] * (round(TURN_S * FPS) - before)
    write_video(path, SIZE, ((n / FPS, frame) for n, frame in enumerate(frames)))
    write_labels(path, events)
    return path
