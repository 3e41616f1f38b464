"""Working out what the user should do next."""

from typing import NamedTuple

from kibitz.app.layers.scene import name_of
from kibitz.app.session.labeller import Tool
from kibitz.app.session.project_session import ProjectSession
from kibitz.core.geometry import Regions
from kibitz.core.project.events import Side
from kibitz.core.project.proposals import UNKNOWN_ACTION
from kibitz.models.dataset.readiness import MIN_MOVES
from kibitz.models.hand.card_book import is_unnamed


class Step(NamedTuple):
    """What the banner shows: an instruction, and up to two commands with their buttons."""

    text: str
    command: str = ""
    button: str = ""
    other: tuple[str, str] = ("", "")
    """A second command and its button."""
    asks: Tool | None = None
    """The region whose counts it has boxes for: the board's grid, or the hand's slots."""


def next_step(session: ProjectSession) -> Step:
    if session.demo_job and session.demo_job.running:
        return Step("Recording labelled matches of Duel. Training follows by itself.")
    if session.playhead.frame_size is None:
        if session.jobs.running:
            return Step(f"{session.jobs.running[0].stage}…")
        return Step("Add recordings of your game, or drop them here.", "add_videos", "Add videos…")
    if (regions := session.playhead.regions) is None:
        return Step("Mark the board: drag a box round the area where moves land.")
    if session.labeller.tool is not Tool.LABEL:
        return _marking(session.labeller.tool, regions)
    if session.playhead.on_screen:
        return Step(
            "This is your screen. Check that the regions fit, then go live.", "live", "Go live"
        )
    return _under_way(session) or _proposing(session, regions) or _labelling(session, regions)


def _marking(tool: Tool, regions: Regions) -> Step:
    if tool is Tool.HAND and regions.hand:
        text = "Check that each card has a box of its own."
        if regions.gauge:
            return Step(text, "tool_label", "Done", asks=tool)
        return Step(text, "tool_gauge", "Mark the gauge", ("tool_label", "It has none"), tool)
    what = {
        Tool.BOARD: "the board",
        Tool.HAND: "the row of cards in the hand, from which Kibitz finds your plays",
        Tool.GAUGE: "the resource that cards cost",
    }
    how = "Drag the edges to fit" if tool in regions.named else "Drag a box round"
    asks = tool if tool is Tool.BOARD else None
    return Step(f"{how} {what[tool]}.", "tool_label", "Done", asks=asks)


def _under_way(session: ProjectSession) -> Step | None:
    """Return the step for what the user is in the middle of, if anything."""
    labeller, reviewer = session.labeller, session.proposal_reviewer
    if reviewer.current and not reviewer.current.event.point_px:
        left = len(reviewer.to_place) or reviewer.count
        text = f"Click where this {name_of(reviewer.current.event.action_id)} landed. {left} left."
        return Step(text, "escape", "Stop", ("next_proposal", "Skip"))
    if reviewer.current:
        how = "Enter accepts, a key accepts as that action, a click moves it, Delete rejects."
        return Step(f"{how} {reviewer.count} left.", "escape", "Stop")
    if labeller.armed:
        return Step(f"Each click saves {_whose(session)}: {labeller.armed}.", "escape", "Stop")
    if labeller.selection:
        text = "Press a key to relabel the selection, drag its marker, or press Delete."
        return Step(text, "escape", "Done")
    return None


def _proposing(session: ProjectSession, regions: Regions) -> Step | None:
    reviewer = session.proposal_reviewer
    if reviewer.job:
        return Step(f"{reviewer.job.stage}…")
    if reviewer.count:
        waiting, check = f"{reviewer.count} proposals are waiting.", ("accept", "Check")
        cards = {each.event.action_id for its in reviewer.waiting.values() for each in its}
        if not reviewer.has_asked_names and any(map(is_unnamed, cards)):
            return Step(f"{waiting} Name their cards, once each.", "name_cards", "Name the cards")
        if clicks := reviewer.clicks_wanted:
            text = f"{waiting} Click where {clicks} landed, and Kibitz places the others."
            return Step(text, "place", f"Place {clicks} plays")
        if reviewer.can_place_others:
            return Step(f"{waiting} Kibitz can now place them.", "propose", "Place the others")
        if cards == {UNKNOWN_ACTION}:
            return Step(f"{waiting} Press Enter to check them.", *check)
        text = f"{waiting} Check the least sure first, or accept them all."
        return Step(text, "accept_confident", "Accept all", check)
    if session.playhead.events:
        return None
    if regions.hand:
        return Step("Kibitz can find your plays from the hand.", "propose", "Find the plays")
    if session.project.training_moves >= MIN_MOVES:
        return Step(
            f"{_how_to_label(session)} Or let Kibitz find them.", "propose", "Propose labels"
        )
    text = "Fit the grid to the game. Then mark the hand, or click a move and press a digit."
    return Step(text, "tool_hand", "Mark the hand", asks=Tool.BOARD)


def _labelling(session: ProjectSession, regions: Regions) -> Step:
    how_to_label = _how_to_label(session)
    if (missing := MIN_MOVES - session.project.training_moves) > 0:
        other = ("propose", "Find the plays") if regions.hand else ("tool_hand", "Mark the hand")
        return Step(f"{how_to_label} {missing} more to train.", other=other)
    if session.trainer.job:
        return Step(f"Training. You can go on labelling. {how_to_label}")
    if session.loader.run is None:
        return Step(how_to_label, "train", "Train")
    if session.labeller.side is Side.OPPONENT:
        return Step(how_to_label, "side", "Back to own moves")
    return Step(
        "Press Space to review.", "next_disagreement", "Next disagreement", ("live", "Go live")
    )


def _whose(session: ProjectSession) -> str:
    return "the opponent's move" if session.labeller.side is Side.OPPONENT else "a move"


def _how_to_label(session: ProjectSession) -> str:
    return f"Click where {_whose(session)} lands, then press its key (0–9)."
