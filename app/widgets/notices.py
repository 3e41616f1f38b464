"""Errors and warnings, which stay until dismissed, and the jobs that are running."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.widgets.basic import button, icon_button, label, row
from kibitz.core.clock import clock


class Notice(QFrame):
    """A bar that shows an error or a warning until it is dismissed."""

    def __init__(self) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.text, button("Dismiss", self.hide))
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 6, 6, 6)
        self.setLayout(layout)
        self.hide()

    def error(self, message: str) -> None:
        self._show("error", message)

    def warning(self, message: str) -> None:
        self._show("warning", message)

    def _show(self, role: str, message: str) -> None:
        self.text.setText(message)
        self.setProperty("role", role)
        self.style().polish(self)
        self.show()


def status_of(job: Job) -> str:
    left_s = job.seconds_left
    return f"{job.stage}…" if left_s is None else f"{job.stage}: {clock(left_s, 0)} left"


class JobBar(QWidget):
    """The newest job's progress and cancel button, for the status bar."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs, self._text, self._bar = jobs, label(), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self.setLayout(
            row(None, self._text, self._bar, icon_button("close", "Cancel", self._cancel))
        )
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        jobs.changed.connect(self.refresh)

    def refresh(self) -> None:
        self.setVisible(bool(self._jobs.running))
        for job in self._jobs.running[-1:]:
            self._text.setText(status_of(job))
            self._bar.setValue(round(100 * job.fraction))

    def _cancel(self) -> None:
        for job in self._jobs.running[-1:]:
            job.cancel()
