"""The baseline: the network of the article that Kibitz grew from, with true NOOPs."""

from itertools import pairwise

import numpy as np
import torch
from judge import own_moves
from torch import nn
from torch.nn import functional

from kibitz.core.media.state import states_at
from kibitz.core.media.video import Video
from kibitz.core.project.geometry import Grid

GRID, LEAD_S, EPOCHS, BATCH = Grid(), 0.8, 5, 32


class ArticleNetwork(nn.Module):
    def __init__(self, classes):
        super().__init__()
        blocks = [
            layer
            for inputs, width in pairwise((9, 32, 64, 128, 256))
            for layer in (
                nn.Conv2d(inputs, width, 3, padding=1),
                nn.BatchNorm2d(width),
                nn.ReLU(),
                nn.MaxPool2d(2),
            )
        ]
        self.trunk = nn.Sequential(
            *blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(256, 256), nn.ReLU()
        )
        self.action_head, self.grid_head = nn.Linear(256, classes), nn.Linear(256, GRID.cells)

    def forward(self, states):
        features = self.trunk(states)
        return self.action_head(features), self.grid_head(features)


def samples(videos, regions, actions, *, noops):
    """States, with class 0 for NOOP. There is a NOOP halfway through every second gap."""
    rows = []
    for path in videos:
        moves = own_moves(path)
        wanted = [
            (
                m["t"] - LEAD_S,
                1 + actions.index(m["action_id"]),
                GRID.cell_at(regions.board.to_unit((m["x"], m["y"]))),
            )
            for m in moves
        ]
        if noops:
            wanted += [((a["t"] + b["t"] - 1.2) / 2, 0, -1) for a, b in list(pairwise(moves))[::2]]
        times_s, classes, cells = zip(*sorted(wanted), strict=True)
        with Video(path) as video:
            rows += zip(states_at(video, regions, np.array(times_s)), classes, cells, strict=True)
    return rows


def batch_of(rows):
    states, classes, cells = zip(*rows, strict=True)
    tensors = np.ascontiguousarray(np.stack([state.tensor() for state in states]))
    return torch.from_numpy(tensors), torch.tensor(classes), torch.tensor(cells)


def fit(network, rows):
    optimiser, rng = torch.optim.Adam(network.parameters(), 1e-3), np.random.default_rng(0)
    for _ in range(EPOCHS):
        order = rng.permutation(len(rows))
        for start in range(0, len(rows), BATCH):
            states, classes, cells = batch_of([rows[n] for n in order[start : start + BATCH]])
            what, where = network(states)
            loss = functional.cross_entropy(what, classes)
            loss = loss + functional.cross_entropy(where, cells, ignore_index=-1).nan_to_num()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()


@torch.no_grad()
def both_right(network, rows):
    """With NOOP left out, which is kind to it."""
    hits = []
    for row in rows:
        states, classes, cells = batch_of([row])
        what, where = network.eval()(states)
        hits.append(bool(what[0, 1:].argmax() + 1 == classes and where.argmax() == cells))
    return np.mean(hits)
