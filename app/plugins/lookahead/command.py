import json
from collections import deque
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz.app.cli.api import options, progress_bar, warn
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Point
from kibitz.core.project.events import NO_PLACE, NOOP, Side
from kibitz.models.analyses.lookahead.generations import Generation

if TYPE_CHECKING:
    from kibitz.core.project.project import Project
    from kibitz.core.project.settings import Recording

Record = dict[str, Any]


def lookahead(
    folder: options.ProjectFolder,
    name: options.RecordingName,
    at: Annotated[float, typer.Option(metavar="SECONDS", min=0)],
    simulations: Annotated[int, typer.Option(min=1, max=1_000_000)] = 1000,
    generation: Annotated[
        Generation | None, typer.Option(case_sensitive=False, help="By default, the one trained.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Search for the best move. With no rules plug-in: suggestions, and their likely replies."""
    from kibitz.core.project.store import open_project

    project = open_project(folder)
    recording = project.recording(name)
    if not at <= recording.duration_s:
        raise KibitzError(
            f"{recording.name}: has no {at:g} s; it ends at {recording.duration_s:g} s"
        )
    if project.settings.rules:
        found = _search(project, recording, at, simulations, generation)
    else:
        found = _exchanges(project, recording, at)
    print(json.dumps(found, ensure_ascii=False) if as_json else _text(found))


def _search(
    project: "Project",
    recording: "Recording",
    t: float,
    simulations: int,
    generation: Generation | None,
) -> Record:
    from kibitz.models.analyses.lookahead.workflow import MatchSearch

    search = MatchSearch.of(project, recording, t, generation)
    with progress_bar() as progress:
        [result] = deque(search.look_ahead(t, simulations, progress), maxlen=1)
    warn(result.caution)
    candidates = [
        _move(
            project,
            recording,
            *((each.play.action_id, each.play.board_xy) if each.play else (NOOP, None)),
        )
        | {
            "visits": each.visits,
            "prior": round(each.prior, 4),
            "win_chance": round(each.win_chance, 4),
            "line": [
                {"t": round(result.match_start_s + play.t, 3), "side": list(Side)[play.side]}
                | _move(project, recording, play.action_id, play.board_xy)
                for play in each.line
            ],
        }
        for each in result.candidates
    ]
    return {"t": t, "generation": result.generation, "candidates": candidates}


def _exchanges(project: "Project", recording: "Recording", t: float) -> Record:
    from kibitz.models.analyses.lookahead.exchanges import exchanges, learn_replies
    from kibitz.models.runs import store as runs
    from kibitz.models.workflows import predict
    from kibitz.models.workflows.recordings import open_any

    runs.checkpoint_path(project)  # at once, before torch takes its seconds to load
    from kibitz.models.runs.checkpoints import load_run

    run = load_run(project)
    warn(runs.differences(project, run.info))
    video, regions, _ = open_any(project, project.video_path(recording), recording.rate)
    with video:
        [advice] = predict.advise(project, run, video, regions, predict.times_at(video, t))
    try:
        model = learn_replies(project, recording)
    except KibitzError as error:
        model = None
        warn(f"no replies: {error}")
    candidates = [
        _move(project, recording, each.suggestion.action_id, each.suggestion.board_xy)
        | {
            "prior": round(each.chance, 4),
            "replies": [
                _move(project, recording, reply.action_id, reply.board_xy)
                | {"chance": round(reply.chance, 4)}
                for reply in each.replies
            ],
        }
        for each in exchanges(project, recording, advice, model)
    ]
    return {"t": t, "generation": None, "candidates": candidates}


def _move(
    project: "Project", recording: "Recording", action_id: str, board_xy: Point | None
) -> Record:
    regions, action_id = project.regions_of(recording), project.current_id(action_id)
    if not (board_xy and regions):
        return {"action_id": action_id, "grid_id": -1, "x": NO_PLACE, "y": NO_PLACE}
    x, y = (round(value, 1) for value in regions.board.to_pixels(board_xy))
    return {
        "action_id": action_id,
        "grid_id": project.settings.grid.cell_at(board_xy),
        "x": x,
        "y": y,
    }


def _text(found: Record) -> str:
    def named(move: Record) -> str:
        if move["action_id"] == NOOP:
            return "wait"
        whose = "their " * (move.get("side") is Side.OPPONENT)
        where = f" in cell {move['grid_id']}" if move["grid_id"] >= 0 else ""
        return f"{whose}{move['action_id']}{where}"

    def row(move: Record) -> str:
        if found["generation"]:
            figures = f"{move['visits']:7} {move['prior']:6.0%} {move['win_chance']:5.0%}"
            return f"{figures}  {named(move)}" + "".join(
                f" → {named(each)}" for each in move["line"][move["action_id"] != NOOP :]
            )
        replies = ", ".join(f"{named(each)} ({each['chance']:.0%})" for each in move["replies"])
        return f"{move['prior']:6.0%}  {named(move)}" + f" → {replies}" * bool(replies)

    header = (
        " Visits  Prior   Win  Move, and the line expected"
        if found["generation"]
        else " Prior  Suggestion, and likely replies"
    )
    return "\n".join([header, *map(row, found["candidates"][:10])])
