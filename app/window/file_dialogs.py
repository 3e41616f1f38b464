"""Asking for files, and what is then done with them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from kibitz.app.bench.workbench import Workbench
from kibitz.app.jobs.job import Job
from kibitz.app.layers import export
from kibitz.app.layers.stack import drawn_in
from kibitz.core.media.state import tick_times
from kibitz.core.media.writer import write_picture
from kibitz.models.workflows.advice import Advice
from kibitz.models.workflows.predict import advise
from kibitz.models.workflows.recordings import open_recording

VIDEOS = "Videos (*.mp4 *.mov *.mkv *.webm *.m4v);;All files (*)"
LABELS = "Labels (*.jsonl);;All files (*)"


def choose_videos(parent: QWidget) -> list[Path]:
    return [
        Path(name) for name in QFileDialog.getOpenFileNames(parent, "Open videos", "", VIDEOS)[0]
    ]


def choose_project(parent: QWidget) -> list[Path]:
    name = QFileDialog.getExistingDirectory(parent, "Open a project's folder")
    return [Path(name)] if name else []


def add_videos(parent: QWidget, bench: Workbench) -> None:
    if paths := choose_videos(parent):
        bench.add_videos(paths)


def import_labels(parent: QWidget, bench: Workbench) -> None:
    if bench.playhead.recording and (
        name := QFileDialog.getOpenFileName(parent, "Import labels", "", LABELS)[0]
    ):
        bench.import_labels(Path(name))


def export_picture(parent: QWidget, bench: Workbench) -> None:
    frame, scene = bench.playhead.frame, bench.scene()
    if frame and (target := _choose_target(parent, bench, f"-{frame.number}", ".png")):
        pixels = drawn_in(frame.pixels, scene) if scene else frame.pixels
        bench.jobs.start(
            "Saving", lambda _: write_picture(target, pixels), partial(_saved, bench, target)
        )


def export_video(parent: QWidget, bench: Workbench) -> None:
    project, run, recording, scene = (
        bench.project,
        bench.reviewer.run,
        bench.playhead.recording,
        bench.scene(),
    )
    if not (
        run and recording and scene and (target := _choose_target(parent, bench, "-kibitz", ".mp4"))
    ):
        return

    def work(job: Job) -> None:
        with open_recording(project, recording, cache_bytes=0) as video:

            def advices() -> Iterator[Advice]:
                for advice in advise(project, run, video, tick_times(video.duration_s)):
                    job.progress("Exporting", advice.prediction.t / max(video.duration_s, 1e-3))
                    yield advice

            export.check_target(project, target, video.path)
            export.export(video.path, target, scene, advices())

    bench.jobs.start("Exporting", work, partial(_saved, bench, target))


def _choose_target(parent: QWidget, bench: Workbench, tail: str, suffix: str) -> Path | None:
    stem = bench.playhead.recording.name if bench.playhead.recording else ""
    suggested = bench.project.folder / f"{stem}{tail}{suffix}"
    name = QFileDialog.getSaveFileName(parent, "Export", str(suggested), f"*{suffix}")[0]
    return Path(name if name.lower().endswith(suffix) else name + suffix) if name else None


def _saved(bench: Workbench, target: Path, _: None) -> None:
    bench.said.emit(f"Saved {target}")
