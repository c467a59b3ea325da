"""A person's latest trials side by side, with what was painted on each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gazevote.arrays import Bools, Floats, Ints
from gazevote.metrics import Evidence
from gazevote.score import Pooled, pool, rescored, trial_weight_ms
from gazevote.votes import number_aois


class PaintHistory:
    """Its tables have the shape (trials, AOIs), oldest trial first. `cells` is a mask that picks from them.

    A `pull` is taken off the gaze: a highlight multiplies an AOI's dwell by it, and fading divides it.
    """

    def __init__(self, trials: Sequence[Evidence]) -> None:
        self.aois, aoi = number_aois(trials)
        trial = np.repeat(np.arange(len(trials)), [len(each.aois) for each in trials])
        self.shown = np.zeros((len(trials), len(self.aois)), dtype=bool)
        self.shown[trial, aoi] = True

        def table(rows: Sequence[ArrayLike | None], missing: float) -> Floats:
            cells = np.full(self.shown.shape, missing)
            for at, row in enumerate(rows):
                if row is not None:
                    cells[at, aoi[trial == at]] = row
            return cells

        self.score = table([each.score for each in trials], 0.0)
        self.paint = table([each.paint for each in trials], 0.0)
        self.dwell_ms = table([each.dwell_ms for each in trials], np.nan)
        self.attended: Bools = table([each.attended for each in trials], 0.0) > 0
        self._weight_ms = np.array([trial_weight_ms(each.dwell_ms) for each in trials])

    def latest(self, count: Ints) -> Bools:
        """The cells of the last `count` trials that showed each AOI, and of one at least."""
        return self.shown & (_count_from_end(self.shown) <= np.maximum(count, 1))

    def streak(self, cells: Bools) -> Ints:
        """For each AOI, how many of its last trials in a row are among `cells`."""
        trials: Ints = (self.shown & (_count_from_end(self.shown & ~cells) == 0)).sum(axis=0)
        return trials

    def pooled(self, cells: Bools, pull: float) -> Pooled:
        """Every AOI must have a cell."""
        trial, aoi = cells.nonzero()
        score = self.score if pull == 1 else rescored(self.score, pull**-self.paint)
        return pool(aoi, score[cells], self.dwell_ms[cells], self.attended[cells], self._weight_ms[trial])

    def mean_dwell_ms(self, cells: Bools, pull: float) -> Floats:
        """0 for an AOI without a cell."""
        known = cells & ~np.isnan(self.dwell_ms)
        total_ms = (self.dwell_ms / pull**self.paint).sum(axis=0, where=known)
        mean_ms: Floats = total_ms / np.maximum(known.sum(axis=0), 1)
        return mean_ms


def _count_from_end(cells: Bools) -> Ints:
    """For each cell, how many of `cells` its column has from there on."""
    count: Ints = cells[::-1].cumsum(axis=0)[::-1]
    return count
