"""Fitting a network to experience."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from kibitz.models.analyses.lookahead.experience import Experience
from kibitz.models.analyses.lookahead.network import SearchNetwork, forward

BATCH = 512
CLIP = 0.2
ENTROPY_BONUS = 0.01


class Learner:
    """An optimiser with a trainable copy of a network's weights."""

    def __init__(self, network: SearchNetwork, seed: int) -> None:
        self._weights = {
            name: torch.tensor(value, requires_grad=True) for name, value in network.weights.items()
        }
        self._optimiser = torch.optim.AdamW(self._weights.values(), fused=True)
        self._rng = torch.Generator().manual_seed(seed)

    @property
    def network(self) -> SearchNetwork:
        return SearchNetwork({name: w.detach().numpy().copy() for name, w in self._weights.items()})

    def imitate(self, experience: Experience, rate: float) -> None:
        """Train for one pass by cross-entropy to the policies: recorded moves or search visits."""
        policies = torch.from_numpy(experience.policies)
        for rows, logs, value_loss in self._batches(experience):
            self._descend(value_loss - (policies[rows] * logs).sum(dim=1).mean(), rate)

    def reinforce(self, experience: Experience, rate: float) -> None:
        """Train for one pass by policy gradient, with a value baseline and PPO's clipped ratio."""
        moves = torch.from_numpy(experience.moves)[:, None]
        logs_then = torch.from_numpy(experience.policies).gather(1, moves)[:, 0].log()
        gains = torch.from_numpy(experience.returns - experience.chances).float()
        gains = (gains - gains.mean()) / (gains.std() + 1e-6)
        for rows, logs, value_loss in self._batches(experience):
            ratio, gain = (logs.gather(1, moves[rows])[:, 0] - logs_then[rows]).exp(), gains[rows]
            gained = torch.minimum(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain).mean()
            entropy = -(logs.exp() * logs).sum(dim=1).mean()
            self._descend(value_loss - gained - ENTROPY_BONUS * entropy, rate)

    def _batches(self, experience: Experience) -> Iterator[tuple[Tensor, Tensor, Tensor | float]]:
        """Yield each batch's rows, log move probabilities and value loss (0 without returns)."""
        features, legal = torch.from_numpy(experience.features), torch.from_numpy(experience.legal)
        returns = torch.from_numpy(experience.returns).float()
        has_returns = not returns.isnan().any()
        for rows in torch.split(torch.randperm(len(experience), generator=self._rng), BATCH):
            logits, values = forward(self._weights, features[rows], legal[rows])
            loss = functional.binary_cross_entropy_with_logits
            yield (
                rows,
                logits.log_softmax(dim=1),
                loss(values, returns[rows]) if has_returns else 0.0,
            )

    def _descend(self, loss: Tensor, rate: float) -> None:
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        self._optimiser.step()
