"""Training: its button, its progress and curves, and the scorecard of the chosen run."""

from PySide6.QtWidgets import QProgressBar

from kibitz.app.docks.dock import Dock
from kibitz.app.docks.scorecard import ScorecardView
from kibitz.app.session.document import Document
from kibitz.app.session.run_loader import RunLoader
from kibitz.app.session.tasks.trainer import BackgroundTrainer
from kibitz.app.widgets.basic import button, choice, column, label, row, scrolling, tick_box
from kibitz.app.widgets.curves import LinePlot
from kibitz.app.widgets.notices import status_of
from kibitz.models.dataset.readiness import MIN_MOVES
from kibitz.models.devices import Device


class TrainingDock(Dock):
    def __init__(self, document: Document, trainer: BackgroundTrainer, loader: RunLoader) -> None:
        super().__init__()
        self._document, self._trainer, self._loader = document, trainer, loader
        self.train = button("Train", lambda: self._start(resume=False), primary=True)
        self.resume = button("Resume", lambda: self._start(resume=True))
        self.resume.setToolTip("Continue the newest run, with the labels as they are now")
        self.cancel = button("Cancel", trainer.cancel)
        self._device = choice(Device, "Where training runs")
        self._with_curve = tick_box(
            "Learning curve", "Also train on a quarter and a half of the labels"
        )
        self.status, self._bar = label(role="quiet", wrap=True), QProgressBar(textVisible=False)
        self.curves, self.scorecard = LinePlot("epoch", "loss"), ScorecardView()
        controls = row(self.train, self.resume, self.cancel, None, self._with_curve, self._device)
        self.setLayout(
            scrolling(
                column(
                    controls, self.status, self._bar, self.scorecard, self.curves, None, margin=8
                )
            )
        )
        document.changed.connect(self._show_status)
        trainer.changed.connect(self._show_status)
        trainer.epoch_ended.connect(self._show_results)
        trainer.started.connect(self._show_results)
        loader.run_changed.connect(self._show_status)
        loader.run_changed.connect(self._show_results)
        self.scorecard.unfold.toggled.connect(self._show_results)
        self._show_status()
        self._show_results()

    def catch_up(self) -> None:
        self._show_results()

    def _start(self, *, resume: bool) -> None:
        device = Device(self._device.currentText())
        self._trainer.start(resume=resume, device=device, with_curve=self._with_curve.isChecked())

    def _show_status(self) -> None:
        job, run = self._trainer.job, self._loader.run
        self.train.setVisible(not job)
        self.resume.setVisible(bool(run and not job))
        self.cancel.setVisible(bool(job))
        self._bar.setVisible(bool(job))
        if job:
            self._bar.setValue(round(100 * job.fraction))
            self.status.setText(status_of(job))
            return
        text = f"{self._document.project.training_moves} of your own moves are labelled."
        if run and self._loader.scorecard:
            text += f" This is run {run.number}."
        elif run:
            text += f" Run {run.number} has no scorecard: it was stopped, or held nothing out."
        else:
            text += f" Training needs {MIN_MOVES}, and gets useful at about 100."
        self.status.setText(text)

    def _show_results(self) -> None:
        trainer, loader = self._trainer, self._loader
        self.scorecard.display(None if trainer.job else loader.scorecard)
        if not self.on_screen:
            return
        epochs = loader.run.info.epochs if loader.run and not trainer.job else trainer.epochs
        if loader.scorecard and not trainer.job and not self.scorecard.unfold.isChecked():
            epochs = ()
        curves = {"training": [epoch.loss for epoch in epochs]}
        held_out = [epoch.held_out_loss for epoch in epochs if epoch.held_out_loss is not None]
        if len(held_out) == len(epochs):
            curves["held out"] = held_out
        self.curves.draw([epoch.number for epoch in epochs], curves)
