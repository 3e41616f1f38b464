"""Proposing labels: the player's own moves from the hand, and all others from the board."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress, part_of
from kibitz.core.project import proposal_edits
from kibitz.core.project.events import Event, Side
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import LIKELY, Proposal
from kibitz.core.project.settings import Recording
from kibitz.core.storage.cache import trim_cache
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.plays import cards_of, plays_in
from kibitz.models.dataset.reading import fetch_whole
from kibitz.models.devices import use_threads
from kibitz.models.hand.plays import HandPlay
from kibitz.models.spotter.accuracy import MIN_MOVES
from kibitz.models.spotter.hand_check import HandCheck, check_hand

if TYPE_CHECKING:
    from kibitz.models.spotter.placer import Placer
    from kibitz.models.spotter.spotting import Spotter


@dataclass(frozen=True)
class ProposalBatch:
    """Proposals by recording, and how far to trust them."""

    proposals: dict[str, list[Proposal]]
    accuracy: str

    def add_to(self, project: Project) -> Project:
        """Return the project with these proposals offered on their recordings."""
        for name, found in self.proposals.items():
            if name in project.events:
                # An action may have been renamed while they were being found.
                events = (
                    replace(p.event, action_id=project.current_id(p.event.action_id)) for p in found
                )
                renamed = [replace(p, event=e) for p, e in zip(found, events, strict=True)]
                project = proposal_edits.offer(project, name, renamed)
        return project


def awaiting_labels(project: Project) -> list[Recording]:
    """Return the recordings that have no move of the player's own, or unchecked proposals."""
    return [
        each
        for each in project.settings.recordings
        if not any(event.is_own_move for event in project.events[each.name])
        or any(proposal.is_likely for proposal in proposal_edits.pending(project, each.name))
    ]


def propose(
    project: Project, recordings: Sequence[CachedRecording], progress: Progress
) -> ProposalBatch:
    """Return proposals for every move that can be seen in the recordings, the doubtful ones too."""
    all_fit = fetch_whole(recordings, progress)
    proposer, found = _Proposer(project, progress), {}
    for done, each in enumerate(recordings):
        report = part_of(progress, "Looking for moves", done, len(recordings))
        found[each.name] = proposer.proposals(each, report)
        kept = recordings if all_fit else [each]
        trim_cache(project.folder, keep=[s.path for r in kept for s in r.stores.values()])
    return ProposalBatch(found, " ".join(proposer.said))


class _Proposer:
    """A maker of proposals, which learns each model that it needs when it first needs it."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self._project, self._progress = project, progress
        self.said: list[str] = []

    def proposals(
        self, recording: CachedRecording, progress: Callable[[float], None]
    ) -> list[Proposal]:
        by_hand = recording.regions.hand is not None and self._hand.is_sound
        found = (
            self._from_hand(recording, plays_in(recording, lambda _, done: progress(done)))
            if by_hand
            else []
        )
        placed = Counter(
            e.side for each in self._project.events.values() for e in each if e.point_px
        )
        sides = [s for s in Side if placed[s] >= MIN_MOVES and not (by_hand and s is Side.OWN)]
        if sides or not by_hand:
            found += self._from_board(recording, sides, progress)
        return sorted(found, key=lambda each: each.event.t)

    def _from_hand(self, recording: CachedRecording, plays: Sequence[HandPlay]) -> list[Proposal]:
        """Return proposals for the plays that the hand shows.

        A play whose place is in doubt is proposed without one: its time and card are sure.
        """
        book = self._hand.book
        plays = [p for p in plays if p.confidence >= LIKELY or book.find(p.look) is not None]
        ticks = np.array([each.tick for each in plays], int)
        times_s, cards = recording.release_times(ticks).tolist(), cards_of(recording, plays, book)
        placer = self._placer if plays else None
        places = placer.places(recording, ticks) if placer else [((0.0, 0.0), 0.0)] * len(plays)
        found = []
        for play, t, card, (board_xy, chance) in zip(plays, times_s, cards, places, strict=True):
            action_id, both = book.action_of(card), play.confidence * chance
            if both >= LIKELY:
                x, y = (round(value, 1) for value in recording.regions.board.to_pixels(board_xy))
                found.append(Proposal(Event(t, action_id, x, y), round(both, 3)))
            else:
                found.append(Proposal(Event(t, action_id), play.confidence))
        return found

    def _from_board(
        self, recording: CachedRecording, sides: Sequence[Side], progress: Callable[[float], None]
    ) -> list[Proposal]:
        from kibitz.models.spotter.spotting import strongest
        from kibitz.models.spotter.training import boards_round, scanned

        spotter, board = self._spotter, recording.regions.board
        ticks = np.arange(len(recording.all_ticks_s))
        peaks = strongest(scanned(spotter.locator, recording, ticks, spotter.sides, progress))
        peaks = [each for each in peaks if each.side in sides]
        times_s = recording.release_times(np.array([each.tick for each in peaks], int)).tolist()
        return [
            spotter.proposal(peak, t, boards_round(recording, peak.tick), board)
            for peak, t in zip(peaks, times_s, strict=True)
        ]

    @cached_property
    def _hand(self) -> HandCheck:
        check = check_hand(self._project, self._progress)
        self.said.append(check.sentence)
        return check

    @cached_property
    def _placer(self) -> "Placer | None":
        if not any(e.point_px for events in self._project.events.values() for e in events):
            return None  # and torch need not be loaded
        from kibitz.models.spotter.placer import placer_for

        use_threads(1)
        if placer := placer_for(self._project, self._progress):
            self.said.append(
                f"Of {placer.tried} clicks that it had not learnt from,"
                f" it placed {placer.right} within half a cell."
            )
        return placer

    @cached_property
    def _spotter(self) -> "Spotter":
        from kibitz.models.spotter.training import spotter_for

        use_threads(1)
        spotter = spotter_for(self._project, self._progress)
        self.said.append(spotter.accuracy.sentence("watching the board"))
        return spotter


def propose_for_all(
    project: Project, progress: Progress, also: Recording | None = None
) -> ProposalBatch:
    """Return proposals for the recordings that await labels, and for `also`."""
    chosen = {each.name: each for each in (*awaiting_labels(project), *filter(None, [also]))}
    unmarked = [name for name, each in chosen.items() if not project.regions_of(each)]
    present = (
        CachedRecording.if_present(project, r) for n, r in chosen.items() if n not in unmarked
    )
    if not (recordings := [each for each in present if each]):
        raise KibitzError(
            f"{project.folder}: has no marked recording with a video that awaits labels"
        )
    offer = propose(project, recordings, progress)
    left_out = f" No board is marked on {', '.join(unmarked)}, so that is left out." * bool(
        unmarked
    )
    return replace(offer, accuracy=offer.accuracy + left_out)
