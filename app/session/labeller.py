"""Turning clicks and keys into events."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.proposal_reviewer import ProposalReviewer
from kibitz.core.geometry import Point, Rect, Regions
from kibitz.core.project import edits
from kibitz.core.project.events import NOOP, Event, Side
from kibitz.models.hand.slot_count import guess_slots

VISIBLE_S = 1.5


class Tool(StrEnum):
    """What the mouse does on the canvas. The last three are named as in `Regions`."""

    LABEL = "label"
    BOARD = "board"
    HAND = "hand"
    GAUGE = "gauge"


class Click(NamedTuple):
    """A click on the board, with the time of the frame that it was made on."""

    t: float
    point_px: Point
    while_playing: bool


class Labeller(QObject):
    """The state of labelling: the tool, the side, the pending click and the selected events."""

    changed = Signal()
    selection_changed = Signal()
    said = Signal(str)
    clicked_late = Signal(object)
    """An event that was clicked while the video played."""

    def __init__(
        self, document: Document, playhead: Playhead, proposal_reviewer: ProposalReviewer
    ) -> None:
        super().__init__()
        self._document, self._playhead = document, playhead
        self._proposal_reviewer = proposal_reviewer
        self._tool = Tool.LABEL
        self.side = Side.OWN
        self.pending: Click | None = None
        """A click that waits for its action."""
        self.armed: str | None = None
        """The action that every click gets, if one was picked first."""
        self.selection: tuple[Event, ...] = ()
        playhead.recording_changed.connect(self._start_afresh)
        playhead.playing_changed.connect(self._deselect_on_play)
        playhead.moved.connect(self._deselect_invisible)
        document.changed.connect(self._drop_what_is_gone)

    @property
    def tool(self) -> Tool:
        return self._tool if self._playhead.regions else Tool.BOARD

    def use_tool(self, tool: Tool) -> None:
        self._tool, self.pending = tool, None
        self.changed.emit()

    def arm(self, action_id: str | None) -> None:
        self.armed, self._tool = action_id, Tool.LABEL
        self.changed.emit()

    def select(self, events: Sequence[Event]) -> None:
        if tuple(events) != self.selection:
            if events:
                self._proposal_reviewer.stop()
            self.selection = tuple(events)
            self.selection_changed.emit()

    def escape(self) -> None:
        self._proposal_reviewer.stop()
        self.pending = None
        self.select(())
        self.arm(None)

    def click(self, point_px: Point) -> None:
        frame = None if self._playhead.on_screen else self._playhead.frame
        self.pending = None
        if not frame or not self._is_on_board(point_px):
            self.select(())
            self.changed.emit()
            return
        if self._proposal_reviewer.current:
            self._proposal_reviewer.click(point_px)
            return
        if (
            len(self.selection) == 1
            and self.selection[0].is_move
            and not self.selection[0].point_px
        ):
            self.move_selection(point_px)  # as for a label from BORIS, which has no places
            self.select(())
            return
        self.select(())
        self.pending = Click(frame.t, point_px, self._playhead.playing)
        if self.armed:
            self.choose(self.armed)
        self.changed.emit()

    def press(self, key: str) -> None:
        """Choose the action that has this key.

        A digit that no action has yet stands for the article's `action_0` to `action_9`.
        """
        actions = self._document.project.settings.actions
        if bound := next((action for action in actions if action.key == key), None):
            self.choose(bound.id)
        elif key.isdigit() and (self.pending or self.selection or self._proposal_reviewer.current):
            self.choose(self._document.project.current_id(f"action_{key}"))
        elif key.isdigit():
            self.said.emit("Click where the move lands first, then press its key.")

    def choose(self, action_id: str) -> None:
        if self._proposal_reviewer.current:
            self._proposal_reviewer.accept(action_id=action_id)
        elif click := self.pending:
            x, y = (round(value, 2) for value in click.point_px)
            if self._add(event := Event(round(click.t, 6), action_id, x, y, self.side)):
                self.pending = None
                self.changed.emit()
                if click.while_playing:
                    self.clicked_late.emit(event)
        elif self.selection:
            self.change_selection("Relabel", action_id=action_id)
        elif self.armed:
            self.arm(action_id)
        else:
            self.said.emit("Click where the move lands first, then press its key.")

    def undo(self) -> None:
        """Drop the click that waits for its key, as the last thing done; or else undo an edit."""
        if self.pending:
            self.use_tool(Tool.LABEL)
        else:
            self._document.undo()

    def noop(self) -> None:
        self.use_tool(Tool.LABEL)
        if frame := self._playhead.frame:
            self._add(Event(round(frame.t, 6), NOOP, side=self.side))

    def delete_selection(self) -> None:
        if self._proposal_reviewer.current:
            self._proposal_reviewer.reject()
        elif (recording := self._playhead.recording) and self.selection:
            edit = partial(edits.remove_events, name=recording.name, events=self.selection)
            self._document.apply("Delete", edit)

    def move_selection(self, point_px: Point) -> None:
        if self._is_on_board(point_px):
            x, y = (round(value, 2) for value in point_px)
            self._replace_selection("Move", [event.placed_at(x, y) for event in self.selection])

    def change_selection(self, title: str, **changes: Any) -> None:
        self._replace_selection(title, [replace(event, **changes) for event in self.selection])

    def shift_selection(self, by_s: float) -> None:
        """Shift the selected events in time, each onto a frame's own time.

        They stop together at an end of the video.
        """
        if (recording := self._playhead.recording) and (times_s := [e.t for e in self.selection]):
            snapped, end_s = self._playhead.snapped, recording.duration_s
            by_s = min(max(by_s, -min(times_s)), max(snapped(end_s) - max(times_s), 0))
            moved_s = (snapped(t + by_s) if t + by_s < end_s else t + by_s for t in times_s)
            shifted = [replace(e, t=t) for e, t in zip(self.selection, moved_s, strict=True)]
            self._replace_selection("Shift", shifted)

    def step_selection(self, frames: int) -> None:
        if self.selection:
            first_s = self.selection[0].t
            self._playhead.seek(first_s)
            self._playhead.step(frames)
            self.shift_selection(self._playhead.t - first_s)

    def switch_side(self) -> None:
        """Switch the side of the proposal being checked, the selection, or else the next labels."""

        def other(side: Side) -> Side:
            return Side.OPPONENT if side is Side.OWN else Side.OWN

        if draft := self._proposal_reviewer.draft:
            self._proposal_reviewer.correct(side=other(draft.side))
        elif self.selection:
            self.change_selection("Change side", side=other(self.selection[0].side))
        else:
            self.side = other(self.side)
        self.changed.emit()

    def _replace_selection(self, title: str, new: Sequence[Event]) -> None:
        if (recording := self._playhead.recording) and (old := self.selection):
            edit = partial(edits.replace_events, name=recording.name, old=old, new=new)
            if self._document.apply(title, edit):
                self.select(new)
                self.said.emit(f"{title}: {len(new)} label(s) from {new[0].t:.2f} s. U undoes it.")

    def go_to_label(self, direction: int) -> None:
        playhead = self._playhead
        events = playhead.events
        if len(self.selection) == 1 and abs(self.selection[0].t - playhead.t) < 1e-6:
            ahead = events[events.index(self.selection[0]) :: direction]
            ahead = tuple(event for event in ahead if event != self.selection[0])
        else:
            ahead = tuple(e for e in events[::direction] if (e.t - playhead.t) * direction >= 0)
        if ahead:
            playhead.pause()
            playhead.seek(ahead[0].t)
            self.select(ahead[:1])

    def mark(self, rect: Rect | None) -> None:
        """Set, or clear, the region that the tool is for."""
        regions, tool = self._playhead.regions, self.tool
        if regions:
            changes: dict[str, Any] = {tool: rect}
            if tool is Tool.HAND and rect and not regions.hand and (frame := self._playhead.frame):
                changes["slots"] = guess_slots(rect.crop(frame.pixels))
            self._set_regions(f"Mark the {tool}", replace(regions, **changes))
        elif rect:
            self._set_regions("Mark the board", Regions(rect, frame_size=self._playhead.frame_size))
            self.use_tool(Tool.LABEL)

    def set_slots(self, slots: int) -> None:
        if regions := self._playhead.regions:
            self._set_regions("Change the slots", replace(regions, slots=slots))

    def _set_regions(self, title: str, regions: Regions) -> None:
        if recording := self._playhead.recording:
            name, only_here = recording.name, recording.regions is not None
            edit = partial(edits.mark_regions, name=name, regions=regions, only_here=only_here)
        else:
            edit = partial(edits.mark_live_regions, regions=regions)
        self._document.apply(title, edit)

    def _is_on_board(self, point_px: Point) -> bool:
        regions = self._playhead.regions
        if not (inside := bool(regions and regions.board.contains(point_px))):
            self.said.emit("That is outside the board.")
        return inside

    def _add(self, event: Event) -> bool:
        if not (recording := self._playhead.recording):
            return False
        edit = partial(edits.add_events, name=recording.name, events=[event])
        if saved := self._document.apply(f"Label {event.action_id}", edit):
            self.said.emit(f"Saved {event.action_id} at {event.t:.2f} s.")
        return saved

    def _start_afresh(self) -> None:
        self.select(())
        self.use_tool(Tool.LABEL)

    def _deselect_on_play(self) -> None:
        # Or a stray key would relabel an event that has long since left the screen.
        if self._playhead.playing:
            self.select(())

    def _deselect_invisible(self) -> None:
        if len(self.selection) == 1 and abs(self.selection[0].t - self._playhead.t) > VISIBLE_S:
            self.select(())

    def _drop_what_is_gone(self) -> None:
        if self.selection:
            present = set(self._playhead.events)
            self.select([event for event in self.selection if event in present])
        if self.armed not in (None, *self._document.project.action_ids):
            self.arm(None)
