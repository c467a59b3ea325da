"""Gaze on the tracked display."""

from dataclasses import dataclass

from gazevote.arrays import Floats


@dataclass(frozen=True, eq=False)
class Samples:
    """One or more samples, shape (n,). `x` and `y` are fractions of the display, NaN when lost."""

    t_ms: Floats
    x: Floats
    y: Floats
