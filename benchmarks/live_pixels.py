"""Counts the pixels that a full overlay changes, on the screen and in what the model is given."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from kibitz.app.cli.options import parse_rect
from kibitz.app.layers.scene import Layer
from kibitz.app.live.probe import wait
from kibitz.app.live.remembered import named_target
from kibitz.app.live.show import LiveShow
from kibitz.app.session.workbench import Workbench
from kibitz.app.widgets.application import make_application
from kibitz.core.desktop.screen import Camera
from kibitz.core.project.store import ProjectStore

make_application()
target = named_target(parse_rect(sys.argv[2]), None)
bench = Workbench(ProjectStore(Path(sys.argv[1])))
bench.loader.load()
while not bench.loader.run:
    wait(50)
run = bench.loader.run
bench.loader.run = replace(run, info=replace(run.info, threshold=1e-6))  # always suggest
with Camera(target) as screen:
    bare = screen.grab().pixels
    show = LiveShow(bench, target)
    show.controls.layers = ~Layer(0)
    show.start()
    while not bench.live.sight.advice:
        wait(50)
    wait(1000)
    pictures = screen.grab().pixels, bench.live.sight.shot.pixels
print(json.dumps([int((each != bare).any(axis=2).sum()) for each in pictures]))
bench.close()
