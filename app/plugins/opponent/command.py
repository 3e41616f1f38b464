import re
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.app.cli.api import options, progress_bar, say, warn
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid, Point
from kibitz.core.project.palette import MAX_ACTIONS

if TYPE_CHECKING:
    from kibitz.core.project.project import Project
    from kibitz.models.analyses.opponent.readers.card_table import CardTable
    from kibitz.models.analyses.opponent.report import ScoringInput


class Fill(StrEnum):
    """What `--fill-palette` copies from the card table."""

    COSTS = "costs"
    ALL = "all"


def opponent(
    source: options.Source,
    recording: options.OneRecording = None,
    cards: Annotated[
        Path | None, typer.Option(help="A table of the cards' costs and types: JSON or CSV.")
    ] = None,
    as_json: options.AsJson = False,
    paper: Annotated[
        bool, typer.Option("--paper", help="Also run the paper's nine scenarios.")
    ] = False,
    at: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="SECONDS", help="Forecast at this moment of RECORDING instead."
        ),
    ] = None,
    cycle: Annotated[
        int | None,
        typer.Option(min=0, max=MAX_ACTIONS, help="Other plays before a card comes back."),
    ] = None,
    grid: Annotated[
        Grid | None, typer.Option(parser=options.parse_grid, metavar="6x9", help="The cells.")
    ] = None,
    board: Annotated[
        str | None, typer.Option(metavar="WxH", help="The board's size in a log's units.")
    ] = None,
    ticks_per_s: Annotated[
        float | None,
        typer.Option("--ticks-per-sec", min=1e-3, max=1e9, help="The unit of a log's times."),
    ] = None,
    one_match: Annotated[
        bool, typer.Option("--one-match", help="A log with no column for the match is of one.")
    ] = False,
    fill: Annotated[
        Fill | None,
        typer.Option(
            "--fill-palette", help="Save the table's costs, or all its cards, in PROJECT."
        ),
    ] = None,
) -> None:
    """Predict the opponent's next card and place, from a placement log or a project."""
    from kibitz.core.project.edits import change_settings
    from kibitz.models.analyses.opponent.readers.card_table import CardTable, read_card_table
    from kibitz.models.analyses.opponent.readers.placements import read_placements
    from kibitz.models.analyses.opponent.report import ScoringInput, scoring_input

    table = read_card_table(cards) if cards else None
    if not source.is_dir():
        size = _board_size(board) if board else None
        matches = read_placements(source, size, ticks_per_s, one_match=one_match)
        if recording or fill or at is not None:
            raise KibitzError(
                f"{source}: is not a project, which RECORDING, --at and --fill-palette need"
            )
        inputs = ScoringInput(str(source), matches, table or CardTable(), grid or Grid(), cycle)
        return _score(inputs, paper=paper, as_json=as_json)
    if board or ticks_per_s:
        raise KibitzError(f"{source}: is a project; --board and --ticks-per-sec are for a log")
    if at is not None and (paper or not recording):
        raise KibitzError("--at needs a RECORDING, and does not go with --paper")
    project = _opened(source, table, fill)
    if fill:
        priced = sum(action.cost is not None for action in project.settings.actions)
        return say(f"{priced} of the palette's {len(project.action_ids)} actions have a cost")
    project = change_settings(project, grid=grid or project.settings.grid)
    project = project if cycle is None else change_settings(project, cycle=cycle)
    if recording and at is not None:
        return _forecast(project, recording, at, table, as_json=as_json)
    inputs = scoring_input(project, project.recording(recording) if recording else None, table)
    return _score(inputs, paper=paper, as_json=as_json)


def _board_size(text: str) -> Point:
    number = r"\s*([0-9]{1,9}(?:\.[0-9]+)?)\s*"
    match = re.fullmatch(f"{number}[xX×,]{number}", text)
    if not match or not all(map(float, match.groups())):
        raise KibitzError(f"--board: {text!r} is not WIDTHxHEIGHT, such as 18x32")
    return float(match[1]), float(match[2])


def _opened(folder: Path, table: "CardTable | None", fill: Fill | None) -> "Project":
    from kibitz.core.project.store import ProjectStore, open_project
    from kibitz.models.analyses.opponent.project_cards import fill_palette

    if not fill:
        return open_project(folder)
    if table is None:
        raise KibitzError("--fill-palette needs --cards")
    store = ProjectStore(folder)
    store.apply("Fill the palette", partial(fill_palette, table=table, add_cards=fill is Fill.ALL))
    return store.project


def _score(inputs: "ScoringInput", *, paper: bool, as_json: bool) -> None:
    from kibitz.models.analyses.opponent import report as opponent_report

    with progress_bar() as progress:
        report = opponent_report.assess(inputs, progress, paper=paper)
    unknown = report.unknown_cards
    if unknown and any(card.cost is not None for card in inputs.cards.cards):
        warn(f"no cost is known for {', '.join(unknown[:8])}{' and more' * (len(unknown) > 8)}")
    if paper and not report.validation.next_type:
        warn("no card's type is known, so the paper's table has only places; give --cards")
    print(opponent_report.as_json(report) if as_json else opponent_report.as_text(report))


def _forecast(
    project: "Project", name: str, t: float, table: "CardTable | None", *, as_json: bool
) -> None:
    from kibitz.models.analyses.opponent.project_logs import moment_in
    from kibitz.models.analyses.opponent.report import (
        state_as_json,
        state_as_text,
        why_unlabelled,
    )
    from kibitz.models.analyses.opponent.workflow import fit_opponent, state_of

    recording = project.recording(name)
    if not t <= recording.duration_s or not (moment := moment_in(project, recording, t)):
        raise KibitzError(f"{recording.name}: no match is being played at {t:g} s")
    if not moment.is_labelled:
        raise KibitzError(f"{recording.name}: no forecast at {t:g} s; {why_unlabelled(moment)}")
    with progress_bar() as progress:
        model = fit_opponent(project, recording, progress, table)
    if not model.has_learnt:
        warn("no other match has enough of the opponent's moves, so this only counts cards")
    state = state_of(model, moment, project.settings.cycle)
    print(state_as_json(state, t) if as_json else state_as_text(state))
