import json
import random
import time
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from kibitz.core.duel.rules import Move


def duel(
    seed: Annotated[int | None, typer.Option(help="Repeats a deal.")] = None,
    speed: Annotated[float, typer.Option(min=0.25, max=8)] = 1.0,
    wait: Annotated[bool, typer.Option("--wait", help="Start at the first click.")] = False,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print each of your plays.")] = False,
) -> int:
    """Play Duel, the bundled game, in a window of its own."""
    from kibitz.app.panels.api import run_widget
    from kibitz.app.plugins.duel.window import DuelWindow

    def make_window() -> DuelWindow:
        window = DuelWindow(random.randrange(1 << 30) if seed is None else seed, speed, wait=wait)
        if jsonl:
            window.played.connect(_print_play)
        return window

    return run_widget(make_window)


def _print_play(move: "Move") -> None:
    record = {
        "clock_s": time.perf_counter(),
        "action_id": move.card.name,
        "board_xy": [move.x, move.y],
    }
    print(json.dumps(record), flush=True)
