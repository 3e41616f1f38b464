"""Saving a run's checkpoints, and loading one to suggest with."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open

from kibitz.core.errors import KibitzError
from kibitz.core.files import write_atomically
from kibitz.core.formats.typed_json import dump_typed, parse_typed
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
    metadata = {"run": dump_typed(info).decode(), "digest": _digest(tensors)}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def read_checkpoint(
    project: Project, path: Path, device: Device = Device.CPU
) -> tuple[Run, Tensors]:
    target = device.resolve()
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            # Copies, since Windows cannot replace a file while tensors are mapped from it.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        info = parse_typed(path, metadata["run"].encode(), RunInfo, RUN_FORMAT)
        if _digest(tensors) != metadata["digest"]:
            raise KibitzError(f"{path}: damaged: its weights do not match their checksum")
        names = current_names(project, info.actions)
        policy = policy_from(tensors, names, info.grid, target)
    except (SafetensorError, KeyError, RuntimeError):
        raise KibitzError(f"{path}: damaged, or not a Kibitz checkpoint") from None
    return Run(path, _renamed(info, names), policy, metadata["digest"]), tensors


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


def _digest(tensors: Tensors) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()[:32]
