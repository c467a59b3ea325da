"""Streaming for the filters that judge each sample by the samples around it."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from gazevote.arrays import Bools, Floats
from gazevote.filters.base import END, NO_RUNS, START, SUM_X, FixationFilter


def join_runs(runs: Floats, ends: Bools) -> Floats:
    """Joins neighbouring runs into one, up to and with each run for which `ends` is true, and the last."""
    if not len(ends):
        return runs
    first = np.concatenate([[0], np.flatnonzero(ends[:-1]) + 1])
    last = np.append(first[1:], len(ends)) - 1
    return np.vstack([runs[START, first], runs[END, last], np.add.reduceat(runs[SUM_X:], first, axis=1)])


class WindowedFilter(FixationFilter):
    """Keeps only the samples that a judgement to come can depend on, and sums up the rest."""

    @property
    @abstractmethod
    def look_ahead_ms(self) -> float:
        """No sample later than this changes how a sample is judged."""

    @property
    @abstractmethod
    def _looks_back_ms(self) -> Sequence[float]:
        """How far back a judgement reaches, as a chain of hops. Each hop also covers one more sample."""

    @abstractmethod
    def _judge(self, t_ms: Floats, xy: Floats) -> tuple[Floats, Bools]:
        """Each sample as a run of its own, and whether the run that it belongs to ends with it."""

    @abstractmethod
    def _select(self, runs: Floats, next_start_ms: float) -> Floats:
        """The fixations among the newly ended runs. No later run starts before `next_start_ms`."""

    def _reset(self) -> None:
        super()._reset()
        self._judged = 0
        self._open = NO_RUNS

    def _advance(self, samples: Floats, now_ms: float) -> Floats:
        t_ms = samples[0]
        sure_ms = now_ms - self.look_ahead_ms
        first, stop = self._judged, int(t_ms.searchsorted(sure_ms))
        runs = NO_RUNS
        if stop > first:
            singles, ends = self._judge(t_ms, samples[1:])
            ends = np.concatenate([np.zeros(self._open.shape[1], dtype=bool), ends[first:stop]])
            runs = join_runs(np.hstack([self._open, singles[:, first:stop]]), ends)
            runs, self._open = (runs, NO_RUNS) if ends[-1] else (runs[:, :-1], runs[:, -1:].copy())

        keep = min(stop, len(t_ms) - 1) if len(t_ms) else 0
        for hop_ms in self._looks_back_ms:
            keep = keep and max(int(t_ms.searchsorted(t_ms[keep] - hop_ms)) - 1, 0)
        self._kept, self._judged = samples[:, keep:].copy(), stop - keep
        return self._select(runs, self._open[START].min(initial=sure_ms))
