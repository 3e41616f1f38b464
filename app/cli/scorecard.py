"""The scorecard on standard output."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table

from kibitz.core.storage.typed_json import dump_typed
from kibitz.models.suggestions import verdict
from kibitz.models.suggestions.scorecard import Scorecard

MAX_CONFUSION_ACTIONS = 20
MAX_PROBLEMS = 5


def print_scorecard(card: Scorecard, *, as_json: bool, details: bool) -> None:
    if as_json:
        sys.stdout.write(dump_typed(card).decode())
        return
    width = None if sys.stdout.isatty() else 250
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    print(card.verdict, end="\n\n")
    for each in verdict.headlines(card):
        print(f"{each.title:6}{each.value:4.0%} {each.meaning}, against {each.peer}")
    for problem in card.label_problems if details else card.label_problems[:MAX_PROBLEMS]:
        print(f"Check {problem}")
    if details or card.learning_curve:
        _print_tables(console, card)
    else:
        print("\n--details gives every figure.")


def _print_tables(console: Console, card: Scorecard) -> None:
    figures = _table("Held-out play (95% intervals)", *verdict.COLUMNS)
    for title, cells in verdict.table(card):
        figures.add_row(title, *(f"{value} ({span})" if span else value for value, span in cells))
    console.print(figures)

    names, counts = verdict.confusion_table(card)
    if len(names) <= MAX_CONFUSION_ACTIONS:
        confusion = _table("Played ↓ suggested →", *(str(n + 1) for n in range(len(names))))
        for number, (name, row) in enumerate(zip(names, counts, strict=True), start=1):
            confusion.add_row(f"{number} {name}", *(str(count or "·") for count in row))
        console.print(confusion)
    if card.learning_curve:
        curve = _table("Labels", "Action", "Cell", "Action and cell")
        for point in card.learning_curve:
            curve.add_row(
                str(point.labels), *(f"{v:.2f}" for v in (point.action, point.cell, point.both))
            )
        console.print(curve)


def _table(*headers: str) -> Table:
    return Table(*headers, box=box.SIMPLE_HEAD)
