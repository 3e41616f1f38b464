from dataclasses import replace

import numpy as np
import pytest

from kibitz.core.progress import CancelledError
from kibitz.core.project.locating import open_recording
from kibitz.models.review.adviser import Adviser
from kibitz.models.review.comparison import Finding, review
from kibitz.models.review.scan import scan_recording
from kibitz.models.runs.checkpoints import load_run
from kibitz.models.workflows.predict import advise

pytestmark = pytest.mark.xdist_group("trained")


def test_a_scan_starts_at_the_playhead_and_carries_on_from_its_cache(trained):
    project, run, seen = trained.project, load_run(trained.project), []
    recording = project.recording("match0")

    def stop_at_a_tenth(_, fraction):
        if fraction >= 0.1:
            raise CancelledError

    with pytest.raises(CancelledError):
        scan_recording(project, run, recording, focus_s=lambda: 40, progress=stop_at_a_tenth)
    whole = scan_recording(project, run, recording, on_update=seen.append)
    done_s = seen[0].times_s[seen[0].is_done]
    assert 35 < done_s.min() < 40 < done_s.max() < 45
    assert whole.is_done.all()

    for path in project.folder.glob(".cache/*.scan"):
        path.write_bytes(path.read_bytes()[:500])
    assert scan_recording(project, run, recording).offers.chances == pytest.approx(
        whole.offers.chances, abs=1e-4
    )


def test_review_and_predict_show_the_same_move_at_the_same_time(trained):
    project, run = trained.project, load_run(trained.project)
    recording = project.recording("match1")
    scan, times_s = scan_recording(project, run, recording), np.arange(20, 26, 0.13).round(3)
    with open_recording(project, recording) as video:
        predicted = list(advise(project, run, video, project.regions_of(recording), times_s))
        adviser = Adviser(run.policy, video, project.regions_of(recording))
        reviewed = [
            adviser.at(t, scan, run.info.display_rule(project.settings))[0]
            for t in times_s.tolist()
        ]

    def shown(advices):
        return [each.shown and (each.shown.action_id, each.shown.grid_id) for each in advices]

    assert shown(predicted) == shown(reviewed)
    assert 0 < sum(each.act for each in predicted) < len(times_s)


def test_a_wrong_label_is_a_disagreement_and_a_missing_one_a_false_alarm(trained):
    project, run = trained.project, load_run(trained.project)
    recording, events = project.recording("match1"), list(project.events["match1"])
    scan = scan_recording(project, run, recording)
    events[4] = replace(events[4], action_id="fire" if events[4].action_id == "ice" else "ice")
    missing = events.pop(9)
    act = run.info.display_rule(project.settings).idle.act_track(scan.offers)
    found = review(scan, act, run, project.regions_of(recording).board, events, [(0, 60)])
    assert pytest.approx(events[4].t - 0.8) in found.times_of(Finding.DISAGREEMENT)
    assert found.times_of(Finding.FALSE_ALARM) == [pytest.approx(missing.t - 1, abs=0.3)]
