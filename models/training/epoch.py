"""What an epoch of training reports. Apart from the trainer, so that views need no torch."""

from dataclasses import dataclass

EPOCHS = 10


@dataclass(frozen=True)
class Epoch:
    """The losses and the accuracy of one epoch of training."""

    number: int
    """From 1."""
    loss: float
    """On training batches: acting, action and place together, in nats."""
    held_out_loss: float | None = None
    held_out_action: float | None = None
    """The share of held-out moves whose action was the likeliest."""
