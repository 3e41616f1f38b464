"""Kibitz's own JSON files, read into dataclasses with every value checked."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from kibitz.core.errors import KibitzError
from kibitz.core.storage.text import read_bytes

T = TypeVar("T")


def read_typed(path: Path, kind: type[T], newest_format: int) -> T:
    return parse_typed(path, read_bytes(path), kind, newest_format)


def parse_typed(path: Path, text: bytes, kind: type[T], newest_format: int) -> T:
    """Parse JSON into a `kind`, refusing damage or a newer format. `path` is for the messages."""
    try:
        data = from_json(text.decode("utf-8-sig"), allow_inf_nan=False)
        version = data.get("format") if isinstance(data, dict) else None
        if not isinstance(version, int):
            raise KibitzError('damaged: it has no "format"')
        if version > newest_format:
            raise KibitzError(f"format {version} needs a newer Kibitz")
        value: T = _adapter(kind).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise KibitzError(f"{path}, {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except ValueError as error:
        raise KibitzError(f"{path}: damaged: {error}") from None
    except KibitzError as error:
        raise KibitzError(f"{path}: {error}") from None
    return value


def dump_typed(value: object) -> bytes:
    kind: type = type(value)
    return _adapter(kind).dump_json(value, indent=2, warnings=False) + b"\n"


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
