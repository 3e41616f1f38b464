"""The scorecard in words: its one plain sentence, its three headline figures, and its table."""

from typing import NamedTuple

from kibitz.models.suggestions.scorecard import Figure, Scorecard

TITLES = {
    "action_top1": "Action",
    "action_top3": "Action, top 3",
    "cell_top1": "Cell",
    "cell_top3": "Cell, top 3",
    "within_one_cell_top1": "Within one cell",
    "within_one_cell_top3": "Within one cell, top 3",
    "both_top1": "Action and cell",
    "both_top3": "Action and cell, top 3",
    "error_px": "Median error, pixels",
    "announced": "Moves announced in time",
    "false_alarms_per_min": "False alarms a minute",
    "time_on": "Share of time on show",
}
HEADLINES = {
    "What": ("action_top1", "of moves were the card that it named", "for the commonest card"),
    "Where": ("cell_top3", "were in one of its three likeliest cells", "for the commonest cells"),
    "When": ("announced_over_luck", "had a suggestion on show in time", "at random times"),
}
HEADLINE_WORDS = {"What": "what to play", "Where": "where", "When": "when"}
SIGNIFICANT = 0.05 / len(HEADLINES)
COLUMNS = ("Model", "Always commonest", "Always NOOP")
ENOUGH_TO_JUDGE = 30
RARE_LABELS = 8


class Headline(NamedTuple):
    """One of the three figures that a scorecard leads with."""

    title: str
    value: float
    meaning: str
    peer: str
    beats_peer: bool


def headlines(card: Scorecard) -> list[Headline]:
    found = []
    for title, (key, meaning, peer) in HEADLINES.items():
        if (row := card.rows.get(key)) and row.commonest:
            beats = row.p_value is not None and row.p_value < SIGNIFICANT
            against = f"{row.commonest.value:.0%} {peer}"
            found.append(Headline(title, row.model.value, meaning, against, beats))
    return found


def verdict(card: Scorecard, label_counts: dict[str, int], *, reads_hand: bool) -> str:
    better = [HEADLINE_WORDS[each.title] for each in headlines(card) if each.beats_peer]
    standing = "does not clearly beat guessing"
    if better:
        listed = " and ".join(filter(None, [", ".join(better[:-1]), better[-1]]))
        standing = f"beats guessing{' only' * (len(better) < len(HEADLINES))} on {listed}"

    labels = sum(label_counts.values())
    rarest = min(label_counts, key=label_counts.__getitem__)
    if len(card.label_problems) > max(0.05 * labels, 2):
        advice = f"mending the {len(card.label_problems)} doubtful labels"
    elif not reads_hand and card.rows["action_top1"].model.value < 0.6:
        advice = "marking the hand and gauge, if the game has them,"
    elif card.moves >= ENOUGH_TO_JUDGE and label_counts[rarest] < RARE_LABELS:
        advice = f"more labels of {rarest}, which has {label_counts[rarest]},"
    else:
        advice = f"labelling more matches (it learnt from {labels} moves)"
    return f"On {card.moves} held-out moves Kibitz {standing}; {advice} would help most."


def table(card: Scorecard) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return each row's title, and for each of `COLUMNS` its value and its interval."""
    return [
        (title, [_cell(key, figure) for figure in (row.model, row.commonest, row.noop)])
        for key, title in TITLES.items()
        if (row := card.rows.get(key))
    ]


def confusion_table(card: Scorecard) -> tuple[list[str], list[list[int]]]:
    """Return the actions, and a row for each: how often each was suggested when it was played."""
    names = sorted({*card.confusion, *(name for row in card.confusion.values() for name in row)})
    return names, [[card.confusion.get(row, {}).get(name, 0) for name in names] for row in names]


def _cell(key: str, figure: Figure | None) -> tuple[str, str]:
    if figure is None:
        return "–", ""
    digits = {"error_px": 0, "false_alarms_per_min": 1}.get(key, 2)
    interval = f"{figure.low:.{digits}f}–{figure.high:.{digits}f}"
    return f"{figure.value:.{digits}f}", interval if figure.high > figure.low else ""
