"""Setting a policy's blend by held-out play, and leaving out the parts that add nothing."""

from dataclasses import replace
from typing import NamedTuple

from kibitz.models.policy.blend import BlendWeights, HeadOutputs, Part, Targets
from kibitz.models.policy.policy import Policy
from kibitz.models.policy.samples import Samples

MAX_JUDGED = {True: (750, 300), False: (150, 150)}
"""How many states of moves, and NOOPs, judge a policy: of held-out play, and of training's."""
NEGLIGIBLE = 0.03
BY_CHANCE = {Part.LINE_SCORER: 1, Part.POINTER: 3, Part.CELL_SCORER: 3}
"""A part must gain `NEGLIGIBLE` nats a move, and these over all moves, which its weights in the
blend might gain by chance. The line scorer is cheap to run, and gets the benefit of the doubt."""
MIN_MOVES_TO_SLIM = 20
"""Fewer held-out moves cannot show that a part adds nothing."""


class Calibrated(NamedTuple):
    """A policy with its blend fitted, and its held-out loss and accuracy."""

    policy: Policy
    loss: float | None = None
    """On held-out play, if there is any; as is the accuracy."""
    action_accuracy: float | None = None


class Calibrator:
    """A fitter of a policy's blend weights, on held-out samples or else on training ones."""

    def __init__(self, training: Samples, held_out: Samples | None) -> None:
        judged, (moves, waits) = held_out or training, MAX_JUDGED[bool(held_out)]
        self.samples = judged.thinned(moves, min(waits, int(judged.is_move.sum())))
        self._is_held_out = bool(held_out)
        self._usual = BlendWeights.usual(training.move_count)

    def calibrate(self, policy: Policy, *, slim: bool = False) -> Calibrated:
        """Return the policy with its blend fitted.

        With `slim`, a part that held-out play shows to add nothing is left out, for speed.
        """
        usual = self._usual if policy.lines else self._usual.without(Part.LINE_SCORER)
        outputs, targets = replace(policy, weights=usual).outputs_on(self.samples)
        weights = usual.fitted(outputs, targets, self.samples.move_count)
        if not self._is_held_out:
            # Training samples flatter the network: they may set the rate of acting, and no more.
            return Calibrated(replace(policy, weights=usual.with_acting_of(weights)))
        if slim and self.samples.move_count >= MIN_MOVES_TO_SLIM:
            weights = self._slimmed(policy, usual, weights, outputs, targets)
        right = weights.blend(outputs)[1].argmax(dim=1) == targets.actions
        return Calibrated(
            replace(policy, weights=weights),
            weights.mean_loss(outputs, targets),
            float(right[targets.actions >= 0].float().mean()),
        )

    def _slimmed(
        self,
        policy: Policy,
        usual: BlendWeights,
        weights: BlendWeights,
        outputs: HeadOutputs,
        targets: Targets,
    ) -> BlendWeights:
        """Leave out the least useful part, again and again, while the loss hardly rises."""
        move_count = self.samples.move_count
        while len(usual.parts) > 1:
            # The cell scorer also reads the player's pieces, for these two.
            is_needed = Part.LINE_SCORER in usual.parts or policy.playability.needs_free_cell.any()
            spare = usual.parts - {Part.CELL_SCORER} if is_needed else usual.parts
            fits = {p: usual.without(p).fitted(outputs, targets, move_count) for p in sorted(spare)}
            losses = {
                p: w.mean_loss(outputs, targets) - BY_CHANCE[p] / move_count
                for p, w in fits.items()
            }
            least = min(losses, key=losses.__getitem__)
            if losses[least] > weights.mean_loss(outputs, targets) + NEGLIGIBLE:
                break
            usual, weights = usual.without(least), fits[least]
        return weights
