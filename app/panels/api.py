"""The plug-in API: all of `kibitz.app` that a panel may import. docs/plugins.md is its manual."""

from kibitz.app.jobs.job import Job
from kibitz.app.layers.board import cell_rect
from kibitz.app.layers.lane import Strip
from kibitz.app.layers.marks import faded, image_of, ring, tag
from kibitz.app.layers.scene import Scene, Viewport, colour_of, name_of
from kibitz.app.panels.host import Host
from kibitz.app.panels.settings import ChoiceSetting, NumberSetting
from kibitz.app.panels.spec import PanelSpec
from kibitz.app.widgets import basic as widgets
from kibitz.app.widgets import theme
from kibitz.app.widgets.application import run_widget
from kibitz.app.widgets.plots import make_plot, save_picture

__all__ = [
    "ChoiceSetting",
    "Host",
    "Job",
    "NumberSetting",
    "PanelSpec",
    "Scene",
    "Strip",
    "Viewport",
    "cell_rect",
    "colour_of",
    "faded",
    "image_of",
    "make_plot",
    "name_of",
    "ring",
    "run_widget",
    "save_picture",
    "tag",
    "theme",
    "widgets",
]
