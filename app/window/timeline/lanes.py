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
from kibitz.app.session.workbench import Workbench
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
    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.current = partial(_lanes_of, bench)
        for signal in (
            bench.document.changed,
            bench.labeller.selection_changed,
            bench.reviewer.scan_changed,
            bench.loader.run_changed,
            bench.checker.changed,
            bench.extras.lanes_changed,
        ):
            signal.connect(self.changed)


def _lanes_of(bench: Workbench) -> list[Lane]:
    how = "Shift-drag marks, right-drag clears, and dragging an end trims."
    lanes = [
        Lane(
            side.capitalize(),
            f"Shaded time is covered: there, no label means NOOP. {how}",
            partial(_paint_events, bench, side),
            side=side,
            spans=partial(_covered, bench, side),
            mark_span=partial(_cover, bench, side),
        )
        for side in Side
    ]
    if _matches(bench):
        spans, set_spans = partial(_matches, bench), partial(_set_matches, bench)
        lanes.insert(
            0, Lane("Matches", how, partial(_paint_matches, bench), 12, None, spans, set_spans)
        )
    if bench.checker.pending:
        lanes.append(
            Lane(
                "Proposals",
                "Short marks are possible misses.",
                partial(_paint_proposals, bench),
                14,
            )
        )
    if bench.loader.run:
        acting = "The chance that a playable move is due; bright where a suggestion is on show."
        agreement = "Green: action and cell right. Yellow: one. Orange: neither. Grey: false alarm."
        lanes.append(Lane("Acting", acting, partial(_paint_acting, bench), 26))
        lanes.append(Lane("Agreement", agreement, partial(_paint_agreement, bench)))
    if bench.scenes.shown:
        lanes.append(
            Lane("Shown live", "What the overlay suggested.", partial(_paint_shown, bench), 12)
        )
    return [*lanes, *bench.extras.lanes]


def _covered(bench: Workbench, side: Side) -> Sequence[Span]:
    return bench.project.covered(recording, side) if (recording := bench.playhead.recording) else ()


def _cover(bench: Workbench, side: Side, span: Span, is_on: bool) -> None:
    if recording := bench.playhead.recording:
        edit = partial(edits.cover, name=recording.name, side=side, span=span, is_covered=is_on)
        bench.document.apply("Mark as covered" if is_on else "Mark as not covered", edit)


def _matches(bench: Workbench) -> Sequence[Span]:
    return bench.playhead.recording.matches if bench.playhead.recording else ()


def _set_matches(bench: Workbench, spans: Sequence[Span]) -> None:
    if recording := bench.playhead.recording:
        bench.document.apply(
            "Mark the matches",
            partial(edits.change_recording, name=recording.name, matches=tuple(spans)),
        )


def _paint_matches(bench: Workbench, painter: QPainter, strip: Strip) -> None:
    for span in _matches(bench):
        painter.fillRect(strip.span(span), faded(theme.QUIET, 0.6))


def _paint_proposals(bench: Workbench, painter: QPainter, strip: Strip) -> None:
    for likely, colour, inset in ((False, theme.QUIET, 5), (True, theme.TEXT, 2)):
        strip.ticks(
            painter,
            (p.event.t for p in bench.checker.pending if p.is_likely == likely),
            colour,
            inset,
        )


def _paint_events(bench: Workbench, side: Side, painter: QPainter, strip: Strip) -> None:
    events = bench.playhead.events
    for span in _covered(bench, side):
        painter.fillRect(strip.span(span), faded(theme.ACCENT, 0.2))
    times: dict[str, list[float]] = defaultdict(list)
    for event in events:
        if event.side is side:
            times[event.action_id].append(event.t)
    for action_id, times_s in times.items():
        strip.ticks(painter, times_s, colour_of(bench.project.settings, action_id))
    strip.ticks(
        painter, (e.t for e in bench.labeller.selection if e.side is side), "white", inset=0
    )


def _paint_shown(bench: Workbench, painter: QPainter, strip: Strip) -> None:
    for shown in bench.scenes.shown:
        colour = colour_of(bench.project.settings, shown.action_id)
        painter.fillRect(strip.span((shown.start_s, shown.end_s)), colour)


def _paint_acting(bench: Workbench, painter: QPainter, strip: Strip) -> None:
    scan, act, box = bench.reviewer.scan, bench.reviewer.act, strip.box
    if scan is None or act is None:
        return
    xs = np.arange(box.left(), box.right())
    times_s = np.interp(xs, (box.left(), box.right()), (strip.start_s, strip.end_s))
    ticks = (np.searchsorted(scan.times_s, times_s, side="right") - 1).clip(0)
    acting = np.nan_to_num(scan.offers.chances[: scan.tick_at(strip.end_s) + 1])
    top = max(float(np.nan_to_num(scan.offers.chances).max()), bench.loader.rule.threshold)
    heights = np.maximum.reduceat(acting, ticks) / top * box.height()
    on = np.maximum.reduceat(act[: len(acting)], ticks)
    for chosen, colour in ((~on, theme.LINE), (on, theme.ACCENT)):
        bars = zip(xs[chosen].tolist(), heights[chosen].tolist(), strict=True)
        painter.setPen(QPen(QColor(colour), 1))
        painter.drawLines(
            [QLineF(x, box.bottom(), x, box.bottom() - height) for x, height in bars if height]
        )


def _paint_agreement(bench: Workbench, painter: QPainter, strip: Strip) -> None:
    if review := bench.reviewer.review:
        for span in review.false_alarms:
            painter.fillRect(strip.span(span), faded(theme.QUIET, 0.5))
        for agreement, colour in AGREEMENT_COLOURS.items():
            times_s = (each.state_s for each in review.comparisons if each.agreement is agreement)
            strip.ticks(painter, times_s, colour, inset=6 - 2.5 * agreement)
