"""The graded score of a person who has been looking at highlighted and faded listings.

Paint draws gaze. How much is measured when it first appears, and taken off again. That is rough, and so are
the scores of a few trials. So an AOI keeps its state until the gaze clearly goes against it. Where paint is
in doubt it is lifted, and the AOI is judged on the plain listings that follow.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gazevote.arrays import Bools, Floats, Ints
from gazevote.metrics import Evidence
from gazevote.paint_history import PaintHistory
from gazevote.policy import TRIALS_TO_PAINT
from gazevote.score import Pooled
from gazevote.shift import find_shift

State = Literal["highlight", "keep", "fade"]

MAX_PULL = 4.0
SAFE_PULL = 2.0
"""A plain AOI is not judged by looks that a pull of this much could have taken from it."""
STANDARD_ERRORS, MARGIN = 1.5, 0.05
"""To change a state, a score must lie past the cut-off by this many standard errors, and by the margin."""
RECENT_TRIALS, RECENT_STANDARD_ERRORS = 5, 2.0
"""The latest trials are also judged by themselves, so that a change of interest soon shows."""
WANED_SHARE = 0.85
"""After a shift, a highlight goes if it gets less than this of the time that it used to get."""
STREAK_BY_CHANCE, LONGEST_STREAK = 1e-5, 10
"""A faded AOI returns once it has been looked at in so many trials in a row that chance is ruled out."""

_JUST_UNDER = 1e-3


class Cutoffs(NamedTuple):
    keep: float
    highlight: float


@dataclass
class _Moves:
    """For each AOI, the changes of state that the gaze calls for."""

    rises: Bools
    """To a highlight."""
    falls: Bools
    """From a highlight."""
    fades: Bools
    returns: Bools
    """From being faded."""


def measure_pull(trials: Sequence[Evidence]) -> float | None:
    """By how much the time on AOIs grew as they were highlighted. None unless `trials` show that moment."""
    is_painted = np.array([trial.paint is not None for trial in trials])
    if not 0 < is_painted.sum() <= len(trials) / 2:
        return None
    history = PaintHistory(trials)
    before_ms = history.mean_dwell_ms(history.shown & ~is_painted[:, None], pull=1)
    after_ms = history.mean_dwell_ms(history.shown & is_painted[:, None], pull=1)
    is_known = (before_ms > 0) & history.shown[is_painted].any(axis=0)
    is_highlighted = (history.paint > 0).any(axis=0)
    highlights, others = is_known & is_highlighted, is_known & ~is_highlighted
    if not highlights.any():
        return None
    # Taking more time over everything is no pull.
    pace = np.min(after_ms[others] / before_ms[others]) if others.any() else 1
    growth = after_ms[highlights].sum() / before_ms[highlights].sum() / max(pace, 1)
    return float(np.clip(growth, 1, MAX_PULL))


def pool_under_paint(
    trials: Sequence[Evidence], states: Mapping[str, State], pull: float, cutoffs: Cutoffs
) -> Pooled:
    """Pools trials, oldest first, of which some were painted. `states` is the verdict so far.

    Where an AOI keeps its state against its score, the score is moved to the edge of that state. An AOI
    without a state goes by its score.
    """
    history, (keep, highlight) = PaintHistory(trials), cutoffs
    state = np.array([states.get(aoi, "") for aoi in history.aois])
    shift = find_shift(history.dwell_ms, history.paint)
    count = _trials_that_count(history, shift.first if shift else 0)
    current = history.latest(count)
    pooled = history.pooled(current, pull)

    moves = _clear_moves(history, count, pull, cutoffs)
    moves.returns |= _has_telling_streak(history, state == "fade")
    # What has stayed so far is faded only once it is ignored altogether.
    moves.fades &= pooled.looked == 0
    if shift:
        before_ms = history.mean_dwell_ms(history.shown & ~current, pull)
        has_waned = history.mean_dwell_ms(current, pull) < WANED_SHARE * before_ms
        moves.falls |= (has_waned | (pooled.score < highlight)) & (history.streak(history.paint > 0) >= count)
        moves.returns |= shift.rose & (pooled.score >= keep)
        moves.rises |= shift.rose & (pooled.score >= highlight)
    _judge_afresh(history, moves, pull, cutoffs)

    is_highlighted = np.where(state == "highlight", ~moves.falls, moves.rises)
    is_faded = np.where(state == "fade", ~moves.returns, moves.fades)
    bottom = np.select([is_highlighted, is_faded], [highlight, -np.inf], keep)
    top = np.select([is_highlighted, is_faded], [np.inf, keep - _JUST_UNDER], highlight - _JUST_UNDER)
    return pooled._replace(score=np.where(state == "", pooled.score, np.clip(pooled.score, bottom, top)))


def _trials_that_count(history: PaintHistory, first: int) -> Ints:
    """For each AOI, how many of its last trials: those from `first` on, and since it lost a highlight."""
    limits = np.array([history.shown[first:].sum(axis=0), history.streak(history.paint <= 0)])
    # A limit that would leave an AOI without trials doesn't hold.
    count: Ints = limits.min(axis=0, where=limits > 0, initial=len(history.shown))
    return count


def _clear_moves(history: PaintHistory, count: Ints, pull: float, cutoffs: Cutoffs) -> _Moves:
    """By the last `count` trials of each AOI, or by the most recent of them."""
    moves = _Moves(*np.zeros((4, len(count)), dtype=bool))
    for trials, errors in ((count, STANDARD_ERRORS), (count.clip(max=RECENT_TRIALS), RECENT_STANDARD_ERRORS)):
        cells, pulls = history.latest(trials), (1, pull, max(pull, SAFE_PULL))
        ranges = {each: _score_range(history.pooled(cells, each), errors) for each in set(pulls)}
        as_seen, unpulled, safe = (ranges[each] for each in pulls)
        moves.rises |= unpulled.lowest >= cutoffs.highlight
        moves.falls |= (as_seen.highest + unpulled.highest) / 2 < cutoffs.highlight
        moves.returns |= as_seen.lowest >= cutoffs.keep
        moves.fades |= np.maximum(as_seen.highest, safe.highest) < cutoffs.keep
    return moves


def _judge_afresh(history: PaintHistory, moves: _Moves, pull: float, cutoffs: Cutoffs) -> None:
    """An AOI whose paint has been lifted goes by the trials since. So a highlight can't earn itself."""
    was_highlighted, was_painted = (history.paint > 0).any(axis=0), history.paint.any(axis=0)
    plain_trials = history.streak(history.paint == 0)
    cells = history.latest(plain_trials)
    since, safe = history.pooled(cells, pull), history.pooled(cells, max(pull, SAFE_PULL))
    moves.rises &= ~was_highlighted
    moves.rises |= was_painted & (since.mean - since.error >= cutoffs.highlight)
    moves.fades |= was_highlighted & (plain_trials >= TRIALS_TO_PAINT) & (safe.score < cutoffs.keep)


def _has_telling_streak(history: PaintHistory, is_faded: Bools) -> Bools:
    """Whether an AOI was looked at too often in a row for this person's chance glances at what is faded."""
    faded, looked = history.paint < 0, history.dwell_ms > 0
    glanced_share = (faded & looked).sum(axis=0) / np.maximum(faded.sum(axis=0), 1)
    chance = np.clip(np.median(glanced_share[is_faded]) if is_faded.any() else 0, 0.1, 0.9)
    needed, looks = round(float(np.log(STREAK_BY_CHANCE) / np.log(chance))), history.streak(looked)
    # Mere glances are no news if they have been there all along: the AOI was faded in spite of them.
    is_new = looks < history.shown.sum(axis=0)
    is_habit = history.streak(history.attended) >= min(needed, LONGEST_STREAK)
    is_telling: Bools = is_habit | (is_new & (looks >= needed))
    return is_telling


class _Range(NamedTuple):
    lowest: Floats
    highest: Floats


def _score_range(pooled: Pooled, standard_errors: float) -> _Range:
    reach = standard_errors * pooled.error + MARGIN
    return _Range(pooled.mean - reach, pooled.mean + reach)
