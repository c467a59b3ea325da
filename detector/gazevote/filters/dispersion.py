"""The dispersion filter of Buscher, Dengel, van Elst and Mittag: nearby points gathered, outliers ignored."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from gazevote.arrays import Floats, Ints
from gazevote.filters.base import FixationFilter


class _Cluster(NamedTuple):
    start_ms: float
    end_ms: float
    sum_x: float = 0.0
    sum_y: float = 0.0
    samples: int = 0
    box: tuple[float, float, float, float] = (inf, -inf, inf, -inf)
    """Left, right, top and bottom."""


@dataclass(eq=False)
class DispersionFilter(FixationFilter):
    """A fixation starts with `start_ms` of gaze in a square of `start_degrees`, and grows to `grow_degrees`.

    Samples that don't fit are ignored. It ends when none has fitted for over `outlier_ms`.
    """

    start_ms: float = 80.0
    start_degrees: float = 0.8
    grow_degrees: float = 1.3
    outlier_ms: float = 80.0

    def _reset(self) -> None:
        super()._reset()
        self._open: _Cluster | None = None

    def _advance(self, samples: Floats, now_ms: float) -> Floats:
        starts, undecided = self._possible_starts(samples)
        columns = samples.tolist()
        found, cluster, position = [], self._open, 0
        while True:
            if cluster is None:
                upcoming = starts[starts.searchsorted(position) :]
                if not len(upcoming):
                    position = max(position, undecided)
                    break
                position = int(upcoming[0])
                cluster = _Cluster(columns[0][position], columns[0][position])
            cluster, position = self._grow(cluster, position, *columns)
            if now_ms - cluster.end_ms <= self.outlier_ms:
                break
            found.append(cluster[:-1])
            cluster = None
        self._open, self._kept = cluster, samples[:, position:].copy()
        return np.array(found).reshape(-1, 5).T

    def _possible_starts(self, samples: Floats) -> tuple[Ints, int]:
        """The samples at which a fixation can start, and the first for which it is too early to say."""
        t_ms, xy = samples[0], samples[1:]
        last = t_ms.searchsorted(t_ms + self.start_ms)
        last = last[last < len(t_ms)]
        first = np.arange(len(last))
        # Every second stretch between these edges is a window, less its last sample.
        edges = np.column_stack([first, last]).ravel()
        high = np.maximum(np.maximum.reduceat(xy, edges, axis=1)[:, ::2], xy[:, last])
        low = np.minimum(np.minimum.reduceat(xy, edges, axis=1)[:, ::2], xy[:, last])
        gaps = np.cumsum(np.diff(t_ms, prepend=t_ms[:1]) > self.outlier_ms)
        fits = (high - low).max(axis=0) <= self._units(min(self.start_degrees, self.grow_degrees))
        return np.flatnonzero(fits & (gaps[first] == gaps[last])), len(last)

    def _grow(
        self, cluster: _Cluster, position: int, t_ms: list[float], xs: list[float], ys: list[float]
    ) -> tuple[_Cluster, int]:
        """The cluster with the samples that fit, and the position just past the last of them."""
        start_ms, end_ms, sum_x, sum_y, samples, (left, right, top, bottom) = cluster
        size, outlier_ms = self._units(self.grow_degrees), self.outlier_ms
        for index in range(position, len(t_ms)):
            if t_ms[index] - end_ms > outlier_ms:
                break
            x, y = xs[index], ys[index]
            if not (left <= x <= right and top <= y <= bottom):
                if max(x - left, right - x, y - top, bottom - y) > size:
                    continue
                left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
            end_ms, position = t_ms[index], index + 1
            sum_x, sum_y, samples = sum_x + x, sum_y + y, samples + 1
        return _Cluster(start_ms, end_ms, sum_x, sum_y, samples, (left, right, top, bottom)), position
