"""The commands that plug-ins add."""

from collections.abc import Callable
from typing import Annotated

import typer

from kibitz.core.errors import KibitzError
from kibitz.core.plugins import PLUGIN_ERRORS, Plugin, find_plugins

GROUP, ATTRIBUTE = "kibitz.commands", "COMMAND"


def plugin_commands(name: str | None) -> dict[str, Callable[..., object]]:
    """Load the command of this name, or with None all of them."""
    plugins = (each for each in find_plugins(GROUP, ATTRIBUTE) if name in (None, each.name))
    return {each.name: _loaded(each) for each in plugins}


def _loaded(plugin: Plugin) -> Callable[..., object]:
    """Return a plug-in's command, or else one that says why it cannot be loaded."""
    try:
        if not callable(command := plugin.load()):
            raise TypeError(f"its {ATTRIBUTE} must be a function")
        (trial := typer.Typer()).command()(command)
        typer.main.get_command(trial)  # refuses a parameter that cannot be typed in
    except PLUGIN_ERRORS as error:
        problem = f"plug-in {plugin.name!r}: {type(error).__name__}: {error}"

        def broken(_: Annotated[list[str] | None, typer.Argument()] = None) -> None:
            """This plug-in cannot be loaded; run it to see why."""
            raise KibitzError(problem)

        return broken
    return command
