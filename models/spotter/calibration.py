"""Turning a network's logit into the chance that a proposal is right, by Platt scaling."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from kibitz.core.arrays import Bools, Floats

PULLS = np.array([2.0, 0.3])
"""Penalties on squared departures from the usual slope and offset, against a summed
log-likelihood."""


class Calibration(NamedTuple):
    """The slope and offset that turn a logit into the chance that a proposal is right."""

    slope: float = 1.0
    offset: float = 0.0

    def chance(self, logit: float) -> float:
        return float(expit(self.slope * logit + self.offset))

    def fitted(self, logits: Floats, is_right: Bools) -> "Calibration":
        """Return the calibration for held-out proposals, as far from this one as they bear out."""

        def loss(values: Floats) -> float:
            margins = (values[0] * logits + values[1]) * np.where(is_right, 1, -1)
            return float(np.logaddexp(0, -margins).sum() + PULLS @ (values - self) ** 2)

        return Calibration(*minimize(loss, np.array(self), bounds=[(0.2, 3), (-6, 6)]).x.tolist())
