"""Which card comes next: a choice among the revealed ones and "a new one"."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.models.analyses.opponent.choice import ChoiceSets, best_penalty, fit_weights, softmax
from kibitz.models.analyses.opponent.counting import CardCounter
from kibitz.models.analyses.opponent.game import Game
from kibitz.models.analyses.opponent.readers.placements import MatchLog

Feature = str | tuple[str, object, object]
"""A word for what holds of any card; a tuple for what holds of particular cards or kinds."""

PRIOR: dict[Feature, float] = {"waiting": -3.0, "slots left": 1.0, "eagerness": 0.5}
"""What is believed before any match has been seen."""
PENALTIES = (1.0, 1.0), (3.0, 3.0), (3.0, 100.0), (3.0, 12.0)
"""For general and particular features. How far particular cards can be trusted depends on whether
the same decks meet again, so the matches being learnt from decide; the last is for a lone match."""
INNER_FOLDS = 4
USUAL_PAUSE_S, MAX_PAUSE_S = 4.0, 30.0
REPLY_SMOOTHING = 5.0


@dataclass(frozen=True)
class CardModel:
    """A model of which card a side plays next."""

    weights: Mapping[Feature, float]
    openers: Mapping[str | None, float]
    """How often each card was the one revealed. None stands for cards that no match had."""
    replies: Mapping[str | None, Counter[str | None]]
    """How often each card answered the other side's, by the other side's card."""

    def chances(self, counter: CardCounter, side: int) -> dict[str | None, float]:
        """Return each card's chance of being the side's next play.

        The chances sum to 1. None is a card that cannot be named.
        """
        revealed = counter.players[side].ages
        scores = [
            sum(self.weights.get(name, 0) * value for name, value in option.items())
            for option in _options(counter, side)
        ]
        *known, new = softmax(np.array(scores)).tolist()
        threat = counter.unanswered(side)
        replies = self.replies.get(threat.card, Counter()) if threat else Counter()
        unseen = {card: count for card, count in self.openers.items() if card not in revealed}
        scale = REPLY_SMOOTHING / sum(unseen.values())
        odds = {card: count * scale + replies[card] for card, count in unseen.items()}
        share = new / sum(odds.values())
        chances: dict[str | None, float] = dict(zip(revealed, known, strict=True))
        return chances | {card: each * share for card, each in odds.items()}


def learn_cards(matches: Sequence[MatchLog], game: Game) -> CardModel:
    options, sizes, chosen, folds = [], [], [], []
    openers: Counter[str | None] = Counter()
    replies: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for number, match in enumerate(matches):
        counter = CardCounter(game)
        for play in counter.walk(match.plays):
            if play.card is None:
                continue
            revealed = list(counter.players[play.side].ages)
            options += _options(counter, play.side)
            sizes.append(len(revealed) + 1)
            chosen.append([*revealed, play.card].index(play.card))
            folds.append(number % INNER_FOLDS)
            if play.card not in revealed:
                openers[play.card] += 1
            if threat := counter.unanswered(play.side):
                replies[threat.card][play.card] += 1
    # Good and Turing: cards never seen are about as common as those seen once.
    openers[None] = sum(count == 1 for count in openers.values())
    weights = _fit(options, sizes, chosen, folds) if options else PRIOR
    return CardModel(weights, {**openers, None: openers[None] or 0.1}, dict(replies))


def _fit(
    options: Sequence[dict[Feature, float]],
    sizes: Sequence[int],
    chosen: Sequence[int],
    folds: Sequence[int],
) -> dict[Feature, float]:
    from scipy.sparse import csr_array

    columns = {name: n for n, name in enumerate(PRIOR)}
    indices = [columns.setdefault(name, len(columns)) for option in options for name in option]
    values = np.array([value for option in options for value in option.values()], float)
    features = csr_array(
        (values, indices, np.cumsum([0, *map(len, options)])), (len(options), len(columns))
    )
    prior = np.array([PRIOR.get(name, 0.0) for name in columns])
    is_general = np.array([isinstance(name, str) for name in columns])
    candidates = [np.where(is_general, *pair) for pair in PENALTIES]
    choices = ChoiceSets(features, np.array(sizes), np.array(chosen))
    penalty = best_penalty(choices, np.array(folds), prior, candidates)
    weights = fit_weights(choices, prior, penalty)
    return dict(zip(columns, weights.tolist(), strict=True))


def _options(counter: CardCounter, side: int) -> list[dict[Feature, float]]:
    """Return the features of each revealed card, and last those of a new one."""
    game, player, threat = counter.game, counter.players[side], counter.unanswered(side)
    resource = player.resource.at(counter.t) if player.resource else None
    before = player.latest.card if player.latest else None
    # From −1 at the other side's back line to 1 at this side's.
    pressure = 2 * counter.facing(side, threat.board_xy)[1] - 1 if threat and threat.board_xy else 0
    pause_s = min(counter.t - player.latest.t, MAX_PAUSE_S) if player.latest else USUAL_PAUSE_S
    pause = math.log((1 + pause_s) / (1 + USUAL_PAUSE_S))
    options = []
    for name, age in player.ages.items():
        card, rest, played = game.cards[name], age - game.cycle, player.played[name]
        option: dict[Feature, float] = {
            "waiting": rest < 0,
            f"rest {min(max(rest, -2), 1)}": 1,
            ("card", name, None): 1,
        }
        if rest >= 0:
            option |= {
                "rested": math.log1p(rest),
                "eagerness": math.log(4 * played / (played + player.passed_over[name] + 3)),
                "follows": math.log1p(player.follows[before, name]),
                ("follows", before, name): 1,
                "just back after a pause": pause * (rest == 0),
                ("after a pause", name, None): pause,
            }
            if resource and card.cost is not None:
                income = resource.income
                relative_cost = (card.cost - income.usual_cost) / income.usual_cost
                option["dear"] = relative_cost
                option["dear after a pause"] = relative_cost * pause
                option["dear and just back"] = relative_cost * (rest == 0)
                option["dear when rich"] = relative_cost * (2 * resource.level / income.cap - 1)
                option["short"] = max(card.cost - resource.level, 0) / income.usual_cost
                option["dear when answering"] = relative_cost * bool(threat)
            if card.kind:
                option[f"is {card.kind}"] = 1
                option["kind follows", game.cards[before].kind, card.kind] = 1
            if threat:
                option["answers"] = math.log1p(player.answers[threat.card, name])
                option["answers", threat.card, name] = 1
                option["answers any", name, None] = 1
                option["pressed", name, None] = pressure
            if threat and card.kind:
                option["kind answers", game.cards[threat.card].kind, card.kind] = 1
                option["kind pressed", card.kind, None] = pressure
        options.append(option)
    left = max(game.deck - len(player.ages), 0.1) if game.deck else 1
    overdue = math.log1p(player.turns - len(player.ages))
    return [*options, {"new": 1, "slots left": math.log(left), "new is overdue": overdue}]
