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
from kibitz.core.geometry import Grid
from kibitz.models.devices import low_precision
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import Hands
from kibitz.models.policy import hand_features
from kibitz.models.policy.blend import BlendWeights, HeadOutputs, Part, Targets
from kibitz.models.policy.cell_scorer import NEVER_PLAYED
from kibitz.models.policy.colour_kinds import SIDE_PX, halved
from kibitz.models.policy.line_scorer import LineScorer
from kibitz.models.policy.network import Network
from kibitz.models.policy.pointer import motion_of
from kibitz.models.policy.prior import LinearPrior, bins_at
from kibitz.models.policy.samples import Samples
from kibitz.models.policy.stem import patches_of
from kibitz.models.policy.zones import zone_activity
from kibitz.models.suggestions.observer import BATCH, Observation, Observer
from kibitz.models.suggestions.places import Aims, Mixture
from kibitz.models.suggestions.playable import Playability
from kibitz.models.suggestions.prediction import Prediction
from kibitz.models.suggestions.scene_filter import SceneFilter


class _Readings(NamedTuple):
    """What the network and the prior make of B states, before they are blended."""

    outputs: HeadOutputs
    aims: Mixture | None
    taken: Bools


@dataclass(frozen=True, eq=False)
class Policy:
    """A trained network, with all else that it needs to turn observations into predictions.

    Nothing in it changes once it is made, so threads may share one.
    """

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
    lines: LineScorer | None = None
    """None until training has finished."""
    merged_into: tuple[int, ...] = ()
    """As `Prediction.merged` takes them. Empty unless an action has been merged away or removed."""

    def observer(self) -> Observer:
        return Observer(self.hand, self.scenes)

    def predict(self, seen: Observation) -> Prediction:
        return self._predict_batch([seen])[0]

    def predict_all(self, observations: Iterable[Observation]) -> Iterator[Prediction]:
        remaining = iter(observations)
        while batch := list(islice(remaining, BATCH)):
            yield from self._predict_batch(batch)

    def outputs_on(self, samples: Samples) -> tuple[HeadOutputs, Targets]:
        """Return the outputs, with the cells given each sample's true action, and the targets."""
        actions, parts = torch.tensor(samples.actions), []
        for rows, frames in samples.batches(BATCH):
            acting, logits, cells = self._read(frames, samples.hands[rows]).outputs
            parts.append((acting, logits, cells[torch.arange(len(frames)), actions[rows]]))
        board_xy = torch.tensor(samples.board_xy).nan_to_num()
        true_cells = bins_at(board_xy, (self.grid.rows, self.grid.columns))
        true_cells[~torch.tensor(samples.is_placed)] = -1
        targets = Targets(actions, true_cells, torch.tensor(samples.ticks).float())
        return HeadOutputs(*(torch.cat(part) for part in zip(*parts, strict=True))), targets

    @torch.no_grad()
    def pieces_on(self, samples: Samples) -> tuple[Pixels, Tensor]:
        """Return what the line scorer reads of each sample: its board, small, and its contents."""
        network, contents = self._frozen, []
        boards = np.empty((len(samples), SIDE_PX, SIDE_PX, 3), np.uint8)
        for rows, frames in samples.batches(BATCH):
            hands = torch.from_numpy(samples.hands[rows]).to(self._device)
            with low_precision(self._device):
                maps = network.trunk(patches_of(frames).to(self._device))
            scores = network.score(maps, hands)
            boards[rows] = halved(frames[:, 0])
            contents.append(scores.contents.softmax(dim=2).cpu())
        return boards, torch.cat(contents)

    @property
    def _device(self) -> torch.device:
        return self.network.pointer.centres.device

    @cached_property
    def _frozen(self) -> Network:
        return self.network.frozen()

    @cached_property
    def _has_card(self) -> Bools:
        return self.hand.cards.has_card(len(self.action_ids))

    @cached_property
    def _scored_cells(self) -> Tensor | slice:
        """The cell scorer's cell for each grid cell. They differ only on a very fine grid."""
        scored = self.network.scorer.grid
        cells = [scored.cell_at(self.grid.centre(cell)) for cell in range(self.grid.cells)]
        return slice(None) if scored == self.grid else torch.tensor(cells)

    @torch.no_grad()
    def _read(self, frames: Pixels, hands: Floats) -> _Readings:
        network, features = self._frozen, torch.from_numpy(hands)
        prior, device = self.prior.logits(features), self._device
        zones = np.stack([zone_activity(pair, self.landscape) for pair in frames])
        # A part that counts for nothing is not run, and the prior stands in for it.
        pointed = scored = lined = usual = (
            prior[:, 0],
            prior[:, 1:],
            self.prior.cells(torch.from_numpy(zones)),
        )
        aims, taken = None, np.zeros((len(frames), self.grid.cells), bool)
        maps, used = network.trunk(patches_of(frames).to(device)), self.weights.parts
        if Part.POINTER in used:
            sources = network.point(maps, motion_of(frames).to(device), prior.to(device))
            aims = Mixture(
                *(p.cpu().numpy() for p in network.pointer.place_head.likeliest(sources))
            )
            cells = torch.from_numpy(aims.masses((self.grid.rows, self.grid.columns))).flatten(2)
            pointed = sources.acting.cpu(), sources.log_joint.logsumexp(dim=1).cpu(), cells
        if Part.CELL_SCORER in used:
            moves, logits = (part.cpu() for part in network.score(maps, features.to(device)))
            scored, contents = self._heads(moves), logits.softmax(dim=2)
            taken = contents[:, self._scored_cells, NEVER_PLAYED].numpy() < 0.5
            if self.lines and Part.LINE_SCORER in used:
                lined = self._heads(self.lines(halved(frames[:, 0]), contents, features))
        parts = zip(pointed, scored, lined, usual, strict=True)
        return _Readings(HeadOutputs(*(torch.stack(each, dim=-1) for each in parts)), aims, taken)

    def _heads(self, moves: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Split `CellScores.moves` into whether to act, what to play, and where."""
        by_action = moves.logsumexp(dim=2)
        return by_action.logsumexp(dim=1), by_action, moves[..., self._scored_cells].softmax(dim=2)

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
        found = [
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
        return [each.merged(self.merged_into) for each in found] if self.merged_into else found
