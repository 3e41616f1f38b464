"""What a drag on the timeline does. Each is one undo step, made when the button is let go."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt

from kibitz.app.layers.lane import Lane
from kibitz.app.session.labeller import Labeller
from kibitz.app.session.playhead import Playhead

Modifier = Qt.KeyboardModifier


@dataclass(frozen=True)
class Gesture:
    """A drag on the timeline: what to do as the mouse moves, and when it is let go."""

    finish: Callable[[float], object] = lambda _: None
    follow: Callable[[float], object] = lambda _: None
    from_s: float | None = None
    """The stretch from here to the mouse is shaded while it lasts."""


def begin(
    playhead: Playhead,
    labeller: Labeller,
    lane: Lane | None,
    t: float,
    reach_s: float,
    held: Modifier,
) -> Gesture:
    """Return the gesture that a press at time `t` starts. `lane` is None on the ruler."""
    playhead.pause()
    if lane and lane.is_markable and held & (Modifier.ShiftModifier | Modifier.AltModifier):
        is_on = bool(held & Modifier.ShiftModifier)
        return Gesture(lambda end_s: lane.mark((min(t, end_s), max(t, end_s)), is_on), from_s=t)
    if lane and lane.side:
        events = [event for event in playhead.events if event.side is lane.side]
        nearest = min(events, key=lambda event: abs(event.t - t), default=None)
        if held & Modifier.ControlModifier:
            kept = labeller.selection

            def select(end_s: float) -> None:
                low, high = min(t, end_s) - reach_s, max(t, end_s) + reach_s
                labeller.select(
                    [*kept, *(e for e in events if low <= e.t <= high and e not in kept)]
                )

            return Gesture(select, from_s=t)
        if nearest and abs(nearest.t - t) <= reach_s:
            if nearest not in labeller.selection:
                labeller.select([nearest])
            playhead.seek(nearest.t)
            dragged = labeller.selection

            def shift(end_s: float) -> None:
                if abs(end_s - t) > reach_s / 2:
                    labeller.select(dragged)  # the playhead may have left it behind
                    labeller.shift_selection(end_s - t)

            return Gesture(shift, lambda now_s: playhead.seek(nearest.t + now_s - t), t)
    if lane and lane.is_markable and (trim := _trimming(lane, t, reach_s)):
        return Gesture(trim, playhead.seek, t)
    labeller.select(())
    playhead.seek(t)
    return Gesture(follow=playhead.seek)


def _trimming(lane: Lane, t: float, reach_s: float) -> Callable[[float], None] | None:
    edges = ((span, end) for span in (lane.spans() if lane.spans else ()) for end in (0, 1))
    if (edge := next((e for e in edges if abs(e[0][e[1]] - t) <= reach_s), None)) is None:
        return None
    span, end = edge

    def trim(to_s: float) -> None:
        if abs(to_s - t) > reach_s / 2:
            to_s = max(to_s, span[0]) if end else min(to_s, span[1])
            grows = (to_s > span[end]) == bool(end)
            lane.mark((min(span[end], to_s), max(span[end], to_s)), grows)

    return trim
