"""The part of the evidence policy that live use adds: which trials a profile keeps, and how they are pooled.

The votes rest on unadapted trials alone. The graded score goes on learning from adapted ones.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from gazevote.metrics import Evidence
from gazevote.policy import TRIALS_TO_PAINT, Policy, is_evidence, judged
from gazevote.record import Exclusion, TrialRecord
from gazevote.under_paint import Cutoffs, State, measure_pull, pool_under_paint
from gazevote.votes import Plan, Rule, ScoreRule, Verdict, vote


class Standing(NamedTuple):
    """What the graded rule carries from one trial to the next, beside the trials."""

    states: Mapping[str, State] = {}
    """The verdict so far, for the AOIs that may be painted."""
    pull: float = 1.0
    """How much paint draws this person's gaze."""


def graded_exclusion(record: TrialRecord, policy: Policy) -> Exclusion | None:
    """Why a trial doesn't count for the graded rule, to which paint is no reason."""
    if record.exclusion != Exclusion.ADAPTED:
        return record.exclusion
    return judged(replace(record, painted=Plan()), policy).exclusion


def evidence_of(record: TrialRecord, policy: Policy) -> Evidence | None:
    """What a profile is to keep of a trial, if anything."""
    metrics = record.metrics
    if is_evidence(record):
        return metrics if metrics.counts or metrics.is_scored else None
    if graded_exclusion(record, policy):
        return None
    # What is pinned is painted on every listing alike, so its pull is no news.
    highlight, fade = (aois - record.pinned for aois in record.painted)
    paint = np.array([(aoi in highlight) - (aoi in fade) for aoi in metrics.aois], dtype=np.intp)
    return replace(metrics, counts=False, paint=paint)


def counted(trials: Sequence[Evidence], keep: Rule, policy: Policy) -> list[int]:
    """The positions of the latest trials, given oldest first, that count as a listing seen by this rule."""
    takes_paint = isinstance(keep, ScoreRule)
    counts = [trial.counts or (takes_paint and trial.paint is not None) for trial in trials]
    return list(compress(range(len(trials)), counts))[-policy.evidence_trials :]


def pooled_by(trials: Sequence[Evidence], keep: Rule, policy: Policy) -> list[int]:
    """`counted`, with the latest trials of one or two looks, which add a little to the score."""
    full, limit = counted(trials, keep, policy), policy.evidence_trials
    since = full[0] if len(full) == limit else 0
    brief = [at for at in range(since, len(trials)) if not trials[at].counts and trials[at].paint is None]
    return sorted([*full, *brief[-limit:]])


def live_verdict(
    trials: Sequence[Evidence], keep: Rule, highlight: Rule, policy: Policy, standing: Standing
) -> Verdict:
    """Pools the latest of a person's trials on a site, which are given oldest first."""
    latest = [trials[at] for at in pooled_by(trials, keep, policy)] if counted(trials, keep, policy) else []
    verdict = vote(latest, keep, highlight)
    if not isinstance(keep, ScoreRule) or all(trial.paint is None for trial in latest):
        return verdict
    cutoffs = Cutoffs(keep.cutoff, highlight.cutoff if isinstance(highlight, ScoreRule) else np.inf)
    pooled = pool_under_paint(latest, standing.states, standing.pull, cutoffs)
    # The unadapted trials that the votes rest on may be much older.
    votes = vote([trial for trial in trials if trial.counts][-policy.evidence_trials :])
    row = [votes.aois.index(aoi) if aoi in votes.aois else -1 for aoi in verdict.aois]
    z, voted = np.pad(votes.z, ((0, 1), (0, 0)))[row], np.append(votes.trials, 0)[row]
    return replace(verdict, score=pooled.score, pooled=pooled, z=z, voted=voted)


def paintable(trials: Sequence[Evidence], keep: Rule, policy: Policy) -> frozenset[str]:
    """The AOIs that have been in enough trials to be painted. None has while the learning is under way."""
    shown = [trials[at].aois for at in counted(trials, keep, policy)]
    if len(shown) < policy.learning_trials:
        return frozenset()
    aois, times = np.unique([aoi for each in shown for aoi in each], return_counts=True)
    return frozenset(aois[times >= min(TRIALS_TO_PAINT, policy.learning_trials)].tolist())


def next_standing(
    trials: Sequence[Evidence], keep: Rule, highlight: Rule, policy: Policy, standing: Standing
) -> Standing:
    """After the last of `trials`. The votes need none."""
    if not isinstance(keep, ScoreRule):
        return Standing(pull=standing.pull)
    pull = measure_pull([trials[at] for at in counted(trials, keep, policy)]) or standing.pull
    plan = live_verdict(trials, keep, highlight, policy, standing._replace(pull=pull)).plan
    states: dict[str, State] = {
        aoi: "highlight" if aoi in plan.highlight else "fade" if aoi in plan.fade else "keep"
        for aoi in sorted(paintable(trials, keep, policy))
    }
    return Standing(states, pull)
