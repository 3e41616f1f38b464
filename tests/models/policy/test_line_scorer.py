"""A game of lanes: meet the red piece that has come furthest, whatever the yellow ones do."""

import cv2
import numpy as np
import pytest
import torch

from kibitz.core.geometry import Grid
from kibitz.models.policy import hand_features
from kibitz.models.policy.blend import BlendWeights, Part
from kibitz.models.policy.colour_kinds import ColourKinds
from kibitz.models.policy.line_scorer import LineScorer
from kibitz.models.policy.samples import Samples

GRID, RED, YELLOW = Grid(4, 4), (200, 40, 40), (240, 230, 90)


def position(rng):
    board, fronts = np.full((128, 128, 3), (50, 140, 60), np.uint8), 20 + 14 * rng.permutation(7)
    for lane in range(4):
        for x in (fronts[lane], *rng.integers(fronts[lane], 124, rng.integers(3))):
            cv2.circle(board, (int(x), 32 * lane + 16), 6, RED, -1)
    for xy in rng.integers(0, 128, (3, 2)).tolist():
        cv2.circle(board, xy, 4, YELLOW, -1)
    return board, fronts[:4].argmin()


def positions(count, seed, upright):
    rng = np.random.default_rng(seed)
    boards, lanes = map(np.array, zip(*(position(rng) for _ in range(count)), strict=True))
    board_xy = np.c_[np.full(count, 0.1), (lanes + 0.5) / 4]
    return (boards.swapaxes(1, 2), board_xy[:, ::-1].copy()) if upright else (boards, board_xy)


def blank(count):
    """No piece of the player's own, and no hand."""
    contents = torch.tensor([1.0, 0]).repeat(count, GRID.cells, 1)
    return contents, np.zeros((count, hand_features.count(1)), np.float32)


@pytest.mark.parametrize("upright", [False, True], ids=["rows", "columns"])
def test_the_most_urgent_lane_is_learnt_from_sixty_moves(upright):
    (boards, board_xy), (contents, hands) = positions(60, 0, upright), blank(60)
    numbers = np.arange(60)
    samples = Samples([], 0 * numbers, board_xy, hands, numbers, numbers, numbers, hands, False)
    (scorer := LineScorer(1, GRID)).fit(samples, boards, contents)

    (boards, board_xy), (contents, hands) = positions(100, 1, upright), blank(100)
    cells = scorer(boards, contents, torch.from_numpy(hands))[:, 0].argmax(dim=1)
    assert np.mean(cells.numpy() == [GRID.cell_at(xy) for xy in board_xy]) >= 0.85


def test_things_of_two_colours_get_kinds_of_their_own_and_the_ground_none():
    boards = positions(60, 0, upright=False)[0]
    (kinds := ColourKinds()).fit(boards, boards)
    plain = np.array([np.full((128, 128, 3), c, np.uint8) for c in (RED, YELLOW, (50, 140, 60))])
    red, yellow, ground = kinds(plain).mean(dim=(1, 2))
    assert min(red.sum(), yellow.sum()) > 0.9
    assert max(red @ yellow, ground.sum()) < 0.02


def test_a_board_where_nothing_ever_changes_has_no_kinds():
    boards = np.full((30, 128, 128, 3), 90, np.uint8)
    (kinds := ColourKinds()).fit(boards, boards)
    assert not kinds(boards).any()


@pytest.mark.parametrize("part", Part)
def test_a_part_that_is_left_out_counts_for_nothing(part):
    assert BlendWeights.usual(200).without(part).parts == set(Part) - {part}
