"""Saving a run's checkpoints, and loading one to suggest with."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from kibitz.core.errors import KibitzError
from kibitz.core.project.project import Project
from kibitz.core.storage.checkpoints import digest_of, read_arrays_with, write_arrays_with
from kibitz.models.devices import Device
from kibitz.models.policy.checkpoint import Tensors, policy_from, policy_tensors
from kibitz.models.policy.policy import Policy
from kibitz.models.runs import format_1
from kibitz.models.runs.store import (
    RUN_FORMAT,
    RunInfo,
    checkpoint_path,
    costs_of,
    current_names,
    merge_targets,
)
from kibitz.models.suggestions.prediction import GONE


@dataclass(frozen=True, eq=False)
class Run:
    """A run loaded from one of its checkpoints."""

    path: Path
    """The checkpoint's path."""
    info: RunInfo
    policy: Policy
    digest: str
    """A digest of the weights. It tells cached scans apart."""
    costs: tuple[float | None, ...]
    """The costs of its actions, as the project had them when it was loaded."""

    @property
    def number(self) -> int:
        return int(self.path.parent.name)

    @property
    def action_ids(self) -> tuple[str, ...]:
        """The run's actions that have not been merged away or removed."""
        merged_into, names = self.policy.merged_into, self.info.actions
        return tuple(name for n, name in enumerate(names) if not merged_into or merged_into[n] == n)

    def suits(self, project: Project) -> bool:
        """Return whether the project's actions are still as they were when it was loaded."""
        names = self.info.actions
        merged_into = self.policy.merged_into or tuple(range(len(names)))
        now = (
            current_names(project, names),
            merge_targets(project, names),
            costs_of(project, self.info),
        )
        return now == (names, merged_into, self.costs)


def save_checkpoint(
    path: Path, info: RunInfo, policy: Policy, extra: Tensors | None = None
) -> None:
    tensors = policy_tensors(policy) | (extra or {})
    write_arrays_with(path, {name: each.numpy() for name, each in tensors.items()}, "run", info)


def read_checkpoint(
    project: Project, path: Path, device: Device = Device.CPU
) -> tuple[Run, Tensors]:
    target = device.resolve()
    arrays, info = read_arrays_with(path, "run", RunInfo, RUN_FORMAT)
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    try:
        if info.format == 1:
            tensors = format_1.upgraded(tensors, len(info.actions), info.grid)
        merged_into = merge_targets(project, info.actions, info.histories)
        info = _renamed(info, current_names(project, info.actions, info.histories))
        trained = np.array([action in info.label_counts for action in info.actions])
        policy = policy_from(tensors, info.actions, trained, info.grid, target)
    except (LookupError, RuntimeError, TypeError, ValueError):
        raise KibitzError(f"{path}: damaged: its weights do not suit its actions") from None
    costs = costs_of(project, info)
    if (
        merged_into != tuple(range(len(merged_into)))
        and (np.not_equal(merged_into, GONE) & trained).any()
    ):
        policy = replace(policy, merged_into=merged_into)
    return Run(path, info, priced(policy, costs), digest_of(arrays), costs), tensors


def priced(policy: Policy, costs: tuple[float | None, ...]) -> Policy:
    return replace(policy, playability=policy.playability.with_costs(costs))


def load_run(project: Project, number: int | None = None, device: Device = Device.CPU) -> Run:
    run = read_checkpoint(project, checkpoint_path(project, number), device)[0]
    if not set(map(project.current_id, run.info.label_counts)) & set(project.action_ids):
        raise KibitzError(f"{run.path.parent}: all of its actions have been removed; train again")
    return run


def _renamed(info: RunInfo, names: tuple[str, ...]) -> RunInfo:
    now = dict(zip(info.actions, names, strict=True))
    commonest = replace(
        info.commonest,
        actions=tuple(now[action] for action in info.commonest.actions),
        moves=tuple((now[action], cell) for action, cell in info.commonest.moves),
    )
    counts = {now[action]: count for action, count in info.label_counts.items()}
    return replace(info, actions=names, commonest=commonest, label_counts=counts)
