"""Which file holds what part of a project."""

from contextlib import suppress
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.formats.jsonl import format_events, format_proposals, read_events, read_proposals
from kibitz.core.formats.text import MAX_FILE_BYTES
from kibitz.core.formats.typed_json import dump_typed, read_typed
from kibitz.core.project import edits
from kibitz.core.project.project import Project
from kibitz.core.project.settings import FORMAT_VERSION, Settings

SETTINGS_FILE = "kibitz.json"
EVENTS, PROPOSALS = "events/{}.jsonl", "notes/proposals/{}.jsonl"

Stamps = dict[Path, tuple[int, int, int]]


def stamp(folder: Path) -> Stamps:
    """It differs after any change to the project's files."""
    paths = (
        folder / SETTINGS_FILE,
        *folder.glob(EVENTS.format("*")),
        *folder.glob(PROPOSALS.format("*")),
    )
    stats = {}
    for path in paths:
        with suppress(FileNotFoundError):  # just deleted, or a text editor's lock: a dangling link
            stats[path] = path.stat()
    return {path: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for path, stat in stats.items()}


def read(folder: Path) -> Project:
    settings = read_typed(folder / SETTINGS_FILE, Settings, FORMAT_VERSION)
    events, proposals = {}, {}
    for name in (recording.name for recording in settings.recordings):
        path = folder / EVENTS.format(name)
        events[name] = read_events(path) if path.exists() else ()
        if (path := folder / PROPOSALS.format(name)).exists():
            proposals[name] = read_proposals(path)
    project = Project(folder, settings, events, proposals)
    for name, each in events.items():
        try:
            project = edits.add_actions(project, (event.action_id for event in each))
        except KibitzError as error:
            raise KibitzError(f"{folder / EVENTS.format(name)}: {error}") from None
    return project


def changes(old: Project, new: Project) -> dict[str, bytes | None]:
    """The new contents of each file that differs; None for one to delete."""
    texts: dict[str, str | None] = {
        EVENTS.format(n): None for n in old.events.keys() - new.events.keys()
    }
    texts |= {PROPOSALS.format(name): None for name in old.proposals.keys() - new.proposals.keys()}
    for name, events in new.events.items():
        path = old.folder / EVENTS.format(name)
        # A new recording's events file may be there already, put in place by hand.
        if name not in old.events and path.exists() and not set(read_events(path)) <= set(events):
            raise KibitzError(
                f"{path}: has labels that would be lost; move it beside the video first"
            )
        if events is not old.events.get(name) and events != old.events.get(name):
            texts[EVENTS.format(name)] = format_events(events)
    for name, proposals in new.proposals.items():
        if proposals != old.proposals.get(name):
            texts[PROPOSALS.format(name)] = format_proposals(proposals)
    files = {
        name: None if text is None else text.encode(errors="backslashreplace")
        for name, text in texts.items()
    }
    if new.settings != old.settings:
        files[SETTINGS_FILE] = dump_typed(new.settings)
    for name, data in files.items():
        if data and len(data) > MAX_FILE_BYTES:  # the project would never open again
            raise KibitzError(
                f"{old.folder / name}: would be larger than the limit of {MAX_FILE_BYTES >> 20} MB"
            )
    return files
