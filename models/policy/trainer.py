"""Training a policy, an epoch at a time."""

import copy
import math
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kibitz.core.project.geometry import Grid
from kibitz.models.hand.reader import HandReader
from kibitz.models.policy.devices import prefers_bfloat16
from kibitz.models.policy.epoch import Epoch
from kibitz.models.policy.familiarity import Familiarity
from kibitz.models.policy.habit import bins_at
from kibitz.models.policy.network import Network, seeded
from kibitz.models.policy.policy import Policy
from kibitz.models.policy.samples import Batch, Mirror, Samples, draw_batch
from kibitz.models.policy.symmetry import find_mirrors, fit_habit
from kibitz.models.policy.trust import DEFAULTS, Trust, means

MIRROR_EPOCH = 4
"""After this one, the policy knows enough to be tried on reflections."""
BATCH_MOVES, BATCH_WAITS = 11, 5
LEARNING_RATE = 3e-3
PLACE_HEAD_BOOST = 6
WEIGHT_DECAY = 0.05
STRAY_SHARE = 0.02
"""Of moves go to a usual place whatever the board, so that one odd label pulls on nothing."""
MAX_JUDGED_SAMPLES = 1500


def rate_share(done: float) -> float:
    """Of the full learning rate: a quick rise, a plateau, then a fall to nothing."""
    return min(20 * done + 0.02, 1, (1 - done) / 0.6)


def steps_an_epoch(move_count: int) -> int:
    return min(50 + move_count // 4, 800)


@dataclass(frozen=True, eq=False)
class Lessons:
    """All that a policy is trained from."""

    action_ids: tuple[str, ...]
    grid: Grid
    hand: HandReader
    training: Samples
    held_out: Samples | None


class Trainer:
    def __init__(
        self, lessons: Lessons, device: torch.device, seed: int, mirrors: tuple[Mirror, ...] = ()
    ) -> None:
        self._lessons, self._device, self._seed = lessons, device, seed
        self.steps = steps_an_epoch(lessons.training.move_count)
        with seeded(seed):
            self.network = Network(len(lessons.action_ids)).to(device)
        self.optimiser = _optimiser(self.network)
        self.mirrors = mirrors
        judged = lessons.held_out or lessons.training
        share = MAX_JUDGED_SAMPLES / len(judged)
        self._judged = judged.subset(np.random.default_rng(0).random(len(judged)) < share)
        held_out = self._judged if lessons.held_out else None
        self._familiarity = Familiarity.learn(lessons.training.outlines(), self._judged.outlines())
        self._habit = fit_habit(len(lessons.action_ids), lessons.grid, lessons.training, held_out)
        self._habit_logits = self._habit.logits(torch.from_numpy(lessons.training.hands)).to(device)
        places = self._habit.usual_places.flatten(1)
        self._log_usual = (places * places.shape[1]).log().to(device)

    def run_epoch(
        self, number: int, of_round: range, progress: Callable[[float], None]
    ) -> tuple[Policy, Epoch]:
        """The learning rate rises and falls once over `of_round`, which `progress` follows."""
        rng = np.random.default_rng([self._seed, number])
        total = 0.0
        with closing(self._batches(rng)) as batches:
            for step, batch in enumerate(batches):
                done = (of_round.index(number) + step / self.steps) / len(of_round)
                progress(done)
                for group in self.optimiser.param_groups:
                    group["lr"] = LEARNING_RATE * group["boost"] * rate_share(done)
                total += self._step(batch)
        policy, held_out_loss, held_out_action = self.judge(self.network)
        if number == MIRROR_EPOCH and self._lessons.held_out:
            self.mirrors = find_mirrors(policy, self._judged)
        return policy, Epoch(number, total / self.steps, held_out_loss, held_out_action)

    def judge(self, network: Network) -> tuple[Policy, float | None, float | None]:
        """A calibrated policy, and its loss and action accuracy if there is held-out play."""
        lessons = self._lessons
        policy = Policy(
            lessons.action_ids,
            lessons.grid,
            lessons.training.landscape,
            copy.deepcopy(network).to(self._device),
            self._habit,
            lessons.hand,
            self._familiarity,
        )
        opinions, truth = policy.opinions_on(self._judged)
        trust = Trust.fit(opinions, truth, self._judged.move_count)
        if not lessons.held_out:
            # Training samples flatter the network: they may set the rate of acting, and no more.
            return replace(policy, trust=Trust(trust.weights[:3] + DEFAULTS[3:])), None, None
        loss = float(sum(means(trust.losses(opinions, truth), truth)))
        right = trust.blend(opinions)[1].argmax(dim=1) == truth.actions
        return replace(policy, trust=trust), loss, float(right[truth.is_move].float().mean())

    def _batches(self, rng: np.random.Generator) -> Generator[Batch, None, None]:
        """Each is read and augmented on another core while the one before is learnt."""
        draw = partial(
            draw_batch, self._lessons.training, BATCH_MOVES, BATCH_WAITS, self.mirrors, rng
        )
        with ThreadPoolExecutor(1, "batches") as worker:
            coming = worker.submit(draw)
            for _ in range(self.steps):
                batch, coming = coming.result(), worker.submit(draw)
                yield batch

    def _step(self, batch: Batch) -> float:
        samples, device = self._lessons.training, self._device
        shift_xy, board_xy = (
            torch.tensor(array, dtype=torch.float32, device=device)
            for array in (batch.shift_xy, batch.board_xy[:BATCH_MOVES])
        )
        actions = torch.tensor(samples.actions[batch.numbers], device=device)
        with torch.autocast(device.type, torch.bfloat16, enabled=prefers_bfloat16(device)):
            sources = self.network(batch.frames, self._habit_logits[batch.numbers], shift_xy)

        played = actions[:BATCH_MOVES]
        by_source = sources.log_joint[torch.arange(BATCH_MOVES), :, played]
        by_source = by_source + self._log_place(sources.board_xy[:BATCH_MOVES], played, board_xy)
        loss = functional.binary_cross_entropy_with_logits(sources.acting, (actions >= 0).float())
        loss = loss - by_source.logsumexp(dim=1).mean()
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=device.type != "mps")
        self.optimiser.step()
        return float(loss.detach())

    def _log_place(self, source_xy: Tensor, actions: Tensor, board_xy: Tensor) -> Tensor:
        """`[moves, S]`; zero, and so no gradient, for a move that has no place."""
        placed, board_xy = board_xy[:, :1].isfinite(), board_xy.nan_to_num()
        aimed = self.network.place_head.log_density(source_xy, actions, board_xy)
        usual = self._log_usual[actions, bins_at(board_xy, self._habit.shape), None]
        mixed = torch.logaddexp(aimed + math.log1p(-STRAY_SHARE), usual + math.log(STRAY_SHARE))
        return mixed * placed


def _optimiser(network: Network) -> torch.optim.AdamW:
    named = dict(network.named_parameters())
    places = [named.pop(name) for name in list(named) if name.startswith("place_head.")]
    groups = [
        {"params": [p for p in named.values() if p.ndim > 1], "boost": 1},
        {"params": [p for p in named.values() if p.ndim <= 1], "boost": 1, "weight_decay": 0},
        {"params": places, "boost": PLACE_HEAD_BOOST, "weight_decay": 0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
