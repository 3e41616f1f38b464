"""The peer for learning: a plain dense network with one softmax over every move and waiting.

It is told what Kibitz must find out: when each card was picked up, and which way the lanes run.
It trains as Kibitz does, channels last and in bfloat16 where the CPU has it.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from kibitz.core.media.state import shrink, tick_times, view_of
from kibitz.core.media.video import Video
from kibitz.models.devices import prefers_bfloat16

CELL_PX, STEPS, MOVES, WAITS = 32, 900, 16, 8
SHIFT_PX, TINT, WIDTH, HIDDEN = 3, 5.0, 32, 64
SURE_WAIT_S = 1.2


class DenseNetwork(nn.Module):
    def __init__(self, actions, grid, hand_inputs, lane_axis):
        super().__init__()
        shapes = (3, 16, 4, 4, 0), (16, 24, 3, 2, 1), (24, WIDTH, 3, 1, 1)
        layers = [(nn.Conv2d(*each), nn.BatchNorm2d(each[1]), nn.ReLU()) for each in shapes]
        self.trunk = nn.Sequential(*sum(layers, ()), nn.AvgPool2d(CELL_PX // 8))
        self.neighbours = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.head = nn.Sequential(
            nn.Dropout(0.2),
            nn.Conv2d(4 * WIDTH, HIDDEN, 1),
            nn.ReLU(),
            nn.Conv2d(HIDDEN, 1 + actions, 1),
        )
        self.hand = nn.Linear(hand_inputs, actions, bias=False)
        nn.init.zeros_(self.hand.weight)
        self.rows = nn.Parameter(torch.zeros(actions, grid.rows, 1))
        self.columns = nn.Parameter(torch.zeros(actions, 1, grid.columns))
        self.wait, self.lane_axis = nn.Parameter(torch.ones(1)), lane_axis
        self.to(memory_format=torch.channels_last)

    def forward(self, boards, hands):
        with torch.autocast("cpu", torch.bfloat16, enabled=prefers_bfloat16(torch.device("cpu"))):
            cells = self.trunk(boards.permute(0, 3, 1, 2) / 255).float()
        lanes = cells.mean(self.lane_axis, keepdim=True), cells.amax(self.lane_axis, keepdim=True)
        parts = cells, self.neighbours(cells), *(each.expand_as(cells) for each in lanes)
        scores = self.head(torch.cat(parts, dim=1))
        by_hand = self.hand(hands - 1)[..., None, None]
        moves = scores[:, 1:] + scores[:, :1] + 5 * (self.rows + self.columns + by_hand)
        return torch.cat([moves.flatten(1), 5 * self.wait.expand(len(moves), 1)], dim=1)


def ticks_of(video, regions, grid):
    """Each tick's time, board, and whether each slot is as bright as it ever gets."""
    size, boards, lights = (CELL_PX * grid.columns, CELL_PX * grid.rows), {}, {}
    with Video(video) as source:
        times_s = tick_times(source.duration_s)
        numbers = source.index.frames_at(times_s)
        for number, frame in source.frames(numbers):
            board = regions.board
            boards[number] = shrink(frame[board.y : board.bottom, board.x : board.right], size)
            slots = view_of(frame, regions).slots
            lights[number] = (
                np.zeros(1) if slots is None else slots[:, 2:20, 4:20].mean(axis=(1, 2, 3))
            )
    light = np.array([lights[number] for number in numbers])
    lit = light >= 0.95 * np.percentile(light, 95, axis=0)
    return times_s, [boards[number] for number in numbers], lit.astype(np.float32)


class DensePeer:
    def __init__(self, regions, grid, moves_by_video, lane_axis):
        """A move with no `pick` is taken 0.8 s before its release."""
        self._regions, self._grid = regions, grid
        self._actions = sorted({m["action_id"] for each in moves_by_video.values() for m in each})
        moves, waits = [], []
        for video, labels in moves_by_video.items():
            times_s, boards, lit = ticks_of(video, regions, grid)
            is_idle = (times_s > labels[0]["t"]) & (times_s < labels[-1]["t"])
            for move in labels:
                pick_s = move.get("pick", move["t"] - 0.7)
                is_idle &= (times_s < pick_s - SURE_WAIT_S) | (times_s > move["t"])
                cell = grid.cell_at(regions.board.to_unit((move["x"], move["y"])))
                target = self._actions.index(move["action_id"]) * grid.cells + cell
                tick = max(np.searchsorted(times_s, pick_s - 0.05) - 1, 1)
                moves += [(boards[n], lit[n], target) for n in (tick - 1, tick)]
            wait = len(self._actions) * grid.cells
            waits += [(boards[n], lit[n], wait) for n in np.flatnonzero(is_idle)]
        torch.manual_seed(0)
        self._network = DenseNetwork(len(self._actions), grid, len(moves[0][1]), lane_axis)
        self._fit(moves, waits)

    def _fit(self, moves, waits):
        rng = np.random.default_rng(0)
        optimiser = torch.optim.AdamW(self._network.parameters(), weight_decay=0.2, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS)
        for _ in range(STEPS):
            drawn = ((moves, MOVES), (waits, WAITS))
            rows = [pool[n] for pool, count in drawn for n in rng.integers(len(pool), size=count)]
            boards, lit, targets = (np.array(each) for each in zip(*rows, strict=True))
            boards = np.roll(boards, rng.integers(-SHIFT_PX, SHIFT_PX + 1, 2), axis=(1, 2))
            tinted = torch.from_numpy(boards).float() + TINT * torch.randn(len(rows), 1, 1, 3)
            logits = self._network(tinted, torch.from_numpy(lit))
            optimiser.zero_grad()
            functional.cross_entropy(logits, torch.from_numpy(targets)).backward()
            optimiser.step()
            schedule.step()
        self._network.eval()

    @torch.no_grad()
    def lines(self, video):
        """Like those of `predict --every 0.2`. A move shows when acting beats waiting."""
        found = []
        for t, board, lit in zip(*ticks_of(video, self._regions, self._grid), strict=True):
            logits = self._network(
                torch.from_numpy(board)[None].float(), torch.from_numpy(lit)[None]
            )[0]
            joint = logits[:-1].softmax(dim=0).view(len(self._actions), -1)
            waiting, (action, cell) = (
                float(logits.softmax(dim=0)[-1]),
                divmod(int(joint.argmax()), self._grid.cells),
            )
            top = {"action_id": self._actions[action], "grid_id": cell}
            chances = dict(zip(self._actions, joint.sum(dim=1).tolist(), strict=True))
            found.append(
                {
                    "t": t,
                    "act": waiting < 0.5,
                    "action_probs": {"__NOOP__": waiting, **chances},
                    "grid_probs": joint.sum(dim=0).tolist(),
                    "suggestions": [top],
                    "shown": top if waiting < 0.5 else None,
                }
            )
        return found
