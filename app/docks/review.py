"""Reviewing a run: what it suggests at this frame, from what, and where to look next."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QTreeWidget,
    QTreeWidgetItem,
)

from kibitz.app.docks.dock import Dock
from kibitz.app.docks.inspector import Inspector
from kibitz.app.layers.scene import colour_of
from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.run_loader import RunLoader
from kibitz.app.session.run_reviewer import RunReviewer
from kibitz.app.session.scenes import Scenes
from kibitz.app.widgets.basic import (
    action_button,
    boxed,
    column,
    label,
    listing,
    row,
    scrolling,
    tick_box,
)
from kibitz.app.widgets.pace import PaceSlider
from kibitz.app.widgets.theme import swatch
from kibitz.models.review.comparison import Finding
from kibitz.models.runs import store as runs
from kibitz.models.suggestions.advice import Ranking
from kibitz.models.suggestions.prediction import ScoreMode

LISTED = 5


class ReviewDock(Dock):
    def __init__(
        self,
        document: Document,
        playhead: Playhead,
        loader: RunLoader,
        reviewer: RunReviewer,
        scenes: Scenes,
        commands: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self._document, self._playhead, self._loader = document, playhead, loader
        self._reviewer, self._scenes = reviewer, scenes
        self.run, self.heatmap, self.mode = QComboBox(), QComboBox(), QComboBox()
        self.heatmap.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.mode.addItems(list(ScoreMode))
        self.mode.setToolTip("How the action's and the cell's probabilities make a score")
        self.exclude_noop = tick_box("Exclude NOOP", "Show moves even when it is time to wait")
        self._standing, self.acting = label(role="quiet", wrap=True), label(role="heading")
        self.ranked = listing("Action", "Cell", "p(action)", "p(cell)", "Score")
        self.ranked.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.ranked.setFixedHeight((LISTED + 1) * (self.fontMetrics().height() + 3) + 12)
        self.inspector = Inspector(reviewer)
        self._counts = {finding: label() for finding in Finding}
        jumps = [
            row(
                count,
                None,
                *(
                    action_button(commands[f"{way}_{finding.name.lower()}"])
                    for way in ("previous", "next")
                ),
            )
            for finding, count in self._counts.items()
        ]
        form = QFormLayout()
        form.addRow("Heatmap", self.heatmap)
        form.addRow("Score", row(self.mode, self.exclude_noop))
        self._hint = label("Train a model, and its suggestions will show here.", "quiet", wrap=True)
        self._body = boxed(
            column(
                self.run,
                self._standing,
                PaceSlider(document, loader),
                self.acting,
                self.ranked,
                form,
                *jumps,
                self.inspector,
            )
        )
        self.setLayout(scrolling(column(self._hint, self._body, None, margin=8)))

        self.run.activated.connect(self._choose_run)
        self.heatmap.activated.connect(self._restyle)
        self.mode.activated.connect(self._restyle)
        self.exclude_noop.toggled.connect(self._restyle)
        loader.run_changed.connect(self._show_run)
        reviewer.scan_changed.connect(self._show_findings)
        reviewer.advice_changed.connect(self._show_advice)
        self._show_run()

    def catch_up(self) -> None:
        self._show_advice()

    def _choose_run(self) -> None:
        self._loader.load(self.run.currentData())

    def _restyle(self) -> None:
        ranking = Ranking(
            mode=ScoreMode(self.mode.currentText()), exclude_noop=self.exclude_noop.isChecked()
        )
        self._scenes.restyle(ranking=ranking, heatmap_action=self.heatmap.currentData())
        self._show_advice()

    def _show_run(self) -> None:
        run = self._loader.run
        self._hint.setVisible(run is None)
        self._body.setVisible(run is not None)
        if run:
            self.run.clear()
            for number in reversed(runs.run_numbers(self._document.project)):
                is_finished = runs.is_finished(runs.run_folder(self._document.project, number))
                self.run.addItem(f"Run {number}" + " (stopped)" * (not is_finished), number)
            self.run.setCurrentIndex(self.run.findData(run.number))
            self.heatmap.clear()
            self.heatmap.addItem("All actions")
            for action_id in run.action_ids:
                self.heatmap.addItem(action_id, action_id)
            self._restyle()

    def _show_findings(self) -> None:
        run, review, recording = (
            self._loader.run,
            self._reviewer.review,
            self._playhead.recording,
        )
        for finding, count in self._counts.items():
            count.setText(
                f"{finding.value.capitalize()}s: {len(review.times_of(finding)) if review else '…'}"
            )
        if run and recording:
            part = run.info.split_for(recording.fingerprint)
            if not (part and part.trained):
                text = "The run has not trained on this recording."
            elif part.held_out:
                text = f"Trained on, but for play held out from {part.held_out[0][0]:.0f} s."
            else:
                text = "The run trained on this recording, so it looks better here than it is."
            changes = runs.differences(self._document.project, run.info)
            self._standing.setText(f"{text} Note: {changes}." if changes else text)

    def _show_advice(self) -> None:
        if not self.on_screen:
            return
        self.ranked.clear()
        if not (advice := self._reviewer.advice):
            self.acting.setText("…")
            return
        prediction, style = advice.prediction, self._scenes.style.ranking
        verb = f"Play {advice.shown.action_id}" if advice.shown else "Wait"
        odds = f"move due {advice.offer.chance:.0%}, threshold {self._loader.rule.threshold:.0%}"
        self.acting.setText(
            "Not play: no suggestion" if advice.is_silenced else f"{verb[:20]}  ·  {odds}"
        )
        for each in advice.ranked(Ranking(LISTED, style.mode, style.exclude_noop)):
            cell = (
                "{}, {}".format(*prediction.grid.coordinates(each.grid_id)) if each.board_xy else ""
            )
            numbers = (
                f"{each.action_prob:.3f}",
                f"{each.cell_prob:.2f}" if cell else "",
                f"{each.score:.3f}",
            )
            item = QTreeWidgetItem(
                self.ranked, [each.action_id if cell else "NOOP", cell, *numbers]
            )
            item.setIcon(0, swatch(colour_of(self._document.project.settings, each.action_id)))
