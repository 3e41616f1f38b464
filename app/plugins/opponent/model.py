"""What the panel shows, kept in step with the project and the playhead."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kibitz.app.panels.api import Host
from kibitz.models.analyses.opponent.live import LiveMatch
from kibitz.models.analyses.opponent.project_logs import Moment, moment_in
from kibitz.models.analyses.opponent.report import fit_and_assess
from kibitz.models.analyses.opponent.validation import Validation
from kibitz.models.analyses.opponent.workflow import FittedOpponent, OpponentState, state_of

JOB = "Learning the opponent"
SETTLE_MS = 800
"""Labelling comes in bursts, and the model need not be learnt again for each label."""


class OpponentModel(QObject):
    """The Opponent panel's state: the fitted opponent, its validation and its state now."""

    changed = Signal()

    def __init__(self, host: Host, parent: QObject) -> None:
        super().__init__(parent)
        self.fitted: FittedOpponent | None = None
        self.validation: Validation | None = None
        self.moment: Moment | None = None
        self.state: OpponentState | None = None
        self.busy = False
        self._host, self._live = host, LiveMatch()
        self._inputs: object = None
        self._training_inputs: object = None
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self.learn)
        host.project_changed.connect(self._follow_project)
        host.recording_changed.connect(self._follow_project)
        host.playhead_moved.connect(self._follow_playhead)
        host.spot_live()
        self._follow_project()

    def learn(self) -> None:
        self._settling.stop()
        work = partial(fit_and_assess, self._host.project, self._host.recording)
        job = self._job = self._host.start_stream(JOB, work, self._take, in_process=True)
        job.ended.connect(self._note_end)
        self._note_end()

    def start_new_match(self) -> None:
        self._live.restart(self._host.t)
        self._follow_playhead()

    def _follow_project(self) -> None:
        project, recording = self._host.project, self._host.recording
        inputs = self._host.is_live, recording and (recording.name, recording.matches)
        training_inputs = project.events, project.settings
        if inputs != self._inputs:
            # The old model may have learnt from the match that is open now.
            self.fitted, self._live = None, LiveMatch()
            self.learn()
        elif training_inputs != self._training_inputs:
            self._settling.start()
        self._inputs, self._training_inputs = inputs, training_inputs
        self._follow_playhead()

    def _take(self, result: FittedOpponent | Validation) -> None:
        if isinstance(result, Validation):
            self.validation = result
        else:
            self.fitted, self.validation = result, None
        self._follow_playhead()

    def _note_end(self) -> None:
        self.busy = self._job.running
        self.changed.emit()

    def _follow_playhead(self) -> None:
        host, recording = self._host, self._host.recording
        if host.is_live:
            self._live.see(host.t, in_play=host.advice is not None)
            self.moment = self._live.moment(host.proposals, host.regions, host.t)
        else:
            self.moment = moment_in(host.project, recording, host.t) if recording else None
        model, moment, cycle = self.fitted, self.moment, host.project.settings.cycle
        self.state = (
            state_of(model, moment, cycle) if model and moment and moment.is_labelled else None
        )
        self.changed.emit()
