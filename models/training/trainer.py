"""Training a policy, an epoch at a time."""

import copy
import math
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kibitz.core.geometry import Grid
from kibitz.core.media.state import BOARD_PX
from kibitz.models.devices import low_precision, prefers_bfloat16, use_threads
from kibitz.models.hand.reader import HandReader
from kibitz.models.policy.cell_scorer import CellScores, choice_losses
from kibitz.models.policy.line_scorer import LineScorer
from kibitz.models.policy.network import Network
from kibitz.models.policy.pointer import motion_of
from kibitz.models.policy.policy import Policy
from kibitz.models.policy.prior import bins_at
from kibitz.models.policy.samples import UNSURE, Batch, Mirror, Samples, draw_batch
from kibitz.models.policy.stem import PATCH, patches_of, seeded
from kibitz.models.suggestions.playable import Playability
from kibitz.models.suggestions.scene_filter import SceneFilter
from kibitz.models.training.calibration import Calibrated, Calibrator
from kibitz.models.training.epoch import Epoch
from kibitz.models.training.symmetry import find_mirrors, fit_prior

MIRROR_EPOCH = 4
"""After this one, the policy knows enough to be tried on reflections."""
BATCH_MOVES, BATCH_WAITS = 10, 6
LEARNING_RATE = 3e-3
PLACE_HEAD_BOOST, SCORER_BOOST = 6, 1.5
WEIGHT_DECAY, SCORER_WEIGHT_DECAY = 0.05, 0.2
SCORER_WEIGHT = 2.0
STRAY_SHARE = 0.02
"""This share of moves go to a usual place whatever the board, so that one odd label pulls on
nothing."""
MAX_LINE_SAMPLES, MAX_LINE_SCORES = 1600, 4e6
"""The line scorer is fitted on all its samples at once, each with a score for every move."""


def rate_share(done: float) -> float:
    """Return the share of the full learning rate: a quick rise, a plateau, then a fall to 0."""
    return min(20 * done + 0.02, 1, (1 - done) / 0.6)


def steps_an_epoch(move_count: int) -> int:
    return min(40 + move_count // 6, 800)


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All that a policy is trained from."""

    action_ids: tuple[str, ...]
    grid: Grid
    hand: HandReader
    playability: Playability
    training: Samples
    held_out: Samples | None


class _Boards(NamedTuple):
    """A batch's pictures as the network takes them."""

    patches: Tensor
    motion: Tensor


class Trainer:
    def __init__(
        self, data: TrainingData, device: torch.device, seed: int, mirrors: tuple[Mirror, ...] = ()
    ) -> None:
        self._data, self._device, self._seed = data, device, seed
        self.steps = steps_an_epoch(data.training.move_count)
        with seeded(seed):
            self.network = Network(len(data.action_ids), data.grid).to(device)
        self.optimiser = _optimiser(self.network)
        self.mirrors, self._noise = mirrors, torch.Generator(device)
        self._calibrator = Calibrator(data.training, data.held_out)
        judged = self._calibrator.samples
        held_out = judged if data.held_out else None
        self._scenes = SceneFilter.learn(data.training.thumbs(), judged.thumbs())
        self._prior = fit_prior(len(data.action_ids), data.grid, data.training, held_out)
        hands = torch.from_numpy(data.training.hands)
        self._hands, self._prior_logits = hands.to(device), self._prior.logits(hands).to(device)
        places = self._prior.usual_places.flatten(1)
        self._log_usual = (places * places.shape[1]).log().to(device)

    def run_epoch(
        self, number: int, of_round: range, progress: Callable[[float], None]
    ) -> tuple[Policy, Epoch]:
        """Train for one epoch, and return the calibrated policy and the epoch's figures.

        The learning rate rises and falls once over `of_round`, which `progress` follows.
        """
        rng = np.random.default_rng([self._seed, number])
        self._noise.manual_seed(int(rng.integers(1 << 62)))
        total = 0.0
        with closing(self._batches(rng)) as batches:
            for step, (batch, boards) in enumerate(batches):
                done = (of_round.index(number) + step / self.steps) / len(of_round)
                progress(done)
                for group in self.optimiser.param_groups:
                    group["lr"] = LEARNING_RATE * group["boost"] * rate_share(done)
                total += self._step(batch, boards)
        policy, held_out_loss, held_out_action = self.judge(self.network)
        if number == MIRROR_EPOCH and self._data.held_out:
            self.mirrors = find_mirrors(policy, self._calibrator.samples)
        return policy, Epoch(number, total / self.steps, held_out_loss, held_out_action)

    def judge(self, network: Network) -> Calibrated:
        data = self._data
        policy = Policy(
            data.action_ids,
            np.isin(np.arange(len(data.action_ids)), data.training.actions),
            data.grid,
            data.training.landscape,
            copy.deepcopy(network).to(self._device),
            self._prior,
            data.hand,
            self._scenes,
            data.playability,
        )
        return self._calibrator.calibrate(policy)

    def finished(self, policy: Policy) -> Policy:
        """Add the line scorer, which needs a trained network, and leave out what adds nothing."""
        lines = LineScorer(len(policy.action_ids), policy.grid)
        room = min(MAX_LINE_SAMPLES, int(MAX_LINE_SCORES / len(lines.bias) / lines.grid.cells))
        samples = self._data.training.thinned(room // 2, room // 2)
        if samples.is_move.any():
            lines.fit(samples, *policy.pieces_on(samples))
            policy = replace(policy, lines=lines)
        return self._calibrator.calibrate(policy, slim=True).policy

    def _batches(self, rng: np.random.Generator) -> Generator[tuple[Batch, _Boards], None, None]:
        """Yield an epoch's batches, each made on another core while the one before is learnt."""
        side = BOARD_PX // PATCH
        dtype = torch.bfloat16 if prefers_bfloat16(self._device) else torch.float32
        shape = BATCH_MOVES + BATCH_WAITS, side, side, 6 * PATCH**2
        # Used in turn, since allocating megabytes at every step takes a fifth of it.
        buffers = [torch.empty(shape, dtype=dtype) for _ in range(2)]

        def draw(step: int) -> tuple[Batch, _Boards]:
            batch = draw_batch(self._data.training, BATCH_MOVES, BATCH_WAITS, self.mirrors, rng)
            patches = buffers[step % 2][: len(batch.frames)].copy_(patches_of(batch.frames))
            patches.add_(torch.tensor(batch.tints, dtype=dtype).tile(2 * PATCH**2)[:, None, None])
            return batch, _Boards(patches, motion_of(batch.frames))

        with ThreadPoolExecutor(1, "batches", use_threads, (1,)) as worker:
            coming = worker.submit(draw, 0)
            for step in range(1, self.steps + 1):
                drawn, coming = coming.result(), worker.submit(draw, step)
                yield drawn

    def _step(self, batch: Batch, boards: _Boards) -> float:
        samples, device = self._data.training, self._device
        shift_xy, board_xy = (
            torch.tensor(array, dtype=torch.float32, device=device)
            for array in (batch.shift_xy, batch.board_xy)
        )
        actions = torch.tensor(samples.actions[batch.numbers], device=device)
        with low_precision(device):
            hands, prior = self._hands[batch.numbers], self._prior_logits[batch.numbers]
            maps = self.network.trunk(boards.patches.to(device))
            sources = self.network.point(maps, boards.motion.to(device), prior, shift_xy)
        scores = self.network.score(maps, hands, shift_xy, self._noise)

        played = actions[:BATCH_MOVES]
        by_source = sources.log_joint[torch.arange(BATCH_MOVES), :, played]
        source_xy, played_xy = sources.board_xy[:BATCH_MOVES], board_xy[:BATCH_MOVES]
        by_source = by_source + self._log_place(source_xy, played, played_xy)
        loss = functional.binary_cross_entropy_with_logits(sources.acting, (actions >= 0).float())
        loss = loss - by_source.logsumexp(dim=1).mean()
        loss = loss + SCORER_WEIGHT * self._scorer_loss(scores, actions, board_xy, batch)
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=device.type != "mps")
        self.optimiser.step()
        return float(loss.detach())

    def _scorer_loss(
        self, scores: CellScores, actions: Tensor, board_xy: Tensor, batch: Batch
    ) -> Tensor:
        contents = torch.tensor(batch.contents, dtype=torch.long, device=self._device).flatten()
        misread = functional.cross_entropy(
            scores.contents.flatten(0, 1), contents, ignore_index=UNSURE, reduction="none"
        )
        choices = choice_losses(scores.moves, actions, board_xy, self.network.scorer.grid)
        return choices.mean() + misread.mean()

    def _log_place(self, source_xy: Tensor, actions: Tensor, board_xy: Tensor) -> Tensor:
        """Return the log density of each move's place from each source, as `[moves, S]`.

        It is zero, and so has no gradient, for a move that has no place.
        """
        placed, board_xy = board_xy[:, :1].isfinite(), board_xy.nan_to_num()
        aimed = self.network.pointer.place_head.log_density(source_xy, actions, board_xy)
        usual = self._log_usual[actions, bins_at(board_xy, self._prior.shape), None]
        mixed = torch.logaddexp(aimed + math.log1p(-STRAY_SHARE), usual + math.log(STRAY_SHARE))
        return mixed * placed


def _optimiser(network: Network) -> torch.optim.AdamW:
    named = dict(network.named_parameters())
    places = [named.pop(name) for name in list(named) if ".place_head." in name]
    scorer = [named.pop(n) for n in list(named) if n.startswith("scorer.") and named[n].ndim == 2]
    groups = [
        {"params": [p for p in named.values() if p.ndim > 1], "boost": 1},
        {"params": [p for p in named.values() if p.ndim <= 1], "boost": 1, "weight_decay": 0},
        {"params": scorer, "boost": SCORER_BOOST, "weight_decay": SCORER_WEIGHT_DECAY},
        {"params": places, "boost": PLACE_HEAD_BOOST, "weight_decay": 0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
