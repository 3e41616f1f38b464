"""Events as plays, which is how the analyses that follow a match take them."""

from collections.abc import Iterable

from kibitz.core.geometry import Regions
from kibitz.core.project.events import Event, Side
from kibitz.core.rules import Play


def plays_of(events: Iterable[Event], start_s: float, regions: Regions | None) -> tuple[Play, ...]:
    """Return the moves among these events, timed from a match's start. A place may be off the
    board, since a game's rules may allow that."""
    return tuple(
        Play(
            round(event.t - start_s, 6),
            list(Side).index(event.side),
            event.action_id,
            regions.board.to_unit(event.point_px) if regions and event.point_px else None,
            event.extra,
        )
        for event in events
        if event.is_move
    )
