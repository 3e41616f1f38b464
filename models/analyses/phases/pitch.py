"""A football match as features: where the ball and the teams are, and what the teams do."""

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.models.analyses.phases.features import Features, FeatureSequence, per_minute
from kibitz.models.analyses.tracking.tracking import Tracking

KICK_M_S = 3.0
"""The ball's velocity changes by more than this between frames only when it is played."""
REACH_M = 2.5
RATE_SPAN_S = 3.0
TOP_SPEED_M_S = 15.0
"""Faster than this, the referee has moved the player."""


def pitch_features(name: str, tracking: Tracking) -> Features:
    times_s, ball = tracking.times_s, tracking.ball_xy
    state = {"ball x": ball[:, 0], "ball from the middle": np.abs(ball[:, 1])}
    decisions: dict[str, Floats] = {}
    jolts = np.linalg.norm(np.diff(_velocities(ball, times_s), axis=0), axis=1)
    played = np.append(jolts > KICK_M_S, False) & tracking.open_play
    reaches = [
        np.fmin.reduce(np.linalg.norm(team.xy - ball[:, None], axis=2), axis=1)
        for team in tracking.teams
    ]
    for team, reach, rival in zip(tracking.teams, reaches, reaches[::-1], strict=True):
        xy = np.ma.masked_invalid(team.outfield_xy * team.direction)
        spread = xy.std(axis=1).filled(np.nan)
        speeds = np.ma.masked_invalid(np.linalg.norm(_velocities(team.xy, times_s), axis=2))
        kicks_s = times_s[played & (reach < REACH_M) & (reach <= rival)]
        state |= {
            f"{team.side} team's advance": xy[..., 0].mean(axis=1).filled(np.nan),
            f"{team.side} team's length": spread[:, 0],
            f"{team.side} team's width": spread[:, 1],
            f"{team.side} team's distance to the ball": reach,
        }
        running = np.ma.masked_greater(speeds, TOP_SPEED_M_S).mean(axis=1).filled(np.nan)
        decisions |= {
            f"{team.side} kicks/min": per_minute(times_s, kicks_s, RATE_SPAN_S),
            f"{team.side} running, m/s": running,
        }
    columns = state | decisions
    return Features(
        tuple(columns),
        np.arange(len(columns)) >= len(state),
        (FeatureSequence(name, times_s, np.column_stack(list(columns.values()))),),
        warnings=(tracking.warning,) if tracking.warning else (),
    )


def _velocities(xy: Floats, times_s: Floats) -> Floats:
    """Return each frame's velocities since the frame before, `[frames, ..., 2]`."""
    steps_s = np.diff(times_s, prepend=-np.inf).clip(1e-6)
    return np.asarray((np.diff(xy, axis=0, prepend=xy[:1]).T / steps_s).T)
