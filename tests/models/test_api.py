import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kibitz.core.formats.jsonl import read_events
from kibitz.models import api

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_manuals_examples_run_without_qt(tmp_path, matches):
    shutil.copytree(matches[0].parent, tmp_path, dirs_exist_ok=True)
    program = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S))
    program += "import sys; assert 'PySide6' not in sys.modules"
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
