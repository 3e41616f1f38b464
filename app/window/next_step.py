"""The line above the canvas that says what to do next."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from kibitz.app.bench.labeller import Tool
from kibitz.app.bench.workbench import Workbench
from kibitz.app.window.widgets import button, label, row
from kibitz.core.project.events import Side
from kibitz.models.dataset.readiness import MIN_MOVES


class Step(NamedTuple):
    text: str
    command: str = ""
    button: str = ""
    other: tuple[str, str] = ("", "")
    """A second command and its button."""


def next_step(bench: Workbench) -> Step:
    labeller, regions = bench.labeller, bench.playhead.regions
    if bench.demo_job and bench.demo_job.running:
        return Step("Recording labelled matches of Duel. Training follows by itself.")
    if bench.playhead.frame_size is None:
        if bench.jobs.running:
            return Step(f"{bench.jobs.running[0].stage}…")
        return Step("Add a recording of your game, or drop one here.", "add_videos", "Add videos…")
    if regions is None:
        return Step("Mark the board: drag a box round the area where moves land.")
    if labeller.tool is not Tool.LABEL:
        what = {
            Tool.BOARD: "the board",
            Tool.HAND: "the row of cards in the hand, which doubles the accuracy",
            Tool.GAUGE: "the resource bar",
        }
        how = "Drag the edges to fit" if labeller.tool in regions.named else "Drag a box round"
        return Step(f"{how} {what[labeller.tool]}.", "tool_label", "Done")
    if bench.playhead.on_screen:
        return Step(
            "This is your screen. Check that the regions fit, then go live.", "live", "Go live"
        )
    if bench.checker.current:
        how = "Enter accepts, a key accepts as that action, a click moves it, Delete rejects."
        return Step(f"{how} {len(bench.checker.pending)} left.", "escape", "Stop")
    whose = "the opponent's move" if labeller.side is Side.OPPONENT else "a move"
    if labeller.armed:
        return Step(f"Each click saves {whose}: {labeller.armed}.", "escape", "Stop")
    if labeller.selection:
        return Step(
            "Press a key to relabel the selection, drag its marker, or press Delete.",
            "escape",
            "Done",
        )
    how_to_label = f"Click where {whose} lands, then press its key (0–9)."
    if (missing := MIN_MOVES - bench.project.training_moves) > 0:
        hand = ("", "") if regions.hand else ("tool_hand", "Mark the hand")
        return Step(f"{how_to_label} {missing} more to train.", other=hand)
    if likely := sum(each.is_likely for each in bench.checker.pending):
        return Step(
            f"{likely} proposals are waiting. Press Enter to check them.", "accept", "Check"
        )
    if not bench.playhead.events and not bench.checker.job:
        return Step(f"{how_to_label} Or let Kibitz find them.", "propose", "Propose labels")
    if bench.trainer.job:
        return Step(f"Training. You can go on labelling. {how_to_label}")
    if bench.reviewer.run is None:
        return Step(how_to_label, "train", "Train")
    if labeller.side is Side.OPPONENT:
        return Step(how_to_label, "side", "Back to own moves")
    return Step(
        "Press Space to review.", "next_disagreement", "Next disagreement", ("live", "Go live")
    )


class NextStep(QFrame):
    def __init__(self, bench: Workbench, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._bench, self._step = bench, Step("")
        self.setProperty("role", "step")
        self.text = label(wrap=True)
        self.button = button("", lambda: actions[self._step.command].trigger(), primary=True)
        self.other = button("", lambda: actions[self._step.other[0]].trigger())
        layout = row(self.text, self.button, self.other)
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 0, 6, 0)
        self.setLayout(layout)
        self.setFixedHeight(40)  # so that the canvas never shifts under a click

    def refresh(self) -> None:
        self._step = next_step(self._bench)
        self.text.setText(self._step.text)
        self.button.setText(self._step.button)
        self.button.setVisible(bool(self._step.command))
        self.other.setText(self._step.other[1])
        self.other.setVisible(bool(self._step.other[0]))
