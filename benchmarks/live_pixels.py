"""Counts the pixels that a full overlay changes, on the screen and in what the model is given."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from kibitz.app.cli.options import parse_rect
from kibitz.app.layers.scene import Layer
from kibitz.app.live.display import LiveDisplay
from kibitz.app.live.probe import wait
from kibitz.app.live.remembered import named_area
from kibitz.app.session.project_session import ProjectSession
from kibitz.app.widgets.application import make_application
from kibitz.core.desktop.screen import ScreenGrabber
from kibitz.core.project.store import ProjectStore

make_application()
area = named_area(parse_rect(sys.argv[2]), None)
bench = ProjectSession(ProjectStore(Path(sys.argv[1])))
bench.loader.load()
while not bench.loader.run:
    wait(50)
run = bench.loader.run
bench.loader.run = replace(run, info=replace(run.info, threshold=1e-6))  # always suggest
with ScreenGrabber(area) as screen:
    bare = screen.grab().pixels
    show = LiveDisplay(bench, area)
    show.controls.layers = ~Layer(0)
    show.start()
    while not bench.live.result.advice:
        wait(50)
    wait(1000)
    pictures = screen.grab().pixels, bench.live.result.shot.pixels
print(json.dumps([int((each != bare).any(axis=2).sum()) for each in pictures]))
bench.close()
