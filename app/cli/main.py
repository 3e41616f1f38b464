"""The `kibitz` command."""

import io
import sys
from collections.abc import Callable, Sequence

import typer

from kibitz.app.cli import (
    add,
    demo,
    doctor,
    duel,
    evaluate,
    events,
    formation,
    frame,
    live,
    lookahead,
    new,
    opponent,
    phases,
    predict,
    propose,
    selfplay,
    train,
    window,
)
from kibitz.core.errors import KibitzError, describe

BAD_INPUT = 2
COMMANDS: dict[str, Callable[..., object]] = {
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
    "formation": formation.formation,
    "phases": phases.phases,
    "opponent": opponent.opponent,
    "lookahead": lookahead.lookahead,
    "selfplay": selfplay.selfplay,
    "live": live.live,
    "duel": duel.duel,
    "doctor": doctor.doctor,
}


def run(arguments: Sequence[str]) -> int:
    app = typer.Typer(
        help="Label moves in game videos, train, and see what to play. With no command, or with"
        " just a project or a video, it opens the window.",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in COMMANDS.items():
        app.command(name)(command)
    if not arguments or not (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        arguments = ["open", *arguments]
    try:
        command_line = typer.main.get_command(app)
        return int(command_line.main(list(arguments), "kibitz", standalone_mode=False) or 0)
    except typer.TyperException as error:
        message = error.format_message()
    except (KibitzError, OSError) as error:
        message = describe(error)
    print("kibitz:", *message.splitlines(), file=sys.stderr)
    return BAD_INPUT


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8", errors="backslashreplace"
        )  # Windows' pipes are not
    sys.exit(run(sys.argv[1:]))
