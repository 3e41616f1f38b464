"""The scorecard in words: its one plain sentence, and its table."""

from kibitz.models.policy.scorecard import Figure, Scorecard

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
COLUMNS = ("Model", "Always commonest", "Always NOOP")
ENOUGH_TO_JUDGE = 30
RARE_LABELS = 8


def verdict(card: Scorecard, label_counts: dict[str, int], *, reads_hand: bool) -> str:
    """It beats a baseline when its whole interval lies above the baseline's figure."""
    rows = {"what to play": card.rows["action_top1"], "where": card.rows.get("cell_top1")}
    beats = [
        name
        for name, row in rows.items()
        if row and row.commonest and row.model.low > row.commonest.value
    ]
    if not beats:
        standing = "does not clearly beat always suggesting the commonest move"
    else:
        only = "" if len(beats) == 2 else " only"
        standing = f"beats both baselines{only} on {' and '.join(beats)}"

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
    return f"On {card.moves} held-out moves the model {standing}; {advice} would help most."


def table(card: Scorecard) -> list[tuple[str, list[tuple[str, str]]]]:
    """Each row's title, and for each of `COLUMNS` its value and its interval."""
    return [
        (title, [_cell(key, figure) for figure in (row.model, row.commonest, row.noop)])
        for key, title in TITLES.items()
        if (row := card.rows.get(key))
    ]


def confusion_table(card: Scorecard) -> tuple[list[str], list[list[int]]]:
    """The actions, and a row for each: how often each was suggested when that one was played."""
    names = sorted({*card.confusion, *(name for row in card.confusion.values() for name in row)})
    return names, [[card.confusion.get(row, {}).get(name, 0) for name in names] for row in names]


def _cell(key: str, figure: Figure | None) -> tuple[str, str]:
    if figure is None:
        return "–", ""
    digits = {"error_px": 0, "false_alarms_per_min": 1}.get(key, 2)
    interval = f"{figure.low:.{digits}f}–{figure.high:.{digits}f}"
    return f"{figure.value:.{digits}f}", interval if figure.high > figure.low else ""
