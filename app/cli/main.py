"""The `kibitz` command."""

import glob
import io
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from kibitz.core.errors import KibitzError, describe

BAD_INPUT, INTERRUPTED = 2, 130


Command = Callable[..., object]


def _built_in() -> dict[str, Command]:
    """Return the built-in commands, imported only now so that an early Ctrl-C is caught."""
    from kibitz.app.cli import (
        add,
        demo,
        doctor,
        evaluate,
        events,
        frame,
        live,
        new,
        predict,
        propose,
        train,
        window,
    )

    return {
        "open": window.open_window,
        "demo": demo.demo,
        "new": new.new,
        "add": add.add,
        "import": events.import_events,
        "export": events.export_events,
        "frame": frame.frame,
        "train": train.train,
        "evaluate": evaluate.evaluate,
        "predict": predict.predict,
        "propose": propose.propose,
        "live": live.live,
        "doctor": doctor.doctor,
    }


def _commands(first: str) -> dict[str, Command]:
    """Return the commands that a line with this first argument needs.

    A plug-in's code runs only for its own command and for the help, so it can break no other.
    """
    commands = _built_in()
    if first in commands:
        return commands
    from kibitz.app.cli.plugin_commands import plugin_commands

    found = plugin_commands(None if first.startswith("-") else first)
    return commands | {name: each for name, each in found.items() if name not in commands}


def _command_line(commands: dict[str, Command]) -> Any:
    import typer

    app = typer.Typer(
        help="Label moves in game videos, train, and see what to play. With no command, or with"
        " just a project or a video, it opens the window.",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in commands.items():
        app.command(name)(command)
    return typer.main.get_command(app)


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit code."""
    import typer

    arguments = arguments or ["open"]
    try:
        commands = _commands(arguments[0])
        if not (arguments[0] in commands or arguments[0].startswith("-")):
            arguments = ["open", *arguments]
        code = _command_line(commands).main(list(arguments), "kibitz", standalone_mode=False)
        sys.stdout.flush()  # it may go to a full disk
        return code if type(code) is int else 0
    except (BrokenPipeError, typer.Abort):
        return 1  # the reader has had enough, or the user has said no
    except typer.TyperException as error:
        message = error.format_message()
    except (KibitzError, OSError) as error:
        message = describe(error)
    print("kibitz:", *message.splitlines(), file=sys.stderr)
    return BAD_INPUT


def _expanded(arguments: Sequence[str]) -> list[str]:
    """Return the arguments with wildcards expanded. Windows' shells leave *.mp4 to the program."""
    found = (sorted(glob.glob(each)) if "*" in each else [] for each in arguments)  # noqa: PTH207
    return [name for each, names in zip(arguments, found, strict=True) for name in names or [each]]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, a pipe is not in UTF-8.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        code = run(_expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:])
    except BaseException:
        if not interrupted:  # a library that is being imported may have made another error of it
            raise
        code = INTERRUPTED
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # only the tidying is left
    with suppress(OSError):  # what cannot be written has been reported
        sys.stdout.close()
    sys.exit(code)
