"""Finds the trial from which a person's attention went to other AOIs.

Paint draws gaze, but it does so on every listing alike. So a step in the shares of gaze that no change of
paint explains is the person's own doing, however strong the paint's pull.
"""

from typing import NamedTuple

import numpy as np

from gazevote.arrays import Bools, Floats
from gazevote.score import FULL_TRIAL_MS

LEAST_TRIALS = 3
"""On each side of a shift."""
SHIFT_FROM = 36.0
"""The AOIs' steps, in standard errors, must come to this when squared and summed."""
ROSE_FROM = 2.0
"""In standard errors."""

_LEAST_SCATTER = 0.04
"""In the root of a share. Without it, any step of a very regular viewer would be a shift."""


class Shift(NamedTuple):
    first: int
    """The first trial of the new interests."""
    rose: Bools
    """For each AOI, whether its share of the gaze went up."""


def find_shift(dwell_ms: Floats, paint: Floats) -> Shift | None:
    """The clearest shift, if there is any. Both arrays have the shape (trials, AOIs), oldest trial first.

    `dwell_ms` is NaN where it is unknown. `paint` is 1 for a highlight and -1 for fading.
    """
    firsts = np.arange(LEAST_TRIALS, len(dwell_ms) - LEAST_TRIALS + 1)
    if not len(firsts):
        return None
    total_ms = np.nansum(dwell_ms, axis=1, keepdims=True)
    # Roots of shares scatter about alike, whether the shares are large or small.
    root = np.sqrt(np.nan_to_num(dwell_ms) / np.maximum(total_ms, 1))
    # A listing that was turned down at a glance says little about the rest of it.
    weight = ~np.isnan(dwell_ms) * np.minimum(total_ms / FULL_TRIAL_MS, 1)
    is_after = np.arange(len(dwell_ms)) >= firsts[:, None]

    # From here on, arrays have the shape (before or after, firsts, AOIs).
    sides = np.array([~is_after, is_after], dtype=float)
    trials = np.maximum(sides @ weight, 1e-9)
    mean, mean_square, mean_paint = (sides @ (weight * each) / trials for each in (root, root**2, paint))
    own = (trials * (mean_square - mean**2)).sum(axis=0) / np.maximum(trials.sum(axis=0) - 2, 1)
    # So few trials tell an AOI's own variance only roughly, so it is mixed with that of all.
    variance = (own + own.mean(axis=1, keepdims=True)) / 2 + _LEAST_SCATTER**2
    step = (mean[1] - mean[0]) / np.sqrt(variance * (1 / trials).sum(axis=0))
    step[(step * paint[-1] > 0) | (step * (mean_paint[1] - mean_paint[0]) > 1e-9)] = 0

    clearness = (step**2).sum(axis=1)
    best = clearness.argmax()
    return Shift(int(firsts[best]), step[best] >= ROSE_FROM) if clearness[best] >= SHIFT_FROM else None
