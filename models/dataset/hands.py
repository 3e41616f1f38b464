"""The hand over cached recordings: learning it, tracking it, and learning what is playable."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from kibitz.core.arrays import Ints
from kibitz.core.progress import Progress
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.events import Event
from kibitz.models.dataset.board_cues import BoardCues, shows_hovers, shows_washes
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.hand.learning import LabelledTicks, learn_hand
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import Hands, HandTracker


def action_numbers(moves: Sequence[Event], action_ids: Sequence[str]) -> Ints:
    """Return the number of each move's action.

    An action that the policy does not know gets a number that no slot is read as.
    """
    numbers = {action_id: number for number, action_id in enumerate(action_ids)}
    return np.array([numbers.get(move.action_id, len(numbers)) for move in moves], int)


def hand_of(
    spans: Mapping[CachedRecording, Sequence[Span]], action_ids: Sequence[str], progress: Progress
) -> HandReader:
    """Return a hand reader learnt from the moves within each recording's `spans`."""

    def stretches() -> Iterator[LabelledTicks]:
        for done, (recording, own_spans) in enumerate(spans.items()):
            used = within(recording.releases_s, own_spans)
            moves = recording.releases_s[used], action_numbers(recording.moves, action_ids)[used]
            for ticks_s in recording.tick_chunks() if used.any() else ():
                progress("Learning the hand", done / len(spans))
                crops = recording.crops("slots", ticks_s), recording.crops("gauge", ticks_s)
                yield LabelledTicks(ticks_s, *crops, *moves)

    return learn_hand(stretches, len(action_ids))


def tracked(recording: CachedRecording, reader: HandReader) -> Hands:
    """Return the hand at each of the recording's ticks."""
    tracker = HandTracker(reader)
    return Hands.joined(
        [
            tracker.follow(t, recording.crops("slots", t), recording.crops("gauge", t))
            for t in recording.tick_chunks()
        ]
    )


def board_cues_of(recordings: Sequence[CachedRecording], reader: HandReader) -> BoardCues:
    """Look on the board for those signs of a pickup that some recording's hand does not give."""
    unread = [each for each in recordings if not (each.regions.hand and len(reader.cards))]
    unselected = unread if reader.shows_selection else recordings
    unheld = unread if reader.shows_holds else recordings
    return BoardCues(shows_washes(unselected), bool(unheld) and shows_hovers(unheld))


def cues_for(recording: CachedRecording, reader: HandReader, cues: BoardCues) -> BoardCues:
    """Return the board cues that this recording needs, beside what its hand shows."""
    if not recording.regions.hand:
        return cues
    cues = replace(cues, washes=False) if reader.shows_selection else cues
    return replace(cues, hovers=False) if reader.shows_holds else cues
