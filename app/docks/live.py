"""Going live from the window: choose the game, check the regions on it, and start."""

import sys
from collections.abc import Callable

from PySide6.QtCore import QProcess, Qt, QTimer

from kibitz.app.docks.dock import Dock
from kibitz.app.docks.naming import name_cards
from kibitz.app.live.display import LiveDisplay
from kibitz.app.live.picker import pick_area
from kibitz.app.live.probe import reads_own_pixels
from kibitz.app.live.remembered import remember_area, remembered_area
from kibitz.app.live.screens import our_windows
from kibitz.app.session.live_session import LiveSession
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.proposal_reviewer import ProposalReviewer
from kibitz.app.widgets.basic import button, column, label, row, tick_box
from kibitz.core.desktop.screen import CaptureArea
from kibitz.models.hand.card_book import is_unnamed

STEP_ASIDE_MS = 700
"""How long the window gets to move out of the way before the screen is grabbed."""
CAUTION = "Kibitz only watches and suggests. An online game's rules may still forbid such help."


class LiveDock(Dock):
    def __init__(
        self, session: LiveSession, playhead: Playhead, proposal_reviewer: ProposalReviewer
    ) -> None:
        super().__init__()
        self._session, self._live, self._document = session, session.live, session.document
        self._playhead, self._proposal_reviewer = playhead, proposal_reviewer
        self.display: LiveDisplay | None = None
        self._sees_us = False
        self.choose = button("Choose the game…", lambda: self._step_aside(self._choose))
        self.preview = button("Preview", self._preview)
        self.preview.setToolTip("Show the screen here, to check and nudge the regions")
        self.freeze = tick_box("Freeze", "Hold the picture still while you mark regions")
        self.freeze.clicked.connect(lambda on: self._live.adjust(paused=on))
        self.start = button("Go live", self.go_live, primary=True)
        self.record = tick_box("Record while I play", "This needs no trained model")
        self.label = tick_box("Label my plays from my clicks", "It needs the hand to be marked")
        self._name = button("Name the new cards…", self._name_cards)
        self.status, self.summary = label(role="quiet", wrap=True), label(wrap=True)
        self.setLayout(
            column(
                label("1. Show Kibitz the game", "heading"),
                row(self.choose, self.preview, self.freeze, None),
                self.status,
                label("2. Play", "heading"),
                self.record,
                self.label,
                row(self.start, self._name, None),
                self.summary,
                label("No game at hand?", "heading"),
                row(button("Play Duel", _play_duel), None),
                None,
                label(CAUTION, "quiet", wrap=True),
                margin=8,
            )
        )
        self._live.changed.connect(self._refresh)
        self._live.result_changed.connect(self._show_result)
        self._live.recording_added.connect(self._after_recording)
        session.document.settings_changed.connect(self.catch_up)
        playhead.recording_changed.connect(self._end_preview)
        self._refresh()

    def catch_up(self) -> None:
        self._name.setVisible(self.on_screen and self._has_new_cards)

    @property
    def _has_new_cards(self) -> bool:
        return any(map(is_unnamed, self._document.project.action_ids))

    def go_live(self) -> None:
        if not self.display:
            self._step_aside(self._start)

    def _step_aside(self, then: Callable[[], None]) -> None:
        def run() -> None:
            try:
                then()
            finally:
                if not self.display:
                    self._come_back()

        self._live.stop()
        self.window().showMinimized()
        QTimer.singleShot(STEP_ASIDE_MS, self, run)

    def _come_back(self) -> None:
        window = self.window()
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.activateWindow()

    def _pick(self) -> CaptureArea | None:
        if area := pick_area(self._document.project.frame_size):
            remember_area(self._document.project.folder, area)
        return area

    def _choose(self) -> None:
        if self._pick():
            self._preview()

    def _preview(self) -> None:
        if area := remembered_area(self._document.project.folder):
            self._playhead.open(None)
            # From the window's own pixels where there are any, since ours may well lie over it.
            self._sees_us = not reads_own_pixels(area)
            self._keep_out_of_the_picture()
            self._live.start(area, from_window=not self._sees_us)
        else:
            self._step_aside(self._choose)

    def _keep_out_of_the_picture(self) -> None:
        ours = our_windows() if self._sees_us else ()
        if ours != self._live.options.in_the_way:
            self._live.adjust(in_the_way=ours)

    def _start(self) -> None:
        if area := remembered_area(self._document.project.folder) or self._pick():
            self.display = LiveDisplay(self._session, area)
            self.display.ended.connect(self._end_display)
            self.display.start(record=self.record.isChecked(), label=self.label.isChecked())

    def _end_display(self) -> None:
        self.display = None
        if self.window().isVisible():
            self._come_back()
        self._refresh()

    def _end_preview(self) -> None:
        if self._playhead.recording and not self.display:
            self._live.stop()

    def _after_recording(self, fingerprint: str, summary: str) -> None:
        if summary:
            self.summary.setText(summary)
            self._session.messages.said.emit(summary)
        if not self.display:
            self._playhead.open(self._document.project.recording_with(fingerprint))
            if summary and self._has_new_cards:
                self._name_cards()

    def _name_cards(self) -> None:
        name_cards(self, self._document, self._proposal_reviewer)

    def _show_result(self) -> None:
        result = self._live.result
        if self.display:
            return
        if self._live.watching:
            self._keep_out_of_the_picture()
        if result.shot:
            self._playhead.show_screen(result.shot.pixels)
        problem = result.problem[:1].upper() + result.problem[1:]
        watching = (
            f"Watching {result.shot.rect.width}×{result.shot.rect.height} of the screen."
            if result.shot
            else ""
        )
        self.status.setText(problem or watching)

    def _refresh(self) -> None:
        self.freeze.setEnabled(self._live.watching and not self.display)
        self.freeze.setChecked(self._live.watching and self._live.options.paused)
        for widget in (self.choose, self.preview, self.start):
            widget.setEnabled(not self.display)


def _play_duel() -> None:
    """Start Duel in a process of its own, like any other game."""
    QProcess.startDetached(sys.executable, ["-P", "-m", "kibitz.app", "duel", "--wait"])
