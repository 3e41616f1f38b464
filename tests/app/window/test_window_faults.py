"""The window, and the command's process, when something goes wrong."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from filelock import FileLock

from kibitz.app.preferences import log_path

FAILING_WINDOW = """
import signal
from PySide6.QtCore import QTimer
from kibitz.app.window.main_window import run_window

def start(window):
    def go_on():
        if window.notice.isVisible():
            print(window.notice.text.text())
            window.notice.hide()
            steps.pop(0)()

    def fail_in_a_job():
        window._jobs.start("Work", lambda job: {}["key"])

    def interrupt_a_long_job():
        window._jobs.start("Work", lambda job: any(iter(lambda: job.progress("Work", 0), 1)))
        signal.raise_signal(signal.SIGINT)

    steps = [fail_in_a_job, interrupt_a_long_job]
    QTimer.singleShot(0, lambda: 1 / 0)
    QTimer(window, interval=10, timeout=go_on).start()

raise SystemExit(run_window(start))
"""


def test_unexpected_errors_are_shown_and_logged_and_ctrl_c_ends_a_long_job():
    command = [sys.executable, "-X", "utf8", "-c", FAILING_WINDOW]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    in_slot, in_job = done.stdout.splitlines()
    assert "ZeroDivisionError" in in_slot
    assert "KeyError" in in_job
    assert log_path().read_text(encoding="utf-8").count("Traceback") == 2


def test_a_project_that_cannot_be_written_is_shown_and_says_why_a_label_is_refused(
    user, store, monkeypatch
):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system", ".lock")

    with monkeypatch.context() as patch:
        patch.setattr(FileLock, "acquire", refuse)
        user.open(store.project.folder)
        before = user.saved
        user.keys("N")
        assert "cannot be written: Read-only" in user.window.notice.text.text()
        assert user.session.playhead.events == user.saved == before
    user.keys("N")
    assert len(user.saved) == len(before) + 1


@pytest.mark.skipif(os.name != "posix", reason="Ctrl-C is sent to a process group")
def test_ctrl_c_ends_a_command_and_its_processes_without_a_word(tmp_path):
    command = [sys.executable, "-m", "kibitz.app", "demo", tmp_path, "--no-window"]
    command += ["--matches", "1"]  # so that its one worker has started once the folder is there
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        while process.poll() is None and not any(tmp_path.glob("videos")):
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=60)[1]  # its end comes only when every child has gone
    assert (process.returncode, said) == (130, b"")
    assert not list(tmp_path.rglob("*.draft"))
