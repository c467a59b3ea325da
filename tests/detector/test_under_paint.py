"""Whatever was looked at and painted before, the verdict comes round to the person."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gazevote import SCORE_HIGHLIGHT, SCORE_KEEP, Evidence, Trial, measure
from gazevote.learning import Standing, live_verdict, next_standing
from gazevote.policy import DEFAULT_POLICY

RULES = SCORE_KEEP, SCORE_HIGHLIGHT, DEFAULT_POLICY
PAINT = {"highlight": 1, "fade": -1}

dwell_ms = st.sampled_from([0, 0, 150, 600, 2000, 4000])
listing = st.dictionaries(st.sampled_from("abcde"), dwell_ms, min_size=2).filter(lambda ms: any(ms.values()))
pasts = st.lists(listing, max_size=16)


def browse(listings, old_trials=0):
    """The verdict before each listing, and after the last. `old_trials` are of the first release."""
    trials, standing, verdicts = [], Standing(), [{}]
    for dwell in listings:
        looked = [aoi for aoi in dwell if dwell[aoi]] * 3
        durations_ms = np.array([dwell[aoi] / 3 for aoi in looked])
        end_ms = np.cumsum(durations_ms + 30)
        trial = measure(Trial.on_names(end_ms - durations_ms, end_ms, looked, list(dwell)), last_look_ms=0)
        paint = np.array([PAINT.get(standing.states.get(aoi), 0) for aoi in trial.aois])
        if len(trials) < old_trials:
            trial = Evidence(trial.aois, trial.z, trial.score, counts=True)
        elif paint.any():
            trial = replace(trial, counts=False, paint=paint)
        trials.append(trial)
        standing = next_standing(trials, *RULES, standing)
        assert np.isfinite(live_verdict(trials, *RULES, standing).score).all()
        verdicts.append(standing.states)
    return verdicts


@given(pasts, st.integers(0, 6))
def test_ten_listings_of_clear_interests_overrule_any_past(past, old_trials):
    states = browse([*past, *[{"a": 3000, "b": 3000, "c": 0, "d": 0, "e": 0}] * 10], old_trials)[-1]
    assert states == dict.fromkeys("ab", "highlight") | dict.fromkeys("cde", "fade")


@given(pasts)
def test_ten_listings_of_even_attention_leave_nothing_faded(past):
    assert "fade" not in browse([*past, *[dict.fromkeys("abcde", 900)] * 10])[-1].values()


@given(listing, st.sampled_from([1, 2]))
def test_the_same_gaze_keeps_the_same_verdict_at_any_pace(dwell, slowdown):
    first, *later = browse([dwell] * 5 + [{aoi: slowdown * ms for aoi, ms in dwell.items()}] * 15)[5:]
    assert all(verdict == first for verdict in later)


@given(st.sampled_from([0, 3000]), st.integers(0, 30), st.integers(5, 12))
def test_a_mild_interest_does_not_make_the_paint_flicker(before_ms, tenths, listings):
    others = {"a": 3000, "b": 3000, "d": 0, "e": 0}
    verdicts = browse([others | {"c": before_ms}] * listings + [others | {"c": 100 * tenths}] * 22)
    assert all(verdict == verdicts[-1] for verdict in verdicts[-12:])


@given(pasts)
def test_names_do_not_matter(past):
    states = browse([{aoi.upper(): ms for aoi, ms in reversed(dwell.items())} for dwell in past])[-1]
    assert {aoi.lower(): state for aoi, state in states.items()} == browse(past)[-1]
