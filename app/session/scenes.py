"""What there is to draw over the frame on screen, and which layers the user wants."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from kibitz.app.layers.scene import Layer, Scene, Style
from kibitz.app.session.live_session import LiveSession
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.proposal_reviewer import ProposalReviewer
from kibitz.app.session.run_reviewer import RunReviewer
from kibitz.models.live.shown import Shown, read_shown


class Scenes(QObject):
    """The builder of the scene for the frame on screen, and the keeper of its style."""

    changed = Signal()
    """`current` may give another scene."""
    style_changed = Signal()

    def __init__(
        self,
        base: LiveSession,
        playhead: Playhead,
        reviewer: RunReviewer,
        proposal_reviewer: ProposalReviewer,
    ) -> None:
        super().__init__()
        self._base, self._playhead = base, playhead
        self._reviewer, self._proposal_reviewer = reviewer, proposal_reviewer
        self.style = Style()
        self.shown: Sequence[Shown] = ()
        """What was on show while the open recording was made."""
        playhead.recording_changed.connect(self._read_shown)
        for signal in (
            playhead.frame_changed,
            base.document.changed,
            proposal_reviewer.changed,
            reviewer.advice_changed,
            self.style_changed,
            base.plugin_layers.layers_changed,
        ):
            signal.connect(self.changed)

    def current(self) -> Scene | None:
        """Return the scene of the frame on screen; None until it has a board."""
        base, playhead, proposal_reviewer = self._base, self._playhead, self._proposal_reviewer
        if not (playhead.frame and playhead.regions):
            return None
        likely = (each.event for each in proposal_reviewer.pending if each.is_likely)
        return Scene(
            playhead.frame.t,
            base.project.settings,
            playhead.regions,
            playhead.events,
            base.live.advice if playhead.on_screen else self._reviewer.advice,
            base.loader.run.info.lead_s if base.loader.run else None,
            self.style,
            self.shown,
            [proposal_reviewer.draft] if proposal_reviewer.draft else list(likely),
            base.plugin_layers.uncovered_layers,
        )

    def restyle(self, **changes: Any) -> None:
        self.style = replace(self.style, **changes)
        self.style_changed.emit()

    def show_layer(self, layer: Layer, shown: bool) -> None:
        layers = self.style.layers
        self.restyle(layers=layers | layer if shown else layers & ~layer)

    def _read_shown(self) -> None:
        recording = self._playhead.recording
        self.shown = read_shown(self._base.project, recording.name) if recording else ()
