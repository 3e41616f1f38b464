"""The panel itself: the choice of source, the playhead, the layer, the lane and exports."""

from enum import Enum
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QComboBox, QMenu, QStackedWidget, QToolButton, QWidget

from kibitz.app.panels.api import Host, Scene, Viewport, image_of, tag, theme, widgets
from kibitz.app.plugins.formation.controls import FormationControls
from kibitz.app.plugins.formation.drawing import paint_clusters, paint_intervals, paint_lines
from kibitz.app.plugins.formation.figure import save_figure
from kibitz.app.plugins.formation.model import FormationModel
from kibitz.app.plugins.formation.scrubber import Scrubber
from kibitz.app.plugins.formation.view import ResultView
from kibitz.core.errors import KibitzError, describe
from kibitz.models.analyses.formation.board import positions_in_project
from kibitz.models.analyses.formation.options import Points
from kibitz.models.analyses.formation.report import export
from kibitz.models.analyses.formation.shape import MIN_POINTS
from kibitz.models.analyses.formation.sources import positions_in_file

FILES = "Logs and tracking tables (*.rcg *.gz *.csv *.tsv *.txt *.json)"
EXPORTS = {"Result as JSON…": ".json", "Points as CSV…": ".csv", "Plots as PNG…": ".png"}
NOTHING_YET = (
    "Label a few moves to see where each side plays, or choose Moving units, which needs no labels."
    "\n\nFor football, open a RoboCup log or a tracking table."
)
STOPPED = "Finding formations has stopped."


class PointSource(Enum):
    PLACEMENTS = "Placements in this recording"
    ALL_PLACEMENTS = "Placements in all recordings"
    UNITS = "Moving units in this recording"
    FILE = "A log or a tracking table…"


class FormationPanel(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._file: Path | None = None
        self._loaded: tuple[object, ...] = ()
        self._own_t = 0.0
        """The playhead where the video's does not apply."""
        self.controls = FormationControls(host.load_data())
        self.model = FormationModel(host, self.controls.options, self)
        self.view, self.scrubber = ResultView(self.model), Scrubber()
        self.sources = widgets.choice((each.value for each in PointSource), "What to cluster")
        self.follow = widgets.tick_box("Follow the playhead", "Cluster only the window round it")
        self.on_video = widgets.tick_box("On the video", "Draw it over the board", ticked=True)
        self._export = widgets.icon_button("export-variant", "Export", lambda: None)
        self._hint = widgets.label(role="quiet", wrap=True)
        self._opener = widgets.button("Open a log or a table…", self._ask)
        self.retry = widgets.button("Try again", self.model.resume)
        self._pages, self.exports = QStackedWidget(), QMenu(self)
        self._lay_out()

        self.sources.activated.connect(self._choose_source)
        self.controls.changed.connect(self._choose_options)
        self.model.changed.connect(self._show)
        self.view.sides.currentChanged.connect(self._show_on_video)
        self.scrubber.dragged.connect(self._seek)
        self.follow.toggled.connect(self._show_moment)
        self.on_video.toggled.connect(self._show_on_video)
        host.project_changed.connect(self._load)
        host.recording_changed.connect(self._load)
        host.frame_changed.connect(self._show_moment)
        self._load()

    @property
    def source(self) -> PointSource:
        return list(PointSource)[self.sources.currentIndex()]

    def open_file(self, path: Path) -> None:
        self._file, self._loaded = path, ()
        self.sources.setCurrentIndex(last := list(PointSource).index(PointSource.FILE))
        self.sources.setItemText(last, path.name)
        self._load()

    def _lay_out(self) -> None:
        for title, suffix in EXPORTS.items():
            self.exports.addAction(title, partial(self._save, suffix))
        self._export.setMenu(self.exports)
        self._export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        self.sources.setSizeAdjustPolicy(policy)  # or a long file name would widen the dock
        opener = widgets.icon_button("folder-open-outline", "Open a log or a table", self._ask)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        ask = widgets.row(None, self.retry, self._opener, None)
        self._pages.addWidget(widgets.boxed(widgets.column(None, self._hint, ask, None, margin=16)))
        reset = widgets.icon_button("restore", "Forget the picked centres", self._choose_options)
        self.model.changed.connect(lambda: reset.setEnabled(any(self.model.picks.values())))
        foot = widgets.row(self.follow, self.on_video, None, reset)
        self._pages.addWidget(widgets.boxed(widgets.column(self.view, self.scrubber, foot)))
        head = widgets.row(self.sources, opener, self._export)
        self.setLayout(widgets.column(head, self.controls, self._pages, margin=8))

    def _ask(self) -> None:
        if path := self._host.choose_file("Open a log or a tracking table", FILES):
            self.open_file(path)
        else:
            self._load()

    def _choose_source(self) -> None:
        if self.source is PointSource.FILE and self._file is None:
            self._ask()
        else:
            self._loaded = () if self.model.analysis is None else self._loaded
            self._load()

    def _choose_options(self) -> None:
        self.model.choose(self.controls.options)
        self._host.store_data(self.controls.stored)

    def _load(self) -> None:
        """Read the source again, if what it depends on has changed."""
        project, recording, source = self._host.project, self._host.recording, self.source
        names = list(project.events) if source is PointSource.ALL_PLACEMENTS else []
        names = names or ([recording.name] if recording else [])
        events = [project.events.get(name, ()) for name in names]
        subject = source, self._file if source is PointSource.FILE else names
        details = {
            PointSource.FILE: None,
            PointSource.UNITS: (self._host.regions, recording and recording.matches),
        }.get(source, (self._host.regions, events))
        if (subject, details) == self._loaded:
            return
        placed = sum(event.point_px is not None for each in events for event in each)
        ready = {PointSource.FILE: self._file, PointSource.UNITS: recording}.get(
            source, placed >= MIN_POINTS
        )
        if not ready or (subject,) != self._loaded[:1]:
            self.model.clear()
        self._loaded = subject, details
        if source is PointSource.FILE and self._file:
            self.model.load(partial(positions_in_file, self._file))
        elif ready:
            name = None if source is PointSource.ALL_PLACEMENTS else names[0]
            points = Points.UNITS if source is PointSource.UNITS else Points.PLACEMENTS
            self.model.load(partial(positions_in_project, project, name, points))

    @property
    def _is_of_video(self) -> bool:
        return self.source in (PointSource.PLACEMENTS, PointSource.UNITS)

    def _seek(self, t: float) -> None:
        self._own_t = t
        if self._is_of_video:
            self._host.seek(t)
        self.follow.setChecked(True)
        self._show_moment()

    def _show(self) -> None:
        ready = self.model.analysis is not None
        idle = STOPPED if self.model.has_stopped else NOTHING_YET
        self._hint.setText("Finding formations…" if self.model.busy else idle)
        self.retry.setVisible(self.model.has_stopped)
        self._opener.setVisible(not self.model.busy)
        self._pages.setCurrentIndex(int(ready))
        self._export.setEnabled(ready)
        self.on_video.setVisible(self.source is not PointSource.FILE)
        self.view.refresh()
        self._show_moment()
        self._show_on_video()

    def _show_moment(self) -> None:
        if analysis := self.model.analysis:
            start_s, end_s = analysis.positions.span_s
            now_s = self._host.t if self._is_of_video else min(max(self._own_t, start_s), end_s)
            t = now_s if self.follow.isChecked() else None
            self.scrubber.show_analysis(analysis, t)
            self.view.field.show_moment(t, None if analysis.positions.tracking else self._board())
            self.model.follow(t)

    def _board(self) -> QImage | None:
        frame, regions = self._host.frame, self._host.regions
        if frame is None or regions is None:
            return None
        box = regions.board
        return image_of(box.crop(frame))

    def _show_on_video(self) -> None:
        analysis = self.model.analysis
        of_board = analysis is not None and analysis.positions.tracking is None
        self._host.show_layer(self._paint_layer if of_board and self.on_video.isChecked() else None)
        if analysis and self._is_of_video:
            lane = partial(paint_intervals, formations=analysis.formations)
            tip = "Each side's lines over time, in tenths from the back"
            self._host.show_lane(lane, "Formation", tip, 16 * len(analysis.formations))
        else:
            self._host.show_lane(None)

    def _paint_layer(self, painter: QPainter, view: Viewport, scene: Scene) -> None:
        analysis, side = self.model.analysis, self.view.side
        if analysis and (shape := self.model.shapes[side]):
            box = view.rect(scene.regions.board)
            paint_clusters(painter, analysis.positions, box, shape)
            paint_lines(painter, analysis.positions, box, shape)
            words = f"{analysis.positions.squads[side].name} {shape.name}"
            # The top left is where Phases puts its name.
            tag(painter, box.bottomLeft() - QPointF(0, 12), words, QColor(theme.TEXT), box)

    def _save(self, suffix: str) -> None:
        if (analysis := self.model.analysis) and (
            path := self._host.choose_target(f"formation{suffix}")
        ):
            if suffix != ".png":
                saved = f"Saved {path.name}"
                self._host.start_job(
                    "Saving", lambda _: export(analysis, path), lambda _: self._host.say(saved)
                )
                return
            try:
                save_figure(analysis, path)
                self._host.say(f"Saved {path.name}")
            except (KibitzError, OSError) as error:
                self._host.failed.emit(describe(error))
