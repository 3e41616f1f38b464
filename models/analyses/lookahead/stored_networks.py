"""The lookahead's networks, as a project stores them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.errors import KibitzError
from kibitz.core.project.project import Project
from kibitz.core.rules import Rules
from kibitz.core.storage.checkpoints import read_arrays_with, write_arrays_with
from kibitz.core.storage.files import inside
from kibitz.models.analyses.lookahead.generations import Generation
from kibitz.models.analyses.lookahead.network import SearchNetwork

FORMAT_VERSION = 1
MIN_GAMES = 250
"""With fewer, a network's win chances are little more than a half."""
COPIED = "copied"
"""The taught network as it was after the recordings, before any self-play."""


@dataclass(frozen=True)
class TrainingInfo:
    rules: str | None
    games: int = 0
    format: int = FORMAT_VERSION


def network_path(project: Project, name: str) -> Path:
    return inside(project.folder, "selfplay", f"{name}.safetensors")


def trained_generations(project: Project) -> list[Generation]:
    """Return the generations that can be used, the likeliest to be strongest first.

    Plain search needs no training, so it is always among them.
    """

    def is_ready(generation: Generation) -> bool:
        try:
            return _read(network_path(project, generation))[1].games >= MIN_GAMES
        except KibitzError:
            return True  # so that using it says what is wrong

    trained = [g for g in (Generation.TAUGHT, Generation.ZERO) if network_path(project, g).exists()]
    return sorted([*trained, Generation.PLAIN], key=lambda g: g in trained and not is_ready(g))


def fresh_network(rules: Rules[Any], name: str, seed: int = 0) -> SearchNetwork:
    feature_count = len(rules.encode(rules.start(0)))
    return SearchNetwork.fresh(feature_count, rules.move_count, seed, dual=name == Generation.ZERO)


def write_network(project: Project, name: str, network: SearchNetwork, games: int) -> None:
    info = TrainingInfo(project.settings.rules, games)
    write_arrays_with(network_path(project, name), network.weights, "kibitz", info)


def read_network(
    project: Project, rules: Rules[Any], name: str
) -> tuple[SearchNetwork, TrainingInfo]:
    if not (path := network_path(project, name)).exists():
        raise KibitzError(f"{project.folder}: has no {name} network; kibitz selfplay trains one")
    again = "kibitz selfplay --fresh trains a new one"
    weights, info = _read(path)
    shapes = {key: value.shape for key, value in fresh_network(rules, name).weights.items()}
    if (info.rules, {k: v.shape for k, v in weights.items()}) != (
        project.settings.rules,
        shapes,
    ):
        raise KibitzError(f"{path}: was trained for other rules; {again}")
    if not all(np.isfinite(value).all() for value in weights.values()):
        raise KibitzError(f"{path}: damaged; {again}")
    return SearchNetwork(weights), info


def _read(path: Path) -> tuple[Mapping[str, Floats], TrainingInfo]:
    return read_arrays_with(path, "kibitz", TrainingInfo, FORMAT_VERSION)
