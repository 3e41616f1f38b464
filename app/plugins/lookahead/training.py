"""The button that trains the search's network."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import Host, Job, widgets
from kibitz.core.progress import Progress
from kibitz.core.project.project import Project
from kibitz.models.analyses.lookahead.generations import TRAINING_MINUTES, Generation

if TYPE_CHECKING:
    from kibitz.models.analyses.lookahead.selfplay import SelfPlayResult

TITLE = "Self-play"
KINDS = {"From my matches": Generation.TAUGHT, "From zero": Generation.ZERO}


class TrainingRow(QWidget):
    def __init__(self, host: Host, on_trained: Callable[[Generation], None]) -> None:
        super().__init__()
        self._host, self._on_trained = host, on_trained
        self.job: Job | None = None
        self.kind = widgets.choice(KINDS, "What the network starts from")
        self.minutes = widgets.number_box(1, 600, "Training goes on from the last checkpoint")
        self.minutes.setSuffix(" min")
        self.minutes.setValue(round(TRAINING_MINUTES))
        self.button = widgets.button("Train", self._start_or_stop, primary=True)
        self.status = widgets.label(
            "The longer it plays, the stronger the search.", "quiet", wrap=True
        )
        controls = widgets.row(self.kind, self.minutes, self.button)
        self.setLayout(widgets.column(widgets.label(TITLE, "heading"), controls, self.status))

    def cancel(self) -> None:
        self._host.cancel(TITLE)

    def _start_or_stop(self) -> None:
        if self.job:
            self.cancel()
            return
        work = partial(_train, self._host.project, self._generation, self.minutes.value())
        self.job = self._host.start_job(TITLE, work, self._report)
        self.job.ended.connect(self._end)
        self._show_running(running=True)
        self.status.setText("Stopping keeps what it has learnt.")

    @property
    def _generation(self) -> Generation:
        return KINDS[self.kind.currentText()]

    def _report(self, outcome: "SelfPlayResult") -> None:
        self.status.setText("\n".join([outcome.summary, *outcome.warnings[:3]]))

    def _end(self) -> None:
        self.job = None
        self._show_running(running=False)
        self._on_trained(self._generation)

    def _show_running(self, *, running: bool) -> None:
        self.button.setText("Stop" if running else "Train")
        for widget in (self.kind, self.minutes):
            widget.setEnabled(not running)


def _train(
    project: Project, generation: Generation, minutes: int, progress: Progress
) -> "SelfPlayResult":
    from kibitz.models.analyses.lookahead.selfplay import train_by_self_play

    return train_by_self_play(project, generation, minutes=minutes, progress=progress)
