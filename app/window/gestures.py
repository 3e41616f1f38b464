"""What a drag on the timeline does. Each is one undo step, made when the button is let go."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt

from kibitz.app.bench.workbench import Workbench
from kibitz.app.layers.lane import Lane
from kibitz.core.project.coverage import Span, subtract, union

Modifier = Qt.KeyboardModifier


@dataclass(frozen=True)
class Gesture:
    finish: Callable[[float], object] = lambda _: None
    follow: Callable[[float], object] = lambda _: None
    from_s: float | None = None
    """The stretch from here to the mouse is shaded while it lasts."""


def begin(bench: Workbench, lane: Lane | None, t: float, reach_s: float, held: Modifier) -> Gesture:
    """`lane` is None on the ruler."""
    playhead, labeller = bench.playhead, bench.labeller
    playhead.pause()
    if lane and lane.spans and lane.set_spans:
        spans, set_spans = lane.spans(), lane.set_spans

        def between(end_s: float) -> list[Span]:
            return [(min(t, end_s), max(t, end_s))]

        if held & Modifier.ShiftModifier:
            return Gesture(lambda end_s: set_spans(union([*spans, *between(end_s)])), from_s=t)
        if held & Modifier.AltModifier:
            return Gesture(lambda end_s: set_spans(subtract(spans, between(end_s))), from_s=t)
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
    if (
        lane
        and lane.spans
        and lane.set_spans
        and (trim := _trimming(lane.spans(), lane.set_spans, t, reach_s))
    ):
        return Gesture(trim, playhead.seek, t)
    labeller.select(())
    playhead.seek(t)
    return Gesture(follow=playhead.seek)


def _trimming(
    spans: Sequence[Span], set_spans: Callable[[Sequence[Span]], object], t: float, reach_s: float
) -> Callable[[float], None] | None:
    edge = next(
        ((span, end) for span in spans for end in (0, 1) if abs(span[end] - t) <= reach_s), None
    )
    if edge is None:
        return None
    span, end = edge

    def trim(to_s: float) -> None:
        if abs(to_s - t) > reach_s / 2:
            others = [each for each in spans if each != span]
            set_spans(union([*others, (span[0], to_s) if end else (to_s, span[1])]))

    return trim
