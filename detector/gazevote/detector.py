"""The whole path for rectangular AOIs: samples in, trials and a verdict out."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from gazevote.aois import SNAP_DEGREES, Aois
from gazevote.filters import DEFAULT_FILTER, make_filter
from gazevote.fixations import Fixations
from gazevote.metrics import Metrics, measure
from gazevote.trial import Trial
from gazevote.votes import VOTE2METRICS, VOTE3STAGES, Rule, Verdict, vote


class Detector:
    """One person's gaze, trial after trial. Any chunking of the samples gives the same result.

    `aois` may be replaced between trials. A fixation within `snap_degrees` of an AOI counts for it.
    """

    def __init__(
        self,
        aois: Aois | Mapping[str, Sequence[float]],
        px_per_degree: float,
        *,
        filter: str = DEFAULT_FILTER,
        snap_degrees: float = SNAP_DEGREES,
    ) -> None:
        self.aois = aois if isinstance(aois, Aois) else Aois.named(aois)
        self.metrics: list[Metrics] = []
        """One entry for each finished trial."""
        self._filter = make_filter(filter, px_per_degree)
        self._snap_px = snap_degrees * px_per_degree
        self._found: list[Fixations] = []
        self._start_ms, self._end_ms = np.inf, -np.inf

    def feed(self, t_ms: ArrayLike, x: ArrayLike, y: ArrayLike) -> Fixations:
        """Takes the next samples (pixels, NaN when lost), and returns the fixations that they complete."""
        found = self._filter.feed(t_ms, x, y)
        if len(found):
            self._found.append(found)
        times = np.asarray(t_ms, dtype=float)
        times = times[np.isfinite(times)]
        self._start_ms = float(times.min(initial=self._start_ms))
        self._end_ms = float(times.max(initial=self._end_ms))
        return found

    def finish_trial(self) -> Trial:
        """Ends the trial, which ran from its first sample to its last, and adds it to the evidence."""
        fixations = Fixations.join([*self._found, self._filter.flush()])
        span = (self._start_ms, self._end_ms) if self._start_ms <= self._end_ms else (0.0, 0.0)
        trial = Trial.on_boxes(fixations, self.aois, *span, self._snap_px)
        self.metrics.append(measure(trial))
        self._found, self._start_ms, self._end_ms = [], np.inf, -np.inf
        return trial

    def verdict(self, keep: Rule = VOTE2METRICS, highlight: Rule = VOTE3STAGES) -> Verdict:
        """The verdict of the finished trials."""
        return vote(self.metrics, keep, highlight)
