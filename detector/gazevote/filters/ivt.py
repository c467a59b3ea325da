"""A velocity threshold (I-VT)."""

import math
from dataclasses import dataclass

from gazevote.filters.base import FixationFilter


@dataclass
class IvtFilter(FixationFilter):
    degrees_per_second: float = 30.0
    window_ms: float = 20.0
    max_gap_ms: float = 75.0
    min_duration_ms: float = 60.0

    def _reset(self) -> None:
        self._recent: tuple[tuple[float, float, float], ...] = ()
        self._open: tuple[float, ...] = ()

    def _step(self, t_ms: float, x: float, y: float) -> tuple[float, ...]:
        if not abs(x) + abs(y) < 1e7 or x == y == 0 or (self._recent and t_ms <= self._recent[-1][0]):
            return ()
        while len(self._recent) > 1 and self._recent[1][0] <= t_ms - self.window_ms:
            self._recent = self._recent[1:]
        closed: tuple[float, ...] = ()
        if self._recent:
            then_ms, then_x, then_y = self._recent[0]
            speed = math.hypot(x - then_x, y - then_y) / self.px_per_degree / (t_ms - then_ms) * 1000
            if speed > self.degrees_per_second or t_ms - self._recent[-1][0] > self.max_gap_ms:
                closed = self._close()
        self._recent += ((t_ms, x, y),)
        start_ms, _, sum_x, sum_y, count = self._open or (t_ms, t_ms, 0, 0, 0)
        self._open = (start_ms, t_ms, sum_x + x, sum_y + y, count + 1)
        return closed

    def _close(self) -> tuple[float, ...]:
        run, self._open = self._open, ()
        if not run or run[1] - run[0] < self.min_duration_ms:
            return ()
        return run[0], run[1], run[2] / run[4], run[3] / run[4]
