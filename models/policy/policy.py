"""A trained policy: states in, predictions out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.state import State
from kibitz.core.project.geometry import Grid
from kibitz.models.hand.reader import HandReader, HandReadings
from kibitz.models.policy.familiarity import Familiarity
from kibitz.models.policy.habit import Habit, bins_at
from kibitz.models.policy.network import Network
from kibitz.models.policy.prediction import Prediction
from kibitz.models.policy.samples import Samples
from kibitz.models.policy.trust import Opinions, Trust, Truth
from kibitz.models.policy.zones import zone_activity

BATCH = 8


@dataclass(frozen=True, eq=False)
class Policy:
    """Nothing in it changes once it is made, so threads may share one."""

    action_ids: tuple[str, ...]
    grid: Grid
    landscape: bool
    network: Network
    habit: Habit
    hand: HandReader
    familiarity: Familiarity
    trust: Trust = field(default_factory=Trust)

    def predict(self, state: State) -> Prediction:
        return self._predict_batch([state])[0]

    def predict_all(self, states: Iterable[State]) -> Iterator[Prediction]:
        remaining = iter(states)
        while batch := list(islice(remaining, BATCH)):
            yield from self._predict_batch(batch)

    def opinions_on(self, samples: Samples) -> tuple[Opinions, Truth]:
        """With `places` as the densities at each sample's true action and place."""
        parts = []
        board_xy = torch.tensor(samples.board_xy).nan_to_num()
        actions, bins = torch.tensor(samples.actions), bins_at(board_xy, self.habit.shape)
        for start in range(0, len(samples), BATCH):
            rows = slice(start, start + BATCH)
            frames = np.stack([load() for load in samples.loaders[rows]])
            acting, logits, *heatmaps = self._opinions(frames, samples.hands[rows])
            picked = torch.arange(len(frames)), actions[rows], bins[rows]
            masses = torch.stack([maps.flatten(2)[picked] for maps in heatmaps], dim=1)
            parts.append((acting, logits, masses * heatmaps[0][0, 0].numel()))
        acting, logits, places = (torch.cat(part) for part in zip(*parts, strict=True))
        places[~torch.tensor(samples.is_placed)] = 1
        truth = Truth(torch.tensor(samples.is_move), actions, torch.tensor(samples.ticks).float())
        return Opinions(acting, logits, places), truth

    @cached_property
    def _frozen(self) -> Network:
        return self.network.frozen()

    @torch.no_grad()
    def _opinions(self, frames: Pixels, hands: Floats) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits of acting and of actions as in `Opinions`; the network's heatmaps; the habit's."""
        habit = self.habit.logits(torch.from_numpy(hands))
        sources = self._frozen(frames, habit.to(self._frozen.centres.device))
        zones = np.stack([zone_activity(pair, self.landscape) for pair in frames])
        learnt = torch.cat([sources.acting[:, None], sources.log_joint.logsumexp(dim=1)], dim=1)
        logits = torch.stack([learnt.cpu() - habit, habit], dim=2)
        return (
            logits[:, 0],
            logits[:, 1:],
            self._frozen.place_head.heatmaps(sources, self.habit.shape).cpu(),
            self.habit.heatmaps(torch.from_numpy(zones)),
        )

    def _predict_batch(self, states: Sequence[State]) -> list[Prediction]:
        frames = np.array([(state.now.board, state.past.board) for state in states])
        slots = _stack([state.now.slots for state in states])
        hands = self.hand.read(len(states), slots, _stack([state.now.gauge for state in states]))
        with torch.inference_mode():
            acting, actions, learnt, usual = self._opinions(frames, self.hand.features(hands))
            acting, actions = self.trust.blend(Opinions(acting, actions, learnt))
            heatmaps = torch.lerp(usual, learnt, self.trust.network_share).numpy()
            chances, choices = acting.sigmoid().tolist(), actions.softmax(dim=1).numpy()
        return [
            Prediction(
                state.t,
                self.action_ids,
                self.grid,
                chances[n],
                choices[n],
                heatmaps[n],
                HandReadings(hands.actions[n], hands.playable[n], hands.levels[n]),
            )
            for n, state in enumerate(states)
        ]


def _stack(pictures: list[Pixels | None]) -> Pixels | None:
    return None if pictures[0] is None else np.array(pictures)
