"""Saving a run's checkpoints, and loading one to suggest with."""

from dataclasses import dataclass, replace
from pathlib import Path

import torch

from kibitz.core.errors import KibitzError
from kibitz.core.formats.checkpoints import digest_of, read_arrays_with, write_arrays_with
from kibitz.core.project.project import Project
from kibitz.models.policy.checkpoint import Tensors, policy_from, policy_tensors
from kibitz.models.policy.devices import Device
from kibitz.models.policy.policy import Policy
from kibitz.models.workflows.runs import RUN_FORMAT, RunInfo, checkpoint_path, current_names


@dataclass(frozen=True, eq=False)
class Run:
    path: Path
    """Of the checkpoint."""
    info: RunInfo
    policy: Policy
    digest: str
    """Of the weights. It tells cached scans apart."""

    @property
    def number(self) -> int:
        return int(self.path.parent.name)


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
        info = _renamed(info, current_names(project, info.actions, info.histories))
        policy = policy_from(tensors, info.actions, info.grid, target)
    except (LookupError, RuntimeError):
        raise KibitzError(f"{path}: damaged: its weights do not suit its actions") from None
    return Run(path, info, policy, digest_of(arrays)), tensors


def load_run(project: Project, number: int | None = None, device: Device = Device.CPU) -> Run:
    return read_checkpoint(project, checkpoint_path(project, number), device)[0]


def _renamed(info: RunInfo, names: tuple[str, ...]) -> RunInfo:
    now = dict(zip(info.actions, names, strict=True))
    commonest = replace(
        info.commonest,
        actions=tuple(now[action] for action in info.commonest.actions),
        moves=tuple((now[action], cell) for action, cell in info.commonest.moves),
    )
    counts = {now[action]: count for action, count in info.label_counts.items()}
    return replace(info, actions=names, commonest=commonest, label_counts=counts)
