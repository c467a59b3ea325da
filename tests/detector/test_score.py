from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gazevote import SCORE_HIGHLIGHT, SCORE_KEEP, Aois, Evidence, TextLines, Trial, measure, vote
from gazevote.effort import looks_needed
from gazevote.score import TUNING, rescored


def trial(*looks, shown="abcde", sizes=None):
    """From (AOI, duration in ms), back to back. `sizes` gives the looks that each shown AOI takes."""
    aoi, duration_ms = zip(*looks, strict=True)
    end_ms = np.cumsum(duration_ms)
    return replace(
        Trial.on_names(end_ms - duration_ms, end_ms, aoi, shown), looks_needed=sizes and np.array(sizes)
    )


def graded(*trials):
    return vote(map(measure, trials), SCORE_KEEP, SCORE_HIGHLIGHT)


def scores_of(*dwell_ms):
    typical = np.sqrt(np.square(dwell_ms).mean()) or 1
    return TUNING.even_score * (np.array(dwell_ms) / typical) ** TUNING.contrast


def test_the_last_two_seconds_on_aois_count_twice():
    metrics = measure(trial(("a", 1500), ("b", 900), ("c", 300), ("b", 300)))
    assert metrics.score == pytest.approx(scores_of(1500 + 500, 2400, 600, 0, 0))
    assert metrics.dwell_ms.tolist() == [1500, 1200, 300, 0, 0]


def test_a_look_at_the_decision_button_does_not_use_up_the_last_look():
    looks = [("a", 1500), ("b", 900), ("c", 300)]
    assert measure(trial(*looks, (None, 5000))).score == pytest.approx(measure(trial(*looks)).score)


@pytest.mark.parametrize("sizes", [None, [1, 1, 15, 60, 400]])
@pytest.mark.parametrize("listings", [1, 10])
def test_where_everything_gets_attention_everything_stays(sizes, listings):
    even = trial(*[(aoi, 400) for aoi in "abcde" * 5], sizes=sizes)
    assert graded(*[even] * listings).fade == set()


def test_the_end_of_a_page_that_is_read_once_gains_nothing_from_coming_last():
    assert graded(*[trial(*[(aoi, 1000) for aoi in "abcde"])] * 10).highlight == set()


def test_even_attention_highlights_nothing():
    assert graded(*[trial(*[(aoi, 400) for aoi in "abcde" * 5])] * 10).highlight == set()


@pytest.mark.parametrize("sizes", [None, [1, 60, 15, 2, 15]])
def test_a_glance_on_nearly_every_listing_keeps_a_small_price(sizes):
    with_price, without = trial(("a", 90), ("b", 20_000), sizes=sizes), trial(("b", 20_000), sizes=sizes)
    verdict = graded(*[with_price] * 8, *[without] * 2)
    assert (verdict.highlight, verdict.fade) == ({"b"}, set("cde"))
    assert "a" in graded(*[with_price] * 3, *[without] * 7).fade


def test_a_glance_is_a_habit_only_for_being_small():
    looks = [("a", 200), *[("b", 900), ("c", 900)] * 5]
    assert "a" not in graded(*[trial(*looks, sizes=[1, 30, 30, 1, 1])] * 5).fade
    assert "a" in graded(*[trial(*looks, sizes=[30, 30, 30, 1, 1])] * 5).fade


def test_the_same_time_counts_for_more_on_what_is_quicker_to_take_in():
    short, long, *_ = measure(trial(("a", 900), ("b", 900), sizes=[2, 60, 1, 1, 1])).score
    assert short > long


def test_fading_grows_with_the_evidence():
    brief = trial(("a", 200), ("b", 150), ("a", 200))
    faded = [len(graded(*[brief] * listings).fade) for listings in (1, 2, 10)]
    assert faded == [0, 3, 3]
    errors = [graded(*[brief, trial(("a", 900))] * pairs).pooled.error[1] for pairs in (1, 5)]
    assert errors[0] > errors[1] > 0


def test_what_stood_out_in_a_few_trials_is_kept_and_in_most_is_highlighted():
    turned_down, considered = trial(("a", 3000)), trial(("a", 2000), ("b", 3000))
    verdict = graded(*[turned_down] * 7, *[considered] * 3)
    assert (verdict.highlight, verdict.fade) == ({"a"}, {"c", "d", "e"})


def test_one_odd_listing_among_many_aois_highlights_nothing():
    shown = "abcdefghijklmnop"
    assert graded(*[trial(("a", 3000), shown=shown)] * 9, trial(("b", 9000), shown=shown)).highlight == {"a"}


def test_a_decision_in_one_look_counts_for_the_score_and_not_for_the_votes():
    quick = [measure(trial(("a", 600)))] * 8
    verdict = vote(quick, SCORE_KEEP, SCORE_HIGHLIGHT)
    assert (verdict.highlight, verdict.fade, verdict.voted.tolist()) == ({"a"}, set("bcde"), [0] * 5)
    assert vote(quick).aois == ()


def test_scores_stored_without_their_dwell_keep_their_verdict():
    stored = Evidence(("a", "b", "c"), np.zeros((3, 6)), np.array([0.5, 0.2, 0.19]), counts=True)
    assert vote([stored] * 2).score == pytest.approx(stored.score)


def test_shared_dwell_replaces_whole_fixations_and_a_sliver_of_it_is_no_look():
    shared = replace(trial(("a", 900), ("b", 300)), shared_ms=np.array([700.0, 10, 400, 90, 0]))
    assert measure(shared).dwell_ms.tolist() == [700, 0, 400, 0, 0]
    assert measure(shared).values[:, -1].tolist() == [900, 300, 0, 0, 0]


def test_looks_needed_go_by_letters_or_by_area():
    aois = Aois(["price", "photo", "text"], [(0, 0, 60, 20), (0, 30, 360, 240), (0, 300, 400, 100)])
    lines = TextLines.in_boxes(aois, [np.nan, np.nan, 10], [np.nan, np.nan, 25])
    assert looks_needed(aois.boxes, 40, lines).tolist() == [1, 6, 20]


looks = st.lists(st.tuples(st.sampled_from([*"abcde", None]), st.integers(60, 700)), min_size=1)


@given(looks)
def test_any_trial_agrees_with_counting_milliseconds(looks):
    assume(len({aoi for aoi, _ in looks if aoi}) < 5)
    each_ms = [aoi for aoi, duration_ms in looks if aoi for _ in range(duration_ms)]
    expected = scores_of(*((each_ms + each_ms[-1000:]).count(aoi) for aoi in "abcde"))
    assert measure(trial(*looks), last_look_ms=1000).score == pytest.approx(expected, abs=1e-9)
    assert measure(trial(*looks, shown="edcba"), last_look_ms=1000).score == pytest.approx(expected[::-1])


@given(looks, st.lists(st.sampled_from([0.5, 1, 2]), min_size=5, max_size=5))
def test_rescoring_equals_scoring_the_changed_dwell(looks, gain):
    changed = [(aoi, ms * gain["abcde".index(aoi)] if aoi else ms) for aoi, ms in looks]
    before, after = (measure(trial(*each), last_look_ms=0).score for each in (looks, changed))
    assert rescored(before[None], np.array([gain]))[0] == pytest.approx(after)


@given(st.lists(looks, min_size=1, max_size=6))
def test_the_order_of_the_trials_does_not_matter(listings):
    trials = [trial(*each) for each in listings]
    assert graded(*trials).score == pytest.approx(graded(*trials[::-1]).score)
