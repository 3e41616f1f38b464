import numpy as np
import torch
from torch.nn import functional

from kibitz.core.media.state import State, View
from kibitz.models.policy.network import Network, Stem, patches_of

FRAMES = np.random.default_rng(0).integers(0, 256, (1, 2, 256, 256, 3), dtype=np.uint8)


def test_the_stem_is_a_convolution_over_the_nine_channel_state():
    stem, state = Stem(5), State(0, View(FRAMES[0, 0]), View(FRAMES[0, 1]))
    plain = functional.conv2d(torch.tensor(state.tensor())[None], stem.weight, stride=4)
    assert torch.allclose(stem(patches_of(FRAMES)), plain, atol=1e-5)


def test_freezing_changes_no_output_and_heatmaps_sum_to_one():
    network, habit = Network(3), torch.zeros(1, 4)
    network(FRAMES, habit)  # so that batch norm has statistics to fold
    plain, frozen = network.eval()(FRAMES, habit), network.frozen()(FRAMES, habit)
    assert all(torch.allclose(a, b, atol=1e-4) for a, b in zip(plain, frozen, strict=True))
    maps = network.place_head.heatmaps(plain, (54, 48))
    assert torch.allclose(maps.sum(dim=(2, 3)), torch.ones(1, 3), atol=1e-5)


def test_adopted_weights_follow_their_actions():
    old, new = Network(2), Network(3)
    new.adopt(old.state_dict(), {0: 1, 2: 0})
    assert torch.equal(new.action_head.weight[[0, 2]], old.action_head.weight[[1, 0]])
    assert torch.equal(new.mix.weight, old.mix.weight)
