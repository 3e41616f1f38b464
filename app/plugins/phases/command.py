from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.app.cli.api import options, progress_bar, warn
from kibitz.core.errors import KibitzError
from kibitz.core.storage.files import refuse_to_overwrite
from kibitz.models.analyses.phases.options import RESTARTS, PhaseMethod, PhaseOptions

if TYPE_CHECKING:
    from kibitz.core.progress import Progress
    from kibitz.models.analyses.phases.workflow import PhaseResult

MAX_LISTED = 200


def _columns(what: str) -> object:
    return typer.Option(metavar="COLUMNS", help=f"{what}: names or numbers from 1, as in a,b,7-9.")


def phases(
    source: options.Source,
    recording: options.OneRecording = None,
    window: Annotated[
        int | None, typer.Option(metavar="W", help="Rows seen at once; by default, chosen.")
    ] = None,
    clusters: Annotated[
        int | None, typer.Option(metavar="K", help="How many phases; by default, chosen.")
    ] = None,
    decisions: Annotated[str, _columns("What the player did")] = "",
    ignore: Annotated[str, _columns("What to leave out")] = "",
    method: Annotated[PhaseMethod, typer.Option(case_sensitive=False)] = PhaseMethod.FS_TICC,
    stickiness: Annotated[float, typer.Option(help="Above 1 for longer segments.")] = 1.0,
    restarts: int = RESTARTS,
    seed: int = 0,
    as_json: options.AsJson = False,
    out: Annotated[Path | None, typer.Option(help="Save the results, as .json or .csv.")] = None,
    plot: options.PlotFile = None,
) -> None:
    """Cut a project's recordings, a RoboCup log or a table of numbers into recurring phases."""
    from kibitz.models.analyses.phases import report as phase_report

    chosen = PhaseOptions(method, window, clusters, stickiness, restarts, seed)
    for target in filter(None, (out, plot)):
        refuse_to_overwrite(source, target)
    with progress_bar() as progress:
        result = _result(source, recording, chosen, progress, decisions=decisions, ignore=ignore)
    warn(*result.warnings)
    if out:
        phase_report.export(result, out)
    if plot:
        from kibitz.app.plugins.phases.figure import save_figure

        save_figure(result, plot)
    if as_json:
        print(phase_report.as_json(result), end="")
    else:
        _print_words(result)


def _result(
    source: Path, recording: str | None, chosen: PhaseOptions, progress: "Progress", **columns: str
) -> "PhaseResult":
    from kibitz.models.analyses.phases.workflow import phases_in_file, phases_in_project

    if not source.is_dir():
        if recording:
            raise KibitzError(f"{source}: is not a project, so it has no recording {recording!r}")
        return phases_in_file(source, chosen, progress, **columns)

    from kibitz.core.project.panel_notes import read_notes
    from kibitz.core.project.store import open_project
    from kibitz.models.analyses.phases.notes import PANEL_ID, Notes

    project = open_project(source)
    notes = Notes.of(read_notes(project.folder, PANEL_ID))
    result = phases_in_project(project, recording, chosen, progress, **columns)
    return replace(result, given_names=notes.names)


def _print_words(result: "PhaseResult") -> None:
    from kibitz.models.analyses.phases.report import headline, traits

    print(headline(result))
    for name, phase in zip(result.names, result.phases, strict=True):
        print(f"\n{name}: {phase.share:.0%} of the time, in {phase.visits} visit(s)")
        for heading, lines in traits(phase).items():
            for place, line in enumerate(lines):
                print(f"  {'' if place else heading:8}{line}")
    unit, digits = ("seconds", 1) if result.features.in_seconds else ("rows", 0)
    source = None
    for each in result.segments[:MAX_LISTED]:
        if each.source != source:
            print(f"\n{(source := each.source)}, in {unit}")
        print(f"{each.start_t:9.{digits}f} to {each.end_t:<9.{digits}f} {result.names[each.phase]}")
    if len(result.segments) > MAX_LISTED:
        print("… and more, which --json and --out give")
