"""A policy as named tensors, and back. Stored as safetensors, which cannot run code."""

import torch
from torch import Tensor

from kibitz.core.project.geometry import Grid
from kibitz.models.hand.cards import CardReader
from kibitz.models.hand.gauge import GaugeReader
from kibitz.models.hand.reader import HandReader
from kibitz.models.policy.familiarity import Familiarity
from kibitz.models.policy.habit import Habit
from kibitz.models.policy.network import Network
from kibitz.models.policy.policy import Policy
from kibitz.models.policy.trust import Trust

Tensors = dict[str, Tensor]


def policy_tensors(policy: Policy) -> Tensors:
    tensors = _prefixed("network", policy.network.state_dict())
    tensors |= _prefixed("habit", policy.habit.state_dict())
    tensors["trust"] = torch.tensor(policy.trust.weights)
    tensors["landscape"] = torch.tensor(policy.landscape)
    tensors["familiar.examples"] = torch.tensor(policy.familiarity.examples)
    tensors["familiar.reach"] = torch.tensor(policy.familiarity.reach)
    if cards := policy.hand.cards:
        tensors["cards.pictures"] = torch.tensor(cards.pictures)
        tensors["cards.actions"] = torch.tensor(cards.actions)
    if gauge := policy.hand.gauge:
        tensors["gauge"] = torch.tensor(gauge.weights)
    return tensors


def policy_from(
    tensors: Tensors, action_ids: tuple[str, ...], grid: Grid, device: torch.device
) -> Policy:
    """Raises KeyError or RuntimeError if the tensors do not suit these actions and this grid."""
    network, habit = Network(len(action_ids)), Habit(len(action_ids), grid)
    network.load_state_dict(_under("network", tensors))
    habit.load_state_dict(_under("habit", tensors))
    cards = _under("cards", tensors)
    hand = HandReader(
        len(action_ids),
        CardReader(cards["pictures"].numpy(), cards["actions"].numpy()) if cards else None,
        GaugeReader(tensors["gauge"].numpy()) if "gauge" in tensors else None,
    )
    trust = Trust(tuple(tensors["trust"].tolist()))
    familiarity = Familiarity(
        tensors["familiar.examples"].numpy(), float(tensors["familiar.reach"])
    )
    habit.requires_grad_(False)
    return Policy(
        action_ids,
        grid,
        bool(tensors["landscape"]),
        network.to(device),
        habit,
        hand,
        familiarity,
        trust,
    )


def optimiser_tensors(optimiser: torch.optim.Optimizer) -> Tensors:
    state = optimiser.state_dict()["state"]
    flat = {f"{n}.{name}": value for n, moments in state.items() for name, value in moments.items()}
    return _prefixed("optimiser", flat)


def restore_optimiser(optimiser: torch.optim.Optimizer, tensors: Tensors) -> None:
    parameters = [each for group in optimiser.param_groups for each in group["params"]]
    for key, value in _under("optimiser", tensors).items():
        number, name = key.split(".")
        parameter = parameters[int(number)]
        # A fused step needs the moments laid out in memory as their parameter is.
        moment = (
            value.to(parameter.device)
            if name == "step"
            else torch.empty_like(parameter).copy_(value)
        )
        optimiser.state[parameter][name] = moment


def _prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}.{name}": value.cpu().contiguous() for name, value in tensors.items()}


def _under(prefix: str, tensors: Tensors) -> Tensors:
    start = f"{prefix}."
    return {k.removeprefix(start): value for k, value in tensors.items() if k.startswith(start)}
