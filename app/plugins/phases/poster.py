"""A whole study as one picture, for the panel's export and for `kibitz phases --plot`."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QWidget

from kibitz.app.panels.api import save_picture, theme, widgets
from kibitz.app.plugins.phases.curves import CURVE_PX, Curves
from kibitz.app.plugins.phases.legend import Traits
from kibitz.app.plugins.phases.painting import phase_colour
from kibitz.core.storage.files import refuse_to_overwrite
from kibitz.models.analyses.phases.report import headline
from kibitz.models.analyses.phases.workflow import Study

WIDTH_PX, CARD_PX, CARDS_ACROSS = 1600, 200, 3
CURVES = 10


def save_poster(study: Study, path: Path) -> None:
    refuse_to_overwrite(study.path, path)
    cards_px = -(-len(study.phases) // CARDS_ACROSS) * CARD_PX
    height_px = 160 + max(min(len(study.telling), CURVES), 6) * CURVE_PX + cards_px
    save_picture(partial(_poster, study), path, (WIDTH_PX, height_px))


def _poster(study: Study) -> QWidget:
    sources = list(study.identities)
    curves, cards = Curves(), QGridLayout()
    curves.draw(study, sources)
    for number, (name, phase) in enumerate(zip(study.names, study.phases, strict=True)):
        swatch, traits = widgets.label(), Traits()
        swatch.setPixmap(theme.swatch(phase_colour(number)))
        traits.show_phase(phase)
        title = widgets.label(f"{name}: {phase.share:.0%} of the time", "heading")
        card = widgets.column(widgets.row(swatch, title, None), traits, None, margin=4)
        cards.addLayout(card, *divmod(number, CARDS_ACROSS))
        cards.setColumnStretch(number % CARDS_ACROSS, 1)
    title = widgets.label(f"{', '.join(sources)}: {headline(study)}", "heading", wrap=True)
    layout = widgets.column(title, curves, cards, margin=12)
    layout.setStretchFactor(curves, 1)
    return widgets.boxed(layout)
