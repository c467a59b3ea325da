"""Which parts of a listing matter to a person's decision, from their eye movements. Arrays in, no I/O."""

from gazevote.aois import Aois
from gazevote.fixations import Fixations
from gazevote.metrics import METRICS, AoiMetrics, Evidence, Metrics, measure
from gazevote.trial import Trial
from gazevote.votes import (
    SCORE_HIGHLIGHT,
    SCORE_KEEP,
    STAGES,
    VOTE2METRICS,
    VOTE3STAGES,
    Rule,
    ScoreRule,
    Verdict,
    VoteRule,
    vote,
)

__all__ = [
    "METRICS",
    "SCORE_HIGHLIGHT",
    "SCORE_KEEP",
    "STAGES",
    "VOTE2METRICS",
    "VOTE3STAGES",
    "AoiMetrics",
    "Aois",
    "Evidence",
    "Fixations",
    "Metrics",
    "Rule",
    "ScoreRule",
    "Trial",
    "Verdict",
    "VoteRule",
    "measure",
    "vote",
]
