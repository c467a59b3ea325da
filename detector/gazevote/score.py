"""The graded score: how much attention each AOI got beside the others, in one trial and over several.

`docs/method/graded-rule.md` gives the reasons, and `benchmarks/relevance_accuracy.py` chooses the `Tuning`.
"""

from typing import NamedTuple

import numpy as np

from gazevote.arrays import Bools, Floats, Ints

SIZE_POWER = 0.25
"""Dwell is divided by this power of the looks that an AOI takes. With more, a stray glance at a small label
would outrank reading the text beside it."""
FULL_TRIAL_MS = 3000.0
"""A trial with less gaze on AOIs than this weighs less."""
DOUBT_MS = 500.0
"""Pooling starts as if all AOIs had been given the same attention for this long."""
HABIT_SHARE = 0.8
"""An AOI that was attended to in this share of its trials, and in two at least, is a habit."""
HABIT_SCORE = 0.3
"""The least that a habit scores: enough to be kept, and too little to be highlighted."""

_NEARLY = 0.75
"""This much of the average counts as about average."""


class Tuning(NamedTuple):
    """The numbers that were fitted to data."""

    last_look_ms: float = 2000.0
    """This much of the dwell before the decision counts twice."""
    even_score: float = 0.46
    """Every AOI's score when all get the same attention."""
    contrast: float = 1.75
    """The score is this power of an AOI's attention over the typical AOI's."""


TUNING = Tuning()


class Pooled(NamedTuple):
    """The graded rule's account of each AOI over several trials. Each array has an entry for each AOI."""

    score: Floats
    mean: Floats
    """The score before a habit lifts it."""
    trials: Ints
    """How many trials showed it."""
    measured: Ints
    """How many of them were stored with their dwell."""
    looked: Ints
    """In how many of those it was looked at."""
    dwell_ms: Floats
    """The mean over the trials in which it was looked at. NaN where no trial kept its dwell."""
    attended_share: Floats
    error: Floats
    """The standard error of `mean`. Infinite after a single trial."""


def last_look(start_ms: Floats, dwell_ms: Floats, last_look_ms: float) -> Floats:
    """For each pass, in any order, its part of the last `last_look_ms` that were spent on AOIs."""
    backwards = np.argsort(start_ms, kind="stable")[::-1]
    part_ms = np.empty_like(dwell_ms)
    part_ms[backwards] = np.diff(np.minimum(dwell_ms[backwards].cumsum(), last_look_ms), prepend=0)
    return part_ms


def trial_score(dwell_ms: Floats, looks_needed: Floats, tuning: Tuning = TUNING) -> Floats:
    """One trial's score for each AOI shown, from its dwell and the number of looks that it takes."""
    # Each AOI gets the kinder of two views, so that neither a small price nor a long text loses for its size.
    attention = np.maximum(_over_typical(dwell_ms), _over_typical(dwell_ms / looks_needed**SIZE_POWER))
    return tuning.even_score * attention**tuning.contrast


def rescored(score: Floats, gain: Floats) -> Floats:
    """What the scores, of the shape (trials, AOIs), would have been with `gain` times the attention."""
    attention = np.maximum(score, 0) ** (1 / TUNING.contrast)
    typical, gained = (np.linalg.norm(each, axis=1, keepdims=True) for each in (attention, attention * gain))
    changed: Floats = score * (gain * typical / np.maximum(gained, 1e-12)) ** TUNING.contrast
    return changed


def attended(dwell_ms: Floats, visits: Floats, looks_needed: Floats) -> Bools:
    """Whether each AOI got its due in one trial, even if that took little time.

    Any look will do for an AOI that is smaller than what else the gaze was on. So will about the average
    number of visits, or half the average dwell, which need no sizes.
    """
    if not dwell_ms.any():
        return np.zeros(len(dwell_ms), dtype=bool)
    is_small = looks_needed < _NEARLY * (looks_needed @ dwell_ms) / dwell_ms.sum()
    is_usual = (visits >= _NEARLY * visits.mean()) | (dwell_ms >= dwell_ms.mean() / 2)
    due: Bools = (dwell_ms > 0) & (is_small | is_usual)
    return due


def trial_weight_ms(dwell_ms: Floats | None) -> float:
    """How much a trial weighs in pooling. One that was stored without its dwell weighs in full."""
    return FULL_TRIAL_MS if dwell_ms is None else min(float(dwell_ms.sum()), FULL_TRIAL_MS)


def pool(
    aoi: Ints,
    score: Floats,
    dwell_ms: Floats,
    was_attended: Bools,
    weight_ms: Floats,
    tuning: Tuning = TUNING,
) -> Pooled:
    """Pools rows, one for each trial and AOI shown. `aoi` numbers the AOIs from 0, and skips none.

    `dwell_ms` is NaN in the rows of a trial that was stored with its score alone. Such scores are taken as
    they are, without the benefit of the doubt, so that a stored verdict stays what it was.
    """

    def total(values: Floats | Bools) -> Floats:
        return np.bincount(aoi, values).astype(float)

    trials, is_measured = np.bincount(aoi), ~np.isnan(dwell_ms)
    # Among many AOIs a single trial can score 5 and more, and would outweigh nine others.
    score = np.where(is_measured, np.minimum(score, np.cbrt(score)), score)
    doubt_ms = DOUBT_MS * (total(~is_measured) == 0)
    mean = (total(weight_ms * score) + doubt_ms * tuning.even_score) / (total(weight_ms) + doubt_ms)
    attended_share = total(was_attended) / np.maximum(total(is_measured), 1)
    is_habit = (total(was_attended) >= 2) & (attended_share >= HABIT_SHARE)
    variance = total(weight_ms * (score - mean[aoi]) ** 2) / (total(weight_ms) + doubt_ms)
    looked = total(dwell_ms > 0)
    mean_dwell_ms = total(np.nan_to_num(dwell_ms)) / np.maximum(looked, 1)
    return Pooled(
        score=np.where(is_habit, np.maximum(mean, HABIT_SCORE), mean),
        mean=mean,
        trials=trials,
        measured=total(is_measured).astype(np.intp),
        looked=looked.astype(np.intp),
        dwell_ms=np.where(total(is_measured) > 0, mean_dwell_ms, np.nan),
        attended_share=attended_share,
        error=np.where(trials > 1, np.sqrt(variance / np.maximum(trials - 1, 1)), np.inf),
    )


def _over_typical(attention: Floats) -> Floats:
    """Each value over the root mean square, which AOIs that nobody looks at lower less than the mean."""
    typical = np.sqrt(attention @ attention / max(len(attention), 1))
    relative: Floats = attention / (typical or 1)
    return relative
