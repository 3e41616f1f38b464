import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT

from kibitz.core.project.jsonl import read_events
from kibitz.models import api

MANUAL = ROOT / "docs" / "python.md"


def test_the_manuals_examples_run_without_qt(tmp_path, matches):
    shutil.copytree(matches[0].parent, tmp_path, dirs_exist_ok=True)
    program = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S))
    shortened = (
        "from kibitz.models.training import trainer; trainer.steps_an_epoch = lambda _: 15\n"
    )
    program = shortened + program + "import sys; assert 'PySide6' not in sys.modules"
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "20 labels of ('fire', 'ice')" in output
    assert f"{read_events(tmp_path / 'match4.jsonl')[2].action_id} in cell" in output
    assert "of 300 moments" in output


@pytest.mark.xdist_group("trained")
def test_suggestions_come_in_the_order_asked_for(trained, matches):
    times_s = [7.4, 1.4, 4.4, 1.4]
    advices = api.suggest(trained.project, str(matches[4]), times_s)
    assert [each.prediction.t for each in advices] == times_s
    assert api.suggest(trained.project, matches[4], []) == []
    with pytest.raises(api.KibitzError, match="has no frame at 99 s"):
        api.suggest(trained.project, matches[4], [99])


@pytest.mark.xdist_group("trained")
def test_bad_input_raises_kibitzs_error_and_changes_nothing(trained, matches, tmp_path):
    project, new, regions = trained.project, tmp_path / "new", api.Regions(api.Rect(0, 0, 9, 9))
    (advice,) = api.suggest(project, matches[4], [1])
    before = sorted(project.folder.rglob("[!.]*"))
    for call in (
        lambda: api.new_project(new, regions, grid="6x9"),
        lambda: api.new_project(new, regions, lead_s="soon"),
        lambda: api.new_project(new, regions, lead=1),
        lambda: api.new_project(new, (0, 0, 9, 9)),
        lambda: api.Regions((0, 0, 9, 9)),
        lambda: api.Rect(0, 0, "9", 9.5),
        lambda: api.Ranking(top=0),
        lambda: api.Ranking(mode="sum"),
        lambda: api.open_project(None),
        lambda: api.add_recordings(project, matches[4], tmp_path / "missing.mp4"),
        lambda: api.add_recordings("my-game", matches[4]),
        lambda: api.train(project, epochs=0),
        lambda: api.train(project, seed=-1),
        lambda: api.train(project, epoch=3),
        lambda: api.train(project, device="tpu"),
        lambda: api.suggest(project, tmp_path / "missing.mp4"),
        lambda: api.suggest(project, matches[4], ["soon"]),
        lambda: api.suggest(project, matches[4], 1.5),
        lambda: api.suggest(project, matches[4], [1], run=0),
        lambda: advice.prediction.heatmap("typo"),
        lambda: advice.prediction.moves(top=-1),
    ):
        with pytest.raises(api.KibitzError):
            call()
    assert (new.exists(), sorted(project.folder.rglob("[!.]*"))) == (False, before)
    assert (
        api.new_project(new, api.Regions(api.Rect(*np.full(4, 9))), lead_s=1).settings.lead_s == 1
    )


def test_warnings_point_at_the_callers_line(store, matches):
    store.apply("Clear", lambda project: replace(project, events={"match0": ()}))
    with pytest.warns(UserWarning, match="stay as you left them") as caught:
        api.add_recordings(store.project, matches[0])
    assert caught[0].filename == __file__
