"""The loop that watches the game: grab, advise, record, label. The newest frame always wins."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kibitz.core.desktop.mouse import MouseWatcher
from kibitz.core.desktop.screen import NotVisibleError, ScreenGrabber, Screenshot
from kibitz.core.errors import KibitzError, describe
from kibitz.core.geometry import Rect, Regions
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import Proposal
from kibitz.models.devices import use_threads
from kibitz.models.live.adviser import LiveAdviser
from kibitz.models.live.clicks import ClickRecorder
from kibitz.models.live.recording import LiveRecording
from kibitz.models.suggestions.advice import UNFAMILIAR, Advice

if TYPE_CHECKING:
    from kibitz.models.live.spotter import LiveSpotter
    from kibitz.models.runs.checkpoints import Run
    from kibitz.models.spotter.spotting import Spotter

STATES_PER_S = 10.0
RECORDED_PER_S = 30.0
MAX_PROPOSALS = 1000


@dataclass(frozen=True)
class LiveOptions:
    """What the user wants just now. It is read afresh for every frame."""

    project: Project
    run: "Run | None" = None
    spotter: "Spotter | None" = None
    paused: bool = False
    record: bool = False
    label: bool = False
    anywhere: bool = False
    """Whether to overrule the scene filter, whatever the project says."""
    states_per_s: float = STATES_PER_S
    in_the_way: tuple[Rect, ...] = ()
    """Our own windows, which a grab of the screen would see."""


@dataclass(frozen=True, eq=False)
class LiveResult:
    """What one pass of the capture loop saw, advised and recorded."""

    shot: Screenshot | None = None
    regions: Regions | None = None
    advice: Advice | None = None
    problem: str = ""
    """Why there is no advice."""
    recorded_s: float | None = None
    clicks: int | None = None
    t: float = 0.0
    """The seconds since watching began."""
    proposals: tuple[Proposal, ...] = ()
    """The moves spotted so far, on that same clock."""

    @property
    def familiar(self) -> bool:
        """Whether the picture counts as play."""
        return not (self.advice and self.advice.is_silenced)


class CaptureLoop:
    def __init__(self, grabber: ScreenGrabber, on_recording_ended: Callable[[str], None]) -> None:
        """Set up the loop, which does nothing until `watch` is called.

        `on_recording_ended` gets the reason if the live recording was cut short, and otherwise "".
        """
        self._grabber, self._on_recording_ended = grabber, on_recording_ended
        self._began_at_s = time.perf_counter()
        self._adviser: LiveAdviser | None = None
        self._advising: object = None
        self._spotter: LiveSpotter | None = None
        self._proposals: tuple[Proposal, ...] = ()
        self._recording: LiveRecording | None = None
        self._clicks: ClickRecorder | None = None
        self._cleanup = ExitStack()
        self._started_with: LiveOptions | None = None

    def watch(
        self, current: Callable[[], LiveOptions | None], on_result: Callable[[LiveResult], None]
    ) -> None:
        """Grab, advise and record until `current` returns None in place of options."""
        grab_due_s = state_due_s = time.perf_counter()
        try:
            while options := current():
                period_s = 1 / max(options.states_per_s, RECORDED_PER_S * options.record)
                now_s = time.perf_counter()
                advise = now_s >= state_due_s - period_s / 2
                result = self._look(options, advise=advise)
                if advise:
                    t = self._seconds_at(result.shot.at_s if result.shot else now_s)
                    on_result(replace(result, t=t, proposals=self._proposals))
                    self._spot(options, t, result)  # afterwards, so that no suggestion waits for it
                    state_due_s = max(state_due_s + 1 / options.states_per_s, now_s)
                grab_due_s = max(grab_due_s + period_s, time.perf_counter())
                time.sleep(max(grab_due_s - time.perf_counter(), 0))
        finally:
            self._end_recording()

    def _look(self, options: LiveOptions, *, advise: bool) -> LiveResult:
        started = self._started_with
        if started and (started.record, started.label) != (options.record, options.label):
            self._end_recording()
            self._started_with = None
        if options.paused:
            return LiveResult(problem="paused")
        try:
            shot = self._grabber.grab()
        except NotVisibleError as error:
            return LiveResult(problem=str(error))
        if any(rect.overlaps(shot.rect) for rect in options.in_the_way):
            return LiveResult(problem="move Kibitz's windows off the game, or minimise them")
        regions, problem = regions_for(options.project, shot)
        advice = None
        if advise and regions and options.run:
            t = self._seconds_at(shot.at_s)
            advice = self._adviser_for(options, options.run).advise(t, shot.pixels, regions)
            problem = f"no suggestions: {UNFAMILIAR}" if advice.is_silenced else ""
        if options.record:
            try:
                self._record(options, shot)
                if advise and self._recording:
                    self._recording.note_advice(shot.at_s, advice)
            except (KibitzError, OSError) as error:
                self._end_recording(describe(error))
        recorded = self._recording
        recorded_s = shot.at_s - recorded.began_at_s if recorded else None
        return LiveResult(
            shot, regions, advice, problem, recorded_s, recorded.clicks if recorded else None
        )

    def _seconds_at(self, at_s: float) -> float:
        return round(at_s - self._began_at_s, 3)

    def _spot(self, options: LiveOptions, t: float, result: LiveResult) -> None:
        if not (options.spotter and result.shot and result.regions and result.familiar):
            return
        if self._spotter is None or self._spotter.spotter is not options.spotter:
            from kibitz.models.live.spotter import LiveSpotter

            use_threads(1)
            self._spotter = LiveSpotter(options.spotter)
        if found := self._spotter.look(t, result.shot.pixels, result.regions):
            self._proposals = (*self._proposals, *found)[-MAX_PROPOSALS:]

    def _adviser_for(self, options: LiveOptions, run: "Run") -> LiveAdviser:
        rule = run.info.display_rule(options.project.settings)
        rule = replace(rule, anywhere=rule.anywhere or options.anywhere)
        if self._adviser is None or self._advising != (run, rule):
            use_threads(1)
            self._adviser, self._advising = LiveAdviser(run.policy, rule), (run, rule)
        return self._adviser

    def _record(self, options: LiveOptions, shot: Screenshot) -> None:
        if self._started_with is None:
            self._started_with = options
            self._start_recording(options)
        elif self._recording and self._recording.add_frame(shot) and self._clicks:
            self._clicks.follow(shot)

    def _start_recording(self, options: LiveOptions) -> None:
        mouse = None
        if options.label:
            mouse = MouseWatcher()
            self._cleanup.callback(mouse.close)
        shot = self._grabber.grab()  # afresh, since the mouse watcher takes a moment to start
        regions, _ = regions_for(options.project, shot)
        if mouse and not (regions and regions.hand):
            raise KibitzError("labelling by playing needs the board and the hand to be marked")
        self._recording = LiveRecording(options.project, shot, regions, label=options.label)
        self._cleanup.callback(self._recording.close)
        self._recording.add_frame(shot)
        if mouse and regions:
            self._clicks = ClickRecorder(self._recording, mouse, regions)

    def _end_recording(self, problem: str = "") -> None:
        try:
            self._cleanup.close()
        except (KibitzError, OSError) as error:
            problem = problem or describe(error)
        ended, self._recording, self._clicks = self._recording, None, None
        if ended or problem:
            self._on_recording_ended(problem)


def regions_for(project: Project, shot: Screenshot) -> tuple[Regions | None, str]:
    """Return the project's regions on a screenshot, or None and the reason why there are none."""
    height, width = shot.pixels.shape[:2]
    try:
        regions = project.regions_on((width, height), project.settings.live_regions)
    except KibitzError as error:
        return None, str(error)
    if regions is None and (size := project.frame_size):
        shapes = (
            f"the region is {width}x{height}, not the shape of the {size[0]}x{size[1]} recordings"
        )
        return None, f"{shapes}; choose it again, or mark the board on it"
    return regions, "" if regions else "the board is not marked yet"
