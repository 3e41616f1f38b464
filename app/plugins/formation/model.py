"""What the panel is looking at, and the background jobs that keep it up to date."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kibitz.app.panels.api import Host, Job
from kibitz.core.geometry import Point
from kibitz.core.progress import Progress
from kibitz.core.project.coverage import Span
from kibitz.models.analyses.formation.options import FormationOptions
from kibitz.models.analyses.formation.shape import Shape
from kibitz.models.analyses.formation.sources import Positions
from kibitz.models.analyses.formation.workflow import Analysis, analyse, shapes_during

WORK, WINDOW_WORK = "Finding formations", "Following the formation"
WINDOW_EVERY_MS = 150


class FormationModel(QObject):
    """The Formation panel's state: the positions, their analysis and the shapes on show."""

    changed = Signal()

    def __init__(self, host: Host, options: FormationOptions, parent: QObject) -> None:
        super().__init__(parent)
        self.analysis: Analysis | None = None
        self.picks: dict[str, tuple[Point, ...]] = {}
        self.window: Span | None = None
        """What `shapes` are of; None for the whole match."""
        self.shapes: list[Shape | None] = []
        self._host, self._options = host, options
        self._read: Callable[[Progress], Positions] | None = None
        self._positions: Positions | None = None
        self._t: float | None = None
        self._job: Job | None = None
        self._window_job: Job | None = None
        self._throttle = QTimer(self, singleShot=True, interval=WINDOW_EVERY_MS)
        self._throttle.timeout.connect(self._find_window)

    @property
    def busy(self) -> bool:
        return self._job is not None and self._job.running

    @property
    def has_stopped(self) -> bool:
        """Return whether there is a source but the work on it was cancelled or has failed."""
        return self._read is not None and self.analysis is None and not self.busy

    def clear(self) -> None:
        self._host.cancel(WORK)
        self._host.cancel(WINDOW_WORK)
        self.analysis = self._read = self._positions = self._job = None
        self.picks = {}
        self.changed.emit()

    def load(self, read: Callable[[Progress], Positions]) -> None:
        self._read, self._positions = read, None
        self._watch(self._host.start_job(WORK, read, self._loaded, in_process=True))

    def choose(self, options: FormationOptions) -> None:
        self._options, self.picks = options, {}
        self.resume()

    def resume(self) -> None:
        """Analyse the positions again, first reading the source if that never finished."""
        if self._positions is None and self._read and not self.busy:
            self.load(self._read)
        else:
            self._analyse()

    def toggle_centre(self, side: int, point: int) -> None:
        if self.analysis and (shape := self.shapes[side]):
            name = self.analysis.positions.squads[side].side
            self.picks = {**self.picks, name: shape.picks_toggling(point)}
            self._analyse()

    def follow(self, t: float | None) -> None:
        """Show the window round `t`, or with None the whole match."""
        self._t = t
        if not self._throttle.isActive():
            self._throttle.start()

    def _loaded(self, positions: Positions) -> None:
        self._positions = positions
        for warning in positions.warnings:
            self._host.say(warning)
        self._analyse()

    def _analyse(self) -> None:
        if self._positions:
            work = partial(analyse, self._positions, self._options, self.picks)
            self._watch(self._host.start_job(WORK, work, self._analysed, in_process=True))

    def _watch(self, job: Job) -> None:
        self._job = job
        job.ended.connect(self.changed)
        self.changed.emit()

    def _analysed(self, analysis: Analysis) -> None:
        self._host.cancel(WINDOW_WORK)
        self.analysis = analysis
        self._show(None, [each.shape for each in analysis.formations])
        self._find_window()

    def _find_window(self) -> None:
        if (analysis := self.analysis) is None:
            return
        span = None if self._t is None else analysis.window_round(self._t)
        if self._window_job and self._window_job.running:
            self._throttle.start()  # a job cancelled at every step of the playhead would never end
        elif span is None and self.window is not None:
            self._show(None, [each.shape for each in analysis.formations])
        elif span is not None and span != self.window:
            picks = self.picks
            self._window_job = self._host.start_job(
                WINDOW_WORK,
                lambda _: shapes_during(analysis, span, picks),
                partial(self._show, span),
            )

    def _show(self, window: Span | None, shapes: list[Shape | None]) -> None:
        self.window, self.shapes = window, shapes
        self.changed.emit()
