"""How far each AOI stands above the others in one trial: z-scores, and our graded score."""

import numpy as np

from gazevote.arrays import Floats

LAST_LOOK_MS = 1000.0


def z_scores(values: Floats) -> Floats:
    """Each column's z-scores, by the population standard deviation. Equal values all score 0."""
    if not len(values):
        return values
    centred = values - values.mean(axis=0)
    spread = np.sqrt((centred * centred).mean(axis=0))
    # Equal durations differ by rounding when they come from fractional timestamps.
    z: Floats = np.divide(centred, spread, out=np.zeros_like(centred), where=spread > 1e-6)
    return z


def last_look(start_ms: Floats, dwell_ms: Floats, last_look_ms: float) -> Floats:
    """For each pass, in any order, its part of the last `last_look_ms` that were spent on AOIs."""
    backwards = np.argsort(start_ms, kind="stable")[::-1]
    part_ms = np.empty_like(dwell_ms)
    part_ms[backwards] = np.diff(np.minimum(dwell_ms[backwards].cumsum(), last_look_ms), prepend=0)
    return part_ms


def graded_score(odt_ms: Floats, last_look_ms: Floats) -> Floats:
    """For each AOI shown, the z-score of its dwell time with the last look counted twice, and at least 0.

    The floor matters once trials are averaged: a listing that was turned down for its price is no
    evidence against the photo.
    """
    return np.maximum(z_scores(odt_ms + last_look_ms), 0)
