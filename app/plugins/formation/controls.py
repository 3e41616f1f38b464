"""The Formation panel's controls: method, kernel, clusters and window."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import widgets
from kibitz.models.analyses.formation.options import (
    MAX_CLUSTERS,
    FormationMethod,
    FormationOptions,
    Kernel,
)

METHODS = {
    FormationMethod.ROLES: "Roles",
    FormationMethod.PEAKS: "Peaks",
    FormationMethod.KMEANS: "K-means",
}
METHOD_TIP = (
    "Roles: lines fitted to the places that a team keeps filled.\n"
    "Peaks: density peaks of the raw positions, named by the clusters' sizes.\n"
    "K-means: the same, with k-means."
)


class FormationControls(QWidget):
    changed = Signal()

    def __init__(self, stored: dict[str, Any]) -> None:
        super().__init__()
        self.method = widgets.choice(METHODS.values(), METHOD_TIP)
        self._kernel = widgets.choice((each.title() for each in Kernel), "How density is measured")
        self._clusters = widgets.number_box(
            0, MAX_CLUSTERS, "How many centres to take, by ρ·δ", lowest_means="K auto"
        )
        self._clusters.setPrefix("K ")
        self._window = widgets.number_box(2, 3600, "The length of the window of time")
        self._window.setSuffix(" s")
        self._window.setValue(round(FormationOptions.window_s))
        # Projects get shared and edited, so a stored choice that makes no sense is passed over.
        with suppress(LookupError, ValueError, TypeError, OverflowError):
            self.method.setCurrentIndex(list(METHODS).index(stored["method"]))
            self._kernel.setCurrentIndex(list(Kernel).index(stored["kernel"]))
            self._clusters.setValue(min(max(int(stored["clusters"] or 0), 0), MAX_CLUSTERS))
            self._window.setValue(min(max(int(stored["window_s"]), 0), self._window.maximum()))
        for choice in (self.method, self._kernel):
            choice.currentIndexChanged.connect(self.changed)
        for box in (self._clusters, self._window):
            box.valueChanged.connect(self.changed)
        self.setLayout(widgets.row(self.method, self._kernel, self._clusters, self._window))

    @property
    def options(self) -> FormationOptions:
        return FormationOptions(
            list(METHODS)[self.method.currentIndex()],
            list(Kernel)[self._kernel.currentIndex()],
            self._clusters.value() or None,
            window_s=self._window.value(),
        )

    @property
    def stored(self) -> dict[str, Any]:
        return asdict(self.options)
