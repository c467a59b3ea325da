"""The six gaze metrics of Feit et al. (ETRA 2020), per AOI and trial, and their z-scores."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gazevote.aois import NO_ELEMENT
from gazevote.arrays import Floats, Ints
from gazevote.score import LAST_LOOK_MS, graded_score, last_look, z_scores
from gazevote.trial import Trial

METRICS = ("tff", "fpg", "spg", "rfx", "sfx", "odt")
PASS_GAP_MS = 500.0
MIN_AOIS = 2
MIN_FIXATIONS = 3


class AoiMetrics(NamedTuple):
    """One AOI in one trial. `tff_ms` is None if it was never fixated."""

    tff_ms: float | None
    fpg_ms: float
    spg_ms: float
    rfx: int
    sfx: int
    odt_ms: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a verdict needs from one trial."""

    aois: tuple[str, ...]
    """The AOIs that were shown."""
    z: Floats
    """Shape (AOIs, 6), in the order of `METRICS`."""
    score: Floats
    """Shape (AOIs,): the graded score."""
    counts: bool
    """Whether the trial holds enough gaze to count."""


@dataclass(frozen=True, eq=False)
class Metrics(Evidence):
    """One trial's metrics. `metrics["price"].sfx` reads one."""

    values: Floats
    """Shape (AOIs, 6), in the order of `METRICS`. TFF is NaN for an AOI that was never fixated."""

    def __getitem__(self, aoi: str) -> AoiMetrics:
        if aoi not in self.aois:
            raise KeyError(aoi)
        return _row(self.values[self.aois.index(aoi)])

    def by_aoi(self) -> dict[str, AoiMetrics]:
        return dict(zip(self.aois, map(_row, self.values), strict=True))


class _Passes(NamedTuple):
    element: Ints
    ordinal: Ints
    """0 for an element's first pass, 1 for its second."""
    start_ms: Floats
    fixations: Ints
    fixated_ms: Floats
    dwell_ms: Floats


def measure(
    trial: Trial,
    *,
    pass_gap_ms: float = PASS_GAP_MS,
    min_aois: int = MIN_AOIS,
    min_fixations: int = MIN_FIXATIONS,
    last_look_ms: float = LAST_LOOK_MS,
) -> Metrics:
    """The metrics of every AOI that the trial showed.

    A gap of over `pass_gap_ms` between two fixations ends a pass. The trial counts as evidence if it
    showed `min_aois` AOIs and has `min_fixations` fixations on them. The graded score counts the last
    `last_look_ms` of dwell twice.
    """
    passes = _find_passes(trial, pass_gap_ms)
    index = {name: position for position, name in enumerate(dict.fromkeys(trial.names))}
    aoi_of_element = np.array([index[name] for name in trial.names], dtype=np.intp)
    aoi = aoi_of_element[passes.element]

    shown_ms, first_ms = np.full((2, len(index)), np.inf)
    np.minimum.at(shown_ms, aoi_of_element, trial.shown_ms)
    np.minimum.at(first_ms, aoi, passes.start_ms)
    fixated = np.isfinite(first_ms)
    shown = fixated | (shown_ms <= trial.end_ms)
    tff_ms = np.maximum(trial.elapsed_ms(first_ms) - trial.elapsed_ms(shown_ms), 0)

    per_pass = (
        passes.fixated_ms * (passes.ordinal == 0),
        passes.fixated_ms * (passes.ordinal == 1),
        passes.ordinal > 0,
        passes.fixations,
        passes.dwell_ms,
        last_look(passes.start_ms, passes.dwell_ms, last_look_ms),
    )
    *sums, late_ms = [np.bincount(aoi, weights, len(index)) for weights in per_pass]
    values = np.column_stack([np.where(fixated, tff_ms, np.nan), *sums])[shown]
    # An AOI that nobody looked at must never look like the earliest.
    z = z_scores(np.where(np.isnan(values), trial.length_ms, values))
    return Metrics(
        aois=tuple(name for name, position in index.items() if shown[position]),
        z=z,
        score=graded_score(values[:, METRICS.index("odt")], late_ms[shown]),
        counts=len(values) >= min_aois and int(passes.fixations.sum()) >= min_fixations,
        values=values,
    )


def _find_passes(trial: Trial, pass_gap_ms: float) -> _Passes:
    own = trial.fixations.start_ms >= trial.start_ms
    start_ms, end_ms = trial.fixations.start_ms[own], trial.fixations.end_ms[own]
    element = trial.element[own]

    opens, closes = np.ones((2, len(element)), dtype=bool)
    opens[1:] = closes[:-1] = (element[1:] != element[:-1]) | (start_ms[1:] - end_ms[:-1] > pass_gap_ms)
    first, last = np.flatnonzero(opens), np.flatnonzero(closes)
    fixated_ms = np.add.reduceat(end_ms - start_ms, first)

    on_element = np.flatnonzero(element[first] != NO_ELEMENT)
    order = on_element[np.argsort(element[first[on_element]], kind="stable")]
    first, last = first[order], last[order]
    element = element[first]
    return _Passes(
        element=element,
        ordinal=np.arange(len(element)) - np.searchsorted(element, element),
        start_ms=start_ms[first],
        fixations=last - first + 1,
        fixated_ms=fixated_ms[order],
        dwell_ms=end_ms[last] - start_ms[first],
    )


def _row(values: Floats) -> AoiMetrics:
    tff_ms, fpg_ms, spg_ms, rfx, sfx, odt_ms = values.tolist()
    return AoiMetrics(None if np.isnan(tff_ms) else tff_ms, fpg_ms, spg_ms, int(rfx), int(sfx), odt_ms)
