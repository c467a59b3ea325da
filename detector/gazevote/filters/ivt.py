"""A velocity threshold with the defaults of Tobii's I-VT filter."""

from dataclasses import dataclass

import numpy as np

from gazevote.arrays import Bools, Floats
from gazevote.filters.base import COUNT, END, NO_RUNS, START, SUM_X
from gazevote.filters.windowed import SLACK_MS, WindowedFilter, join_runs, search_shifted


@dataclass(eq=False)
class IvtFilter(WindowedFilter):
    """Slow samples make up fixations. Neighbouring fixations are merged, and then short ones dropped."""

    degrees_per_second: float = 30.0
    window_ms: float = 20.0
    max_gap_ms: float = 75.0
    merge_ms: float = 75.0
    merge_degrees: float = 0.5
    min_duration_ms: float = 60.0

    @property
    def look_ahead_ms(self) -> float:
        return self.max_gap_ms + max(self.max_gap_ms, self.window_ms)

    @property
    def _looks_back_ms(self) -> tuple[float]:
        return (self.window_ms,)

    def _reset(self) -> None:
        super()._reset()
        # The fixation that the next run may join, in two parts: all but its last run, and that run.
        self._unmerged = NO_RUNS

    def _judge(self, t_ms: Floats, xy: Floats) -> tuple[Floats, Bools]:
        half_ms = self.window_ms / 2
        interval_ms = np.diff(t_ms, prepend=-np.inf, append=np.inf)
        bridged = interval_ms <= self.max_gap_ms
        # At low rates the window widens to a sample's two neighbours.
        index = np.arange(len(t_ms))
        first = np.minimum(search_shifted(t_ms, -half_ms - SLACK_MS), index - bridged[:-1])
        last = np.maximum(search_shifted(t_ms, half_ms + SLACK_MS) - 1, index + bridged[1:])
        dx, dy = xy.take(last, axis=1) - xy.take(first, axis=1)
        allowed = self._units(self.degrees_per_second) / 1000 * (t_ms[last] - t_ms[first])
        slow = dx * dx + dy * dy <= allowed * allowed

        ends = ~(slow & bridged[1:])
        ends[:-1] |= ~slow[1:]
        # A sample lasts halfway to its neighbours, but hardly into lost gaze.
        margin_ms = np.minimum(interval_ms, self.window_ms) * bridged / 2
        return np.vstack([t_ms - margin_ms[:-1], t_ms + margin_ms[1:], xy, slow]), ends

    def _select(self, runs: Floats, next_start_ms: float) -> Floats:
        runs = np.hstack([self._unmerged, runs[:, runs[COUNT] > 0]])
        if not runs.size:
            return runs
        ends = np.append(runs[START, 1:], next_start_ms - self.window_ms) - runs[END] > self.merge_ms
        dx, dy = np.diff(runs[SUM_X:COUNT] / runs[COUNT])
        ends[:-1] |= dx * dx + dy * dy > self._units(self.merge_degrees) ** 2
        if self._unmerged.shape[1] == 2:
            ends[0] = False

        stop = int(np.flatnonzero(ends).max(initial=-1)) + 1
        self._unmerged = np.hstack([join_runs(runs[:, stop:-1], ends[stop:-1]), runs[:, stop:][:, -1:]])
        merged = join_runs(runs[:, :stop], ends[:stop])
        return merged[:, merged[END] - merged[START] >= self.min_duration_ms]
