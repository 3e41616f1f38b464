"""Learning a game's hand from labelled play: its cards, and how it shows that one is picked up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.core.media.state import TICK_S
from kibitz.core.project.coverage import within
from kibitz.models.hand.cards import EMPTY, RECOGNISED, SLIGHTLY_DIMMED, CardReader, SlotLooks
from kibitz.models.hand.cooldowns import Change, changes_at_moves, learn_fixed_cards
from kibitz.models.hand.departures import find_departures, learn_cards
from kibitz.models.hand.gauge import ROUND_A_MOVE_S, GaugeReader, learn_gauge
from kibitz.models.hand.looks import Looks, most_typical
from kibitz.models.hand.pickups import NEIGHBOURS, PickupLooks, is_disturbed, size_of
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import SUDDEN

RUN_UP_S = 3.0
"""How long before a release its pickup is looked for."""
MAX_RUN_UPS = 400
CUE_SHARE = 0.15
"""A game has a cue if this share of its moves shows it."""
MIN_RESTING = 3


@dataclass(frozen=True, eq=False)
class LabelledTicks:
    """Hand and gauge over a stretch of a recording, with the player's moves."""

    times_s: Floats
    slots: Pixels | None
    gauges: Pixels | None
    moves_s: Floats
    actions: Ints


class _RunUp(NamedTuple):
    """The played card's slot, at each tick from the move before until the release."""

    seen: SlotLooks
    changes: Floats
    afterwards: Floats
    """The slot's change just after the release."""
    others_raised: bool


def learn_hand(stretches: Callable[[], Iterable[LabelledTicks]], action_count: int) -> HandReader:
    """Return a reader of the hand and gauge, learnt from labelled play.

    `stretches` is called for each pass, so that a long recording is never all in memory.
    """
    changes, gauges = list[Change](), []
    for each in stretches():
        if each.slots is not None:
            changes += changes_at_moves(each.times_s, each.slots, each.moves_s, each.actions)
        if each.gauges is not None:
            ticks = np.searchsorted(each.times_s, each.moves_s + ROUND_A_MOVE_S, "right") - 1
            gauges.append(each.gauges[ticks[:, (ticks[0] >= 0) & (ticks[0] < ticks[1])]])
    gauge = learn_gauge(*np.concatenate(gauges, axis=1)) if gauges else None
    if not changes:
        return HandReader(gauge=gauge)
    slot_count = len(changes[0].before)
    cards = learn_fixed_cards([each for each in changes if len(each.before) == slot_count])
    if cards is None:
        departures = [
            departure
            for each in stretches()
            if each.slots is not None
            for departure in find_departures(each.times_s, each.slots, each.moves_s, each.actions)
        ]
        cards = learn_cards(departures, action_count)
    if not (cards.actions >= 0).any():
        return HandReader(gauge=gauge)
    return _with_cues(_at_rest(cards, changes), gauge, stretches())


def _at_rest(cards: CardReader, changes: Sequence[Change]) -> CardReader:
    """Take each look from when other cards were played: at its own moves it may be selected."""
    some = changes[:: len(changes) // 1000 + 1]
    strict = replace(cards, dims=cards.homes is not None)
    read = [strict.read(each.before[None]) for each in some]
    seen = SlotLooks._make(np.concatenate(parts, axis=1)[0] for parts in zip(*read, strict=True))
    looks = seen.looks
    pictures = np.concatenate([each.before for each in some])
    played = np.concatenate([np.full(len(each.before), each.action) for each in some])
    resting = (looks >= 0) & (cards.actions_of(looks) != played)
    lit = seen.lit & ~seen.wiped & (seen.brightness >= SLIGHTLY_DIMMED)
    if lit[resting].sum() >= 0.1 * resting.sum():  # or else it is selection that lights a card up
        resting &= lit
    settled = cards.pictures.copy()
    for look in range(len(cards)):
        own = pictures[resting & (looks == look)]
        if len(own) >= MIN_RESTING:
            settled[look] = most_typical(own)
    if cards.homes is not None:
        return replace(cards, pictures=settled)
    # A look that is hardly ever at rest, and is like one that is, is that one selected.
    counts, alike = np.bincount(looks[resting], minlength=len(cards)), Looks(settled)
    is_twin = (alike.likeness(alike) >= RECOGNISED[0]) & (cards.actions[:, None] == cards.actions)
    kept = ~(is_twin & (4 * counts[:, None] < counts)).any(axis=1)
    return CardReader(settled[kept], cards.actions[kept])


def _with_cues(
    cards: CardReader, gauge: GaugeReader | None, stretches: Iterable[LabelledTicks]
) -> HandReader:
    """Return a reader with the signs that this game uses for a pickup and for an unready card."""
    cards = replace(cards, rises=True)
    run_ups, idle_changes, dim_shares = list[_RunUp](), [], []
    for each in stretches:
        if each.slots is not None and len(run_ups) < MAX_RUN_UPS:
            run_ups += _run_ups(cards, each, each.slots)
            sampled = each.slots[::3]
            seen = cards.read(sampled)
            dim_shares.append(np.mean((seen.looks >= 0) & _is_dim(seen, cards, sampled)))
            idle_changes.append(_idle_changes(cards, each, sampled, seen))
    if not run_ups:
        return HandReader(replace(cards, rises=False), gauge)

    raised = np.mean([each.seen.raised.any() for each in run_ups])
    rises = raised >= max(CUE_SHARE, 1.5 * np.mean([each.others_raised for each in run_ups]))
    undimmed = [e.seen.brightness.max() >= SLIGHTLY_DIMMED for e in run_ups]
    dims = np.mean(dim_shares) >= 0.02 and np.mean(undimmed) >= 0.85
    drags = np.mean([each.seen.looks[-1] == EMPTY for each in run_ups]) >= CUE_SHARE / 2
    cards = replace(cards, dims=bool(dims), rises=bool(rises))
    shown = [(each, ticks) for each in run_ups if (ticks := _pickup_ticks(each, cards)).size]
    pickups, carry_s = None, 0.0
    if len(shown) >= max(CUE_SHARE * len(run_ups), NEIGHBOURS):
        examples = np.concatenate([each.changes[ticks[:1]] for each, ticks in shown])
        pickups = PickupLooks.of(examples, np.concatenate(idle_changes))
        carried_s = [(len(each.changes) - 1 - ticks[-1]) * TICK_S for each, ticks in shown]
        if np.median(carried_s) > 0:
            carry_s = float(np.percentile(carried_s, 95)) + 2 * TICK_S
    cards = replace(cards, pickups=pickups)
    return HandReader(cards, gauge, bool(drags), carry_s)


def _is_dim(seen: SlotLooks, cards: CardReader, slots: Pixels) -> Bools:
    """Return which cards are darker than their looks, and not simply grey."""
    colour = Looks(slots.reshape(-1, *slots.shape[2:])).colourfulness.reshape(slots.shape[:2])
    keeps_colour = colour >= 0.3 * Looks(cards.pictures).colourfulness[seen.looks.clip(0)]
    return np.asarray((seen.brightness < SLIGHTLY_DIMMED) & keeps_colour & ~seen.raised)


def _run_ups(cards: CardReader, ticks: LabelledTicks, slots: Pixels) -> Iterator[_RunUp]:
    starts_s = np.maximum(ticks.moves_s - RUN_UP_S, np.append(0, ticks.moves_s[:-1]))
    bounds = np.searchsorted(ticks.times_s, np.array([starts_s, ticks.moves_s]) - 1e-3)
    for action, first, end in zip(ticks.actions, *bounds.tolist(), strict=True):
        if first < end < len(slots) - 2:
            seen = cards.read(slots[first:end])
            holds = cards.actions_of(seen.looks) == action
            if holds.any():
                slot = int(holds.sum(axis=0).argmax())
                changes = cards.changes(slots[[*range(first, end), end + 2]])[:, slot]
                others_raised = bool(np.delete(seen.raised[-1], slot).any())
                own = SlotLooks._make(part[:, slot] for part in seen)
                yield _RunUp(own, changes[:-1], changes[-1], others_raised)


def _pickup_ticks(run_up: _RunUp, cards: CardReader) -> Ints:
    """Return the ticks from the sharpest change of the ready card, for as long as that lasts."""
    seen, changes = run_up.seen, run_up.changes
    # A label that is a little late has the start of a cooldown before it.
    odd = is_disturbed(changes) & is_disturbed((changes - run_up.afterwards) / 2)
    odd &= cards.may_be_picked(seen.looks) & ~(seen.raised & cards.rises)
    sudden = size_of(changes[1:]) >= SUDDEN * size_of(changes[:-1])
    steps = size_of(np.diff(changes, axis=0)) * (odd[1:] & sudden & seen.lit[:-1])
    if not steps.any():
        return np.zeros(0, int)
    start = int(steps.argmax()) + 1
    lasts = odd[start:] & (size_of(changes[start:]) >= size_of(changes[start]) / 2)
    return np.asarray(start + np.flatnonzero(np.cumprod(lasts)))


def _idle_changes(
    cards: CardReader, ticks: LabelledTicks, sampled: Pixels, seen: SlotLooks
) -> Floats:
    """Return how slots are disturbed when their card is not about to be played."""
    changes, actions = cards.changes(sampled), cards.actions_of(seen.looks)
    idle = is_disturbed(changes) & cards.may_be_picked(seen.looks)
    # A cooldown is long and all alike, and would crowd out the rarer things.
    idle &= seen.lit | (seen.looks < 0) | (np.arange(len(idle)) % 8 == 0)[:, None]
    times_s = ticks.times_s[::3]
    idle &= ~((actions < 0) & within(times_s, [(t - RUN_UP_S, t) for t in ticks.moves_s])[:, None])
    for t, action in zip(ticks.moves_s, ticks.actions, strict=True):
        idle &= ~((actions == action) & within(times_s, [(t - RUN_UP_S, t)])[:, None])
    return np.asarray(changes[idle])
