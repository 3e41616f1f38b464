"""Garden and royale: their videos, their regions, and scoring as their data's README says."""

import json
import shutil
import zlib
from dataclasses import dataclass

import numpy as np
from judge import hits, shares
from sklearn.metrics import roc_auc_score

from kibitz.core.geometry import Grid, Rect, Regions

COOLDOWNS_S = {"wall-nut": 30, "potato-mine": 30, "cherry-bomb": 50}
USUAL_COOLDOWN_S, PLANTED_S = 7.5, 20


@dataclass(frozen=True)
class Game:
    regions: Regions
    grid: Grid

    def options(self, *, hand=True):
        regions = self.regions
        marked = "--hand", regions.hand, "--slots", regions.slots, "--gauge", regions.gauge
        return "--roi", regions.board, "--grid", self.grid, *(marked if hand else ())

    def cell_of(self, move):
        return self.grid.cell_at(self.regions.board.to_unit((move["x"], move["y"])))


GARDEN = Game(
    Regions(Rect(21, 60, 432, 300), Rect(49, 3, 264, 45), 8, Rect(10, 37, 36, 14)), Grid(9, 5)
)
ROYALE = Game(
    Regions(Rect(27, 63, 306, 424), Rect(78, 520, 271, 90), 4, Rect(101, 617, 247, 17)), Grid()
)


def picked_moves(video):
    """The labels with the times of their pickups, which Kibitz is never given."""
    return json.loads(video.with_suffix(".truth").read_text())


def _set_picks_aside(video, labels):
    moves = [json.loads(line) for line in labels.read_text().splitlines()]
    video.with_suffix(".truth").write_text(json.dumps(moves))
    plain = ({key: value for key, value in move.items() if key != "pick"} for move in moves)
    video.with_suffix(".jsonl").write_text("".join(json.dumps(move) + "\n" for move in plain))


def garden_videos(bench, part):
    def make(path):
        source = bench.data("data", "garden", path.name)
        shutil.copyfile(source, path)
        _set_picks_aside(path, source.with_suffix(".jsonl"))

    sources = sorted(bench.data("data", "garden").glob(f"{part}_*.mp4"))
    return [bench.cached(f"garden/{source.name}", make) for source in sources]


def royale_videos(bench, part, *, hide_selection=False):
    bench.tool("make_drill")
    tool, matches = bench.tool("render_royale"), bench.data("data", "human_matches")

    def make(path):
        tool.render(matches / f"{path.stem}.jsonl.gz", path.parent, hide_selection=hide_selection)
        _set_picks_aside(path, path.with_suffix(".jsonl"))

    names = sorted(source.name.split(".")[0] for source in matches.glob(f"{part}_*.jsonl.gz"))
    return [bench.cached(f"royale{'-hidden' * hide_selection}/{name}.mp4", make) for name in names]


def arena_of(video):
    return zlib.crc32(f"{video.stem}.jsonl.gz".encode()) % 20


def scores(game, lines_by_video):
    """From lines like those of `predict --every 0.2 --exclude-noop`."""
    found, due, idle = [], [], []
    for video, lines in lines_by_video.items():
        moves, times_s = picked_moves(video), np.array([line["t"] for line in lines])
        acting = np.array([1 - line["action_probs"]["__NOOP__"] for line in lines])
        is_idle = (times_s > moves[0]["t"]) & (times_s < moves[-1]["t"])
        for before, move in zip([{"t": -1}, *moves], moves, strict=False):
            is_idle &= (times_s < move["pick"] - 2) | (times_s > move["t"] + 0.3)
            number = np.searchsorted(times_s, move["pick"] - 0.05) - 1
            if number >= 0 and before["t"] <= times_s[number] + 1e-6:
                found.append(hits(lines[number], move["action_id"], game.cell_of(move)))
                due.append(acting[number])
        idle += acting[is_idle].tolist()
    timing = roc_auc_score([1] * len(due) + [0] * len(idle), due + idle)
    return shares(found) | {"timing": timing}


def unplayable_share(lines_by_video):
    """Of the lines with a move on show, in garden."""
    faults = []
    for video, lines in lines_by_video.items():
        moves = picked_moves(video)
        shown = ((line["t"], line["shown"]) for line in lines if line["shown"])
        faults += [any(_forbids(move, t, each) for move in moves) for t, each in shown]
    return np.mean(faults)


def _forbids(move, t, shown):
    age_s, card = t - move["t"], move["action_id"]
    cooling = card == shown["action_id"] and age_s < COOLDOWNS_S.get(card, USUAL_COOLDOWN_S) - 1
    taken = GARDEN.cell_of(move) == shown["grid_id"] and age_s < PLANTED_S and card != "cherry-bomb"
    return age_s >= 0 and (cooling or taken)
