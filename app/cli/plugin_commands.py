"""The commands that plug-ins add."""

from collections.abc import Callable

import typer

from kibitz.app.cli.terminal import warn
from kibitz.core.errors import KibitzError
from kibitz.core.plugins import PLUGIN_ERRORS, Plugin, find_plugins

GROUP, ATTRIBUTE = "kibitz.commands", "COMMAND"


def plugin_commands(name: str | None) -> dict[str, Callable[..., object]]:
    """Load the command of this name; or with None, for the help, all that can be loaded."""
    commands = {}
    for plugin in (each for each in find_plugins(GROUP, ATTRIBUTE) if name in (None, each.name)):
        try:
            commands[plugin.name] = _loaded(plugin)
        except PLUGIN_ERRORS as error:
            problem = f"plug-in {plugin.name!r}: {type(error).__name__}: {error}"
            if name:
                raise KibitzError(problem) from None
            warn(problem)
    return commands


def _loaded(plugin: Plugin) -> Callable[..., object]:
    if not callable(command := plugin.load()):
        raise TypeError(f"its {ATTRIBUTE} must be a function")
    (trial := typer.Typer()).command()(command)
    typer.main.get_command(trial)  # refuses a parameter that cannot be typed in
    return command
