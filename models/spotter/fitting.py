"""Training a `Locator`, with more and more attention to what it mistakes for a move."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kibitz.core.arrays import Floats
from kibitz.models.policy.stem import seeded
from kibitz.models.spotter.changes import CHANNELS, COLOUR_CHANNELS, SIDE_PX, SIZES
from kibitz.models.spotter.examples import Example
from kibitz.models.spotter.network import PLACES, STRIDE_PX, Locator, input_of

MOVES, OTHERS = 7, 6
"""How many moves, and other examples, are in a batch."""
LEARNING_RATE = 6e-3
SPREAD = 0.7
"""The spread of a target's blob, in places."""
GAIN, CHANNEL_GAIN = 0.3, 0.2
BUSIER_SHARE = 0.5
"""This share of the examples get another's changes laid over them."""
COLOURLESS_SHARE = 0.35
"""The colour of a change hangs on the arena's, and the next arena may be another."""
MOVE_RADIUS_PX = 18


def new_locator(seed: int = 0) -> Locator:
    with seeded(seed):
        return Locator()


@torch.enable_grad()
def fit_locator(
    locator: Locator,
    moves: Sequence[Example],
    others: Sequence[Example],
    steps: int,
    progress: Callable[[float], None],
) -> None:
    """Train a locator in place on examples of `moves` and of `others`.

    With no `others`, it learns only where a move is, given that there is one.
    """
    rng, mistaken = np.random.default_rng(len(moves) + steps), np.ones(len(others))
    optimiser = torch.optim.AdamW(locator.train().parameters(), weight_decay=0.1, fused=True)
    for step in range(steps):
        progress(step / steps)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(
            0.1 + step / 10, 1, 2 - 2 * step / steps
        )
        chances = (mistaken + 0.03) / (mistaken + 0.03).sum()
        picked = rng.choice(len(others), OTHERS, p=chances) if others else np.zeros(0, int)
        batch = [moves[n] for n in rng.integers(len(moves), size=MOVES).tolist()]
        batch += [others[n] for n in picked.tolist()]
        inputs, places = zip(
            *(_augmented(each, others or moves, rng) for each in batch), strict=True
        )
        logits, is_known = locator(torch.stack(inputs)), np.array([e.is_known for e in batch])
        targets = _targets(torch.tensor(np.array(places), dtype=torch.float32))
        logs = functional.pad(logits.flatten(2), (0, 1), value=0 if others else -1e4).log_softmax(2)
        is_scored = torch.from_numpy(is_known) & (bool(others) | (targets[..., -1] == 0))
        optimiser.zero_grad()
        torch.autograd.backward(-(targets * logs).sum(dim=2)[is_scored].mean())
        optimiser.step()
        alarms = ((1 - logs[..., -1].detach().exp()).numpy() * is_known).max(axis=1)[MOVES:]
        mistaken[picked] = np.maximum(alarms, mistaken[picked] / 2)
    locator.eval()


def _targets(places: Tensor) -> Tensor:
    """Return the targets for `[B, sides, 2]` places: a blob on each, or all on "no move".

    "No move" comes last.
    """
    distances = (torch.arange(PLACES) + 0.5 - PLACES * places.nan_to_num()[..., None]).square()
    blobs = -(distances[..., 1, :, None] + distances[..., 0, None, :]) / (2 * SPREAD**2)
    is_move = places[..., :1].isfinite()
    return torch.cat([blobs.flatten(2).softmax(dim=2) * is_move, ~is_move], dim=2)


def _augmented(
    example: Example, pool: Sequence[Example], rng: np.random.Generator
) -> tuple[Tensor, Floats]:
    changes, places = example.changes, example.places
    if rng.random() < 0.5:
        changes, places = changes[:, ::-1], places * (-1, 1) + (1, 0)
    shift_px = rng.integers(-STRIDE_PX // 2, STRIDE_PX // 2, 2)
    inputs = input_of(np.roll(changes, shift_px[::-1], axis=(0, 1)))
    if rng.random() < BUSIER_SHARE:
        other = pool[int(rng.integers(len(pool)))]
        clutter, reach = input_of(other.changes), MOVE_RADIUS_PX
        for x, y in (other.places[np.isfinite(other.places[:, 0])] * SIDE_PX).astype(int).tolist():
            clutter[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach] = 0
        clutter = clutter.roll(rng.integers(SIDE_PX, size=2).tolist(), dims=(0, 1))
        # The larger of two sizes, and the sum of two colours.
        inputs += clutter - torch.minimum(inputs, clutter) * (torch.arange(CHANNELS) < SIZES)
    gains = np.exp(rng.normal(0, GAIN) + rng.normal(0, CHANNEL_GAIN, CHANNELS))
    gains[COLOUR_CHANNELS] *= rng.random() > COLOURLESS_SHARE
    return inputs.mul_(torch.from_numpy(gains).float()), places + shift_px / SIDE_PX
