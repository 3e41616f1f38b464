from itertools import chain

import numpy as np
import torch
from torch.nn import functional

from kibitz.core.geometry import Grid
from kibitz.core.media.state import State, View
from kibitz.models.policy import hand_features
from kibitz.models.policy.cell_scorer import averaged_to
from kibitz.models.policy.network import Network
from kibitz.models.policy.pointer import motion_of
from kibitz.models.policy.stem import Stem, patches_of
from kibitz.models.suggestions.places import Mixture

FRAMES = np.random.default_rng(0).integers(0, 256, (1, 2, 256, 256, 3), dtype=np.uint8)


def test_the_stem_is_a_convolution_over_the_nine_channel_state():
    stem, state = Stem(5), State(0, View(FRAMES[0, 0]), View(FRAMES[0, 1]))
    plain = functional.conv2d(torch.tensor(state.tensor())[None], stem.weight, stride=4)
    assert torch.allclose(stem(patches_of(FRAMES)), plain, atol=1e-5)


def test_freezing_changes_no_output_and_places_sum_to_one():
    hands = torch.rand(1, hand_features.count(3))

    def outputs(network):
        maps = network.trunk(patches_of(FRAMES))
        return network.point(maps, motion_of(FRAMES), torch.zeros(1, 4)), network.score(maps, hands)

    outputs(network := Network(3, Grid()))  # so that batch norm has statistics to fold
    plain, frozen = outputs(network.eval()), outputs(network.frozen())
    assert all(
        torch.allclose(a, b, atol=1e-4) for a, b in zip(chain(*plain), chain(*frozen), strict=True)
    )
    aims = Mixture(
        *(each.detach().numpy() for each in network.pointer.place_head.likeliest(plain[0]))
    )
    assert np.allclose(aims.masses((54, 48)).sum(axis=(2, 3)), 1, atol=1e-5)


def test_cells_move_with_a_shifted_picture():
    maps, grid = torch.zeros(1, 1, 16, 16), Grid(4, 2)
    maps[..., :8, 4:8] = 1
    expected = torch.tensor([[0.0, 1, 0, 0], [0, 0, 0, 0]])
    assert torch.allclose(averaged_to(grid, maps, None)[0, ..., 0], expected)
    shifted = averaged_to(grid, maps.roll(1, dims=3), torch.tensor([[1 / 16, 0]]))
    assert torch.allclose(shifted[0, ..., 0], expected)


def test_adopted_weights_follow_their_actions_onto_another_grid():
    old, new = Network(2, Grid(6, 9)), Network(3, Grid(4, 4))
    new.adopt(old.state_dict(), {0: 1, 2: 0})
    for part in ("pointer.action_head", "scorer.actions"):
        ours, theirs = (each.get_submodule(part).weight for each in (new, old))
        assert torch.equal(ours[[0, 2]], theirs[[1, 0]])
    assert torch.equal(new.pointer.mix.weight, old.pointer.mix.weight)
