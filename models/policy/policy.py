"""A trained policy: observations in, predictions out."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kibitz.core.arrays import Bools, Floats, Pixels
from kibitz.core.media.state import State
from kibitz.core.project.geometry import Grid
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import Hands
from kibitz.models.policy import hand_features
from kibitz.models.policy.blend import BlendWeights, HeadOutputs, Targets
from kibitz.models.policy.cell_scorer import NEVER_PLAYED
from kibitz.models.policy.network import Network
from kibitz.models.policy.observer import BATCH, Observation, Observer
from kibitz.models.policy.places import Aims, Mixture
from kibitz.models.policy.playable import Playability
from kibitz.models.policy.pointer import motion_of
from kibitz.models.policy.prediction import Prediction
from kibitz.models.policy.prior import LinearPrior, bins_at
from kibitz.models.policy.samples import Samples
from kibitz.models.policy.scene_filter import SceneFilter
from kibitz.models.policy.stem import patches_of
from kibitz.models.policy.zones import zone_activity


class _Readings(NamedTuple):
    """What the network and the prior make of B states, before they are blended."""

    outputs: HeadOutputs
    aims: Mixture | None
    taken: Bools


@dataclass(frozen=True, eq=False)
class Policy:
    """Nothing in it changes once it is made, so threads may share one."""

    action_ids: tuple[str, ...]
    trained: Bools
    """Which actions had a training label. No other is ever suggested."""
    grid: Grid
    landscape: bool
    network: Network
    prior: LinearPrior
    hand: HandReader
    scenes: SceneFilter
    playability: Playability
    weights: BlendWeights = field(default_factory=BlendWeights)

    def observer(self) -> Observer:
        return Observer(self.hand, self.scenes)

    def predict(self, seen: Observation | State) -> Prediction:
        """A bare state is observed by itself, with no memory of the hand."""
        observation = self.observer().observe(seen) if isinstance(seen, State) else seen
        return self._predict_batch([observation])[0]

    def predict_all(self, observations: Iterable[Observation]) -> Iterator[Prediction]:
        remaining = iter(observations)
        while batch := list(islice(remaining, BATCH)):
            yield from self._predict_batch(batch)

    def outputs_on(self, samples: Samples) -> tuple[HeadOutputs, Targets]:
        """Return the outputs with the cells given each sample's true action, and the truth."""
        actions, parts = torch.tensor(samples.actions), []
        for start in range(0, len(samples), BATCH):
            rows = slice(start, start + BATCH)
            frames = np.stack([load() for load in samples.loaders[rows]])
            acting, logits, cells = self._read(frames, samples.hands[rows]).outputs
            parts.append((acting, logits, cells[torch.arange(len(frames)), actions[rows]]))
        board_xy = torch.tensor(samples.board_xy).nan_to_num()
        true_cells = bins_at(board_xy, (self.grid.rows, self.grid.columns))
        true_cells[~torch.tensor(samples.is_placed)] = -1
        targets = Targets(actions, true_cells, torch.tensor(samples.ticks).float())
        return HeadOutputs(*(torch.cat(part) for part in zip(*parts, strict=True))), targets

    @cached_property
    def _frozen(self) -> Network:
        return self.network.frozen()

    @cached_property
    def _has_card(self) -> Bools:
        return self.hand.cards.has_card(len(self.action_ids))

    @cached_property
    def _scored_cells(self) -> Tensor | slice:
        """For each cell, the cell scorer's. They differ only on a very fine grid."""
        scored = self.network.scorer.grid
        cells = [scored.cell_at(self.grid.centre(cell)) for cell in range(self.grid.cells)]
        return slice(None) if scored == self.grid else torch.tensor(cells)

    @torch.no_grad()
    def _read(self, frames: Pixels, hands: Floats) -> _Readings:
        network, features = self._frozen, torch.from_numpy(hands)
        prior, device = self.prior.logits(features), network.pointer.centres.device
        zones = np.stack([zone_activity(pair, self.landscape) for pair in frames])
        # A part that counts for nothing is not run, and the prior stands in for it.
        pointed = scored = usual = (
            prior[:, 0],
            prior[:, 1:],
            self.prior.cells(torch.from_numpy(zones)),
        )
        aims, taken = None, np.zeros((len(frames), self.grid.cells), bool)
        maps, (points, scores) = network.trunk(patches_of(frames).to(device)), self.weights.uses
        if points:
            sources = network.point(maps, motion_of(frames).to(device), prior.to(device))
            aims = Mixture(
                *(p.cpu().numpy() for p in network.pointer.place_head.likeliest(sources))
            )
            cells = torch.from_numpy(aims.masses((self.grid.rows, self.grid.columns))).flatten(2)
            pointed = sources.acting.cpu(), sources.log_joint.logsumexp(dim=1).cpu(), cells
        if scores:
            moves, contents = (part.cpu() for part in network.score(maps, features.to(device)))
            by_action, cells = moves.logsumexp(dim=2), moves[..., self._scored_cells].softmax(dim=2)
            scored = by_action.logsumexp(dim=1), by_action, cells
            taken = contents.softmax(dim=2)[:, self._scored_cells, NEVER_PLAYED].numpy() < 0.5
        parts = (torch.stack(each, dim=-1) for each in zip(pointed, scored, usual, strict=True))
        return _Readings(HeadOutputs(*parts), aims, taken)

    def _predict_batch(self, seen: Sequence[Observation]) -> list[Prediction]:
        frames = np.array([(each.state.now.board, each.state.past.board) for each in seen])
        hands = seen[0].hand if len(seen) == 1 else Hands.joined([each.hand for each in seen])
        with torch.inference_mode():
            read = self._read(frames, hand_features.features(hands, self._has_card))
            acting, actions, cells = self.weights.blend(read.outputs)
            chances, places = acting.sigmoid().tolist(), cells.softmax(dim=2).numpy()
            choices = (actions.softmax(dim=1).numpy() + 1e-20) * self.trained
        choices /= choices.sum(axis=1, keepdims=True)
        usual, offsets = self.prior.usual_places.numpy(), self.prior.offsets.numpy()
        ready_in_s, levels = self.playability.ready_in_s(hands), hands.levels.tolist()
        return [
            Prediction(
                each.t,
                self.action_ids,
                self.grid,
                chances[n],
                choices[n],
                places[n],
                Aims(
                    read.aims and read.aims.of_state(n), usual, self.weights.pointer_share, offsets
                ),
                hands[n],
                ready_in_s[n],
                self.playability.open_cells(read.taken[n]),
                each.familiar,
                levels[n] if self.playability.gauge_per_s and math.isfinite(levels[n]) else None,
            )
            for n, each in enumerate(seen)
        ]
