"""The two-head network.

With a few hundred labels, a network must be told how board games go: a move answers something
on the board. So this one points at a *source* s among 16 × 16 places, and both heads read there:

    p(action, place | a move) = Σ_s p(s) · p(action | s, hand) · p(place | action, s)

A place is a logistic distribution round an affine function of the source, one for each action:
"a third of the board ahead of it", "at the bridge of its lane", or "always in the middle".
"""

import copy
import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple, cast

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from kibitz.core.arrays import Pixels

SIDE = 16
PATCH = 4
WIDTHS = (16, 32, 48)
ROUGHNESS = 2.5
MIN_SPREAD = 0.004
_SEEDING = threading.Lock()
CHANNEL_MEAN = np.full((3, 1), 1 / 3, np.float32)


class Sources(NamedTuple):
    """What the network makes of B states, at each of S sources."""

    acting: Tensor
    """`[B]`: the logit of moving at all."""
    log_joint: Tensor
    """`[B, S, actions]`: log p(source, action | a move)."""
    board_xy: Tensor
    """`[B, S, 2]`"""


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For making a network. Initial weights come from one generator for the whole process."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def patches_of(frames: Pixels) -> Tensor:
    """`[B, 2, 256, 256, 3]` to `[B, 64, 64, 96]`. A patch's row is moved as one 12-byte item."""
    side = frames.shape[2] // PATCH
    rows = frames.reshape(-1, 2, side, PATCH, side * PATCH * 3).view(f"V{PATCH * 3}")
    patches = np.ascontiguousarray(rows.transpose(0, 2, 4, 1, 3))
    return torch.from_numpy(patches.view(np.uint8).reshape(len(frames), side, side, -1))


class Stem(nn.Conv2d):
    """A 4 × 4, stride-4 convolution over the 9-channel state.

    It takes the state as its two frames. The third part, now minus past, is linear in them, so its
    weights are folded into theirs: the same result, without building 2 MB of floats a sample.
    """

    def __init__(self, width: int) -> None:
        super().__init__(9, width, PATCH, stride=PATCH, bias=False)
        self.weight.data[:, 6:] *= 2  # changes are faint beside the picture

    def forward(self, patches: Tensor) -> Tensor:
        """From `patches_of` B states to `[B, width, 64, 64]`."""
        now, past, change = torch.split(self.weight, 3, dim=1)
        weight = torch.stack([now + change, past - change], dim=1).permute(0, 1, 3, 4, 2) / 255
        device = patches.device.type
        dtype = (
            torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype
        )
        return functional.linear(patches.to(dtype), weight.flatten(1), self.bias).permute(
            0, 3, 1, 2
        )


def normed(convolution: nn.Conv2d) -> nn.Sequential:
    norm = nn.BatchNorm2d(convolution.out_channels)
    return nn.Sequential(convolution, norm, nn.ReLU(inplace=True))


def _block(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return normed(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False))


class Network(nn.Module):
    centres: Tensor

    def __init__(self, action_count: int) -> None:
        super().__init__()
        fine, middle, width = WIDTHS
        self.detail = nn.Sequential(normed(Stem(fine)), _block(fine, middle, 3, stride=2))
        self.coarse = _block(middle, width, 3, stride=2)
        self.near = _block(width, width, 3)
        # What a thing is must not hang on where exactly it stands. Without this max-pooled path,
        # finding the source soaks up the features, and actions are learnt ten times more slowly.
        self.identity = nn.Sequential(_block(middle, width, 1), nn.MaxPool2d(4, 2, 1))
        self.position = nn.Linear(8, width, bias=False)
        self.context = nn.Linear(width, width)
        self.mix = nn.Linear(width, width)
        self.pointer = nn.Linear(width, 3)
        self.motion_gain = nn.Parameter(torch.tensor(2.0))
        self.action_head = nn.Linear(2 * width, action_count)
        self.acting_head = nn.Linear(width, 1)
        self.place_head = PlaceHead(action_count)
        for quiet in (self.position, self.context, self.pointer):
            nn.init.zeros_(quiet.weight)
        nn.init.zeros_(self.action_head.weight[:, :width])
        steps = (torch.arange(SIDE) + 0.5) / SIDE
        self.register_buffer(
            "centres", torch.cartesian_prod(steps, steps).flip(1), persistent=False
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, frames: Pixels, habit: Tensor, shift_xy: Tensor | None = None) -> Sources:
        """`frames` is B states, each as its board now and past: `[B, 2, 256, 256, 3]`.

        `habit` is `[B, 1 + actions]`: logits from the hand alone, which the board adjusts.
        `shift_xy` says how far augmentation moved each picture, so positions stay the true ones.
        """
        detail = self.detail(patches_of(frames).to(habit.device))
        maps = self.coarse(detail)
        features = _by_source(maps + self.near(maps))
        centres = self.centres[None] if shift_xy is None else self.centres - shift_xy[:, None]
        # Training tells each place only roughly (off by another sample's shift), so that a cue
        # which was always seen at one spot still counts a little further on.
        roughly = (
            centres if shift_xy is None else centres + ROUGHNESS * shift_xy.roll(1, 0)[:, None]
        )
        angles = torch.cat([roughly, 2 * roughly], dim=2) * math.pi
        position = self.position(torch.cat([angles.sin(), angles.cos()], dim=2))
        summary = features.amax(dim=1)
        features = functional.relu(self.mix(features) + position + self.context(summary)[:, None])
        pull, offset = self.pointer(features).float().split([1, 2], dim=2)
        # Starting from what moves, the pointer finds the source at once; from nothing, often never.
        pull = pull + self.motion_gain * _motion(frames).to(habit.device)
        features = torch.cat([features, _by_source(self.identity(detail))], dim=2)
        actions = self.action_head(features).float() + habit[:, None, 1:]
        acting = pull.logsumexp(dim=1) - math.log(SIDE**2) + 0.1 * self.acting_head(summary).float()
        return Sources(
            acting[:, 0] + habit[:, 0],
            pull.log_softmax(dim=1) + actions.log_softmax(dim=2),
            centres + offset.tanh() / SIDE,
        )

    def adopt(self, weights: dict[str, Tensor], rows: Mapping[int, int]) -> None:
        """Load weights made for another list of actions. `rows` maps our actions to theirs."""
        own = self.state_dict()
        for name, value in weights.items():
            if name.startswith(("action_head.", "place_head.own")):
                own[name][list(rows)] = value[list(rows.values())].to(own[name].device)
            else:
                own[name].copy_(value)

    def frozen(self) -> "Network":
        """A copy for inference, with each batch norm folded into its convolution."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        for block in network.modules():
            if isinstance(block, nn.Sequential) and isinstance(block[0], nn.Conv2d):
                block[0] = fuse_conv_bn_eval(block[0], cast(nn.BatchNorm2d, block[1]))
                del block[1]
        return network


def _by_source(maps: Tensor) -> Tensor:
    return maps.flatten(2).transpose(1, 2)


def _motion(frames: Pixels) -> Tensor:
    """`[B, S, 1]`: the log of the mean size of now minus past, round each source."""
    sizes = np.empty((len(frames), SIDE, SIDE, 3), np.float32)
    for size, (now, past) in zip(sizes, frames, strict=True):
        change = cv2.absdiff(now, past)
        while len(change) > SIDE:
            change = cv2.resize(change, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        size[:] = change
    return torch.from_numpy(np.log1p(sizes.reshape(len(frames), -1, 3) @ CHANNEL_MEAN) - 1)


class PlaceHead(nn.Module):
    """The grid head: where each action goes, given its source."""

    def __init__(self, action_count: int) -> None:
        super().__init__()
        self.shared = nn.Parameter(torch.zeros(3, 2))
        self.own = nn.Parameter(torch.zeros(action_count, 3, 2))
        self.log_spread = nn.Parameter(torch.full((2,), math.log(0.1)))
        self.own_log_spread = nn.Parameter(torch.zeros(action_count, 2))

    def aim(self, source_xy: Tensor, actions: Tensor | slice) -> tuple[Tensor, Tensor]:
        """For `[..., S, 2]` sources and `[...]` actions: centres `[..., S, 2]`, and spreads."""
        affine = (self.shared + self.own[actions]) * 0.3
        centres = source_xy + (source_xy - 0.5) @ affine[..., :2, :] + affine[..., 2:, :]
        spreads = (self.log_spread + self.own_log_spread[actions]).exp() + MIN_SPREAD
        return centres, spreads[..., None, :]

    def log_density(self, source_xy: Tensor, actions: Tensor, board_xy: Tensor) -> Tensor:
        """`[B, S]`: of each sample's place, given its action, from each source."""
        centres, spreads = self.aim(source_xy, actions)
        z = (board_xy[:, None] - centres) / spreads
        return (-z - 2 * functional.softplus(-z) - spreads.log()).sum(dim=2)

    @torch.no_grad()
    def heatmaps(self, sources: Sources, shape: tuple[int, int], keep: int = 16) -> Tensor:
        """`[B, actions, *shape]`, each summing to 1, from each action's likeliest sources."""
        log_weights, chosen = sources.log_joint.transpose(1, 2).topk(keep, dim=2)
        picks = chosen.flatten(1)[..., None].expand(-1, -1, 2)
        source_xy = sources.board_xy.gather(1, picks).view(*chosen.shape, 2)
        centres, spreads = self.aim(source_xy, slice(None))
        across, down = (
            _bin_masses(centres[..., axis], spreads[..., axis], shape[1 - axis]) for axis in (0, 1)
        )
        return (down * log_weights.softmax(dim=2)[..., None]).transpose(2, 3) @ across


def _bin_masses(centres: Tensor, spreads: Tensor, bins: int) -> Tensor:
    """A logistic distribution over equal bins of 0..1. What falls outside joins the end bins."""
    edges = _edges(bins, centres.device)
    return (edges - centres[..., None]).div_(spreads[..., None]).sigmoid_().diff(dim=-1)


@cache
def _edges(bins: int, device: torch.device) -> Tensor:
    return torch.tensor([-math.inf, *(n / bins for n in range(1, bins)), math.inf], device=device)
