"""The loop that watches the game: grab, advise, record, label. The newest frame always wins."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kibitz.core.desktop.mouse import MouseWatcher
from kibitz.core.desktop.screen import Camera, OutOfSightError, Shot
from kibitz.core.errors import KibitzError, describe
from kibitz.core.geometry import Rect, Regions
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import Proposal
from kibitz.models.devices import use_threads
from kibitz.models.live.adviser import LiveAdviser
from kibitz.models.live.clicks import ClickRecorder
from kibitz.models.live.take import Take
from kibitz.models.suggestions.advice import UNFAMILIAR, Advice

if TYPE_CHECKING:
    from kibitz.models.live.spotter import LiveSpotter
    from kibitz.models.runs.checkpoints import Run
    from kibitz.models.spotter.spotting import Spotter

STATES_PER_S = 10.0
RECORDED_PER_S = 30.0
MAX_PROPOSALS = 1000


@dataclass(frozen=True)
class Plan:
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
class Sight:
    shot: Shot | None = None
    regions: Regions | None = None
    advice: Advice | None = None
    problem: str = ""
    """Why there is no advice."""
    recorded_s: float | None = None
    clicks: int | None = None
    t: float = 0.0
    """Since watching began."""
    proposals: tuple[Proposal, ...] = ()
    """The moves spotted so far, on that same clock."""

    @property
    def familiar(self) -> bool:
        """Whether the picture counts as play."""
        return not (self.advice and self.advice.is_silenced)


class Watcher:
    def __init__(self, camera: Camera, on_take_ended: Callable[[str], None]) -> None:
        """`on_take_ended` gets the reason if the take was cut short, and otherwise ""."""
        self._camera, self._on_take_ended = camera, on_take_ended
        self._began_at_s = time.perf_counter()
        self._adviser: LiveAdviser | None = None
        self._advising: object = None
        self._spotter: LiveSpotter | None = None
        self._proposals: tuple[Proposal, ...] = ()
        self._take: Take | None = None
        self._clicks: ClickRecorder | None = None
        self._recording = ExitStack()
        self._taken_for: Plan | None = None

    def watch(self, current: Callable[[], Plan | None], on_sight: Callable[[Sight], None]) -> None:
        """Until the plan is None."""
        grab_due_s = state_due_s = time.perf_counter()
        try:
            while plan := current():
                period_s = 1 / max(plan.states_per_s, RECORDED_PER_S * plan.record)
                now_s = time.perf_counter()
                advise = now_s >= state_due_s - period_s / 2
                sight = self._look(plan, advise=advise)
                if advise:
                    t = self._seconds_at(sight.shot.at_s if sight.shot else now_s)
                    on_sight(replace(sight, t=t, proposals=self._proposals))
                    self._spot(plan, t, sight)  # afterwards, so that no suggestion waits for it
                    state_due_s = max(state_due_s + 1 / plan.states_per_s, now_s)
                grab_due_s = max(grab_due_s + period_s, time.perf_counter())
                time.sleep(max(grab_due_s - time.perf_counter(), 0))
        finally:
            self._end_take()

    def _look(self, plan: Plan, *, advise: bool) -> Sight:
        started = self._taken_for
        if started and (started.record, started.label) != (plan.record, plan.label):
            self._end_take()
            self._taken_for = None
        if plan.paused:
            return Sight(problem="paused")
        try:
            shot = self._camera.grab()
        except OutOfSightError as error:
            return Sight(problem=str(error))
        if any(rect.overlaps(shot.rect) for rect in plan.in_the_way):
            return Sight(problem="move Kibitz's windows off the game, or minimise them")
        regions, problem = regions_for(plan.project, shot)
        advice = None
        if advise and regions and plan.run:
            t = self._seconds_at(shot.at_s)
            advice = self._adviser_for(plan, plan.run).advise(t, shot.pixels, regions)
            problem = f"no suggestions: {UNFAMILIAR}" if advice.is_silenced else ""
        if plan.record:
            try:
                self._record(plan, shot)
                if advise and self._take:
                    self._take.note_advice(shot.at_s, advice)
            except (KibitzError, OSError) as error:
                self._end_take(describe(error))
        take = self._take
        recorded_s = shot.at_s - take.began_at_s if take else None
        return Sight(shot, regions, advice, problem, recorded_s, take.clicks if take else None)

    def _seconds_at(self, at_s: float) -> float:
        return round(at_s - self._began_at_s, 3)

    def _spot(self, plan: Plan, t: float, sight: Sight) -> None:
        if not (plan.spotter and sight.shot and sight.regions and sight.familiar):
            return
        if self._spotter is None or self._spotter.spotter is not plan.spotter:
            from kibitz.models.live.spotter import LiveSpotter

            use_threads(1)
            self._spotter = LiveSpotter(plan.spotter)
        if found := self._spotter.look(t, sight.shot.pixels, sight.regions):
            self._proposals = (*self._proposals, *found)[-MAX_PROPOSALS:]

    def _adviser_for(self, plan: Plan, run: "Run") -> LiveAdviser:
        rule = run.info.display_rule(plan.project.settings)
        rule = replace(rule, anywhere=rule.anywhere or plan.anywhere)
        if self._adviser is None or self._advising != (run, rule):
            use_threads(1)
            self._adviser, self._advising = LiveAdviser(run.policy, rule), (run, rule)
        return self._adviser

    def _record(self, plan: Plan, shot: Shot) -> None:
        if self._taken_for is None:
            self._taken_for = plan
            self._start_take(plan)
        elif self._take and self._take.add_frame(shot) and self._clicks:
            self._clicks.follow(shot)

    def _start_take(self, plan: Plan) -> None:
        mouse = None
        if plan.label:
            mouse = MouseWatcher()
            self._recording.callback(mouse.close)
        shot = self._camera.grab()  # afresh, since the mouse watcher takes a moment to start
        regions, _ = regions_for(plan.project, shot)
        if mouse and not (regions and regions.hand):
            raise KibitzError("labelling by playing needs the board and the hand to be marked")
        self._take = Take(plan.project, shot, regions, label=plan.label)
        self._recording.callback(self._take.close)
        self._take.add_frame(shot)
        if mouse and regions:
            self._clicks = ClickRecorder(self._take, mouse, regions)

    def _end_take(self, problem: str = "") -> None:
        try:
            self._recording.close()
        except (KibitzError, OSError) as error:
            problem = problem or describe(error)
        ended, self._take, self._clicks = self._take, None, None
        if ended or problem:
            self._on_take_ended(problem)


def regions_for(project: Project, shot: Shot) -> tuple[Regions | None, str]:
    """Or why there are none."""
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
