"""Named arrays and a description of them, with checksums, as safetensors, which cannot run code."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import safetensors.numpy
from numpy.typing import NDArray

from kibitz.core.errors import KibitzError
from kibitz.core.storage.files import write_atomically
from kibitz.core.storage.typed_json import dump_typed, parse_typed

T = TypeVar("T")
Arrays = Mapping[str, NDArray[Any]]


def write_arrays_with(path: Path, arrays: Arrays, key: str, info: object) -> None:
    """Save arrays as safetensors, with `info` and checksums.

    `info` is a dataclass with a `format`. It goes in the header, under `key`.
    """
    # Safetensors takes an array's memory as it lies, whatever its strides.
    arrays = {name: array.copy(order="C") for name, array in arrays.items()}
    text = dump_typed(info).decode()
    write_atomically(path, safetensors.numpy.save(arrays, {key: text, **_checksums(arrays, text)}))


def read_arrays_with(path: Path, key: str, kind: type[T], newest_format: int) -> tuple[Arrays, T]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            info = parse_typed(path, header[key].encode(), kind, newest_format)
            # Copies, since Windows cannot replace a file while arrays are mapped from it.
            arrays = {name: file.get_tensor(name).copy() for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise KibitzError(f"{path}: damaged, or not a Kibitz checkpoint") from None
    # The format does not require checksums: a file is held to those that it has.
    if any(header.get(name, its) != its for name, its in _checksums(arrays, header[key]).items()):
        raise KibitzError(f"{path}: damaged: it does not match its checksum")
    return arrays, info


def digest_of(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()[:32]


def _checksums(arrays: Arrays, text: str) -> dict[str, str]:
    layout = [(name, arrays[name].dtype.name, arrays[name].shape) for name in sorted(arrays)]
    described = hashlib.sha256(f"{text}{layout}".encode()).hexdigest()[:32]
    return {"digest": digest_of(arrays), "header_digest": described}
