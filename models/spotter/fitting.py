"""Training the spotter, with more and more attention to what it mistakes for a move."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch.nn import functional

from kibitz.models.policy.devices import prefers_bfloat16
from kibitz.models.policy.stem import seeded
from kibitz.models.policy.trainer import rate_share
from kibitz.models.spotter.examples import NO_ACTION, Example, augmented
from kibitz.models.spotter.network import STRIDE_PX, SpotterNetwork

STEPS = 1300
MOVES, DISGUISED, ASIDE, OTHERS, STRANGERS = 20, 6, 6, 32, 8
"""In a batch. The strangers are those of the others that are disguised."""
LEARNING_RATE = 4e-3


def fit_spotter(
    examples: Sequence[Example], action_count: int, progress: Callable[[float], None]
) -> SpotterNetwork:
    rng, cpu = np.random.default_rng(0), torch.device("cpu")
    with seeded(0):
        network = SpotterNetwork(action_count)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    moves = [each for each in examples if each.action != NO_ACTION]
    others = [each for each in examples if each.action == NO_ACTION] or moves
    actions = np.array([each.action for each in moves])
    balance = np.bincount(actions)[actions] ** -0.5
    weights = np.array([each.weight for each in others])
    mistaken = np.full(len(others), 0.3)
    placed = MOVES + DISGUISED

    for step in range(STEPS):
        progress(done := step / STEPS)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate_share(done)
        chances = weights * (mistaken + 0.01)
        picked = rng.choice(len(others), OTHERS, p=chances / chances.sum())
        batch = [
            moves[n]
            for n in rng.choice(len(moves), placed + ASIDE, p=balance / balance.sum()).tolist()
        ]
        batch += [others[n] for n in picked.tolist()]
        patches, offsets = zip(
            *(
                augmented(
                    each,
                    rng,
                    aside=placed <= n < placed + ASIDE,
                    disguise=MOVES <= n < placed or n >= len(batch) - STRANGERS,
                )
                for n, each in enumerate(batch)
            ),
            strict=True,
        )
        sides = torch.tensor([each.sides for each in batch])
        sides[placed : placed + ASIDE] *= 0
        kinds = torch.tensor([each.action for each in batch[:MOVES]] + [action_count] * DISGUISED)
        with torch.autocast("cpu", torch.bfloat16, enabled=prefers_bfloat16(cpu)):
            seen_sides, seen_kinds, seen_offsets = (
                each[..., 0, 0] for each in network(np.stack(patches))
            )

        known = sides.isfinite()
        loss = 3 * functional.binary_cross_entropy_with_logits(seen_sides[known], sides[known])
        loss = loss + functional.cross_entropy(seen_kinds[:placed], kinds)
        true_offsets = torch.tensor(np.array(offsets[:placed]) / STRIDE_PX).float()
        loss = loss + functional.smooth_l1_loss(seen_offsets[:placed], true_offsets, beta=0.2)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        alarm = (seen_sides.detach().sigmoid() * known).amax(dim=1)[-OTHERS:].numpy()
        plain = picked[:-STRANGERS]
        mistaken[plain] = np.maximum(alarm[:-STRANGERS], 0.6 * mistaken[plain])
    return network.eval().requires_grad_(False)
