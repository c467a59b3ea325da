"""Streaming for the filters that judge each sample by the samples around it."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from gazevote.arrays import Bools, Floats, Ints
from gazevote.filters.base import END, NO_RUNS, START, SUM_X, FixationFilter

SLACK_MS = 0.001
"""Windows are this much wider, so that rounding doesn't decide on a sample right at their edge."""


def search_shifted(t_ms: Floats, by_ms: float) -> Ints:
    """`t_ms.searchsorted(t_ms + by_ms)`, but quicker where the rate is steady."""
    count, wanted_ms = len(t_ms), t_ms + by_ms
    shift = int(t_ms.searchsorted(wanted_ms[count // 2])) - count // 2
    # Most answers lie within one sample of the middle one's shift. Only the others need a search.
    edge = np.full(abs(shift) + 2, np.inf)
    near_ms = np.concatenate([-edge, t_ms, edge])[len(edge) + shift - 2 :]
    passed = np.zeros(count, dtype=np.int8)
    for offset in range(4):
        passed += near_ms[offset : offset + count] < wanted_ms
    found = np.arange(shift - 2, count + shift - 2) + passed
    wrong = np.flatnonzero((passed == 0) | (passed == 4))
    found[wrong] = t_ms.searchsorted(wanted_ms[wrong])
    return found


def join_runs(runs: Floats, ends: Bools) -> Floats:
    """Joins neighbouring runs into one, up to and with each run for which `ends` is true, and the last."""
    if not len(ends):
        return runs
    last = np.append(np.flatnonzero(ends[:-1]), len(ends) - 1)
    first = np.append(0, last[:-1] + 1)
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
        sure_ms = now_ms - self.look_ahead_ms - 2 * SLACK_MS
        first, stop = self._judged, int(t_ms.searchsorted(sure_ms))
        runs = NO_RUNS
        if stop > first:
            singles, ends = self._judge(t_ms, samples[1:])
            runs = join_runs(singles[:, first:stop], ends[first:stop])
            if self._open.size:
                runs[START, 0] = self._open[START, 0]
                runs[SUM_X:, 0] += self._open[SUM_X:, 0]
            runs, self._open = (runs, NO_RUNS) if ends[stop - 1] else (runs[:, :-1], runs[:, -1:].copy())

        keep = min(stop, len(t_ms) - 1) if len(t_ms) else 0
        for hop_ms in self._looks_back_ms:
            keep = keep and max(int(t_ms.searchsorted(t_ms[keep] - hop_ms - SLACK_MS)) - 1, 0)
        self._kept, self._judged = samples[:, keep:].copy(), stop - keep
        return self._select(runs, self._open[START].min(initial=sure_ms))
