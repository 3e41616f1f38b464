"""The project's recordings: which is open, which are trained on, and how many labels each has."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QTreeWidgetItem

from kibitz.app.docks.dock import Dock
from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.run_loader import RunLoader
from kibitz.app.widgets import theme
from kibitz.app.widgets.basic import (
    action_button,
    column,
    confirmed,
    icon_button,
    label,
    listing,
    row,
    tip,
)
from kibitz.core.project import edits
from kibitz.core.project.settings import Recording


class RecordingsDock(Dock):
    def __init__(
        self,
        document: Document,
        playhead: Playhead,
        loader: RunLoader,
        commands: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self._document, self._playhead, self._loader = document, playhead, loader
        self.tree = listing("", "", "")
        self.tree.itemClicked.connect(self._open)
        # Queued, since the edit may rebuild the very item that is still sending the signal.
        self.tree.itemChanged.connect(self._include, Qt.ConnectionType.QueuedConnection)
        self.remove = icon_button(
            "minus", "Remove the highlighted recording from the project", self._remove
        )
        heading = row(
            label("Recordings", "heading"), None, action_button(commands["add_videos"]), self.remove
        )
        self.setLayout(column(heading, self.tree, margin=8))
        for signal in (
            document.changed,
            playhead.recording_changed,
            loader.run_changed,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        project, tree = self._document.project, self.tree
        recordings = project.settings.recordings
        with QSignalBlocker(tree):
            if tree.topLevelItemCount() != len(recordings):
                tree.clear()
                tree.addTopLevelItems([QTreeWidgetItem() for _ in recordings])
            tree.clearSelection()
            for number, recording in enumerate(recordings):
                if item := tree.topLevelItem(number):
                    texts = (
                        recording.name,
                        self._role(recording),
                        str(len(project.events[recording.name])),
                    )
                    for place, text in enumerate(texts):
                        item.setText(place, text)
                    item.setForeground(1, QColor(theme.QUIET))
                    item.setTextAlignment(
                        2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    )
                    item.setToolTip(
                        0, tip(f"{recording.path}. Untick it to leave it out of training.")
                    )
                    item.setToolTip(2, "Labels")
                    item.setCheckState(
                        0, Qt.CheckState.Checked if recording.train else Qt.CheckState.Unchecked
                    )
                    if recording == self._playhead.recording:
                        tree.setCurrentItem(item)

    def _role(self, recording: Recording) -> str:
        run = self._loader.run
        if not (run and (part := run.info.split_for(recording.fingerprint))):
            return ""
        return (
            "both" if part.trained and part.held_out else "trained" if part.trained else "held out"
        )

    def _open(self, item: QTreeWidgetItem) -> None:
        recording = self._document.project.recording(item.text(0))
        if recording != self._playhead.recording:
            self._playhead.open(recording)

    def _include(self, item: QTreeWidgetItem) -> None:
        train = item.checkState(0) is Qt.CheckState.Checked
        edit = partial(edits.change_recording, name=item.text(0), train=train)
        if not self._document.apply("Choose what to train on", edit):
            self._refresh()

    def _remove(self) -> None:
        for item in self.tree.selectedItems()[:1]:
            recording = self._document.project.recording(item.text(0))
            count = len(self._document.project.events[recording.name])
            question = f"Remove {recording.name} and its {count} label(s)? The video file stays."
            if not count or confirmed(self, question):
                edit = partial(edits.remove_recording, name=recording.name)
                self._document.apply("Remove a recording", edit)
