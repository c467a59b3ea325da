from itertools import groupby
from statistics import fmean, pstdev

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazevote import AoiMetrics, Fixations, Trial, measure, vote

NEVER = np.inf
WORKED = [
    ("photo", 100, 300),
    ("photo", 330, 530),
    ("price", 560, 860),
    ("text", 900, 1100),
    ("price", 1130, 1330),
    ("price", 1360, 1560),
    (None, 1600, 1700),
    ("price", 1730, 2000),
]


def named(looks, shown=("a", "b", "c")):
    aoi, start_ms, end_ms = zip(*looks, strict=True)
    return Trial.on_names(start_ms, end_ms, aoi, shown)


def on_elements(looks, names, shown_ms=None, start_ms=0, end_ms=10_000, pauses=()):
    element, starts, ends = np.array(looks, dtype=float).reshape(-1, 3).T
    shown_ms = np.zeros(len(names)) if shown_ms is None else np.array(shown_ms, dtype=float)
    fixations = Fixations(starts, ends, starts * np.nan, starts * np.nan)
    return Trial(start_ms, end_ms, fixations, element.astype(np.intp), tuple(names), shown_ms, pauses)


def test_the_worked_trial():
    metrics = measure(named(WORKED, ["price", "photo", "text", "map"]))
    assert metrics.by_aoi() == {
        "price": (560, 300, 400, 2, 4, 1000),
        "photo": (100, 400, 0, 0, 2, 430),
        "text": (900, 200, 0, 0, 1, 200),
        "map": (None, 0, 0, 0, 0, 0),
    }
    verdict = vote([metrics])
    assert verdict.votes.tolist() == [6, 4, 0, 0]
    assert (verdict.highlight, verdict.fade) == ({"price"}, {"text", "map"})


def test_an_aoi_that_nobody_looked_at_is_the_latest_and_gets_no_tff_vote():
    metrics = measure(named([("a", 900, 1000), ("b", 1000, 1100), ("a", 1100, 1300)]))
    assert metrics["c"].tff_ms is None
    tffs = np.array([900, 1000, 1300])
    assert metrics.z[:, 0] == pytest.approx((tffs - tffs.mean()) / tffs.std())
    assert vote([metrics]).ballots[:, 0].tolist() == [True, True, False]


def test_a_second_pass_of_three_fixations_is_their_sum():
    looks = [("a", 0, 200), ("b", 230, 400), ("a", 430, 670), ("a", 700, 940), ("a", 970, 1210)]
    assert measure(named(looks))["a"].spg_ms == 720


def test_the_last_fixation_may_be_the_first_on_its_aoi():
    assert measure(named([("a", 0, 200), ("b", 230, 400)]))["b"] == AoiMetrics(230, 170, 0, 0, 1, 170)


def test_a_trial_without_revisits_brings_zeros_to_the_mean():
    plain = measure(named([("a", 0, 200), ("b", 200, 400), ("c", 400, 600)]))
    revisited = measure(named([("a", 0, 200), ("b", 200, 400), ("a", 400, 600)]))
    assert not plain.z[:, 2:4].any()
    assert vote([plain] + [revisited] * 9).z[:, 2:4] == pytest.approx(0.9 * revisited.z[:, 2:4])


def test_equal_durations_from_fractional_timestamps_all_score_zero():
    looks = [(aoi, start, start + 200.1) for aoi, start in zip("abc", (0.1, 333.3, 1e6 + 0.7), strict=True)]
    assert not measure(named(looks)).z[:, 1:].any()


@pytest.mark.parametrize(
    ("gap_ms", "expected"), [(500, (0, 400, 0, 0, 2, 900)), (501, (0, 200, 200, 1, 2, 400))]
)
def test_a_blink_keeps_a_pass_and_a_longer_gap_ends_it(gap_ms, expected):
    assert measure(named([("a", 0, 200), ("a", 200 + gap_ms, 400 + gap_ms)]))["a"] == expected


def test_one_look_at_each_of_many_prices_is_no_revisit():
    looks = [(card, 100 + 300 * card, 300 + 300 * card) for card in range(44)]
    metrics = measure(on_elements(looks, ["price"] * 44, end_ms=20_000))
    assert metrics["price"] == (100, 8800, 0, 0, 44, 8800)


def test_another_element_of_the_same_name_ends_a_pass():
    looks = [(0, 0, 100), (1, 100, 300), (0, 300, 600)]
    assert measure(on_elements(looks, ["price", "price"]))["price"] == (0, 300, 300, 1, 3, 600)


def test_a_fixation_that_began_before_the_trial_is_left_out():
    metrics = measure(on_elements([(0, 900, 1300), (1, 1330, 1500)], "ab", start_ms=1000))
    assert (metrics["a"].sfx, metrics["b"].tff_ms) == (0, 330)


def test_an_aoi_that_was_never_shown_takes_no_part():
    looks = [(0, 0, 100), (1, 100, 400)]
    metrics = measure(on_elements(looks, "abcd", [0, 0, NEVER, 10_001]))
    assert metrics.aois == ("a", "b")
    assert metrics.z == pytest.approx(measure(on_elements(looks, "ab")).z)
    with pytest.raises(KeyError):
        metrics["c"]


def test_tff_counts_from_when_the_aoi_came_into_view():
    assert measure(on_elements([(1, 4300, 4500)], "ab", [0, 4000]))["b"].tff_ms == 300


def test_the_clock_stands_while_the_tab_is_out_of_view():
    trial = on_elements([(0, 5000, 5200)], "ab", pauses=[(1000, 4000), (9000, NEVER)])
    assert (measure(trial)["a"].tff_ms, trial.length_ms) == (2000, 6000)


def test_a_pause_counts_only_within_the_trial():
    trial = on_elements([(0, 2500, 2700)], "ab", start_ms=1000, pauses=[(0, 2000), (NEVER, NEVER)])
    assert (measure(trial)["a"].tff_ms, trial.length_ms) == (500, 8000)


@pytest.mark.parametrize(
    ("elements", "names", "counts"),
    [([0, 0, 0], "ab", True), ([0, 0, -1], "ab", False), ([0, 1, 0], "aa", False), ([], "", False)],
)
def test_a_trial_counts_with_two_aois_and_three_fixations_on_them(elements, names, counts):
    looks = [(element, 200 * nth, 200 * nth + 150) for nth, element in enumerate(elements)]
    assert measure(on_elements(looks, names)).counts is counts


@pytest.mark.parametrize("nothing", [None, "", float("nan")])
def test_an_empty_name_is_a_fixation_on_no_element(nothing):
    metrics = measure(named([("a", 0, 100), (nothing, 100, 200), ("a", 200, 300)]))
    assert (metrics.aois, metrics["a"].rfx) == (("a", "b", "c"), 1)


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="for each fixation"):
        Trial.on_names([0, 100], [50, 150], ["a"])


def plain_loop_metrics(looks, names, shown_ms, start_ms, end_ms):
    passes = []
    for element, group in groupby((look for look in looks if look[1] >= start_ms), lambda look: look[0]):
        passes.append((element, []))
        for _, start, end in group:
            if passes[-1][1] and start - passes[-1][1][-1][1] > 500:
                passes.append((element, []))
            passes[-1][1].append((start, end))
    rows = {}
    for name in dict.fromkeys(names):
        elements = [element for element, its_name in enumerate(names) if its_name == name]
        starts, fpg, spg, rfx, sfx, odt = [], 0, 0, 0, 0, 0
        for element in elements:
            for nth, spans in enumerate(spans for on, spans in passes if on == element):
                fixated = sum(end - start for start, end in spans)
                starts.append(spans[0][0])
                fpg, spg, rfx = fpg + fixated * (nth == 0), spg + fixated * (nth == 1), rfx + (nth > 0)
                sfx, odt = sfx + len(spans), odt + spans[-1][1] - spans[0][0]
        shown = max(start_ms, min(shown_ms[element] for element in elements))
        if starts or shown <= end_ms:
            rows[name] = (max(min(starts) - shown, 0) if starts else None, fpg, spg, rfx, sfx, odt)
    return rows


@given(
    steps=st.lists(st.tuples(st.integers(-1, 4), st.sampled_from([0, 30, 500, 501]), st.integers(60, 900))),
    names=st.text("abcd", min_size=5, max_size=5),
    shown_ms=st.lists(st.sampled_from([-NEVER, 0, 700, NEVER]), min_size=5, max_size=5),
    start_ms=st.integers(0, 600),
)
def test_any_trial_agrees_with_plain_loops(steps, names, shown_ms, start_ms):
    looks, now = [], 0
    for element, gap_ms, duration_ms in steps:
        looks.append((element, now + gap_ms, now := now + gap_ms + duration_ms))
    end_ms = now + 600
    metrics = measure(on_elements(looks, names, shown_ms, start_ms, end_ms))
    expected = plain_loop_metrics(looks, names, shown_ms, start_ms, end_ms)
    assert metrics.by_aoi() == expected
    for z, column in zip(metrics.z.T, zip(*expected.values(), strict=True), strict=bool(expected)):
        values = [end_ms - start_ms if value is None else value for value in column]
        assert z == pytest.approx([(value - fmean(values)) / (pstdev(values) or 1) for value in values])
