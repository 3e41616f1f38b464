"""Work that saves and says so until it is killed, and what must be true of a project afterwards."""

import multiprocessing
import shutil
import time
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from kibitz.core.desktop.screen import Screenshot
from kibitz.core.formats.labels import Labels
from kibitz.core.formats.table_labels import format_table
from kibitz.core.geometry import Rect
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.store import ProjectStore
from kibitz.models.live.recording import LiveRecording, finished_recordings
from kibitz.models.runs import store as runs
from kibitz.models.workflows.importing import add_labels, labels_for_recording
from support import chase

BATCH = 50
"""Labels in an import. They share an `x`, and every other label has an `x` of its own."""


def labelling(store, marks, say):
    """A label changes one file; a new name for its action changes several."""
    for mark in marks:
        name, action_id = next(iter(store.project.events)), store.project.action_ids[0]
        events = [Event(mark % 50, action_id, mark, 0)]
        store.apply("Label", partial(edits.add_events, name=name, events=events))
        say(("labels", mark, 1))
        if mark % 2:
            rename = partial(edits.rename_action, action_id=action_id, new_id=f"name{mark}")
            store.apply("Rename", rename)


def importing(store, marks, say):
    """Each table brings a new action, and so changes two files."""
    table = store.project.folder.with_suffix(".csv")
    for mark in marks:
        action_id = f"card{mark % 100}"
        table.write_text(format_table(Event(t, action_id, mark, 1) for t in range(BATCH)), "utf-8")
        recording = store.project.settings.recordings[0]
        labels = labels_for_recording(store.project, recording, table)
        store.apply("Import", partial(add_labels, name=recording.name, labels=labels))
        say(("labels", mark, BATCH))


def recording(store, marks, say):
    """Takes of three seconds, as fast as they encode, with a click every 0.2 s after the first."""
    while True:
        rng, rect = np.random.default_rng(next(marks)), Rect(0, 0, *chase.SIZE)
        picture = rng.integers(0, 256, (*chase.SIZE[::-1], 3), np.uint8)
        take = LiveRecording(
            store.project, Screenshot(0, picture, rect), store.project.settings.regions
        )
        for frame in range(90):
            while not take.add_frame(Screenshot(frame / 30, np.roll(picture, frame, 0), rect)):
                time.sleep(0.001)
            if frame >= 30 and frame % 6 == 0:
                take.add_click((frame / 30, mark := next(marks), 0))
                say(("labels", mark, 1))
        take.close()
        collect_recordings(store)


def training(store, marks, say):
    """With epochs of one step, so that more of the time goes on saving."""
    from kibitz.models.training.trainer import Trainer
    from kibitz.models.workflows.train import train

    Trainer.steps = property(lambda _: 1, lambda *_: None)
    for mark in marks:
        numbers = runs.run_numbers(store.project)
        resume = bool(numbers) and mark // 10_000 % 2 == 1
        number = max(numbers, default=0) + (not resume)
        train(
            store.project,
            epochs=3,
            resume=resume,
            on_epoch=lambda epochs, number=number: say(("epochs", number, len(epochs))),
        )


def collect_recordings(store):
    def damaged(message):
        raise AssertionError(message)

    for take in list(finished_recordings(store.project, damaged)):
        # No hand shows in them, so every click that was kept is made a label here.
        events = tuple(Event(t, store.project.action_ids[0], x, y) for t, x, y in take.clicks or ())
        inspected = replace(take.inspected, labels=Labels(events))
        store.apply("Add a recording", replace(take, inspected=inspected).add_to)
        take.forget()


def kill(work, folder, number, after_s, *, after_reports=0):
    """Gives what the child reported. The clock starts once it has opened the project."""
    forks = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if forks else "spawn")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(work, folder, number, theirs))
    child.start()
    theirs.close()
    try:
        reports = [ours.recv() for _ in range(1 + after_reports)][1:]
        time.sleep(after_s)
        assert child.is_alive(), "the work failed before it was killed"
    finally:
        child.kill()
        child.join()
    with ours:
        try:
            while True:
                reports.append(ours.recv())
        except (EOFError, OSError):
            return reports


def check(before, reports):
    """Raises unless the project opens, and holds all that it held and all that was reported."""
    store = ProjectStore(before.folder)
    collect_recordings(store)
    project = store.project
    events = [event for each in project.events.values() for event in each]
    places = {(e.t, e.x, e.y) for e in events}
    assert all((e.t, e.x, e.y) in places for each in before.events.values() for e in each)
    marks, counts = np.unique([e.x for e in events if e.x >= 10_000], return_counts=True)
    found = dict(zip(marks.tolist(), counts.tolist(), strict=True))
    assert set(found.values()) <= {1, BATCH}, "an import is there in part"
    assert all(found.get(mark) == n for what, mark, n in reports if what == "labels")
    # A renaming that reached only some files would leave a name both in use and given up.
    given_up = {name for action in project.settings.actions for name in action.former_ids}
    assert given_up.isdisjoint(project.action_ids)
    for each in project.settings.recordings:
        last_s = max((e.t for e in project.events[each.name]), default=0)
        assert last_s <= each.duration_s + 0.6, "the video ends well before its last label"
    if epochs := {run: n for what, run, n in reports if what == "epochs"}:
        assert set(epochs) <= set(runs.run_numbers(project))
    for number in runs.run_numbers(project):
        from kibitz.models.runs.checkpoints import load_run, read_checkpoint

        folder = runs.run_folder(project, number)
        load_run(project, number)
        runs.read_scorecard(folder)
        last, _ = read_checkpoint(project, folder / runs.LAST)
        assert len(last.info.epochs) >= epochs.get(number, 1)
    return project


def copy_of(project, folder):
    shutil.rmtree(folder, ignore_errors=True)
    return ProjectStore(shutil.copytree(project.folder, folder)).project


def _serve(work, folder, number, pipe):
    store = ProjectStore(folder)
    pipe.send("ready")
    work(store, count(10_000 * (number + 1)), pipe.send)
