"""Checking the plays that the hand shows against a person's labels, which also name its cards."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from kibitz.core.progress import Progress
from kibitz.core.project.coverage import covered_spans, within
from kibitz.core.project.events import Event
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import LIKELY
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.plays import cards_of, plays_in
from kibitz.models.hand.card_book import CardBook, is_unnamed
from kibitz.models.spotter.accuracy import MIN_MOVES, ProposalAccuracy, accuracy_of, pairs_with

CHECKED_LABELS = 150
MIN_RECALL = 0.7
LATE_LABEL_S = 0.5
MIN_VOTES = 3
"""It takes this many labels to overrule a card's name, so that one slip of the finger does not."""


class HandCheck(NamedTuple):
    """The result of checking the hand's plays against the labels."""

    book: CardBook
    is_sound: bool
    """Whether the hand shows enough of the labelled moves to go by."""
    sentence: str


def check_hand(project: Project, progress: Progress) -> HandCheck:
    book, votes = CardBook(project), defaultdict[int, Counter[str]](Counter)
    accuracy, near = ProposalAccuracy(), 0
    for recording, labels in _checked_labels(project):
        plays = [each for each in plays_in(recording, progress) if each.confidence >= LIKELY]
        times_s = recording.release_times(np.array([each.tick for each in plays], int))
        is_right = np.isin(range(len(plays)), list(pairs_with(labels, times_s.tolist())))
        accuracy = accuracy.plus(
            accuracy_of(len(labels), is_right, within(times_s, covered_spans(labels)))
        )
        paired = pairs_with(labels, times_s.tolist(), within_s=LATE_LABEL_S)
        near += len(paired)
        cards = cards_of(recording, [plays[number] for number in paired], book)
        for card, label in zip(cards, paired.values(), strict=True):
            votes[card][label.action_id] += 1
    if accuracy.labelled >= MIN_MOVES and near < MIN_RECALL * accuracy.labelled:
        sentence = (
            f"The hand showed only {near} of {accuracy.labelled} labelled moves, and is not used."
        )
        return HandCheck(book, False, sentence)
    for card, names in votes.items():
        ((name, count),), known = names.most_common(1), book.action_of(card)
        has_name = known in project.action_ids and not is_unnamed(known)
        if not has_name or count >= max(MIN_VOTES, 0.7 * names.total()):
            book.name(card, name)
    return HandCheck(book, True, accuracy.sentence("reading the hand"))


def _checked_labels(project: Project) -> list[tuple[CachedRecording, list[Event]]]:
    """Return the newest recordings with a hand and a person's labels: enough for every card."""
    found, seen, count = [], set[str](), 0
    for each in project.settings.recordings[::-1]:
        labels = [e for e in project.events[each.name] if e.is_own_move and not e.was_proposed]
        actions, regions = {label.action_id for label in labels}, project.regions_of(each)
        is_wanted = (
            labels and regions and regions.hand and (count < CHECKED_LABELS or actions - seen)
        )
        if is_wanted and (recording := CachedRecording.if_present(project, each)):
            found.append((recording, labels))
            seen, count = seen | actions, count + len(labels)
    return found
