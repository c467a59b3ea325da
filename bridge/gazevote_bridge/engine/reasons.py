"""In plain words: why an area has its verdict, how sure that is, and why a page shows no paint."""

from collections.abc import Collection
from typing import Literal

from gazevote import ScoreRule, Verdict
from gazevote.policy import TRIALS_TO_PAINT
from gazevote.score import HABIT_SCORE
from gazevote.votes import Plan
from gazevote.wording import count
from gazevote_bridge.protocol.messages import Mode

Certainty = Literal["sure", "fairly sure", "not sure yet"]


def reason(verdict: Verdict, row: int, page_word: str) -> str:
    """Such as "Looked at on 9 of 10 listings, about 2 s each." `page_word` is what a trial is called."""
    pooled = verdict.pooled
    if pooled is None or not pooled.measured[row]:
        return f"Learned from {count(verdict.trials[row], f'earlier {page_word}')}."
    looked, shown = pooled.looked[row], count(pooled.measured[row], page_word)
    if pooled.trials[row] < verdict.trials[row]:
        shown = f"the last {shown.removeprefix('1 ')}"
    seconds = pooled.dwell_ms[row] / 1000
    about = f"{seconds:.0f}" if seconds >= 1.95 else f"{max(seconds, 0.1):.1f}"
    how_often = shown if shown == f"the last {page_word}" else f"{looked} of {shown}"
    text = f"Looked at on {how_often}, about {about} s{' each' if looked > 1 else ''}."
    if not looked:
        text = f"Not looked at on {shown}."
    return f"{text} {_why_held(verdict, row)}".rstrip()


def certainty(verdict: Verdict, row: int) -> Certainty | None:
    """By how many standard errors the score lies from the nearest cut-off. The votes have no such measure."""
    pooled, keep, highlight = verdict.pooled, verdict.keep_rule, verdict.highlight_rule
    if pooled is None or not isinstance(keep, ScoreRule) or not isinstance(highlight, ScoreRule):
        return None
    if pooled.trials[row] < TRIALS_TO_PAINT:
        return "not sure yet"
    if _rests_on_habit(verdict, row, keep):
        return "sure" if pooled.attended_share[row] == 1 and pooled.trials[row] >= 5 else "fairly sure"
    distance = min(abs(verdict.score[row] - rule.cutoff) for rule in (keep, highlight))
    if distance > 2 * pooled.error[row] and pooled.trials[row] >= 5:
        return "sure"
    return "fairly sure" if distance > pooled.error[row] else "not sure yet"


def shift_notice(verdict: Verdict, page_word: str) -> str:
    """Where a shift of interest has put the earlier trials aside."""
    left = verdict.pooled.trials.max(initial=0) if verdict.pooled else 0
    if not isinstance(verdict.keep_rule, ScoreRule) or not 0 < left < verdict.trials.max():
        return ""
    return f"Your attention has moved, so the verdict rests on the last {count(left, page_word)}."


def why_unpainted(mode: Mode, trials_to_go: int, newest: Plan, known: Collection[str], page_word: str) -> str:
    """For a page with areas and no paint. `newest` and `known` hold only areas that are on it."""
    if mode == "off":
        return "Nothing is painted, because the mode is Off. Choose Highlight, Fade or Both."
    if trials_to_go > 0:
        return f"Nothing is painted until you have looked at {count(trials_to_go, f'more {page_word}')}."
    if (newest.highlight and mode != "fade") or (newest.fade and mode != "highlight"):
        return f"The verdict is new. It shows as a later {page_word} opens, at most once a minute."
    if newest.fade:
        return "No area stands out enough to be highlighted. Choose Fade to dim those that you pass over."
    if newest.highlight:
        return "No area is passed over clearly enough to be faded. Choose Highlight to mark what stands out."
    if not known:
        return f"These areas are new. Each can be painted once it has been on {TRIALS_TO_PAINT} {page_word}s."
    return (
        "Nothing is painted, because no area has clearly more or less of your attention than the others. "
        "That changes as you favour some, or pin them in the side panel."
    )


def _why_held(verdict: Verdict, row: int) -> str:
    """For an area whose state is not the one that its looks alone would give it."""
    keep, highlight = verdict.keep_rule, verdict.highlight_rule
    if verdict.pooled is None or not isinstance(keep, ScoreRule):
        return ""
    if _rests_on_habit(verdict, row, keep):
        return "It stays because you check it nearly every time."
    score, mean = verdict.score[row], verdict.pooled.mean[row]
    if isinstance(highlight, ScoreRule) and score < highlight.cutoff <= mean:
        return "It will be highlighted once it clearly stands out without the paint's help."
    if isinstance(highlight, ScoreRule) and mean < highlight.cutoff <= score:
        return "It stays highlighted until you clearly pass it over."
    if score < keep.cutoff <= mean:
        return "It stays faded until it clearly draws your looks."
    return "It stays until you ignore it altogether." if mean < keep.cutoff <= score else ""


def _rests_on_habit(verdict: Verdict, row: int, keep: ScoreRule) -> bool:
    return bool(
        verdict.pooled and verdict.score[row] == HABIT_SCORE and verdict.pooled.mean[row] < keep.cutoff
    )
