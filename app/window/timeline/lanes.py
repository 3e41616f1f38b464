"""The lanes that the timeline shows."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QObject, Signal
from PySide6.QtGui import QColor, QPainter, QPen

from kibitz.app.layers.lane import Lane, Strip
from kibitz.app.layers.marks import faded
from kibitz.app.layers.scene import colour_of
from kibitz.app.session.project_session import ProjectSession
from kibitz.app.widgets import theme
from kibitz.core.project import edits
from kibitz.core.project.coverage import Span
from kibitz.core.project.events import Side
from kibitz.models.review.comparison import Agreement

AGREEMENT_COLOURS = {
    Agreement.BOTH: theme.GOOD,
    Agreement.ACTION_OR_CELL: theme.MIDDLING,
    Agreement.NEITHER: theme.BAD,
}


class Lanes(QObject):
    """The source of the timeline's lanes, which signals when they need repainting."""

    changed = Signal()

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self.current = partial(_lanes_of, session)
        for signal in (
            session.document.changed,
            session.labeller.selection_changed,
            session.run_reviewer.scan_changed,
            session.loader.run_changed,
            session.proposal_reviewer.changed,
            session.plugin_layers.lanes_changed,
        ):
            signal.connect(self.changed)


def _lanes_of(session: ProjectSession) -> list[Lane]:
    how = "Shift-drag marks, right-drag clears, and dragging an end trims."
    lanes = [
        Lane(
            side.capitalize(),
            f"Shaded time is covered: there, no label means NOOP. {how}",
            partial(_paint_events, session, side),
            side=side,
            spans=partial(_covered, session, side),
            mark_span=partial(_cover, session, side),
        )
        for side in Side
    ]
    if _matches(session):
        spans, set_spans = partial(_matches, session), partial(_set_matches, session)
        lanes.insert(
            0, Lane("Matches", how, partial(_paint_matches, session), 12, None, spans, set_spans)
        )
    if session.proposal_reviewer.pending:
        lanes.append(
            Lane(
                "Proposals",
                "Short marks are possible misses.",
                partial(_paint_proposals, session),
                14,
            )
        )
    if session.loader.run:
        acting = "The chance that a playable move is due; bright where a suggestion is on show."
        agreement = "Green: action and cell right. Yellow: one. Orange: neither. Grey: false alarm."
        lanes.append(Lane("Acting", acting, partial(_paint_acting, session), 26))
        lanes.append(Lane("Agreement", agreement, partial(_paint_agreement, session)))
    if session.scenes.shown:
        lanes.append(
            Lane("Shown live", "What the overlay suggested.", partial(_paint_shown, session), 12)
        )
    return [*lanes, *session.plugin_layers.lanes]


def _covered(session: ProjectSession, side: Side) -> Sequence[Span]:
    return (
        session.project.covered(recording, side)
        if (recording := session.playhead.recording)
        else ()
    )


def _cover(session: ProjectSession, side: Side, span: Span, is_on: bool) -> None:
    if recording := session.playhead.recording:
        edit = partial(edits.cover, name=recording.name, side=side, span=span, is_covered=is_on)
        session.document.apply("Mark as covered" if is_on else "Mark as not covered", edit)


def _matches(session: ProjectSession) -> Sequence[Span]:
    return session.playhead.recording.matches if session.playhead.recording else ()


def _set_matches(session: ProjectSession, spans: Sequence[Span]) -> None:
    if recording := session.playhead.recording:
        session.document.apply(
            "Mark the matches",
            partial(edits.change_recording, name=recording.name, matches=tuple(spans)),
        )


def _paint_matches(session: ProjectSession, painter: QPainter, strip: Strip) -> None:
    for span in _matches(session):
        painter.fillRect(strip.span(span), faded(theme.QUIET, 0.6))


def _paint_proposals(session: ProjectSession, painter: QPainter, strip: Strip) -> None:
    for likely, colour, inset in ((False, theme.QUIET, 5), (True, theme.TEXT, 2)):
        strip.ticks(
            painter,
            (p.event.t for p in session.proposal_reviewer.pending if p.is_likely == likely),
            colour,
            inset,
        )


def _paint_events(session: ProjectSession, side: Side, painter: QPainter, strip: Strip) -> None:
    events = session.playhead.events
    for span in _covered(session, side):
        painter.fillRect(strip.span(span), faded(theme.ACCENT, 0.2))
    times: dict[str, list[float]] = defaultdict(list)
    for event in events:
        if event.side is side:
            times[event.action_id].append(event.t)
    for action_id, times_s in times.items():
        strip.ticks(painter, times_s, colour_of(session.project.settings, action_id))
    strip.ticks(
        painter, (e.t for e in session.labeller.selection if e.side is side), "white", inset=0
    )


def _paint_shown(session: ProjectSession, painter: QPainter, strip: Strip) -> None:
    for shown in session.scenes.shown:
        colour = colour_of(session.project.settings, shown.action_id)
        painter.fillRect(strip.span((shown.start_s, shown.end_s)), colour)


def _paint_acting(session: ProjectSession, painter: QPainter, strip: Strip) -> None:
    scan, act, box = session.run_reviewer.scan, session.run_reviewer.act, strip.box
    if scan is None or act is None:
        return
    xs = np.arange(box.left(), box.right())
    times_s = np.interp(xs, (box.left(), box.right()), (strip.start_s, strip.end_s))
    ticks = (np.searchsorted(scan.times_s, times_s, side="right") - 1).clip(0)
    acting = np.nan_to_num(scan.offers.chances[: scan.tick_at(strip.end_s) + 1])
    top = max(float(np.nan_to_num(scan.offers.chances).max()), session.loader.rule.threshold)
    heights = np.maximum.reduceat(acting, ticks) / top * box.height()
    on = np.maximum.reduceat(act[: len(acting)], ticks)
    for chosen, colour in ((~on, theme.LINE), (on, theme.ACCENT)):
        bars = zip(xs[chosen].tolist(), heights[chosen].tolist(), strict=True)
        painter.setPen(QPen(QColor(colour), 1))
        painter.drawLines(
            [QLineF(x, box.bottom(), x, box.bottom() - height) for x, height in bars if height]
        )


def _paint_agreement(session: ProjectSession, painter: QPainter, strip: Strip) -> None:
    if review := session.run_reviewer.review:
        for span in review.false_alarms:
            painter.fillRect(strip.span(span), faded(theme.QUIET, 0.5))
        for agreement, colour in AGREEMENT_COLOURS.items():
            times_s = (each.state_s for each in review.comparisons if each.agreement is agreement)
            strip.ticks(painter, times_s, colour, inset=6 - 2.5 * agreement)
