import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import say, warn


def import_events(
    folder: options.ProjectFolder,
    name: options.RecordingName,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
) -> None:
    """Add events to a recording. Those that it has already are skipped."""
    from kibitz.core.formats.jsonl import read_events
    from kibitz.core.project.edits import add_events
    from kibitz.core.project.store import ProjectStore
    from kibitz.models.workflows.recordings import import_summary, late_labels_warning

    store = ProjectStore(folder)
    recording, events = store.project.recording(name), read_events(file)
    before = len(store.project.events[recording.name])
    store.apply("Import", partial(add_events, name=recording.name, events=events))
    added = len(store.project.events[recording.name]) - before
    warn(late_labels_warning(file, events, recording.duration_s))
    say(import_summary(recording, len(events), added))


def export_events(folder: options.ProjectFolder, name: options.RecordingName) -> None:
    """Print a recording's events."""
    from kibitz.core.formats.jsonl import format_events
    from kibitz.core.project.store import open_project

    project = open_project(folder)
    sys.stdout.write(format_events(project.events[project.recording(name).name]))
