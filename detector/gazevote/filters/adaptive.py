"""A filter whose thresholds follow the noise of the signal.

A saccade is a step that is both sudden and lasting. So for each link between two samples, the mean
position after it is compared with the mean before it, over a short and over a long window. Noise is
sudden but doesn't last, and drift lasts but isn't sudden.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gazevote.arrays import Bools, Floats, Ints
from gazevote.filters.base import END, START
from gazevote.filters.windowed import SLACK_MS, WindowedFilter, search_shifted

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
        cleaned = self._without_outliers(xy, interval_ms <= _NEIGHBOUR_MS)
        ends = np.append(interval_ms > self.max_gap_ms, True)
        ends[self._saccades(t_ms, xy, cleaned)] = True
        return np.vstack([t_ms, t_ms, cleaned, np.ones(len(t_ms))]), ends

    def _select(self, runs: Floats, next_start_ms: float) -> Floats:
        return runs[:, runs[END] - runs[START] >= self.min_duration_ms]

    def _saccades(self, t_ms: Floats, raw_xy: Floats, xy: Floats) -> Ints:
        """The links that are part of a saccade. Link n leads from sample n to sample n + 1."""
        sums, link = _running_sums(xy), np.arange(len(t_ms) - 1)
        earlier = np.minimum(search_shifted(t_ms, -self.short_window_ms - SLACK_MS)[1:], link)
        stop = np.maximum(search_shifted(t_ms, self.short_window_ms + SLACK_MS)[:-1], link + 2)
        sudden, _ = _steps(sums, earlier, link, stop)

        # Most links fall short of even the least threshold. The rest go on, with their neighbours.
        least = self._units(self.min_step_degrees) ** 2 + 1
        possible = np.concatenate([[False], _squared(sudden) > least / 4, [False]])
        link = np.flatnonzero(possible[:-2] | possible[1:-1] | possible[2:])
        sudden, short_count = sudden.take(link, axis=1), stop[link] - earlier[link]
        stop = np.maximum(t_ms.searchsorted(t_ms[link] + self.long_window_ms + SLACK_MS), link + 2)
        lasting, variance = _steps(sums, _first_within(t_ms, link, self.long_window_ms), link, stop)
        noise = self._noise(raw_xy, earlier, _first_within(t_ms, link, self.noise_window_ms), stop - 1)
        allowance = np.square(self.noise_factor * noise)

        suddenness = _squared(sudden, least + allowance)
        saccade = suddenness * _squared(lasting, least + allowance) > 1

        # In heavy noise a small saccade shows only as a peak in the lasting step.
        height = _squared(lasting) / variance * (t_ms[link + 1] - t_ms[link] <= _NEIGHBOUR_MS)
        rise = np.diff(height, prepend=0, append=0)
        clear = _squared(lasting, self._units(self.clear_step_degrees) ** 2 + 1 + allowance / 9) > 1
        saccade |= clear & (rise[:-1] > 0) & (rise[1:] <= 0)

        # Windows blur a saccade's edges. A link that goes at under half the step's pace is outside it.
        half_pace, own = sudden / short_count, xy.take(link + 1, axis=1) - xy.take(link, axis=1)
        saccade &= (suddenness > 1 / 4) & (((own - half_pace) * half_pace).sum(axis=0) >= 0)
        return link.compress(saccade)

    def _noise(self, xy: Floats, earlier: Ints, first: Ints, stop: Ints) -> Floats:
        """Each axis's standard deviation, over each stretch of links from `first` to `stop`.

        Second differences leave out steady movement, and their geometric mean gives saccades little weight.
        They span the short window, so that a tracker's own smoothing doesn't hide its noise.
        """
        earlier = np.append(0, earlier)
        moved = xy - xy.take(earlier, axis=1)
        bend = np.abs(moved - moved.take(earlier, axis=1))[:, 1:].astype(np.float32)
        sums = _running_sums(np.log(bend / _BEND_PER_SD + self._units(_LEAST_NOISE_DEGREES)) * _LOG_STEPS)
        total = sums.take(stop, axis=1) - sums.take(first, axis=1)
        noise: Floats = np.exp(total / ((stop - first) * _LOG_STEPS))
        return noise

    def _without_outliers(self, xy: Floats, unbroken: Bools) -> Floats:
        """A lone sample far from two neighbours that agree is moved to the one before it."""
        hop = _squared(np.diff(xy)) * unbroken
        hop = np.minimum(hop[:-1], hop[1:])
        before = np.flatnonzero(hop > self._units(self.outlier_degrees) ** 2)
        before = before[hop[before] > 4 * _squared(xy[:, before + 2] - xy[:, before])]
        xy = xy.copy()
        xy[:, before + 1] = xy[:, before]
        return xy


def _squared(steps: Floats, per: Floats | None = None) -> Floats:
    """The squared lengths of `steps` (2, n), optionally in units of a squared threshold for each axis."""
    x, y = steps * steps if per is None else steps * steps / per
    length: Floats = x + y
    return length


def _first_within(t_ms: Floats, link: Ints, window_ms: float) -> Ints:
    """Where the window before each link starts. It holds one sample at least."""
    first: Ints = np.minimum(t_ms.searchsorted(t_ms[link + 1] - window_ms - SLACK_MS), link)
    return first


def _running_sums(values: NDArray[np.floating]) -> Floats:
    """Of whole numbers, so that a window's sum is the same wherever the chunk began."""
    sums = np.zeros((2, values.shape[1] + 1), dtype=np.int64)
    sums[:, 1:] = values
    return sums.cumsum(axis=1, out=sums).astype(float)


def _steps(sums: Floats, first: Ints, link: Ints, stop: Ints) -> tuple[Floats, Floats]:
    """The mean after each link less the mean before it, and its variance in white noise of variance 1."""
    middle = link + 1
    before, after, to_middle = 1 / (middle - first), 1 / (stop - middle), sums.take(middle, axis=1)
    step = (sums.take(stop, axis=1) - to_middle) * after - (to_middle - sums.take(first, axis=1)) * before
    return step, before + after
