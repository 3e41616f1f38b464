"""Live suggestions without the main window, for `kibitz live`."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from kibitz.app.cli.terminal import say, warn
from kibitz.app.live.picker import pick_target
from kibitz.app.live.remembered import named_target, remember_target, remembered_target
from kibitz.app.live.show import LiveShow
from kibitz.app.session.live_session import LiveSession
from kibitz.app.widgets.application import close_on_interrupt, make_application, run_until_closed
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Rect
from kibitz.core.project.store import ProjectStore
from kibitz.models.live.watcher import Sight, regions_for
from kibitz.models.runs import store as runs
from kibitz.models.suggestions.advice import Ranking

NEW_RUN_EVERY_MS = 2000


@dataclass(frozen=True)
class Options:
    region: Rect | None
    window: str | None
    seconds: float | None
    jsonl: bool
    record: bool
    label: bool
    states_per_s: float
    anywhere: bool


def run_live(store: ProjectStore, options: Options) -> None:
    folder = store.project.folder
    if not options.record:
        runs.checkpoint_path(store.project)  # with no run, there would be nothing to do
    application = make_application()
    close_on_interrupt(application)
    application.setQuitOnLastWindowClosed(False)
    target = named_target(options.region, options.window) or remembered_target(folder)
    if not (target := target or pick_target(store.project.frame_size)):
        return
    bench, failures = LiveSession(store), list[str]()
    bench.messages.failed.connect(failures.append)
    bench.live.warned.connect(warn)
    bench.loader.run_changed.connect(partial(_warn_of_differences, bench))
    bench.live.take_added.connect(
        lambda each, summary: say(f"Added {_name_of(bench, each)}. {summary}".strip())
    )
    try:
        bench.live.collect_takes()
        bench.loader.load()
        _finish_jobs(bench, failures)
        show = LiveShow(bench, target)
        regions, problem = regions_for(bench.project, show.first)
        if regions is None and not options.record:
            raise KibitzError(problem)
        remember_target(folder, target)
        say(f"{'Overlay' if show.way.overlay else 'Side window'}: {show.way.how}")
        if options.jsonl:
            show.painted.connect(_print_line)
        show.ended.connect(lambda: application.exit(0))
        bench.messages.failed.connect(show.stop)
        if options.seconds is not None:
            QTimer.singleShot(round(options.seconds * 1000), show.stop)
        swapper = QTimer(interval=NEW_RUN_EVERY_MS)
        swapper.timeout.connect(_run_swapper(bench))
        swapper.start()
        bench.live.adjust(states_per_s=options.states_per_s, anywhere=options.anywhere)
        show.start(record=options.record, label=options.label)
        run_until_closed(application)
        _finish_jobs(bench, failures)
    finally:
        bench.close()


def _warn_of_differences(bench: LiveSession) -> None:
    if run := bench.loader.run:
        warn(runs.differences(bench.project, run.info))


def _name_of(bench: LiveSession, fingerprint: str) -> str:
    recording = bench.project.recording_with(fingerprint)
    return (
        f"{recording.name} with {len(bench.project.events[recording.name])} label(s)"
        if recording
        else ""
    )


def _run_swapper(bench: LiveSession) -> Callable[[], None]:
    """Loads a run that another Kibitz has just finished."""

    def finished() -> dict[str, int]:
        return {
            str(p): p.stat().st_mtime_ns
            for p in bench.project.folder.glob(f"runs/*/{runs.SCORECARD}")
        }

    known = finished()

    def check() -> None:
        nonlocal known
        if (now := finished()).items() - known.items():
            bench.loader.load()
        known = now

    return check


def _finish_jobs(bench: LiveSession, failures: list[str]) -> None:
    QApplication.processEvents()
    while bench.jobs.running:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    if failures:
        raise KibitzError(failures[0])


def _print_line(sight: Sight, latency_ms: float) -> None:
    if sight.advice:
        extras = {"latency_ms": round(latency_ms, 2)}
        print(json.dumps(sight.advice.record(Ranking()) | extras), flush=True)
