"""A whole `PhaseResult` as one picture, for the panel's export and `kibitz phases --plot`."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QWidget

from kibitz.app.panels.api import save_picture, theme, widgets
from kibitz.app.plugins.phases.curves import CURVE_PX, FeatureCurves
from kibitz.app.plugins.phases.legend import Traits
from kibitz.app.plugins.phases.painting import phase_colour
from kibitz.core.storage.files import refuse_to_overwrite
from kibitz.models.analyses.phases.report import headline
from kibitz.models.analyses.phases.workflow import PhaseResult

WIDTH_PX, CARD_PX, CARDS_ACROSS = 1600, 200, 3
CURVES = 10


def save_figure(result: PhaseResult, path: Path) -> None:
    refuse_to_overwrite(result.path, path)
    cards_px = -(-len(result.phases) // CARDS_ACROSS) * CARD_PX
    height_px = 160 + max(min(len(result.distinctive), CURVES), 6) * CURVE_PX + cards_px
    save_picture(partial(_figure, result), path, (WIDTH_PX, height_px))


def _figure(result: PhaseResult) -> QWidget:
    sources = list(result.identities)
    curves, cards = FeatureCurves(), QGridLayout()
    curves.draw(result, sources)
    for number, (name, phase) in enumerate(zip(result.names, result.phases, strict=True)):
        swatch, traits = widgets.label(), Traits()
        swatch.setPixmap(theme.swatch(phase_colour(number)))
        traits.show_phase(phase)
        title = widgets.label(f"{name}: {phase.share:.0%} of the time", "heading")
        card = widgets.column(widgets.row(swatch, title, None), traits, None, margin=4)
        cards.addLayout(card, *divmod(number, CARDS_ACROSS))
        cards.setColumnStretch(number % CARDS_ACROSS, 1)
    title = widgets.label(f"{', '.join(sources)}: {headline(result)}", "heading", wrap=True)
    layout = widgets.column(title, curves, cards, margin=12)
    layout.setStretchFactor(curves, 1)
    return widgets.boxed(layout)
