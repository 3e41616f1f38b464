import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import say, warn


def import_events(
    folder: options.ProjectFolder,
    name: options.RecordingName,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    part: options.Part = None,
    own: options.Own = None,
    opponent: options.Opponent = None,
    places: options.PlacesIn = None,
    action_column: options.ActionColumn = None,
    offset: options.OffsetIs = None,
) -> None:
    """Add events from JSON, a table, BORIS or CVAT XML. Those that it has already are skipped."""
    from kibitz.core.project.store import ProjectStore
    from kibitz.models.workflows.importing import add_labels, import_summary, labels_for_recording

    store = ProjectStore(folder)
    recording = store.project.recording(name)
    choices = options.choices_from(part, own, opponent, places, action_column, offset)
    labels = labels_for_recording(store.project, recording, file, choices)
    before, name = store.project, recording.name
    store.apply("Import", partial(add_labels, name=name, labels=labels))
    warn(*labels.notes)
    say(import_summary(before, store.project, name, labels))


def export_events(
    folder: options.ProjectFolder,
    name: options.RecordingName,
    kind: Annotated[
        Literal["jsonl", "csv", "cvat"], typer.Option("--format", case_sensitive=False)
    ] = "jsonl",
) -> None:
    """Print a recording's events."""
    from kibitz.core.formats.labels import Format, format_labels
    from kibitz.core.project.locating import open_recording
    from kibitz.core.project.store import open_project

    project = open_project(folder)
    recording = project.recording(name)
    events = project.events[recording.name]
    sys.stdout.write(
        format_labels(events, Format(kind), partial(open_recording, project, recording))
    )
