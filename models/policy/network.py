"""The network: one trunk over the 9-channel state, read in two ways.

The pointer suits a move that answers something, and the cell scorer one that depends on the whole
position. Each gives both heads, what and where; `blend` weighs them by held-out play.
"""

import copy
from collections.abc import Mapping
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from kibitz.core.geometry import Grid
from kibitz.models.policy.cell_scorer import CellScorer, CellScores, averaged_to
from kibitz.models.policy.pointer import Pointer, Sources
from kibitz.models.policy.stem import Stem, block, normed

WIDTHS = (16, 32, 48)
BY_ACTION = (
    "pointer.action_head.",
    "pointer.place_head.own",
    "scorer.actions.",
    "scorer.row_bias",
    "scorer.column_bias",
)
"""The weights that have a row for each action."""


class Maps(NamedTuple):
    """The trunk's features of B states, each `[B, C, side, side]`."""

    detail: Tensor
    coarse: Tensor
    identities: Tensor


class Network(nn.Module):
    def __init__(self, action_count: int, grid: Grid) -> None:
        super().__init__()
        fine, middle, width = WIDTHS
        self.detail = nn.Sequential(normed(Stem(fine)), block(fine, middle, 3, stride=2))
        self.coarse = block(middle, width, 3, stride=2)
        self.near = block(width, width, 3)
        # What a thing is must not hang on where exactly it stands. Without this max-pooled path,
        # finding the source soaks up the features, and actions are learnt ten times more slowly.
        self.identity = nn.Sequential(block(middle, width, 1), nn.MaxPool2d(4, 2, 1))
        self.pointer = Pointer(width, action_count)
        self.scorer = CellScorer(middle + 2 * width, action_count, grid)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def trunk(self, patches: Tensor) -> Maps:
        """Return the feature maps of B states, from their `patches_of`."""
        detail = self.detail(patches)
        return Maps(detail, self.coarse(detail), self.identity(detail))

    def point(
        self, maps: Maps, motion: Tensor, prior: Tensor, shift_xy: Tensor | None = None
    ) -> Sources:
        """Return the pointer's sources for B states.

        `prior` is `[B, 1 + actions]`: logits of acting and of each action from the hand alone. The
        board adjusts those. `shift_xy` says how far augmentation moved each picture.
        """
        parts = maps.coarse + self.near(maps.coarse), maps.identities
        surroundings, identities = (each.flatten(2).transpose(1, 2) for each in parts)
        return self.pointer.forward(motion, surroundings, identities, prior, shift_xy)

    def score(
        self,
        maps: Maps,
        hands: Tensor,
        shift_xy: Tensor | None = None,
        noise: torch.Generator | None = None,
    ) -> CellScores:
        """Return the cell scorer's logits for B states.

        `hands` is `hand_features.features`. In training, `noise` drives dropout.
        """
        parts = maps.detail, torch.cat([maps.coarse, maps.identities], dim=1)
        cells = torch.cat([averaged_to(self.scorer.grid, each, shift_xy) for each in parts], dim=3)
        return self.scorer.forward(cells.float(), hands, noise)

    def adopt(self, weights: dict[str, Tensor], rows: Mapping[int, int]) -> None:
        """Load weights made for other actions or another grid. `rows` maps our actions to theirs.

        What cannot be carried over starts afresh.
        """
        own = self.state_dict()
        same_actions = all(ours == theirs for ours, theirs in rows.items())
        for name, value in weights.items():
            if name.startswith(BY_ACTION):
                if own[name].shape[1:] == value.shape[1:]:
                    own[name][list(rows)] = value[list(rows.values())].to(own[name].device)
            elif own[name].shape == value.shape and (
                same_actions
                or not name.startswith(("scorer.hand.", "scorer.contents.", "scorer.pieces."))
            ):
                own[name].copy_(value)

    def frozen(self) -> "Network":
        """Return a copy for inference, with each batch norm folded into its convolution."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        for each in network.modules():
            if isinstance(each, nn.Sequential) and isinstance(each[0], nn.Conv2d):
                each[0] = fuse_conv_bn_eval(each[0], cast(nn.BatchNorm2d, each[1]))
                del each[1]
        cast(Stem, network.get_submodule("detail.0.0")).freeze()
        return network
