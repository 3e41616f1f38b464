"""Where plug-ins come from: installed packages, and single files in the user's own folder.

Never from a project, since projects get shared.
"""

import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.storage.home import home

ATTRIBUTES = ("PANEL", "COMMAND", "RULES")
PLUGIN_ERRORS = (Exception, SystemExit)


def plugin_folder() -> Path:
    return home() / "plugins"


# This module doubles as the package of the user's files. So their names shadow no library, and a
# spawned process can import them by name.
__path__ = [str(plugin_folder())]
_imported: dict[str, tuple[Path, bytes]] = {}


@dataclass(frozen=True)
class Plugin:
    name: str
    module: str
    """The module or package that holds all of its code."""
    load: Callable[[], object]
    """Imports its code, and returns the object that it offers."""


def find_plugins(group: str, attribute: str) -> list[Plugin]:
    """Return the plug-ins: the entry points of `group`, then each file's `attribute`.

    Nothing is imported yet.
    """
    installed = [
        Plugin(each.name, each.module.rpartition(".")[0] or each.module, each.load)
        for each in entry_points(group=group)
    ]
    paths = plugin_folder().glob("[!._]*.py")
    names = sorted(path.stem for path in paths if attribute in _offers(path))
    return installed + [
        Plugin(name, f"{__name__}.{name}", partial(_load_file, name, attribute)) for name in names
    ]


def _offers(path: Path) -> list[str]:
    """Return what a file offers, by its text.

    One that names nothing is taken for a panel, whose dock then says what it lacks.
    """
    with suppress(OSError):
        source = path.read_bytes()
        return [each for each in ATTRIBUTES if each.encode() in source] or ["PANEL"]
    return ["PANEL"]


def _load_file(name: str, attribute: str) -> object:
    """Import a plug-in's file and return its `attribute`, or None.

    It is imported afresh once it has changed, so that its author need not restart Kibitz.
    """
    if "." in name:
        raise KibitzError(f"{name}.py: a plug-in's file name may have only the one dot")
    __path__[:] = [str(plugin_folder())]
    importlib.invalidate_caches()
    version = (path := plugin_folder() / f"{name}.py"), path.read_bytes()
    if _imported.get(name) != version:  # otherwise a running panel's work could not be pickled
        _imported[name] = version
        sys.modules.pop(f"{__name__}.{name}", None)
    return getattr(importlib.import_module(f"{__name__}.{name}"), attribute, None)
