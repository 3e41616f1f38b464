from pathlib import Path
from typing import Annotated

import typer

from kibitz.app.cli.api import options, progress_bar, warn
from kibitz.core.errors import KibitzError
from kibitz.core.storage.files import refuse_to_overwrite
from kibitz.models.analyses.formation.options import (
    MAX_CLUSTERS,
    FormationMethod,
    FormationOptions,
    Kernel,
    Points,
)


def positive(value: float | None) -> float | None:
    if value is not None and not 1e-6 <= value <= 1e9:
        raise typer.BadParameter(f"{value:g} is not from 0.000001 to 1,000,000,000")
    return value


def formation(
    source: options.Source,
    recording: options.OneRecording = None,
    as_json: options.AsJson = False,
    method: Annotated[
        FormationMethod, typer.Option(case_sensitive=False, help="peaks is the paper's recipe.")
    ] = FormationOptions.method,
    kernel: Annotated[
        Kernel, typer.Option(case_sensitive=False, help="How density is measured.")
    ] = FormationOptions.kernel,
    clusters: Annotated[
        int | None, typer.Option(min=1, max=MAX_CLUSTERS, help="How many centres to take.")
    ] = None,
    cutoff: Annotated[
        float | None, typer.Option(callback=positive, help="In metres, or heights of the board.")
    ] = None,
    window_s: Annotated[
        float, typer.Option("--window-sec", callback=positive, help="The step of the timeline.")
    ] = FormationOptions.window_s,
    points: Annotated[
        Points, typer.Option(case_sensitive=False, help="What to cluster in a recording.")
    ] = Points.PLACEMENTS,
    fps: Annotated[
        float | None, typer.Option(callback=positive, help="The rate of a table's frames.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Save the result as .json, or the points as .csv.")
    ] = None,
    plot: options.PlotFile = None,
) -> None:
    """Name the formations in a RoboCup log, a tracking table or a project's recordings."""
    from kibitz.models.analyses.formation import report
    from kibitz.models.analyses.formation.sources import positions_in_file
    from kibitz.models.analyses.formation.workflow import analyse

    for path in filter(None, (out, plot)):
        refuse_to_overwrite(source, path)
    with progress_bar() as progress:
        if source.is_dir():
            from kibitz.core.project.store import open_project
            from kibitz.models.analyses.formation.board import positions_in_project

            positions = positions_in_project(open_project(source), recording, points, progress)
        elif recording and source.exists():
            raise KibitzError(f"{source}: is not a project, so it has no recording {recording!r}")
        else:
            positions = positions_in_file(source, progress, fps)
        analysis = analyse(
            positions, FormationOptions(method, kernel, clusters, cutoff, window_s), None, progress
        )
    warn(*positions.warnings)
    if out:
        report.export(analysis, out)
    if plot:
        from kibitz.app.plugins.formation.figure import save_figure

        save_figure(analysis, plot)
    print(report.as_json(analysis) if as_json else report.as_text(analysis), end="")
