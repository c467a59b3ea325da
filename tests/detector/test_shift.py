import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gazevote.shift import find_shift

OLD, NEW = [3000.0, 2000, 0, 200], [300.0, 2000, 2500, 200]
PLAIN = np.zeros((10, 4))

dwells = st.lists(st.sampled_from([0.0, 150, 900, 4000]), min_size=4, max_size=4)


@given(st.integers(3, 7))
def test_a_shift_is_found_at_its_trial_with_what_gained(first):
    shift = find_shift(np.array([OLD] * first + [NEW] * (10 - first)), PLAIN)
    assert (shift.first, shift.rose.tolist()) == (first, [False, False, True, False])


@given(dwells, st.lists(st.floats(0.2, 5), min_size=10, max_size=10))
def test_taking_more_or_less_time_over_everything_is_no_shift(dwell_ms, pace):
    assert find_shift(np.outer(pace, dwell_ms), PLAIN) is None


@given(dwells, st.floats(1, 10), st.integers(3, 7))
def test_gaze_that_follows_new_paint_is_no_shift(dwell_ms, pull, first):
    paint = np.outer(np.arange(10) >= first, [1.0, 1, -1, -1])
    assert find_shift(dwell_ms * pull**paint, paint) is None


def test_two_odd_listings_are_too_few():
    assert find_shift(np.array([OLD] * 3 + [NEW] * 2), PLAIN[:5]) is None


def test_trials_without_their_dwell_tell_nothing():
    assert find_shift(np.array([[np.nan] * 4] * 5 + [NEW] * 5), PLAIN) is None
