"""The one table of what the user can do in a project, with each command's keys."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from kibitz.app.docks.naming import name_cards
from kibitz.app.layers.scene import Layer
from kibitz.app.preferences import SNAPS, preferences
from kibitz.app.session.labeller import Tool
from kibitz.app.widgets.theme import icon
from kibitz.app.window import file_dialogs, project_settings
from kibitz.core.project import edits
from kibitz.core.project.events import Side
from kibitz.models.review.comparison import Finding

if TYPE_CHECKING:
    from kibitz.app.window.workspace import Workspace


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    keys: tuple[str, ...]
    icon: str
    run: Callable[[], object]
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] | None = None


def menus_of(workspace: "Workspace") -> dict[str, list[Command]]:
    session, canvas, proposal_reviewer = (
        workspace.session,
        workspace.canvas,
        workspace.session.proposal_reviewer,
    )
    document, playhead, labeller = session.document, session.playhead, session.labeller

    def has_run() -> bool:
        return session.loader.run is not None

    def tool(tool: Tool, title: str, key: str, icon: str) -> Command:
        def possible() -> bool:
            return tool is Tool.BOARD or playhead.regions is not None

        use = partial(labeller.use_tool, tool)
        return Command(
            f"tool_{tool}", title, (key,), icon, use, lambda: labeller.tool is tool, possible
        )

    def layer(layer: Layer, title: str, key: str, icon: str) -> Command:
        def shown() -> bool:
            return layer in session.scenes.style.layers

        name = f"layer_{layer.name}".lower()
        return Command(
            name, title, (key,), icon, lambda: session.scenes.show_layer(layer, not shown()), shown
        )

    def jumps(finding: Finding, modifier: str) -> list[Command]:
        return [
            Command(
                f"{way}_{finding.name.lower()}",
                f"{way.capitalize()} {finding.value}",
                (f"{modifier}+{arrow}",),
                f"chevron-{arrow.lower()}",
                partial(session.run_reviewer.go_to, finding, direction),
                enabled=has_run,
            )
            for way, arrow, direction in (("previous", "Left", -1), ("next", "Right", 1))
        ]

    def is_opponent() -> bool:
        return labeller.side is Side.OPPONENT

    def uncover() -> None:
        if recording := playhead.recording:
            edit = partial(edits.mark_covered, name=recording.name, side=labeller.side, spans=None)
            document.apply("Cover by the labels", edit)

    def edit_settings() -> None:
        added = [setting for dock in workspace.plugins.values() for setting in dock.spec.settings]
        project_settings.edit(workspace, document, playhead, added)

    def switch_snapping() -> None:
        session.snapper.enabled = not session.snapper.enabled
        preferences().setValue(SNAPS, session.snapper.enabled)

    # fmt: off
    return {
        "File": [
            Command("add_videos", "Add videos…", ("Ctrl+Shift+O",), "plus", partial(file_dialogs.add_videos, workspace, session)),
            Command("add_frames", "Add a folder of frames…", (), "", partial(file_dialogs.add_frames, workspace, session)),
            Command("import", "Import labels…", ("Ctrl+I",), "", partial(file_dialogs.import_labels, workspace, session)),
            Command("export_labels", "Export labels…", (), "", partial(file_dialogs.export_labels, workspace, session)),
            Command("export_picture", "Export this picture…", ("Ctrl+E",), "image-outline", partial(file_dialogs.export_picture, workspace, session)),
            Command("export_video", "Export an mp4 with the layers…", ("Ctrl+Shift+E",), "movie-outline", partial(file_dialogs.export_video, workspace, session), enabled=has_run),
            Command("settings", "Project settings…", ("Ctrl+,",), "cog-outline", edit_settings),
        ],
        "Edit": [
            Command("undo", "Undo", ("U", "Ctrl+Z"), "undo", labeller.undo, enabled=lambda: bool(document.store.undo_title or labeller.pending)),
            Command("redo", "Redo", ("Shift+U", "Ctrl+Shift+Z", "Ctrl+Y"), "redo", document.redo, enabled=lambda: bool(document.store.redo_title)),
            Command("noop", "Label this frame NOOP", ("N",), "", labeller.noop),
            Command("side", "Opponent's moves", ("O",), "sword-cross", labeller.switch_side, is_opponent),
            Command("delete", "Delete the selection", ("Del", "Backspace"), "", labeller.delete_selection),
            Command("select_all", "Select every label", ("Ctrl+A",), "", lambda: labeller.select(playhead.events)),
            Command("earlier", "Shift the selection a frame earlier", ("Ctrl+Shift+Left",), "", partial(labeller.step_selection, -1)),
            Command("later", "Shift the selection a frame later", ("Ctrl+Shift+Right",), "", partial(labeller.step_selection, 1)),
            Command("snap", "Snap late clicks", (), "", switch_snapping, lambda: session.snapper.enabled),
            Command("uncover", "Forget this side's covered marks", (), "", uncover),
            Command("escape", "Drop the point, action and selection", ("Esc",), "", labeller.escape),
            tool(Tool.LABEL, "Label", "Ctrl+L", "cursor-default-click-outline"),
            tool(Tool.BOARD, "Board", "Ctrl+B", "crop-free"),
            tool(Tool.HAND, "Hand", "Ctrl+Shift+H", "cards-outline"),
            tool(Tool.GAUGE, "Gauge", "Ctrl+Shift+G", "battery-50"),
        ],
        "Go": [
            Command("play", "Play or pause", ("Space",), "play", playhead.toggle),
            Command("back_frame", "Back a frame", ("Left",), "chevron-left", partial(playhead.step, -1)),
            Command("forward_frame", "Forward a frame", ("Right",), "chevron-right", partial(playhead.step, 1)),
            Command("back_tenth", "Back 0.1 s", ("J",), "", partial(playhead.skip, -0.1)),
            Command("forward_tenth", "Forward 0.1 s", ("L",), "", partial(playhead.skip, 0.1)),
            Command("back_second", "Back 1 s", ("A",), "chevron-double-left", partial(playhead.skip, -1)),
            Command("forward_second", "Forward 1 s", ("D",), "chevron-double-right", partial(playhead.skip, 1)),
            Command("previous_label", "Previous label", ("Up",), "", partial(labeller.go_to_label, -1)),
            Command("next_label", "Next label", ("Down",), "", partial(labeller.go_to_label, 1)),
            Command("previous_proposal", "Previous proposal", ("Shift+Up",), "", partial(proposal_reviewer.go, -1)),
            Command("next_proposal", "Next proposal", ("Shift+Down",), "", partial(proposal_reviewer.go, 1)),
            *jumps(Finding.DISAGREEMENT, "Ctrl"),
            *jumps(Finding.FALSE_ALARM, "Shift"),
            *jumps(Finding.UNCERTAIN, "Alt"),
        ],
        "View": [
            layer(Layer.GRID, "Grid", "Ctrl+1", "grid"),
            layer(Layer.LABELS, "Labels", "Ctrl+2", "tag-outline"),
            layer(Layer.HEATMAP, "Heatmap", "Ctrl+3", "fire"),
            layer(Layer.SUGGESTIONS, "Suggestions", "Ctrl+4", "target"),
            layer(Layer.HAND, "Hand reading", "Ctrl+5", "text-recognition"),
            layer(Layer.SHOWN, "Suggestions that were shown live", "Ctrl+6", ""),
            layer(Layer.PROPOSALS, "Proposals", "Ctrl+7", ""),
            layer(Layer.PANELS, "Panels' layers", "Ctrl+8", ""),
            layer(Layer.SELECTED, "Where the selected card should go", "Ctrl+9", ""),
            Command("zoom_in", "Zoom in", ("Ctrl++", "Ctrl+="), "", partial(canvas.zoom_by, 1.5)),
            Command("zoom_out", "Zoom out", ("Ctrl+-",), "", partial(canvas.zoom_by, 1 / 1.5)),
            Command("fit", "Fit the frame", ("Ctrl+0",), "fit-to-screen-outline", canvas.fit),
        ],
        "Model": [
            Command("train", "Train", ("Ctrl+T",), "school-outline", session.trainer.start, enabled=lambda: not session.trainer.job),
            Command("propose", "Propose labels", ("Ctrl+P",), "", proposal_reviewer.propose),
            Command("name_cards", "Name the cards…", (), "", partial(name_cards, workspace, document, proposal_reviewer)),
            Command("place", "Place a dozen plays", (), "", proposal_reviewer.start_placing),
            Command("accept_confident", "Accept every confident proposal", (), "", proposal_reviewer.accept_confident),
            Command("accept", "Check or accept a proposal", ("Return", "Enter"), "", proposal_reviewer.accept),
            Command("find_matches", "Find the matches", (), "", proposal_reviewer.find_matches),
            Command("live", "Go live", ("Ctrl+Shift+L",), "", workspace.live_dock.go_live),
            Command("cancel_training", "Cancel training", (), "", session.trainer.cancel, enabled=lambda: bool(session.trainer.job)),
        ],
    }
    # fmt: on


def action_for(command: Command, owner: QWidget) -> QAction:
    action = QAction(command.title, owner, checkable=command.checked is not None)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    action.setIconVisibleInMenu(False)
    if command.icon:
        action.setIcon(icon(command.icon))
    action.triggered.connect(lambda: command.run())
    owner.addAction(action)
    return action
