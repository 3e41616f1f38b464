"""Reading the weights of a run in format 1, which are a case of today's policy.

Such a run has a pointer and a prior. It gets a cell scorer that counts for nothing, zero weights
for the hand's newer features, and no rule about what is playable, since it learnt none.
"""

import numpy as np
import torch

from kibitz.core.geometry import Grid
from kibitz.models.hand.reader import HandReader
from kibitz.models.policy.checkpoint import Tensors, prefixed, under
from kibitz.models.policy.hand_features import GAUGE_KNOTS, PER_ACTION
from kibitz.models.policy.network import Network
from kibitz.models.policy.prior import LinearPrior
from kibitz.models.policy.stem import seeded
from kibitz.models.suggestions.playable import Playability
from kibitz.models.suggestions.scene_filter import LAYOUT_SIDE, SceneFilter

TRUNK = ("detail.", "coarse.", "near.", "identity.")
OLD_PER_ACTION = 3
OLD_GAUGE_KNOTS = np.linspace(0, 1, 6)


def upgraded(old: Tensors, action_count: int, grid: Grid) -> Tensors:
    """Return the tensors as format 2 has them. The optimiser's are left out."""
    with seeded(0):
        network = prefixed("scorer", Network(action_count, grid).scorer.state_dict())
    for name, value in under("network", old).items():
        network[
            name if name.startswith(TRUNK) else f"pointer.{name.replace('pointer.', 'pull.')}"
        ] = value

    blank, prior = LinearPrior(action_count, grid).state_dict(), under("habit", old)
    own, shared = prior["weights"].tensor_split([OLD_PER_ACTION * action_count])
    # Today's knots include the old ones, so the gauge's curve stays exactly as it was.
    by_knot, others = shared.tensor_split([len(OLD_GAUGE_KNOTS)])
    curves = [np.interp(GAUGE_KNOTS, OLD_GAUGE_KNOTS, each) for each in by_knot.T.numpy()]
    shared = torch.cat([torch.tensor(np.array(curves).T), others])
    blank["weights"][: len(own)] = own
    blank["weights"][PER_ACTION * action_count :][: len(shared)] = shared
    blank["own_card"][:OLD_PER_ACTION] = prior["own_card"]
    prior |= {name: blank[name] for name in ("weights", "own_card", "offsets")}

    hand = {name: value for name, value in old.items() if name.startswith(("cards.", "gauge"))}
    scenes = SceneFilter(
        old["familiar.examples"].numpy(),
        float(old["familiar.reach"]),
        np.zeros(2 * LAYOUT_SIDE**2, np.float32),
        0.0,
    )
    acting, usual_acting, bias, action, usual_action, share = old["trust"].tolist()
    return {
        **prefixed("network", network),
        **prefixed("prior", prior),
        **prefixed("hand", {**HandReader().arrays(), **hand}),
        **prefixed("scenes", vars(scenes)),
        **prefixed("playable", vars(Playability.of_everything(action_count, grid))),
        "blend": torch.tensor(
            [acting, 0, 0, usual_acting, bias, action, 0, 0, usual_action, share, 1, 0, 0]
        ),
        "landscape": old["landscape"],
    }
