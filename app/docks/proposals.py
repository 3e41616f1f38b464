"""Proposals as a contact sheet, grouped by action, to accept or reject many at once."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from kibitz.app.docks.dock import Dock
from kibitz.app.layers.marks import image_of
from kibitz.app.layers.scene import name_of
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.proposal_reviewer import ProposalReviewer
from kibitz.app.session.side_reader import SideReader
from kibitz.app.widgets.basic import button, column, label, row
from kibitz.core.arrays import Pixels
from kibitz.core.clock import clock
from kibitz.core.geometry import Rect
from kibitz.core.media.state import patch_round
from kibitz.core.media.video import Video
from kibitz.core.project.events import Side
from kibitz.core.project.proposals import UNKNOWN_ACTION, Proposal

SIDE, CROP_SHARE, AFTER_S = 58, 0.11, 0.2
CROPS_AT_A_TIME = 12
HINT = "Mark the hand, or label a match or two. Kibitz then finds the moves, for you to check."
HOW = "Click a heading to select its group; Ctrl-click to drop one. Double-click to watch it."


class ProposalsDock(Dock):
    def __init__(
        self,
        playhead: Playhead,
        proposal_reviewer: ProposalReviewer,
        reader: SideReader,
        commands: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self._playhead, self._proposal_reviewer, self._reader = playhead, proposal_reviewer, reader
        self._icons: dict[Proposal, QIcon] = {}
        self._rows: list[list[Proposal]] = []
        """What each item of the sheet stands for: one proposal, or for a heading its group."""
        self._listed: list[Proposal] = []
        self.propose = button("Propose labels", self._proposal_reviewer.propose, primary=True)
        self._check = button("Check one by one", commands["next_proposal"].trigger)
        self.accept = button(
            "Accept", lambda: self._proposal_reviewer.accept_all(self._selected(named=True))
        )
        self.reject = button(
            "Reject", lambda: self._proposal_reviewer.reject_all(self._selected(named=False))
        )
        self._hint = label(HINT, "quiet", wrap=True)
        self.accuracy, self.counts = label(wrap=True), label(role="heading")
        self.accept_all = button("Accept all", self._proposal_reviewer.accept_confident)
        self.accept_all.setToolTip("Save the likely proposals of every recording as labels")
        self.sheet = sheet = QListWidget()
        sheet.setFlow(QListWidget.Flow.LeftToRight)
        sheet.setWrapping(True)
        sheet.setResizeMode(QListWidget.ResizeMode.Adjust)
        sheet.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        sheet.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        sheet.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        sheet.setIconSize(QSize(SIDE, SIDE))
        sheet.itemClicked.connect(self._select_group)
        sheet.itemDoubleClicked.connect(
            lambda item: self._proposal_reviewer.show(self._rows[sheet.row(item)][0])
        )
        sheet.itemSelectionChanged.connect(self._count_selected)
        self._likely = button("Select the likely", self._select_likely)
        self.setLayout(
            column(
                row(self.propose, self._check, None),
                self.accuracy,
                row(self.counts, None, self.accept_all),
                self._hint,
                sheet,
                row(self._likely, None, self.reject, self.accept),
                margin=8,
            )
        )
        self._proposal_reviewer.changed.connect(self.catch_up)
        playhead.recording_changed.connect(self._icons.clear)

    def catch_up(self) -> None:
        pending = self._proposal_reviewer.pending
        self.propose.setEnabled(self._proposal_reviewer.job is None)
        for widget in (self._check, self._likely):
            widget.setEnabled(bool(pending))
        count, here = self._proposal_reviewer.count, sum(each.is_likely for each in pending)
        self.counts.setText(f"{count} waiting, {here} in this recording" if count else "")
        self.accept_all.setVisible(bool(count))
        self.accuracy.setText(self._proposal_reviewer.accuracy)
        self.accuracy.setVisible(bool(self._proposal_reviewer.accuracy))
        self._hint.setText(HOW if pending else HINT)
        if self.on_screen and pending != self._listed:
            self._listed, self._rows = pending, []
            self.sheet.clear()
            for title, group in _groups(pending):
                self._add(group, f"{title}: {len(group)}", QSize(10_000, 26))
                for proposal in group:
                    item = self._add([proposal], "", QSize(SIDE + 8, SIDE + 8))
                    item.setToolTip(
                        f"{clock(proposal.event.t)}, confidence {proposal.confidence:.2f}"
                    )
            self._take_crops({})
        self._count_selected()

    def _add(self, proposals: list[Proposal], text: str, size: QSize) -> QListWidgetItem:
        item = QListWidgetItem(text, self.sheet)
        item.setSizeHint(size)
        self._rows.append(proposals)
        return item

    def _pictures(self) -> Iterator[tuple[QListWidgetItem, Proposal]]:
        items = (self.sheet.item(number) for number in range(len(self._rows)))
        return (
            (item, row[0]) for item, row in zip(items, self._rows, strict=True) if not item.text()
        )

    def _take_crops(self, crops: dict[Proposal, Pixels]) -> None:
        self._icons.update(
            {p: QIcon(QPixmap.fromImage(image_of(crop))) for p, crop in crops.items()}
        )
        for item, proposal in self._pictures():
            if item.icon().isNull() and proposal in self._icons:
                item.setIcon(self._icons[proposal])
        wanted = [each for each in self._listed if each not in self._icons][:CROPS_AT_A_TIME]
        if wanted and (regions := self._playhead.regions):
            self._reader.read(lambda video: _crops(video, wanted, regions.board), self._take_crops)

    def _select_group(self, clicked: QListWidgetItem) -> None:
        if clicked.text():
            group = self._rows[self.sheet.row(clicked)]
            clicked.setSelected(False)
            for item, proposal in self._pictures():
                item.setSelected(item.isSelected() or proposal in group)

    def _select_likely(self) -> None:
        for item, proposal in self._pictures():
            item.setSelected(proposal.is_likely)

    def _selected(self, *, named: bool) -> list[Proposal]:
        chosen = (proposal for item, proposal in self._pictures() if item.isSelected())
        return [each for each in chosen if not (named and each.event.action_id == UNKNOWN_ACTION)]

    def _count_selected(self) -> None:
        for widget, verb, named in ((self.accept, "Accept", True), (self.reject, "Reject", False)):
            count = len(self._selected(named=named))
            widget.setText(f"{verb} {count}" if count else verb)
            widget.setEnabled(bool(count))


def _groups(proposals: Sequence[Proposal]) -> Iterator[tuple[str, list[Proposal]]]:
    def title(proposal: Proposal) -> tuple[bool, bool, str]:
        whose = "opponent's " if proposal.event.side is Side.OPPONENT else ""
        text = (
            whose + name_of(proposal.event.action_id) if proposal.is_likely else "possible misses"
        )
        return not proposal.is_likely, proposal.is_likely and bool(whose), text

    return ((key[2], list(group)) for key, group in groupby(sorted(proposals, key=title), title))


def _crops(video: Video, proposals: Sequence[Proposal], board: Rect) -> dict[Proposal, Pixels]:
    """Return a crop round each proposal's place, or of the whole board if it has none."""
    numbers = {each: video.number_at(each.event.t + AFTER_S) for each in proposals}
    crops = {}
    for number, frame in video.frames(numbers.values()):
        for proposal in (each for each in proposals if numbers[each] == number):
            point_px = proposal.event.point_px
            radius_px = CROP_SHARE * min(board.size) if point_px else max(board.size) / 2
            centre_px = point_px or board.to_pixels((0.5, 0.5))
            crops[proposal] = patch_round(frame, centre_px, radius_px, 2 * SIDE)
    return crops
