"""The part of the network for moves that answer something on the board.

It points at a *source* s among 16 × 16 places, and both heads read there:

    p(action, place | a move) = Σ_s p(s) · p(action | s, hand) · p(place | action, s)

A place is a logistic distribution round an affine function of the source, one for each action:
"a third of the board ahead of it", "at the bridge of its lane", or "always in the middle".
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.core.arrays import Pixels

SIDE = 16
ROUGHNESS = 2.5
MIN_SPREAD = 0.004
KEPT_SOURCES = 16
CHANNEL_MEAN = np.full((3, 1), 1 / 3, np.float32)


class Sources(NamedTuple):
    """What the pointer makes of B states, at each of S sources."""

    acting: Tensor
    """`[B]`: the logit of moving at all."""
    log_joint: Tensor
    """`[B, S, actions]`: log p(source, action | a move)."""
    board_xy: Tensor
    """`[B, S, 2]`"""


class Pointer(nn.Module):
    """The head that finds what on the board a move answers, and predicts the move from there."""

    centres: Tensor

    def __init__(self, width: int, action_count: int) -> None:
        super().__init__()
        self.position = nn.Linear(8, width, bias=False)
        self.context = nn.Linear(width, width)
        self.mix = nn.Linear(width, width)
        self.pull = nn.Linear(width, 3)
        self.motion_gain = nn.Parameter(torch.tensor(2.0))
        self.action_head = nn.Linear(2 * width, action_count)
        self.acting_head = nn.Linear(width, 1)
        self.place_head = PlaceHead(action_count)
        for quiet in (self.position, self.context, self.pull):
            nn.init.zeros_(quiet.weight)
        nn.init.zeros_(self.action_head.weight[:, :width])
        steps = (torch.arange(SIDE) + 0.5) / SIDE
        centres = torch.cartesian_prod(steps, steps).flip(1)
        self.register_buffer("centres", centres, persistent=False)
        self.register_buffer("waves", _waves(centres[None]), persistent=False)

    def forward(
        self,
        motion: Tensor,
        surroundings: Tensor,
        identities: Tensor,
        prior: Tensor,
        shift_xy: Tensor | None,
    ) -> Sources:
        """Return the logit of acting, and each source's position and probability with each action.

        Both kinds of feature are `[B, S, width]`; `Network.point` explains the rest.
        """
        centres, waves = self.centres[None], self.waves
        if shift_xy is not None:
            centres = self.centres - shift_xy[:, None]
            # Training tells each place only roughly (off by another sample's shift), so that a cue
            # which was always seen at one spot still counts a little further on.
            waves = _waves(centres + ROUGHNESS * shift_xy.roll(1, 0)[:, None])
        summary = functional.max_pool2d(
            surroundings.view(len(prior), SIDE, SIDE, -1).permute(0, 3, 1, 2), SIDE
        ).flatten(1)
        features = self.mix(surroundings) + self.position(waves) + self.context(summary)[:, None]
        features = functional.relu(features)
        pull, offset = self.pull(features).float().split([1, 2], dim=2)
        # Starting from what moves, the pointer finds the source at once; from nothing, often never.
        pull = pull + self.motion_gain * motion
        actions = self.action_head(torch.cat([features, identities], dim=2)).float()
        total = pull.logsumexp(dim=1)
        acting = total - math.log(SIDE**2) + 0.1 * self.acting_head(summary).float()
        return Sources(
            acting[:, 0] + prior[:, 0],
            pull - total[:, None] + (actions + prior[:, None, 1:]).log_softmax(dim=2),
            centres + offset.tanh() / SIDE,
        )


def _waves(board_xy: Tensor) -> Tensor:
    angles = torch.cat([board_xy, 2 * board_xy], dim=2) * math.pi
    return torch.cat([angles.sin(), angles.cos()], dim=2)


def motion_of(frames: Pixels) -> Tensor:
    """Return the log of the mean size of now minus past round each source, as `[B, S, 1]`."""
    sizes = np.empty((len(frames), SIDE, SIDE, 3), np.float32)
    for size, (now, past) in zip(sizes, frames, strict=True):
        change = cv2.absdiff(now, past)
        while len(change) > SIDE:
            change = cv2.resize(change, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        size[:] = change
    return torch.from_numpy(np.log1p(sizes.reshape(len(frames), -1, 3) @ CHANNEL_MEAN) - 1)


class PlaceHead(nn.Module):
    """The head that says where each action goes, given its source."""

    def __init__(self, action_count: int) -> None:
        super().__init__()
        self.shared = nn.Parameter(torch.zeros(3, 2))
        self.own = nn.Parameter(torch.zeros(action_count, 3, 2))
        self.log_spread = nn.Parameter(torch.full((2,), math.log(0.1)))
        self.own_log_spread = nn.Parameter(torch.zeros(action_count, 2))

    def aim(self, source_xy: Tensor, actions: Tensor | slice) -> tuple[Tensor, Tensor]:
        """Return the centres and spreads of the places that actions go to from their sources.

        For `[..., S, 2]` sources and `[...]` actions, the centres are `[..., S, 2]`.
        """
        affine = (self.shared + self.own[actions]) * 0.3
        centres = source_xy + (source_xy - 0.5) @ affine[..., :2, :] + affine[..., 2:, :]
        spreads = (self.log_spread + self.own_log_spread[actions]).exp() + MIN_SPREAD
        return centres, spreads[..., None, :]

    def log_density(self, source_xy: Tensor, actions: Tensor, board_xy: Tensor) -> Tensor:
        """Return the `[B, S]` log density of each sample's place, given its action and a source."""
        centres, spreads = self.aim(source_xy, actions)
        z = (board_xy[:, None] - centres) / spreads
        return (-z - 2 * functional.softplus(-z) - spreads.log()).sum(dim=2)

    def likeliest(self, sources: Sources) -> tuple[Tensor, Tensor, Tensor]:
        """Return the weights, centres and spreads of `Aims`, for B states."""
        log_weights, chosen = sources.log_joint.transpose(1, 2).topk(KEPT_SOURCES, dim=2)
        picks = chosen.flatten(1)[..., None].expand(-1, -1, 2)
        source_xy = sources.board_xy.gather(1, picks).view(*chosen.shape, 2)
        centres, spreads = self.aim(source_xy, slice(None))
        return log_weights.softmax(dim=2), centres, spreads
