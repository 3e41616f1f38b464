"""A project at one moment. It never changes, so any thread may hold one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Regions, Size
from kibitz.core.names import folded_file_name
from kibitz.core.project.coverage import ALWAYS, MAX_GAP_S, Span, covered_spans, subtract
from kibitz.core.project.events import BY_MOUSE, Event, Side
from kibitz.core.project.proposals import Proposal, not_among
from kibitz.core.project.settings import Recording, Settings

TRAILING_S = 15.0
"""A side that is silent for longer after its last label has more likely not been labelled on."""
UNCHECKED_S = (3.0, 0.5)
"""How long before and after an unchecked proposal is left out of the covered spans."""


@dataclass(frozen=True)
class Project:
    """An immutable snapshot of a project: its settings, events and proposals."""

    folder: Path
    settings: Settings = field(default_factory=Settings)
    events: Mapping[str, tuple[Event, ...]] = field(default_factory=dict)
    """By recording, in time order."""
    proposals: Mapping[str, tuple[Proposal, ...]] = field(default_factory=dict)
    """Likewise, for the recordings that have any."""

    @property
    def action_ids(self) -> tuple[str, ...]:
        return tuple(action.id for action in self.settings.actions)

    @cached_property
    def training_moves(self) -> int:
        """Return how many of the player's own moves training would use."""
        chosen = (each for each in self.settings.recordings if each.train)
        return sum(
            e.is_own_move and e.t <= r.duration_s for r in chosen for e in self.events[r.name]
        )

    def current_id(self, action_id: str) -> str:
        """Return what an action is called now, even if it has been renamed or merged."""
        merged_into = (each.id for each in self.settings.actions if action_id in each.former_ids)
        return action_id if action_id in self.action_ids else next(merged_into, action_id)

    def unused_id(self, pattern: str, start: int = 1, taken: Collection[str] = ()) -> str:
        """Return a name that no action has or has had, so that no run mistakes it for another."""
        used = {
            *taken,
            *(name for each in self.settings.actions for name in (each.id, *each.former_ids)),
        }
        return next(name for number in count(start) if (name := pattern.format(number)) not in used)

    def recording(self, name: str) -> Recording:
        for recording in sorted(self.settings.recordings, key=lambda each: each.name != name):
            if folded_file_name(recording.name) == folded_file_name(name):
                return recording
        known = ", ".join(self.events) or "none"
        raise KibitzError(f"{self.folder}: no recording is named {name!r} (it has: {known})")

    def recording_with(self, fingerprint: str) -> Recording | None:
        recordings = self.settings.recordings
        return next((each for each in recordings if each.has_fingerprint(fingerprint)), None)

    def video_path(self, recording: Recording) -> Path:
        return (self.folder / recording.path).resolve()

    def covered(self, recording: Recording, side: Side = Side.OWN) -> Sequence[Span]:
        """Return where a side's labels are close together, with what the user marked and cleared.

        It never runs through a menu, or round an unchecked proposal.
        """
        events = self.events[recording.name]
        spans = covered_spans(events, side, recording.matches)
        if side is Side.OWN and recording.unexplained:
            added_s = [e.t for e in events if e.is_own_move and e.extra.get("by") != BY_MOUSE]
            holes = (
                h for h in recording.unexplained if not any(h[0] <= t <= h[1] for t in added_s)
            )
            spans = subtract(spans, holes)
        menus = subtract([ALWAYS], recording.matches) if recording.matches else ()
        spans = [*spans, *recording.covered.get(side, ())]
        spans = subtract(spans, [*recording.cleared.get(side, ()), *menus])
        likely = [
            p
            for p in self.proposals.get(recording.name, ())
            if p.is_likely and p.event.side is side
        ]
        if likely and (regions := self.regions_of(recording)):
            times_s = (each.event.t for each in not_among(likely, events, regions.board))
            return subtract(spans, ((t - UNCHECKED_S[0], t + UNCHECKED_S[1]) for t in times_s))
        return spans

    def labelled_until(self, recording: Recording, side: Side, start_s: float) -> float:
        """Return the time up to which, from a match's start, no move of a side can be missing.

        Unmarked coverage stops at a side's last label, though its next move comes some time later.
        """
        marks = (*recording.covered.get(side, ()), *recording.cleared.get(side, ()))
        times_s = [e.t for e in self.events[recording.name] if e.side is side and e.t >= start_s]
        lone = [(t, t) for t in times_s[:1] if not any(a <= t <= b for a, b in marks)]
        for begin_s, end_s in [*self.covered(recording, side), *lone]:
            if begin_s - MAX_GAP_S <= start_s <= end_s:
                # If labels go on, the span ended at something known to be missing.
                cut_off = any(end_s < t <= end_s + MAX_GAP_S for t in times_s)
                # And the user has said where it ends, if a mark reaches that far.
                edges_s = (max(a, end_s) for a, b in marks if b >= end_s)
                return end_s if cut_off else min([end_s + TRAILING_S, *edges_s])
        return start_s

    @property
    def frame_size(self) -> Size | None:
        """Return the size of the frames that the project's regions were drawn on."""
        regions = self.settings.live_regions or self.settings.regions
        return regions.frame_size if regions else None

    def regions_of(self, recording: Recording) -> Regions | None:
        return self.regions_on(recording.frame_size, recording.regions)

    def regions_on(self, size: Size, own: Regions | None = None) -> Regions | None:
        """Return the first regions that suit a frame: `own`, the project's, or a recording's."""
        others = (each.regions for each in self.settings.recordings)
        known = filter(None, (own, self.settings.regions, *others))
        return next(filter(None, (regions.on_frame(size) for regions in known)), None)

    def require_regions(self, video: Path, size: Size, own: Regions | None = None) -> Regions:
        try:
            regions = self.regions_on(size, own)
        except KibitzError as error:
            raise KibitzError(f"{video}: {error}") from None
        if regions is None:
            raise KibitzError(
                f"{video}: no board is marked on a frame shaped like {size[0]}x{size[1]};"
                " mark it in the window, or add the video with --roi"
            )
        return regions
