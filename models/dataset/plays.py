"""The plays that a recording's hand shows, with their times and their cards."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.geometry import Regions
from kibitz.core.media.state import SLOT_PX, changes_between, shrink, view_of
from kibitz.core.media.video import Video
from kibitz.core.progress import Progress, part_of, silent
from kibitz.models.dataset.cached_recording import CHUNK_TICKS, CachedRecording
from kibitz.models.hand.card_book import CardBook
from kibitz.models.hand.looks import Looks
from kibitz.models.hand.plays import HandPlay, find_plays

OVERLAP_TICKS = 100
MIN_COMPARED = 4
CLEAR_CHANGE = 2.0


def plays_in(
    recording: CachedRecording, progress: Progress = silent, ticks: range | None = None
) -> list[HandPlay]:
    """Return the hand's plays at `ticks`, or all of them, reading a few minutes at a time."""
    ticks_s, found = recording.all_ticks_s, list[HandPlay]()
    ticks = range(len(ticks_s)) if ticks is None else ticks
    for done, start in enumerate(starts := ticks[::CHUNK_TICKS]):
        own = range(start, min(start + CHUNK_TICKS, ticks.stop))
        first = max(start - OVERLAP_TICKS, 0)
        some_s = ticks_s[first : own.stop + OVERLAP_TICKS]
        recording.fetch_ticks(some_s, part_of(progress, "Reading the hand", done, len(starts)))
        if (slots := recording.crops("slots", some_s)) is not None:
            plays = find_plays(slots, recording.crops("gauge", some_s))
            moved = (replace(p, tick=p.tick + first, rest_tick=p.rest_tick + first) for p in plays)
            found += [each for each in _timed(recording, list(moved)) if each.tick in own]
    return found


def _timed(recording: CachedRecording, plays: list[HandPlay]) -> list[HandPlay]:
    """Return the plays, moved to the refill of their slots if that is when cards land.

    With no bar to go by, the board shows whether cards land as they leave or as the next comes.
    """
    dragged = [each for each in plays if each.away_ticks]
    if len(dragged) < MIN_COMPARED or any(each.is_paid for each in plays):
        return plays
    leaving, coming = (
        np.median([_lasting_change(recording, each.tick + n * each.away_ticks) for each in dragged])
        for n in (0, 1)
    )
    if leaving >= coming:
        return plays
    return [replace(each, tick=each.tick + each.away_ticks, away_ticks=0) for each in plays]


def _lasting_change(recording: CachedRecording, tick: int) -> float:
    """Return the size of the greatest change that comes at this tick, and not before or after."""
    ticks = (tick + np.arange(-1, 2)).clip(0, len(recording.all_ticks_s) - 1)
    recording.fetch_ticks(times_s := recording.all_ticks_s[ticks], lambda _: None)
    before, now, after = recording.thumbs(times_s)
    stays = cv2.subtract(cv2.absdiff(now, before), cv2.absdiff(after, now))
    return float(cv2.blur(stays, (4, 4)).max())


def cards_of(recording: CachedRecording, plays: Sequence[HandPlay], book: CardBook) -> list[int]:
    """Return each play's number in the book. New cards join it, the liveliest pictures first."""
    by_look = {play.look.tobytes(): play for play in plays}
    numbers = {}
    with recording.open(threads=1) as video:
        for key, play in sorted(by_look.items(), key=lambda each: -_colour_of(each[1].look)):
            t = float(recording.all_ticks_s[play.rest_tick])
            if (number := book.find(play.look)) is None or book.is_greyer(number, play.look):
                picture = slot_picture(video.frame_at(t), recording.regions, play.slot)
                if number is not None:
                    book.repaint(number, picture)
                # A look is cut from the hand a little otherwise than the book's pictures are.
                elif (number := book.find(shrink(picture, (SLOT_PX, SLOT_PX)))) is None:
                    number = book.add(picture)
            numbers[key] = number
    return [numbers[play.look.tobytes()] for play in plays]


def slot_picture(frame: Pixels, regions: Regions, slot: int) -> Pixels:
    hand = regions.hand or regions.board
    row = hand.crop(frame)
    return np.array_split(row, regions.slots, axis=int(hand.width >= hand.height))[slot].copy()


def exact_time(video: Video, recording: CachedRecording, play: HandPlay) -> float:
    """Return the time of the first frame that shows a play, in the gauge or else in its slot."""
    ticks_s, regions = recording.all_ticks_s, recording.regions
    ticks = np.clip(
        [play.tick - 1, play.tick if play.is_paid else play.tick + 1], 0, len(ticks_s) - 1
    )
    first, last = video.index.frames_at(ticks_s[ticks]).tolist()
    views = (view_of(frame, regions) for _, frame in video.frames(range(first, last + 1)))
    crops = [
        v.gauge if play.is_paid else None if v.slots is None else v.slots[play.slot] for v in views
    ]
    steps = changes_between(np.array(crops))
    if steps.max(initial=0) < CLEAR_CHANGE:
        return float(video.times_s[video.number_at(ticks_s[play.tick])])
    return float(video.times_s[first + 1 + np.argmax(steps >= 0.7 * steps.max())])


def _colour_of(look: Pixels) -> float:
    return float(Looks(look[None]).colourfulness[0])
