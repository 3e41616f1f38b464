"""Arguments that several commands take."""

import re
from pathlib import Path
from typing import Annotated

import typer

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import Choices, Offset, Places
from kibitz.core.geometry import Grid, Rect, Regions
from kibitz.models.devices import Device


def parse_rect(text: str) -> Rect:
    if not (
        match := re.fullmatch(r"\s*" + r"[\s,;]+".join([r"(-?[0-9]{1,6})"] * 4) + r"\s*", text)
    ):
        raise typer.BadParameter(f"{text!r} is not X,Y,W,H in whole pixels, such as 18,60,324,486")
    return Rect(*map(int, match.groups()))


def parse_grid(text: str) -> Grid:
    if not (match := re.fullmatch(r"\s*([0-9]{1,6})\s*[xX×,]\s*([0-9]{1,6})\s*", text)):
        raise typer.BadParameter(f"{text!r} is not COLUMNSxROWS, such as 6x9")
    return Grid(*map(int, match.groups()))


def rect_option(what: str, of: str = "the frame") -> object:
    return typer.Option(parser=parse_rect, metavar="X,Y,W,H", help=f"{what}, in pixels of {of}.")


def regions_from(
    roi: Rect | None, hand: Rect | None, slots: int, gauge: Rect | None
) -> Regions | None:
    if roi is None and (hand or gauge):
        raise KibitzError("--hand and --gauge need --roi as well")
    return Regions(roi, hand, slots, gauge) if roi else None


def choices_from(
    part: list[str] | None,
    own: list[str] | None,
    opponent: list[str] | None,
    places: Places | None,
    action_column: str | None,
    offset: Offset | None,
) -> Choices:
    return Choices(
        tuple(part or ()), tuple(own or ()), tuple(opponent or ()), places, action_column, offset
    )


def _names(what: str) -> object:
    return typer.Option(metavar="NAME", help=f"{what} It may be repeated.")


Part = Annotated[list[str] | None, _names("The label file's video, observation, task or sheet.")]
Own = Annotated[list[str] | None, _names("What the label file calls your side.")]
Opponent = Annotated[list[str] | None, _names("What it calls the other side.")]
PlacesIn = Annotated[
    Places | None, typer.Option(help="Its x and y: pixels, or shares of the frame or the board.")
]
OffsetIs = Annotated[Offset | None, typer.Option(help="What to do with its offset in time.")]
ActionColumn = Annotated[str | None, typer.Option(metavar="NAME", help="Its actions' column.")]
ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
RecordingName = Annotated[str, typer.Argument(metavar="RECORDING", help="Its name in the project.")]
VideoFile = Annotated[Path, typer.Argument(metavar="VIDEO")]
Board = Annotated[Rect | None, rect_option("The board")]
Hand = Annotated[Rect | None, rect_option("The row of cards in the hand")]
Gauge = Annotated[Rect | None, rect_option("The resource bar")]
Fps = Annotated[float | None, typer.Option(help="The rate, if VIDEO is a folder of frames.")]
Slots = Annotated[int, typer.Option(help="How many cards the hand holds.")]
DeviceChoice = Annotated[Device, typer.Option(case_sensitive=False, help="Where torch runs.")]
RunNumber = Annotated[int | None, typer.Option("--run", help="Which run; by default, the newest.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON rather than text.")]
Source = Annotated[Path, typer.Argument(metavar="FILE", help="A file, or a project's folder.")]
OneRecording = Annotated[
    str | None, typer.Argument(metavar="[RECORDING]", help="Of the project; by default, all.")
]
PlotFile = Annotated[Path | None, typer.Option("--plot", help="Save the plots, as a .png.")]
Anywhere = Annotated[
    bool, typer.Option("--anywhere", help="Suggest even where the picture does not look like play.")
]
Details = Annotated[bool, typer.Option("--details", help="Print the whole scorecard.")]
