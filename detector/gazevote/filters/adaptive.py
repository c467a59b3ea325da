"""A filter whose thresholds follow the noise of the signal.

A saccade is a step that is both sudden and lasting. So for each link between two samples, the mean
position after it is compared with the mean before it, over a short and over a long window. Noise is
sudden but doesn't last, and drift lasts but isn't sudden.
"""

from dataclasses import dataclass

import numpy as np

from gazevote.arrays import Bools, Floats, Ints
from gazevote.filters.base import END, START
from gazevote.filters.windowed import WindowedFilter

_NEIGHBOUR_MS = 35.0
"""Samples further apart than at 30 Hz have a gap between them, and say little about each other."""
_LEAST_NOISE_DEGREES = 0.01
_BEND_PER_SD = 1.3
"""The geometric mean of the second differences of white noise, whose standard deviation is 1."""
_LOG_STEPS = 1024


@dataclass(eq=False)
class AdaptiveFilter(WindowedFilter):
    """Each axis has a threshold: `min_step_degrees` and `noise_factor` times its noise, in quadrature."""

    min_step_degrees: float = 0.3
    noise_factor: float = 3.5
    clear_step_degrees: float = 0.9
    outlier_degrees: float = 1.0
    short_window_ms: float = 18.0
    long_window_ms: float = 75.0
    noise_window_ms: float = 200.0
    max_gap_ms: float = 75.0
    min_duration_ms: float = 60.0

    @property
    def look_ahead_ms(self) -> float:
        # A link's neighbour, that one's window, and the sample that shows the window's last to be an outlier.
        window_ms = max(self.long_window_ms, self.short_window_ms, _NEIGHBOUR_MS)
        return max(_NEIGHBOUR_MS + window_ms, self.max_gap_ms) + _NEIGHBOUR_MS

    @property
    def _looks_back_ms(self) -> tuple[float, float, float]:
        return max(self.noise_window_ms, self.long_window_ms), self.short_window_ms, self.short_window_ms

    def _judge(self, t_ms: Floats, xy: Floats) -> tuple[Floats, Bools]:
        interval_ms = np.diff(t_ms)
        unbroken = interval_ms <= _NEIGHBOUR_MS
        short = _first_within(t_ms, self.short_window_ms), _stop_within(t_ms, self.short_window_ms)
        long = _first_within(t_ms, self.long_window_ms), _stop_within(t_ms, self.long_window_ms)
        allowance = np.square(self.noise_factor * self._noise(t_ms, xy, short[0], long[1]))
        xy = self._without_outliers(xy, unbroken)

        sums = _running_sums(xy)
        (sudden, _), (lasting, weight) = _steps(sums, *short), _steps(sums, *long)
        threshold = self._units(self.min_step_degrees) ** 2 + allowance + 1
        suddenness = (sudden * sudden / threshold).sum(axis=0)
        lasting *= lasting
        saccade = suddenness * (lasting / threshold).sum(axis=0) > 1

        # In heavy noise a small saccade shows only as a peak in the lasting step.
        height = np.concatenate([[0], lasting.sum(axis=0) * weight * unbroken, [0]])
        peak = (height[1:-1] > height[:-2]) & (height[1:-1] >= height[2:])
        clear_threshold = self._units(self.clear_step_degrees) ** 2 + allowance / 9 + 1
        saccade |= peak & ((lasting / clear_threshold).sum(axis=0) > 1)
        saccade &= suddenness > 1 / 4

        # Windows blur a saccade's edges. A link that goes at under half the step's pace is outside it.
        pace = sudden * (2 / (short[1] - short[0]))
        saccade &= ((2 * np.diff(xy) - pace) * pace).sum(axis=0) >= 0
        ends = np.append(saccade | (interval_ms > self.max_gap_ms), True)
        return np.vstack([t_ms, t_ms, xy, np.ones(len(t_ms))]), ends

    def _select(self, runs: Floats, next_start_ms: float) -> Floats:
        return runs[:, runs[END] - runs[START] >= self.min_duration_ms]

    def _noise(self, t_ms: Floats, xy: Floats, earlier: Ints, stop: Ints) -> Floats:
        """Shape (2, links): each axis's standard deviation around each link.

        Second differences leave out steady movement, and their geometric mean gives saccades little weight.
        They span the short window, so that a tracker's own smoothing doesn't hide its noise.
        """
        earlier = np.concatenate([[0], earlier])
        moved = xy - xy.take(earlier, axis=1)
        bend = np.abs(moved - moved.take(earlier, axis=1))[:, 1:] / _BEND_PER_SD
        # Whole numbers, for exact sums.
        sums = _running_sums(np.rint(np.log(bend + self._units(_LEAST_NOISE_DEGREES)) * _LOG_STEPS))
        first, last = _first_within(t_ms, self.noise_window_ms), stop - 1
        total = sums.take(last, axis=1) - sums.take(first, axis=1)
        noise: Floats = np.exp(total / ((last - first) * _LOG_STEPS))
        return noise

    def _without_outliers(self, xy: Floats, unbroken: Bools) -> Floats:
        """A lone sample far from two neighbours that agree takes the place of the one before it."""
        hop = np.square(np.diff(xy)).sum(axis=0)
        across = np.square(xy[:, 2:] - xy[:, :-2]).sum(axis=0)
        far = np.minimum(hop[:-1], hop[1:]) > np.maximum(self._units(self.outlier_degrees) ** 2, 4 * across)
        before = np.flatnonzero(far & unbroken[:-1] & unbroken[1:])
        xy = xy.copy()
        xy[:, before + 1] = xy[:, before]
        return xy


def _first_within(t_ms: Floats, window_ms: float) -> Ints:
    """For each link, where the window before it starts. It holds one sample at least."""
    first: Ints = np.minimum(t_ms.searchsorted(t_ms[1:] - window_ms), np.arange(len(t_ms) - 1))
    return first


def _stop_within(t_ms: Floats, window_ms: float) -> Ints:
    """For each link, the index just past the window after it. It holds one sample at least."""
    stop: Ints = np.maximum(t_ms.searchsorted(t_ms[:-1] + window_ms, "right"), np.arange(2, len(t_ms) + 1))
    return stop


def _running_sums(values: Floats) -> Floats:
    sums = np.zeros((2, values.shape[1] + 1))
    values.cumsum(axis=1, out=sums[:, 1:])
    return sums


def _steps(sums: Floats, first: Ints, stop: Ints) -> tuple[Floats, Floats]:
    """For each link, the mean after it less the mean before it, and the inverse of that one's variance."""
    middle = np.arange(1, len(first) + 1)
    before, after = 1 / (middle - first), 1 / (stop - middle)
    to_middle = sums[:, 1:-1]
    step = (sums.take(stop, axis=1) - to_middle) * after - (to_middle - sums.take(first, axis=1)) * before
    return step, 1 / (before + after)
