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
) -> None:
    """Add events from JSONL, CSV, TSV, BORIS or CVAT XML. Those that it has already are skipped."""
    from kibitz.core.formats.labels import read_labels
    from kibitz.core.project.edits import add_events
    from kibitz.core.project.store import ProjectStore
    from kibitz.models.workflows.recordings import (
        import_summary,
        late_labels_warning,
        open_recording,
    )

    store = ProjectStore(folder)
    recording = store.project.recording(name)
    events = read_labels(file, partial(open_recording, store.project, recording))
    before = len(store.project.events[recording.name])
    store.apply("Import", partial(add_events, name=recording.name, events=events))
    added = len(store.project.events[recording.name]) - before
    warn(late_labels_warning(file, events, recording.duration_s))
    say(import_summary(recording, len(events), added))


def export_events(
    folder: options.ProjectFolder,
    name: options.RecordingName,
    kind: Annotated[
        Literal["jsonl", "csv", "cvat"], typer.Option("--format", case_sensitive=False)
    ] = "jsonl",
) -> None:
    """Print a recording's events."""
    from kibitz.core.formats.labels import Format, format_labels
    from kibitz.core.project.store import open_project
    from kibitz.models.workflows.recordings import open_recording

    project = open_project(folder)
    recording = project.recording(name)
    events = project.events[recording.name]
    sys.stdout.write(
        format_labels(events, Format(kind), partial(open_recording, project, recording))
    )
