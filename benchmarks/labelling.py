"""Labels that start from the hand, on garden and royale: finding, naming, placing and snapping."""

import json
import shutil
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
from harness import Result, at_least, at_most, kibitz
from real_games import GARDEN, ROYALE, garden_videos, picked_moves, royale_videos

from kibitz.core.geometry import Regions
from kibitz.core.project import proposal_edits
from kibitz.core.project.events import Event
from kibitz.core.project.proposals import Proposal
from kibitz.core.project.store import ProjectStore, open_project
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.workflows.snap import snapped_time

GAMES = {"garden": (GARDEN, garden_videos), "royale": (ROYALE, royale_videos)}


def measure(bench, part="test"):
    for name, (game, videos_of) in GAMES.items():
        tests = videos_of(bench, part)[-7:]
        yield from from_the_hand(bench, name, game, tests)
        yield from from_the_board(bench, name, game, videos_of(bench, "train")[:2], tests)
        yield from snapping(bench, name, game.options(), tests)
        yield from snapping(bench, f"{name} with no hand", game.options(hand=False), tests)
    yield from real_clips(bench)


def unlabelled(bench, title, videos, options):
    """A project of copies that have no labels beside them."""
    (bare := bench.work / "bare" / videos[0].parent.name).mkdir(parents=True, exist_ok=True)
    return bench.project(title, [shutil.copy(each, bare) for each in videos], *options)


def proposed(folder, *arguments):
    found = defaultdict(list)
    for line in map(json.loads, kibitz("propose", folder, *arguments).splitlines()):
        found[line.get("recording")].append(line)
    return found


def paired(found, truth, game=None):
    """Pairs of a proposal and its move, within 0.3 s; and given the game, within half a cell."""
    near = [
        (abs(line["t"] - move["t"]), n, m)
        for n, line in enumerate(found)
        for m, move in enumerate(truth)
        if abs(line["t"] - move["t"]) <= 0.3 + 1e-6 and (not game or is_placed(game, line, move))
    ]
    pairs = {}
    for _, n, m in sorted(near):
        if n not in pairs and m not in pairs.values():
            pairs[n] = m
    return [(found[n], truth[m]) for n, m in sorted(pairs.items())]


def of_card(lines, action_id):
    return [line for line in lines if line["action_id"] == action_id]


def is_placed(game, line, move):
    points = (game.regions.board.to_unit((each["x"], each["y"])) for each in (line, move))
    return line["x"] >= 0 and game.grid.is_same_place(*points)


def click(folder, found, truth, count):
    """Place the plays that Kibitz asks for, as a user would. Return how many were moves."""
    store, keys = ProjectStore(folder), ("t", "action_id", "x", "y")
    for name, lines in found.items():
        proposals = [Proposal(Event(*map(e.get, keys)), e["confidence"]) for e in lines]
        store.apply("Propose", partial(proposal_edits.offer, name=name, found=proposals))
    for name, proposal in proposal_edits.to_place(store.project, count):
        for _, move in paired([{"t": proposal.event.t}], truth[name]):
            placed = {proposal: replace(proposal.event, x=move["x"], y=move["y"])}
            store.apply("Place", partial(proposal_edits.accept, name=name, accepted=placed))
    return sum(map(len, store.project.events.values()))


def from_the_hand(bench, name, game, videos):
    folder = unlabelled(bench, f"plays-{name}", videos, game.options())
    truth, found = {video.stem: picked_moves(video) for video in videos}, proposed(folder)
    pairs = [(n, *pair) for n in truth for pair in paired(found[n], truth[n])]
    moves, offered = (sum(map(len, each.values())) for each in (truth, found))
    yield at_least(f"No labels: recall, {name}", len(pairs) / moves, 0.97)
    yield at_least(f"No labels: precision, {name}", len(pairs) / offered, 0.97)
    together = Counter((line["action_id"], move["action_id"]) for _, line, move in pairs)
    groups = {}
    for (group, card), _ in together.most_common():
        if group not in groups and card not in groups.values():
            groups[group] = card
    # Two plays may be within 0.3 s of each other, so each group's are paired with its card's moves.
    right = sum(
        len(paired(of_card(found[n], group), of_card(truth[n], card)))
        for n in truth
        for group, card in groups.items()
    ) / len(pairs)
    note = f"{len({group for group, _ in together})} groups for {len(groups)} cards"
    yield at_least(f"No labels: cards grouped, {name}", right, 0.98, note)

    unplaced = found
    for count, more, target in ((12, 12, 0.9), (30, 18, 0.95)):
        clicks = click(folder, unplaced, truth, more)
        found = proposed(folder)
        placed = [line for n in truth for line, _ in paired(found[n], truth[n], game)]
        offered = [line for each in found.values() for line in each if line["x"] >= 0]
        note = f"of those given a place, {len(placed) / len(offered):.3f} are right"
        note += f", at a mean confidence of {np.mean([e['confidence'] for e in offered]):.3f}"
        share = len(placed) / (moves - clicks)
        yield at_least(f"{count} clicks: other moves placed, {name}", share, target, note)


def from_the_board(bench, name, game, labelled, videos):
    folder = bench.project(f"board-{name}", labelled, *game.options(hand=False))
    found = {video: proposed(folder, video)[None] for video in videos}
    pairs = [pair for video in videos for pair in paired(found[video], picked_moves(video), game)]
    offered = [line for each in found.values() for line in each]
    moves = sum(len(picked_moves(video)) for video in videos)
    note = f"mean confidence {np.mean([line['confidence'] for line in offered]):.3f}"
    yield at_least(f"No hand, two matches: recall, {name}", len(pairs) / moves, 0.85)
    yield at_least(
        f"No hand, two matches: precision, {name}", len(pairs) / len(offered), 0.85, note
    )
    named = np.mean([line["action_id"] == move["action_id"] for line, move in pairs])
    yield Result(f"No hand, two matches: named rightly, {name}", f"{named:.3f}")


def snapping(bench, name, options, videos):
    """Each click finds the labels before it as they were snapped, and none of the true ones."""
    project = open_project(bench.project(f"snap-{name}", videos, *options))
    rng, before, after = np.random.default_rng(0), [], []
    for each in project.settings.recordings:
        recording = CachedRecording.of(project, each)
        index, moves, labels = recording.index, recording.moves, []
        for move in moves:
            late = int(index.frames_at(np.array(move.t + rng.uniform(0.1, 0.6))))
            label = replace(move, t=float(index.times_s[late]))
            t = snapped_time(project, replace(recording, events=(*labels, label)), label)
            labels.append(label if t is None else replace(label, t=t))
            true, moved = index.frames_at(np.array([move.t, labels[-1].t]))
            before.append(late - true)
            after.append(abs(moved - true))
    yield at_least(
        f"Late clicks snapped to within a frame, {name}", np.less_equal(after, 1).mean(), 0.9
    )
    yield at_most(f"Late clicks made worse, {name}", 100 * np.greater(after, before).mean(), 1, "%")


def real_clips(bench):
    size, regions = (540, 960), ROYALE.regions
    regions = Regions(regions.board, regions.hand, 4, regions.gauge, (360, 640)).on_frame(size)
    options = "--roi", regions.board, "--hand", regions.hand, "--gauge", regions.gauge
    clips = [bench.data("data", "real_footage", f"{n}.mp4") for n in ("hog_cycle", "triple_elixir")]
    found, missed, extra = proposed(unlabelled(bench, "clips", clips, options)), 0, 0
    for clip in clips:
        lines = map(json.loads, clip.with_suffix(".jsonl").read_text().splitlines())
        truth = [each for each in lines if "side" not in each]
        pairs = paired(found[clip.stem], truth)
        missed, extra = missed + len(truth) - len(pairs), extra + len(found[clip.stem]) - len(pairs)
    yield at_most("Real clips: own moves missed, of 4", missed, 0)
    yield at_most("Real clips: others proposed", extra, 0)
