"""Learning the hand from footage, and finding when each move's card was picked up."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.progress import Progress
from kibitz.core.project.coverage import Span, within
from kibitz.models.hand import holds
from kibitz.models.hand.departures import Departure, find_departures, learn_cards
from kibitz.models.hand.gauge import learn_gauge
from kibitz.models.hand.reader import HandReader, HandReadings
from kibitz.models.workflows.footage import Footage

SPENT_BY_S = 1.0
"""The gauge has dropped this long after a release."""
BACKGROUND_SAMPLES = 25
BACKGROUND_SPAN_S = 60.0


@dataclass(frozen=True, eq=False)
class Pickups:
    times_s: Floats
    """For each move, the last moment before its card was held; NaN if it was not seen held."""
    cancelled: Sequence[Span] = field(default_factory=list)


def action_numbers(footage: Footage, action_ids: Sequence[str]) -> Ints:
    """For each move. One that the policy does not know gets a number that no slot is read as."""
    numbers = {action_id: number for number, action_id in enumerate(action_ids)}
    return np.array([numbers.get(move.action_id, len(numbers)) for move in footage.moves], int)


def read_hands(reader: HandReader, footage: Footage, times_s: Floats) -> HandReadings:
    slots, gauges = footage.crops("slots", times_s), footage.crops("gauge", times_s)
    return reader.read(len(times_s), slots, gauges)


def learn_hand(
    spans: dict[Footage, Sequence[Span]], action_ids: Sequence[str], progress: Progress
) -> HandReader:
    """From the moves within each footage's `spans`."""
    departures: list[Departure] = []
    before, after = [], []
    for done, (footage, own_spans) in enumerate(spans.items()):
        used = within(footage.releases_s, own_spans)
        releases_s, actions = footage.releases_s[used], action_numbers(footage, action_ids)[used]
        for ticks_s in footage.tick_chunks():
            progress("Learning the hand", done / len(spans))
            if (slots := footage.crops("slots", ticks_s)) is not None:
                departures += find_departures(ticks_s, slots, releases_s, actions)
        round_s = np.concatenate([releases_s - 0.3, releases_s + SPENT_BY_S])
        ticks = np.searchsorted(footage.ticks_s, round_s, side="right") - 1
        if (gauges := footage.crops("gauge", footage.ticks_s[ticks.clip(0)])) is not None:
            before.append(gauges[: len(releases_s)])
            after.append(gauges[len(releases_s) :])
    cards = learn_cards(departures, len(action_ids))
    gauge = learn_gauge(np.concatenate(before), np.concatenate(after)) if before else None
    return HandReader(len(action_ids), cards if (cards.actions >= 0).any() else None, gauge)


def find_pickups(
    footages: Sequence[Footage], reader: HandReader, action_ids: Sequence[str], progress: Progress
) -> dict[Footage, Pickups]:
    """From the hand where it can be read; elsewhere, from what hovers over the targets."""
    found, hovers = {}, {}
    for done, footage in enumerate(footages):
        progress("Finding held cards", done / len(footages))
        if reader.cards and footage.regions.hand:
            found[footage] = _from_hand(footage, reader, action_ids)
        else:
            hovers[footage] = _hover_times(footage)
    held_s = holds.holds_from_hovers([each for times in hovers.values() for each in times])
    for footage, times in hovers.items():
        found[footage] = Pickups(footage.releases_s - held_s[: len(times)])
        held_s = held_s[len(times) :]
    return found


def _from_hand(footage: Footage, reader: HandReader, action_ids: Sequence[str]) -> Pickups:
    ticks_s, actions = footage.ticks_s, action_numbers(footage, action_ids)
    hands = np.concatenate([read_hands(reader, footage, t).actions for t in footage.tick_chunks()])
    times_s = holds.pickups_from_hand(ticks_s, hands, footage.releases_s, actions)
    return Pickups(times_s, holds.cancelled_holds(ticks_s, hands))


def _hover_times(footage: Footage) -> list[float]:
    ticks_s = footage.ticks_s
    backgrounds: dict[float, Floats] = {}
    times = []
    for move in footage.moves:
        if (board_xy := footage.board_xy(move)) is None:
            times.append(np.nan)
            continue
        period = move.t // BACKGROUND_SPAN_S
        if period not in backgrounds:
            near_s = ticks_s[
                np.abs(ticks_s - (period + 0.5) * BACKGROUND_SPAN_S) < BACKGROUND_SPAN_S
            ]
            sampled_s = near_s[:: max(len(near_s) // BACKGROUND_SAMPLES, 1)]
            backgrounds = {period: np.median(footage.thumbs(sampled_s), axis=0)}
        recent_s = ticks_s[within(ticks_s, [(move.t - holds.MAX_HOLD_S / 2, move.t)])]
        thumbs = footage.thumbs(recent_s)
        times.append(holds.hover_time(recent_s, thumbs, backgrounds[period], move.t, board_xy))
    return times
