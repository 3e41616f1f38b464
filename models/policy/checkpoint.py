"""A policy as named tensors, and back. Stored as safetensors, which cannot run code."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from kibitz.core.arrays import Bools
from kibitz.core.geometry import Grid
from kibitz.models.hand.reader import HandReader
from kibitz.models.policy.blend import BlendWeights
from kibitz.models.policy.line_scorer import LineScorer
from kibitz.models.policy.network import Network
from kibitz.models.policy.policy import Policy
from kibitz.models.policy.prior import LinearPrior
from kibitz.models.suggestions.playable import Playability
from kibitz.models.suggestions.scene_filter import SceneFilter

Tensors = dict[str, Tensor]


def policy_tensors(policy: Policy) -> Tensors:
    return {
        **prefixed("network", policy.network.state_dict()),
        **prefixed("prior", policy.prior.state_dict()),
        **prefixed("lines", policy.lines.state_dict() if policy.lines else {}),
        **prefixed("hand", policy.hand.arrays()),
        **prefixed("scenes", vars(policy.scenes)),
        **prefixed("playable", vars(policy.playability)),
        "blend": torch.tensor(policy.weights.values),
        "landscape": torch.tensor(policy.landscape),
    }


def policy_from(
    tensors: Tensors, action_ids: tuple[str, ...], trained: Bools, grid: Grid, device: torch.device
) -> Policy:
    """Return the policy that these tensors hold.

    Raise KeyError or RuntimeError if they do not suit these actions and this grid.
    """
    network, prior = Network(len(action_ids), grid), LinearPrior(len(action_ids), grid)
    network.load_state_dict(under("network", tensors))
    prior.load_state_dict(under("prior", tensors))
    lines = None
    if stored := under("lines", tensors):
        lines = LineScorer(len(action_ids), grid).requires_grad_(False)
        lines.load_state_dict(stored)
    return Policy(
        action_ids,
        trained,
        grid,
        bool(tensors["landscape"]),
        network.to(device),
        prior.requires_grad_(False),
        HandReader.from_arrays(
            {name: each.numpy() for name, each in under("hand", tensors).items()}
        ),
        SceneFilter(**_fields("scenes", tensors)),
        Playability(**_fields("playable", tensors)),
        BlendWeights(tuple(tensors["blend"].tolist())),
        lines,
    )


def optimiser_tensors(optimiser: torch.optim.Optimizer) -> Tensors:
    state = optimiser.state_dict()["state"]
    flat = {f"{n}.{name}": value for n, moments in state.items() for name, value in moments.items()}
    return prefixed("optimiser", flat)


def restore_optimiser(optimiser: torch.optim.Optimizer, tensors: Tensors) -> None:
    parameters = [each for group in optimiser.param_groups for each in group["params"]]
    for key, value in under("optimiser", tensors).items():
        number, name = key.split(".")
        parameter = parameters[int(number)]
        # A fused step needs the moments laid out in memory as their parameter is.
        moment = (
            value.to(parameter.device)
            if name == "step"
            else torch.empty_like(parameter).copy_(value)
        )
        optimiser.state[parameter][name] = moment


def prefixed(prefix: str, values: Mapping[str, Any]) -> Tensors:
    return {f"{prefix}.{n}": torch.as_tensor(each).cpu().contiguous() for n, each in values.items()}


def under(prefix: str, tensors: Tensors) -> Tensors:
    start = f"{prefix}."
    return {k.removeprefix(start): value for k, value in tensors.items() if k.startswith(start)}


def _fields(prefix: str, tensors: Tensors) -> dict[str, Any]:
    return {
        n: each.numpy() if each.ndim else each.item() for n, each in under(prefix, tensors).items()
    }
