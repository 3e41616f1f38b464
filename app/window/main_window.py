"""The window: its start page, or the workspace of one project.

What only a project needs is imported when one opens, so that the window is up at once.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from kibitz.app import preferences
from kibitz.app.jobs.job import Job, Jobs, failure_message
from kibitz.app.widgets.application import close_on_interrupt, make_application
from kibitz.app.widgets.basic import boxed, column
from kibitz.app.widgets.notices import Notice
from kibitz.app.window.help_sheet import KeysSheet
from kibitz.app.window.latin_keys import LatinKeys
from kibitz.app.window.start_page import StartPage, choose_project, choose_videos
from kibitz.core.media.video_files import videos_at
from kibitz.core.progress import part_of
from kibitz.core.project.files import SETTINGS_FILE
from kibitz.core.project.store import ProjectStore, is_project

if TYPE_CHECKING:
    from kibitz.app.session.project_session import ProjectSession
    from kibitz.app.window.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.notice, self._pages, self._jobs = Notice(), QStackedWidget(), Jobs()
        self.start_page = StartPage(
            self._choose_videos, self._choose_project, self._record_game, self._open_default_demo
        )
        self.start_page.chosen.connect(self._open_project)
        self._jobs.failed.connect(self.notice.error)
        self._jobs.changed.connect(partial(self.start_page.show_jobs, self._jobs))
        self._pages.addWidget(self.start_page)
        layout = column(self.notice, self._pages)
        layout.setSpacing(0)
        layout.setStretch(1, 1)
        self.setCentralWidget(boxed(layout))
        self.setAcceptDrops(True)
        self.resize((self.screen().availableSize() * 0.94).boundedTo(QSize(1400, 900)))
        if isinstance(geometry := preferences.preferences().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._show_workspace(None)
        LatinKeys(self)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open a project, videos or folders of them, and labels for those or the open recording."""
        if not paths:
            return
        from kibitz.core.formats.labels import LABEL_SUFFIXES

        labels = [
            path
            for path in paths
            if path.suffix.lower() in LABEL_SUFFIXES and path.name != SETTINGS_FILE
        ]
        others = [path for path in paths if path not in labels]
        videos = [
            video for each in others for video in ([each] if is_project(each) else videos_at(each))
        ]
        if videos and (videos[0].is_dir() or videos[0].name == SETTINGS_FILE):
            self._open_project(videos[0] if videos[0].is_dir() else videos[0].parent)
        elif videos and self.workspace:
            self.workspace.session.importer.add_videos(videos, label_files=labels)
        elif videos:
            start = partial(self._start_project, videos, labels)
            self._jobs.start("Reading videos", partial(_project_for, videos), start)
        elif labels and self.workspace and self.workspace.session.playhead.recording:
            for path in labels:
                self.workspace.session.importer.import_labels(path)
        elif labels:
            self.notice.error(f"{labels[0]}: open the video that these labels belong to first")

    def open_demo(self, folder: Path, matches: int) -> None:
        from kibitz.models.workflows import demo

        self._jobs.start(
            "Opening",
            lambda _: demo.open_demo(folder),
            lambda store: self._open(store).run_demo(matches),
        )

    def report(self, error: BaseException) -> None:
        """Show an error that nothing caught. One of a plug-in's goes to its own dock."""
        docks = self.workspace.plugins.values() if self.workspace else ()
        notice = next((dock.notice for dock in docks if dock.raised_in(error)), self.notice)
        notice.error(failure_message(error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences.preferences().setValue("geometry", self.saveGeometry())
        self._jobs.stop_all()
        self._show_workspace(None)

    def _choose_videos(self) -> None:
        self.open_paths(choose_videos(self))

    def _choose_project(self) -> None:
        self.open_paths(choose_project(self))

    def _record_game(self) -> None:
        from kibitz.models.workflows.recordings import new_game_project

        def record(store: ProjectStore) -> None:
            session = self._open(store)
            session.messages.said.emit(f"The recording is saved in {session.project.folder}")
            if self.workspace:
                self.workspace.show_dock("Live")
                self.workspace.live_dock.record.setChecked(True)
                self.workspace.live_dock.go_live()

        self._jobs.start("Opening", lambda _: new_game_project(), record)

    def _open_default_demo(self) -> None:
        from kibitz.models.workflows import demo

        self.open_demo(demo.default_folder(), demo.MATCHES)

    def _open_project(self, folder: Path) -> None:
        self._jobs.start("Opening", lambda _: ProjectStore(folder), self._open)

    def _start_project(self, videos: list[Path], labels: list[Path], store: ProjectStore) -> None:
        session = self._open(store)
        session.importer.add_videos(videos, label_files=labels)
        session.messages.said.emit(f"Labels are saved as you go, in {session.project.folder}")

    def _open(self, store: ProjectStore) -> "ProjectSession":
        from kibitz.app.session.project_session import ProjectSession
        from kibitz.app.window.workspace import Workspace

        session = ProjectSession(store)
        session.messages.failed.connect(self.notice.error)
        session.messages.warned.connect(self.notice.warning)
        preferences.remember_project(store.project.folder)
        self._show_workspace(workspace := Workspace(session))
        workspace.restore()
        session.importer.note_videos()
        session.loader.load()
        session.live.collect_recordings()
        return session

    def _show_workspace(self, workspace: "Workspace | None") -> None:
        if self.workspace:
            self.workspace.close_project()
            self._pages.removeWidget(self.workspace)
            self.workspace.deleteLater()
        self.workspace = workspace
        self.notice.hide()
        self.start_page.show_recent(preferences.recent_projects())
        self.setWindowTitle(
            f"{workspace.session.project.folder.name} – Kibitz" if workspace else "Kibitz"
        )
        self._fill_menus()
        if workspace:
            self._pages.setCurrentIndex(self._pages.addWidget(workspace))
            workspace.canvas.setFocus()

    def _fill_menus(self) -> None:
        bar, workspace = self.menuBar(), self.workspace
        for action in bar.actions():
            bar.removeAction(action)
            if old := action.menu():
                old.deleteLater()
        menus = {
            title: bar.addMenu(f"&{title}")
            for title in (workspace.menus if workspace else ["File"])
        }
        file = menus["File"]
        file.addAction("Open a project…", QKeySequence("Ctrl+O"), self._choose_project)
        recent = file.addMenu("Open recent")
        for folder in preferences.recent_projects():
            recent.addAction(str(folder).replace("&", "&&"), partial(self._open_project, folder))
        if workspace:
            panels = bar.addMenu("&Panels")
            panels.addActions([dock.toggleViewAction() for dock in workspace.plugins.values()])
            panels.addSeparator()
            panels.addAction("Open the plug-in folder", _show_plugin_folder)
        help_menu = bar.addMenu("&Help")
        if workspace:
            file.addAction(
                "Close the project", QKeySequence("Ctrl+W"), partial(self._show_workspace, None)
            )
            file.addSeparator()
            for title, commands in workspace.menus.items():
                menus[title].addActions([workspace.commands[command.id] for command in commands])
            help_menu.addAction(
                "Keys",
                QKeySequence("F1"),
                lambda: KeysSheet(workspace, workspace.commands).open(),
            )
        file.addSeparator()
        file.addAction("Quit", QKeySequence("Ctrl+Q"), self.close)
        help_menu.addAction(
            "Show the log",
            lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(preferences.log_path())),
        )


def run_window(start: Callable[[MainWindow], None]) -> int:
    application = make_application()
    close_on_interrupt(application)
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.report(error)
    window.show()
    start(window)
    return application.exec()


def _show_plugin_folder() -> None:
    from kibitz.core.plugins import plugin_folder

    plugin_folder().mkdir(parents=True, exist_ok=True)
    QDesktopServices.openUrl(QUrl.fromLocalFile(plugin_folder()))


def _project_for(videos: Sequence[Path], job: Job) -> ProjectStore:
    from kibitz.core.media.index_cache import index_frames
    from kibitz.core.media.video_facts import VideoFacts
    from kibitz.models.workflows.recordings import project_for

    for done, each in enumerate(videos):  # first, so that a bad video leaves no folder
        index_frames(each, part_of(job.progress, "Reading videos", done, len(videos)))
        VideoFacts.at(each)
    return project_for(videos[0].resolve())
