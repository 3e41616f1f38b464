"""Setting play aside for validation: whole matches, or else a block of time from each recording.

Training keeps at least half of every action's labels, so a deck is never held out whole.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise
from operator import attrgetter

import numpy as np

from kibitz.core.geometry import Regions
from kibitz.core.project.coverage import Span, subtract, union, within
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.signature import Signature, changes_of
from kibitz.models.hand.tracker import MAX_HOLD_S

HELD_OUT_SHARE = 0.14
BLOCK_SHARE = 0.2
MIN_MOVES_TO_SPLIT = 15
MIN_HELD_OUT_MOVES = 3
GUARD_S = 1.0
"""Between the last training label and the held-out block."""
END_S = 1e9
WHOLE = ((0.0, END_S),)

Spans = tuple[tuple[Span, ...], tuple[Span, ...]]
"""The spans trained on, and those held out."""


@dataclass(frozen=True)
class RecordingSplit:
    """The spans of one recording that a run trained on, and those that it held out."""

    name: str
    fingerprint: str
    regions: Regions
    trained: tuple[Span, ...] = WHOLE
    held_out: tuple[Span, ...] = ()
    signature: Signature = field(default_factory=Signature)


def split(
    recordings: Sequence[CachedRecording], *, validate: bool, earlier: Sequence[RecordingSplit] = ()
) -> dict[CachedRecording, RecordingSplit]:
    """Return each recording's split into spans to train on and spans to hold out.

    A resumed run keeps its `earlier` split, or held-out play would be play that it has seen.
    """
    known = {each.fingerprint: each.signature for each in earlier if each.signature.ticks}
    signatures = {each: known.get(each.fingerprint) or Signature.of(each) for each in recordings}
    before = {each.fingerprint: (each.trained, each.held_out) for each in earlier}
    spans = {each: before.get(each.fingerprint, (WHOLE, ())) for each in recordings}
    if not earlier and validate and sum(len(r.moves) for r in recordings) >= MIN_MOVES_TO_SPLIT:
        spans |= _whole_matches(recordings, signatures) or _last_blocks(recordings, signatures)
    _return_rare_actions(spans)
    return {
        each: RecordingSplit(each.name, each.fingerprint, each.regions, *its, signatures[each])
        for each, its in spans.items()
    }


def _has_copy(recording: CachedRecording, signatures: dict[CachedRecording, Signature]) -> bool:
    others = [signature for each, signature in signatures.items() if each is not recording]
    changes = changes_of(recording) if others else np.zeros(0)
    return any(signature.is_in(changes) for signature in others)


def _actions_in(recording: CachedRecording, spans: Sequence[Span]) -> Counter[str]:
    moves = compress(recording.moves, within(recording.releases_s, spans))
    return Counter(move.action_id for move in moves)


def _whole_matches(
    recordings: Sequence[CachedRecording], signatures: dict[CachedRecording, Signature]
) -> dict[CachedRecording, Spans]:
    """Return the splits of the recordings from which whole matches are held out.

    They are chosen in order of fingerprint, which is as good as random and changes little as more
    are added.
    """
    labels = sum((_actions_in(each, WHOLE) for each in recordings), Counter[str]())
    wanted, held = HELD_OUT_SHARE * labels.total(), Counter[str]()
    chosen: dict[CachedRecording, list[Span]] = {}
    for recording in sorted(recordings, key=attrgetter("fingerprint")):
        cuts = [0.0, *((a[1] + b[0]) / 2 for a, b in pairwise(recording.matches)), END_S]
        for match in list(pairwise(cuts))[::-1]:
            after = held + (own := _actions_in(recording, [match]))
            if (
                own.total() >= MIN_HELD_OUT_MOVES
                and (not chosen or abs(after.total() - wanted) < abs(held.total() - wanted))
                and all(2 * after[action] <= labels[action] for action in own)
                and (recording in chosen or not _has_copy(recording, signatures))
            ):
                chosen.setdefault(recording, []).append(match)
                held = after
    return {r: (tuple(subtract(WHOLE, its)), tuple(union(its))) for r, its in chosen.items()}


def _last_blocks(
    recordings: Sequence[CachedRecording], signatures: dict[CachedRecording, Signature]
) -> dict[CachedRecording, Spans]:
    """Return splits that hold out a block of time at the end of each recording.

    Each block starts soon after a training move, so that the first held-out state lies inside it.
    """
    blocks: dict[CachedRecording, Spans] = {}
    for recording in sorted(recordings, key=lambda each: -len(each.moves)):
        releases_s = recording.releases_s
        held = round(BLOCK_SHARE * len(releases_s))
        held = min(held if blocks else max(held, MIN_HELD_OUT_MOVES), len(releases_s) - 1)
        if held and not _has_copy(recording, signatures):
            last_s, first_s = releases_s[-held - 1 :][:2]
            end_s = float(max(np.nextafter(last_s, END_S), first_s - MAX_HOLD_S))
            start_s = float(min(end_s + GUARD_S, max(first_s, end_s)))
            blocks[recording] = ((0.0, end_s),), ((start_s, END_S),)
    return blocks


def _return_rare_actions(spans: dict[CachedRecording, Spans]) -> None:
    """Give held-out moves back to training, one by one, until it has half of each action's."""
    surplus = Counter[str]()
    for recording, (trained, held_out) in spans.items():
        surplus.update(_actions_in(recording, held_out))
        surplus.subtract(_actions_in(recording, trained))
    for recording, (trained, held_out) in spans.items():
        afters_s = np.append(0, recording.releases_s + 1e-3).tolist()
        for move, (start_s, end_s) in zip(recording.moves, pairwise(afters_s), strict=True):
            if surplus[move.action_id] > 0 and within(np.array(move.t), held_out):
                surplus[move.action_id] -= 2
                own = max(start_s, move.t - MAX_HOLD_S), end_s
                trained, held_out = tuple(union([*trained, own])), tuple(subtract(held_out, [own]))
        spans[recording] = trained, held_out
