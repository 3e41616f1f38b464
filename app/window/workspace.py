"""The inside of the window while a project is open: canvas, timeline, toolbar and panels."""

from functools import partial

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QMainWindow,
    QSizePolicy,
    QToolBar,
    QToolButton,
    QWidget,
)

from kibitz.app.docks.actions import ActionsDock
from kibitz.app.docks.dock import Dock
from kibitz.app.docks.events import EventsDock
from kibitz.app.docks.live import LiveDock
from kibitz.app.docks.proposals import ProposalsDock
from kibitz.app.docks.recordings import RecordingsDock
from kibitz.app.docks.review import ReviewDock
from kibitz.app.docks.training import TrainingDock
from kibitz.app.preferences import SNAPS, preferences, project_key
from kibitz.app.session.next_step import next_step
from kibitz.app.session.project_session import ProjectSession
from kibitz.app.session.tasks.read_ahead import ReadAhead
from kibitz.app.widgets.basic import boxed, column
from kibitz.app.widgets.notices import JobBar
from kibitz.app.window import file_dialogs
from kibitz.app.window.canvas import Canvas
from kibitz.app.window.commands import action_for, menus_of
from kibitz.app.window.help_sheet import use_saved_keys
from kibitz.app.window.plugin_docks import plugin_docks
from kibitz.app.window.step_banner import StepBanner
from kibitz.app.window.task_tabs import TaskTabs, fixed_dock
from kibitz.app.window.timeline.lanes import Lanes
from kibitz.app.window.timeline.timeline import Timeline
from kibitz.app.window.timeline.transport import Transport
from kibitz.core.project.palette import ACTION_KEYS, DIGIT_KEYS
from kibitz.models.runs.store import run_numbers

AZERTY_DIGITS = "&É\"'(-È_ÇÀ"
"""What the keys 1 to 0 send there without Shift."""
TOOLBAR = (
    ("tool_label", "tool_board", "tool_hand", "tool_gauge"),
    ("side",),
    ("undo", "redo"),
)
VIEW_TOOLBAR = (
    "layer_grid",
    "layer_labels",
    "layer_heatmap",
    "layer_suggestions",
    "layer_hand",
    "fit",
)
NEEDING_A_RUN = "layer_heatmap", "layer_suggestions", "layer_hand"
LEFT_WIDTH, RIGHT_WIDTH = 215, 370
Area = Qt.DockWidgetArea


class Workspace(QMainWindow):
    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self.session = session
        session.snapper.enabled = bool(preferences().value(SNAPS, True, bool))
        self._read_ahead = ReadAhead(session.document, session.live)
        document, playhead, labeller = session.document, session.playhead, session.labeller
        self.canvas = Canvas(
            document, playhead, labeller, session.proposal_reviewer, session.scenes
        )
        self.timeline = Timeline(playhead, labeller, session.thumbnails, Lanes(session))
        self.live_dock = LiveDock(session, playhead, session.proposal_reviewer)
        self.menus = menus_of(self)
        self._commands = [command for commands in self.menus.values() for command in commands]
        self.commands = {command.id: action_for(command, self) for command in self._commands}
        use_saved_keys(self.commands)
        self.next_step = StepBanner(
            document, playhead, labeller, partial(next_step, session), self.commands
        )
        middle = column(
            self.next_step, self.canvas, Transport(session.playhead, self.commands), self.timeline
        )
        middle.setSpacing(0)
        middle.setStretch(1, 1)
        self.setCentralWidget(boxed(middle))
        self._add_toolbar()
        self._add_docks()
        self._add_plugins()
        self._bind_action_keys()
        job_bar = JobBar(session.jobs)
        self.statusBar().addPermanentWidget(job_bar)
        job_bar.refresh()

        session.messages.said.connect(self._say)
        session.importer.asked.connect(partial(file_dialogs.ask, self))
        session.proposal_reviewer.offered.connect(partial(self.show_dock, "Proposals"))
        session.trainer.started.connect(partial(self.show_dock, "Train"))
        for signal in (
            session.document.changed,
            session.playhead.recording_changed,
            session.labeller.changed,
            session.proposal_reviewer.changed,
            session.labeller.selection_changed,
            session.loader.run_changed,
            session.trainer.changed,
            session.jobs.changed,
            session.scenes.style_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def restore(self) -> None:
        """Restore the layout, and the place in the video, from when the project was last closed."""
        saved, project = preferences(), self.session.project
        if isinstance(layout := saved.value("layout"), QByteArray):
            self.restoreState(layout)
        self.tasks.choose("Review" if run_numbers(project) else "Events")
        fingerprint, _, t = str(saved.value(project_key(project.folder, "place"), "")).partition(
            " "
        )
        if recording := project.recording_with(fingerprint):
            self.session.playhead.open(recording, float(t))
        else:
            self.session.playhead.open(next(iter(project.settings.recordings), None))

    def remember(self) -> None:
        saved, playhead = preferences(), self.session.playhead
        saved.setValue("layout", self.saveState())
        if playhead.recording:
            saved.setValue(
                project_key(self.session.project.folder, "place"),
                f"{playhead.recording.fingerprint} {playhead.t}",
            )

    def show_dock(self, title: str) -> QWidget:
        self.tasks.choose(title)
        self.tasks.dock.raise_()
        return self.panels[title]

    def close_project(self) -> None:
        self.remember()
        for dock in self.plugins.values():
            dock.close()
        self._read_ahead.close()
        self.session.close()

    def _say(self, message: str) -> None:
        self.statusBar().showMessage(message, 6000)

    def _refresh(self) -> None:
        self.next_step.refresh()
        for name in NEEDING_A_RUN:
            self.commands[name].setVisible(self.session.loader.run is not None)
        for command in self._commands:
            if command.checked:
                self.commands[command.id].setChecked(command.checked())
            if command.enabled:
                self.commands[command.id].setEnabled(command.enabled())

    def _add_toolbar(self) -> None:
        toolbar = QToolBar("Tools", movable=False, iconSize=QSize(20, 20))
        toolbar.setObjectName("tools")
        toolbar.toggleViewAction().setVisible(False)
        for number, group in enumerate(TOOLBAR):
            if number:
                toolbar.addSeparator()
            for name in group:
                toolbar.addAction(action := self.commands[name])
                if action.isCheckable() and isinstance(
                    widget := toolbar.widgetForAction(action), QToolButton
                ):
                    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(gap)
        toolbar.addActions([self.commands[name] for name in (*VIEW_TOOLBAR, "settings")])
        self.addToolBar(toolbar)

    def _add_docks(self) -> None:
        session, commands = self.session, self.commands
        document, playhead, labeller = session.document, session.playhead, session.labeller
        left: dict[str, Dock] = {
            "Recordings": RecordingsDock(document, playhead, session.loader, commands),
            "Actions": ActionsDock(document, playhead, labeller, session.proposal_reviewer),
        }
        right: dict[str, Dock] = {
            "Events": EventsDock(document, playhead, labeller),
            "Proposals": ProposalsDock(
                playhead, session.proposal_reviewer, session.crops, commands
            ),
            "Train": TrainingDock(document, session.trainer, session.loader),
            "Review": ReviewDock(
                document, playhead, session.loader, session.run_reviewer, session.scenes, commands
            ),
            "Live": self.live_dock,
        }
        self.panels, self.tasks = left | right, TaskTabs(right)
        self.tasks.setMinimumWidth(RIGHT_WIDTH)
        self.addDockWidget(Area.RightDockWidgetArea, self.tasks.dock)
        docks = [fixed_dock(title, panel) for title, panel in left.items()]
        for dock, panel in zip(docks, left.values(), strict=True):
            panel.setMinimumWidth(LEFT_WIDTH)
            dock.visibilityChanged.connect(panel.set_on_screen)
            self.addDockWidget(Area.LeftDockWidgetArea, dock)
        self.resizeDocks(docks, [2, 3], Qt.Orientation.Vertical)

    def _add_plugins(self) -> None:
        self.plugins = plugin_docks(self.session)
        for dock in self.plugins.values():
            dock.setMinimumWidth(RIGHT_WIDTH)
            self.tabifyDockWidget(self.tasks.dock, dock)
            dock.hide()
            dock.toggleViewAction().triggered.connect(dock.raise_)

    def _bind_action_keys(self) -> None:
        azerty = dict(zip(DIGIT_KEYS, AZERTY_DIGITS, strict=True))
        for key in ACTION_KEYS:
            shortcut = QShortcut(self)
            shortcut.setAutoRepeat(False)
            shortcut.setKeys([QKeySequence(each) for each in key + azerty.get(key, "")])
            shortcut.activated.connect(partial(self.session.labeller.press, key))
