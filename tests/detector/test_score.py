import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazevote import SCORE_HIGHLIGHT, SCORE_KEEP, Trial, measure, vote


def trial(*looks, shown="abcde"):
    """From (AOI, duration in ms), back to back."""
    aoi, duration_ms = zip(*looks, strict=True)
    end_ms = np.cumsum(duration_ms)
    return Trial.on_names(end_ms - duration_ms, end_ms, aoi, shown)


def above_mean(*dwell_ms):
    return np.maximum((np.array(dwell_ms) - np.mean(dwell_ms)) / (np.std(dwell_ms) or 1), 0)


def test_the_last_second_on_aois_counts_twice():
    metrics = measure(trial(("a", 1500), ("b", 900), ("c", 300), ("b", 300)))
    assert metrics.score == pytest.approx(above_mean(1500, 1200 + 700, 300 + 300, 0, 0))


def test_a_look_at_the_decision_button_does_not_use_up_the_last_second():
    looks = [("a", 1500), ("b", 900), ("c", 300)]
    assert measure(trial(*looks, (None, 5000))).score == pytest.approx(measure(trial(*looks)).score)


def test_without_the_last_look_the_score_is_the_positive_part_of_z_odt():
    metrics = measure(trial(("a", 1500), ("b", 900), ("c", 300)), last_look_ms=0)
    assert metrics.score == pytest.approx(np.maximum(metrics.z[:, 5], 0))


def test_what_stood_out_in_a_few_trials_is_kept_and_in_most_is_highlighted():
    turned_down = measure(trial(("b", 200), ("c", 200), ("a", 2000)))
    considered = measure(trial(("c", 200), ("b", 3000), ("a", 2000)))
    verdict = vote([turned_down] * 7 + [considered] * 3, SCORE_KEEP, SCORE_HIGHLIGHT)
    assert (verdict.highlight, verdict.fade) == ({"a"}, {"c", "d", "e"})


@given(st.lists(st.tuples(st.sampled_from([*"abcde", None]), st.integers(60, 700)), min_size=1))
def test_any_trial_agrees_with_counting_milliseconds(looks):
    each_ms = [aoi for aoi, duration_ms in looks if aoi for _ in range(duration_ms)]
    expected = above_mean(*((each_ms + each_ms[-1000:]).count(aoi) for aoi in "abcde"))
    assert measure(trial(*looks)).score == pytest.approx(expected, abs=1e-9)
    assert measure(trial(*looks, shown="edcba")).score == pytest.approx(expected[::-1], abs=1e-9)
