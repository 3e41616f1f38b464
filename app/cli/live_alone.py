"""Live suggestions without the main window, for `kibitz live`."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from kibitz.app.cli.terminal import say, warn
from kibitz.app.live.display import LiveDisplay
from kibitz.app.live.picker import pick_area
from kibitz.app.live.remembered import named_area, remember_area, remembered_area
from kibitz.app.session.live_session import LiveSession
from kibitz.app.widgets.application import close_on_interrupt, make_application, run_until_closed
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Rect
from kibitz.core.project.store import ProjectStore
from kibitz.models.live.capture_loop import LiveResult, regions_for
from kibitz.models.runs import store as runs
from kibitz.models.suggestions.advice import Ranking

NEW_RUN_EVERY_MS = 2000


@dataclass(frozen=True)
class LiveArguments:
    region: Rect | None
    window: str | None
    seconds: float | None
    jsonl: bool
    record: bool
    label: bool
    states_per_s: float
    anywhere: bool


def run_live(store: ProjectStore, options: LiveArguments) -> None:
    folder = store.project.folder
    if not options.record:
        runs.checkpoint_path(store.project)  # with no run, there would be nothing to do
    application = make_application()
    close_on_interrupt(application)
    application.setQuitOnLastWindowClosed(False)
    area = named_area(options.region, options.window) or remembered_area(folder)
    if not (area := area or pick_area(store.project.frame_size)):
        return
    session, failures = LiveSession(store), list[str]()
    session.messages.failed.connect(failures.append)
    session.live.warned.connect(warn)
    session.loader.run_changed.connect(partial(_warn_of_differences, session))
    session.live.recording_added.connect(
        lambda each, summary: say(f"Added {_name_of(session, each)}. {summary}".strip())
    )
    try:
        session.live.collect_recordings()
        session.loader.load()
        _finish_jobs(session, failures)
        show = LiveDisplay(session, area)
        regions, problem = regions_for(session.project, show.first)
        if regions is None and not options.record:
            raise KibitzError(problem)
        remember_area(folder, area)
        say(f"{'Overlay' if show.method.overlay else 'Side window'}: {show.method.how}")
        if options.jsonl:
            show.painted.connect(_print_line)
        show.ended.connect(lambda: application.exit(0))
        session.messages.failed.connect(show.stop)
        if options.seconds is not None:
            QTimer.singleShot(round(options.seconds * 1000), show.stop)
        swapper = QTimer(interval=NEW_RUN_EVERY_MS)
        swapper.timeout.connect(_run_swapper(session))
        swapper.start()
        session.live.adjust(states_per_s=options.states_per_s, anywhere=options.anywhere)
        show.start(record=options.record, label=options.label)
        run_until_closed(application)
        _finish_jobs(session, failures)
    finally:
        session.close()


def _warn_of_differences(session: LiveSession) -> None:
    if run := session.loader.run:
        warn(runs.differences(session.project, run.info))


def _name_of(session: LiveSession, fingerprint: str) -> str:
    recording = session.project.recording_with(fingerprint)
    return (
        f"{recording.name} with {len(session.project.events[recording.name])} label(s)"
        if recording
        else ""
    )


def _run_swapper(session: LiveSession) -> Callable[[], None]:
    """Return a function to poll, which loads a run that another Kibitz has just finished."""

    def finished() -> dict[str, int]:
        return {
            str(p): p.stat().st_mtime_ns
            for p in session.project.folder.glob(f"runs/*/{runs.SCORECARD}")
        }

    known = finished()

    def check() -> None:
        nonlocal known
        if (now := finished()).items() - known.items():
            session.loader.load()
        known = now

    return check


def _finish_jobs(session: LiveSession, failures: list[str]) -> None:
    QApplication.processEvents()
    while session.jobs.running:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    if failures:
        raise KibitzError(failures[0])


def _print_line(result: LiveResult, latency_ms: float) -> None:
    if result.advice:
        extras = {"latency_ms": round(latency_ms, 2)}
        print(json.dumps(result.advice.record(Ranking()) | extras), flush=True)
