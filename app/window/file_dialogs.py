"""Asking for files, and what is then done with them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QInputDialog, QWidget

from kibitz.app.jobs.job import Job
from kibitz.app.layers import export
from kibitz.app.layers.stack import drawn_in
from kibitz.app.session.project_session import ProjectSession
from kibitz.app.session.tasks.importer import Question
from kibitz.app.widgets.basic import choice, column, label
from kibitz.app.widgets.save_dialog import SaveDialog
from kibitz.app.window.start_page import choose_videos
from kibitz.core.formats.labels import LABEL_SUFFIXES, Format, format_labels
from kibitz.core.media.frame_folder import MAX_RATE
from kibitz.core.media.state import tick_times
from kibitz.core.media.writer import write_picture
from kibitz.core.project.locating import open_recording
from kibitz.core.storage.files import write_atomically
from kibitz.models.suggestions.advice import Advice
from kibitz.models.workflows.predict import advise

Buttons = QDialogButtonBox.StandardButton
LABELS = f"Labels (*{' *'.join(LABEL_SUFFIXES)});;All files (*)"
EXPORTS = {
    "JSON Lines (*.jsonl)": Format.JSONL,
    "Table (*.csv)": Format.CSV,
    "CVAT (*.xml)": Format.CVAT,
}


def add_videos(parent: QWidget, session: ProjectSession) -> None:
    if paths := choose_videos(parent):
        session.importer.add_videos(paths)


def add_frames(parent: QWidget, session: ProjectSession) -> None:
    if name := QFileDialog.getExistingDirectory(parent, "Add a folder of numbered frames"):
        rate, given = QInputDialog.getDouble(
            parent, "Frame rate", "Frames a second:", 30, 0.01, MAX_RATE, 3
        )
        if given:
            session.importer.add_videos([Path(name)], rate)


def export_labels(parent: QWidget, session: ProjectSession) -> None:
    project, recording = session.project, session.playhead.recording
    if not recording:
        return
    name, chosen = QFileDialog.getSaveFileName(
        parent, "Export labels", str(project.folder / recording.name), ";;".join(EXPORTS)
    )
    suffix = chosen.partition("*")[2].rstrip(")")
    if name and (target := _save_dialog(parent, session).checked(name, suffix)):

        def work(_: Job) -> None:
            text = format_labels(
                project.events[recording.name],
                EXPORTS[chosen],
                partial(open_recording, project, recording),
            )
            # Excel reads a table as UTF-8 only if it starts with a byte-order mark.
            write_atomically(target, text.encode("utf-8-sig" if suffix == ".csv" else "utf-8"))

        session.jobs.start("Saving", work, partial(_saved, session, target))


def import_labels(parent: QWidget, session: ProjectSession) -> None:
    if session.playhead.recording and (
        name := QFileDialog.getOpenFileName(parent, "Import labels", "", LABELS)[0]
    ):
        session.importer.import_labels(Path(name))


def ask(parent: QWidget, question: Question) -> None:
    """Ask the user how to read a label file."""
    dialog, answers = QDialog(parent), choice(question.answers)
    dialog.setWindowTitle("Import labels")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = QDialogButtonBox(Buttons.Ok | Buttons.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.accepted.connect(lambda: question.answer(question.answers[answers.currentIndex()]))
    dialog.setLayout(column(label(question.text, wrap=True), answers, buttons, margin=12))
    dialog.setMinimumWidth(420)
    dialog.open()


def export_picture(parent: QWidget, session: ProjectSession) -> None:
    frame, scene = session.playhead.frame, session.scenes.current()
    if frame and (target := _choose_target(parent, session, f"-{frame.number}", ".png")):
        pixels = drawn_in(frame.pixels, scene) if scene else frame.pixels
        session.jobs.start(
            "Saving", lambda _: write_picture(target, pixels), partial(_saved, session, target)
        )


def export_video(parent: QWidget, session: ProjectSession) -> None:
    project, run, recording, scene = (
        session.project,
        session.loader.run,
        session.playhead.recording,
        session.scenes.current(),
    )
    if not (
        run
        and recording
        and scene
        and (target := _choose_target(parent, session, "-kibitz", ".mp4"))
    ):
        return

    def work(job: Job) -> None:
        with open_recording(project, recording, cache_bytes=0) as video:

            def advices() -> Iterator[Advice]:
                for advice in advise(
                    project, run, video, scene.regions, tick_times(video.duration_s)
                ):
                    job.progress("Exporting", advice.prediction.t / max(video.duration_s, 1e-3))
                    yield advice

            export.check_target(project, target, video.path)
            export.export(video, target, replace(scene, plugin_layers=()), advices())

    session.jobs.start("Exporting", work, partial(_saved, session, target))


def _save_dialog(parent: QWidget, session: ProjectSession) -> SaveDialog:
    return SaveDialog(parent, session.project.folder, session.messages.failed.emit)


def _choose_target(parent: QWidget, session: ProjectSession, tail: str, suffix: str) -> Path | None:
    stem = session.playhead.recording.name if session.playhead.recording else ""
    return _save_dialog(parent, session).choose(f"{stem}{tail}{suffix}")


def _saved(session: ProjectSession, target: Path, _: None) -> None:
    session.messages.said.emit(f"Saved {target}")
