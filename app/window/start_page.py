"""What the window shows before a project is open."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from kibitz.app.jobs.job import Jobs
from kibitz.app.widgets.basic import boxed, button, column, label, row, tip
from kibitz.app.widgets.notices import JobBar
from kibitz.core.media.video_files import VIDEO_SUFFIXES

VIDEOS = f"Videos (*{' *'.join(VIDEO_SUFFIXES)});;All files (*)"
PITCH = "Label the moves in a recording of your game. Kibitz learns what to play."


def choose_videos(parent: QWidget) -> list[Path]:
    return [
        Path(name) for name in QFileDialog.getOpenFileNames(parent, "Open videos", "", VIDEOS)[0]
    ]


def choose_project(parent: QWidget) -> list[Path]:
    name = QFileDialog.getExistingDirectory(parent, "Open a project's folder")
    return [Path(name)] if name else []


class StartPage(QWidget):
    chosen = Signal(Path)

    def __init__(
        self,
        open_video: Callable[[], None],
        open_project: Callable[[], None],
        record: Callable[[], None],
        demo: Callable[[], None],
    ) -> None:
        super().__init__()
        self._heading, self.recent = label("Recent projects", "heading"), QListWidget()
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setFixedHeight(150)
        self.recent.itemClicked.connect(self._choose)
        self.status = label(
            "Or drop videos here, or a folder of them. Nothing leaves this computer.", "quiet"
        )
        buttons = (
            button("Open videos…", open_video, primary=True),
            button("Record my game", record),
            button("Open a project…", open_project),
            button("Try the demo", demo),
        )
        self._job_bar: JobBar | None = None
        self._footer = column(self.status)
        layout = column(
            label("Kibitz", "title"),
            label(PITCH, wrap=True),
            row(*buttons),
            self._footer,
            self._heading,
            self.recent,
        )
        layout.setSpacing(14)
        card = boxed(layout)
        card.setFixedWidth(580)
        self.setLayout(column(None, row(None, card, None), None))

    def show_recent(self, folders: Sequence[Path]) -> None:
        self.recent.clear()
        for folder in folders:
            item = QListWidgetItem(f"{folder.name}   ·   {folder.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(folder))
            item.setToolTip(tip(str(folder)))
        self._heading.setVisible(bool(folders))
        self.recent.setVisible(bool(folders))

    def show_jobs(self, jobs: Jobs) -> None:
        if self._job_bar is None:  # made late, since its icon is slow to load
            self._job_bar = JobBar(jobs)
            self._footer.addWidget(self._job_bar)
            self._job_bar.refresh()

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
