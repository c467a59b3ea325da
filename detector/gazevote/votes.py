"""From several trials to a verdict, by the votes of Feit et al. (ETRA 2020) or by the graded score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from gazevote.arrays import Bools, Floats, Ints
from gazevote.metrics import METRICS, Evidence
from gazevote.nesting import held_looks
from gazevote.score import TUNING, Pooled, Tuning, pool, trial_weight_ms

STAGES = ("orientation", "evaluation", "verification")
"""Each stage has two metrics, in the order of `METRICS`."""

_DIRECTION = np.array([-1.0, 1, 1, 1, 1, 1])
_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class VoteRule:
    """At least `votes` votes, from at least `stages` stages."""

    votes: int
    stages: int = 1

    def __post_init__(self) -> None:
        if not (1 <= self.votes <= len(METRICS) and 1 <= self.stages <= len(STAGES)):
            raise ValueError("A rule takes 1 to 6 votes from 1 to 3 stages.")


@dataclass(frozen=True)
class ScoreRule:
    """A graded score of at least `cutoff`."""

    cutoff: float


Rule = VoteRule | ScoreRule

VOTE2METRICS = VoteRule(votes=2)
VOTE3STAGES = VoteRule(votes=3, stages=3)
SCORE_KEEP = ScoreRule(0.2)
SCORE_HIGHLIGHT = ScoreRule(0.5)


class Plan(NamedTuple):
    """The AOIs to paint."""

    highlight: frozenset[str] = frozenset()
    fade: frozenset[str] = frozenset()

    @property
    def aois(self) -> frozenset[str]:
        return self.highlight | self.fade

    def joined(self, other: "Plan") -> "Plan":
        return Plan(self.highlight | other.highlight, self.fade | other.fade)


@dataclass(frozen=True, eq=False)
class Verdict:
    """What the counting trials say of each AOI that they showed. Any other AOI is unknown."""

    aois: tuple[str, ...]
    z: Floats
    """Shape (AOIs, 6): the mean z-scores, in the order of `METRICS`. 0 where no trial voted."""
    score: Floats
    """Shape (AOIs,): the pooled graded score."""
    trials: Ints
    """Shape (AOIs,): how many trials `keep_rule` rests on."""
    keep_rule: Rule = VOTE2METRICS
    highlight_rule: Rule = VOTE3STAGES
    overruled: Plan | None = None
    """What holds in place of the rules' result, as where a person has pinned AOIs."""
    pooled: Pooled | None = None
    """What `score` rests on. Like `voted`, it is None in a verdict that was read from a file."""
    voted: Ints | None = None
    """Shape (AOIs,): how many trials `z` rests on."""
    holds_looks: frozenset[str] = frozenset()
    """Outer AOIs, such as a card, that stay unfaded for the looks at the AOIs inside them."""

    @property
    def leaning(self) -> Floats:
        """`z` with TFF's sign turned, so that higher always speaks for relevance."""
        leaning: Floats = self.z * _DIRECTION
        return leaning

    @property
    def ballots(self) -> Bools:
        """Shape (AOIs, 6): whether each metric votes."""
        return self.leaning > _ROUNDING_ERROR

    @property
    def votes(self) -> Ints:
        votes: Ints = self.ballots.sum(axis=1)
        return votes

    def passes(self, rule: Rule) -> Bools:
        if isinstance(rule, ScoreRule):
            return np.greater_equal(self.score, rule.cutoff - _ROUNDING_ERROR)
        stages = self.ballots.reshape(-1, len(STAGES), 2).any(axis=2).sum(axis=1)
        passed: Bools = (self.votes >= rule.votes) & (stages >= rule.stages)
        return passed

    @property
    def plan(self) -> Plan:
        if self.overruled is not None:
            return self.overruled
        highlight = frozenset(compress(self.aois, self.passes(self.highlight_rule)))
        unkept = frozenset(compress(self.aois, ~self.passes(self.keep_rule)))
        return Plan(highlight, unkept - highlight - self.holds_looks)

    @property
    def highlight(self) -> set[str]:
        return set(self.plan.highlight)

    @property
    def fade(self) -> set[str]:
        return set(self.plan.fade)


def vote(
    trials: Iterable[Evidence],
    keep: Rule = VOTE2METRICS,
    highlight: Rule = VOTE3STAGES,
    *,
    tuning: Tuning = TUNING,
) -> Verdict:
    """Pools one person's trials. What fails `keep` is faded, and what passes `highlight` is highlighted."""
    used = [trial for trial in trials if trial.aois and (trial.counts or trial.is_scored)]
    names, aoi = number_aois(used)
    votes = np.repeat([trial.counts for trial in used], [len(trial.aois) for trial in used]).astype(bool)
    voted = np.bincount(aoi[votes], minlength=len(names))
    z = np.zeros((len(names), len(METRICS)))
    np.add.at(z, aoi[votes], np.concatenate([z[:0], *(trial.z for trial in used if trial.counts)]))
    z /= np.maximum(voted, 1)[:, None]
    pooled = _pool_scores(used, aoi, tuning)
    if not isinstance(keep, ScoreRule):
        # To the votes, an AOI that was in no counting trial is unknown.
        known = voted > 0
        pooled = Pooled._make(each[known] for each in pooled)
        names, z, voted = tuple(compress(names, known)), z[known], voted[known]
    shown_in = pooled.trials if isinstance(keep, ScoreRule) else voted
    outer = held_looks((trial.aois, trial.outer_shares) for trial in used)
    return Verdict(names, z, pooled.score, shown_in, keep, highlight, None, pooled, voted, outer)


def number_aois(trials: Sequence[Evidence]) -> tuple[tuple[str, ...], Ints]:
    """The AOIs in the order in which they come, and an index into them for each AOI of each trial."""
    index: dict[str, int] = {}
    aoi = [index.setdefault(name, len(index)) for trial in trials for name in trial.aois]
    return tuple(index), np.array(aoi, dtype=np.intp)


def _pool_scores(trials: Sequence[Evidence], aoi: Ints, tuning: Tuning) -> Pooled:
    rows = [np.empty((3, 0))]
    for trial in trials:
        if trial.dwell_ms is None or trial.attended is None:
            rows.append(np.array(np.broadcast_arrays(trial.score, np.nan, False)))
        else:
            rows.append(np.array([trial.score, trial.dwell_ms, trial.attended]))
    score, dwell_ms, attended = np.concatenate(rows, axis=1)
    weight_ms = [trial_weight_ms(trial.dwell_ms) for trial in trials]
    row_weight_ms = np.repeat(weight_ms, [len(trial.aois) for trial in trials])
    return pool(aoi, score, dwell_ms, attended > 0, row_weight_ms, tuning)
