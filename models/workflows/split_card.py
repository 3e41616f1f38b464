"""Parting cards that were taken for one."""

from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress
from kibitz.core.project.project import Project
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.plays import plays_in, slot_picture
from kibitz.models.hand.card_book import CardBook
from kibitz.models.workflows.propose import awaiting_labels

ONE_PICTURE = 0.98


def split_card(project: Project, action_id: str, progress: Progress) -> None:
    """Give part of an action's plays a new card in the book. Propose again to see them apart.

    Cards that were merged are parted again. Otherwise the play that is least like the card's
    picture becomes a card, and draws to it all that are more like itself.
    """
    book = CardBook(project)
    first, *merged = book.numbers_of(action_id)
    if merged:
        book.name(merged[-1], book.unused_name())
        return
    candidates = []
    for each in awaiting_labels(project):
        if recording := CachedRecording.if_present(project, each):
            for play in plays_in(recording, progress):
                if (likeness := book.likeness(play.look)).argmax() == first:
                    candidates.append((float(likeness[first]), recording, play))
    if not candidates or min(each[0] for each in candidates) >= ONE_PICTURE:
        raise KibitzError(f"the unchecked plays of {action_id} all look the same")
    _, recording, play = min(candidates, key=lambda each: each[0])
    with recording.open() as video:
        t = float(recording.all_ticks_s[play.rest_tick])
        book.add(slot_picture(video.frame_at(t), recording.regions, play.slot))
