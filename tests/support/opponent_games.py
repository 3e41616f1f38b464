"""Made-up matches whose rules and habits are known."""

import random

from kibitz.models.analyses.opponent.readers.card_table import CardFacts, CardTable
from kibitz.models.analyses.opponent.readers.placements import MatchLog, Placement

NAMES = ("ant", "bee", "cat", "dog", "elk", "fox", "gnu", "hen")
COSTS = dict(zip(NAMES, (1, 2, 2, 3, 3, 4, 5, 6), strict=True))
TABLE = CardTable(
    tuple(CardFacts((name,), ("small", "big")[cost > 2], cost) for name, cost in COSTS.items())
)


def match(seed, cycle=4, plays=40, upside_down=False):
    """The sides take turns. Each answers a card with the next of NAMES that it holds, and in the
    same lane; one play in five is at random."""
    rng = random.Random(seed)
    queues = [rng.sample(NAMES, len(NAMES)) for _ in range(2)]
    log, card, x = [], "ant", 0.25
    for turn in range(plays):
        side, queue = turn % 2, queues[turn % 2]
        hand = queue[: len(NAMES) - cycle]
        if rng.random() < 0.2:
            card, x = rng.choice(hand), rng.choice((0.25, 0.75))
        else:
            after = NAMES.index(card) + 1
            card = next(each for each in NAMES[after:] + NAMES[:after] if each in hand)
        queue.append(queue.pop(queue.index(card)))
        y = (0.72, 0.28)[side != upside_down]
        log.append(Placement(2.0 + 2 * turn, side, card, (x, y)))
    return MatchLog(f"match {seed}", tuple(log))


def as_csv(matches):
    rows = (
        f"{each.name},{play.t},{('team', 'opponent')[play.side]},{play.card},{x},{y}\n"
        for each in matches
        for play in each.plays
        for x, y in [play.board_xy]
    )
    return "battle_id,t,side,card,x,y\n" + "".join(rows)
