"""The three generations of AlphaGo, as settings of one search."""

from dataclasses import dataclass
from enum import StrEnum

TRAINING_MINUTES = 5.0


class Generation(StrEnum):
    """A kind of search, after one of AlphaGo's generations."""

    PLAIN = "plain"
    """Even priors, and fast rollouts to the end of the game."""
    TAUGHT = "taught"
    """A policy from recorded play, improved by self-play; a value network mixed with rollouts."""
    ZERO = "zero"
    """One network for both, from self-play alone; no rollouts."""


@dataclass(frozen=True)
class SearchSettings:
    exploration: float
    """c, in PUCT."""
    temperature: float = 1.0
    """Softens the priors. Self-play makes a policy surer of itself than is good for a search."""
    rollout_weight: float = 0.0
    """λ: a leaf is worth (1 − λ) · the value network's estimate + λ · a rollout's result."""
    rollout_turns: int | None = None
    """A rollout is cut short after this many turns, and ends with the value network's estimate."""


SEARCH_SETTINGS = {
    Generation.PLAIN: SearchSettings(exploration=2.0, rollout_weight=1.0),
    Generation.TAUGHT: SearchSettings(
        exploration=0.3, temperature=1.5, rollout_weight=0.25, rollout_turns=4
    ),
    Generation.ZERO: SearchSettings(exploration=0.5),
}
