from math import hypot

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazevote import Aois, Fixations

CARD = Aois.named({"card": (0, 0, 400, 300), "price": (20, 20, 100, 40), "map": (430, 0, 100, 300)})


def at(*points):
    """Fixations from 1,000 to 1,200 ms."""
    x, y = np.array(points, dtype=float).reshape(-1, 2).T
    return Fixations(np.full(len(x), 1000.0), np.full(len(x), 1200.0), x, y)


def test_the_smallest_box_that_holds_a_fixation_wins():
    assert CARD.hit(at((50, 30), (200, 200), (410, 100))).tolist() == [1, 0, -1]


def test_a_fixation_just_outside_goes_to_the_nearest_box():
    assert CARD.hit(at((410, 100), (420, 100), (550, 100), (551, 100)), 20).tolist() == [0, 2, 2, -1]


def test_snapping_never_takes_a_fixation_from_the_box_that_holds_it():
    assert CARD.hit(at((125, 30)), 20).tolist() == [0]


def test_snapping_is_round_at_a_corner():
    assert CARD.hit(at((-12, -16), (-15, -16)), 20).tolist() == [0, -1]


def test_a_fixation_without_a_position_hits_nothing():
    assert CARD.hit(at((np.nan, np.nan)), 20).tolist() == [-1]


@pytest.mark.parametrize(("shown_ms", "element"), [(1100, 1), (1101, 0), (np.inf, 0)])
def test_an_element_takes_fixations_once_it_is_shown(shown_ms, element):
    assert Aois(CARD.names, CARD.boxes, [0, shown_ms, 0]).hit(at((50, 30))).tolist() == [element]


def test_no_aois_and_no_fixations():
    assert Aois.named({}).hit(at((1, 1))).tolist() == [-1]
    assert CARD.hit(at()).tolist() == []


def test_thousands_of_boxes_and_fixations():
    aois = Aois(["cell"] * 1000, [(10 * nth, 0, 9, 9) for nth in range(1000)])
    assert aois.hit(at(*[(10 * nth + 5, 5) for nth in range(1000)])).tolist() == list(range(1000))


@pytest.mark.parametrize(
    ("boxes", "shown_ms", "message"),
    [
        ([(0, 0, 1)], None, "four finite numbers"),
        ([(0, 0, np.nan, 1)], None, "four finite numbers"),
        ([(0, 0, -1, 1)], None, "negative"),
        ([(0, 0, 1, 1)], [np.nan], "shown_ms"),
        ([(0, 0, 1, 1)], [0, 0], "shown_ms"),
    ],
)
def test_bad_geometry_is_refused(boxes, shown_ms, message):
    with pytest.raises(ValueError, match=message):
        Aois(["a"], boxes, shown_ms)


pixel = st.integers(0, 40)


@given(st.lists(st.tuples(pixel, pixel, pixel, pixel), min_size=1), st.lists(st.tuples(pixel, pixel)))
def test_any_boxes_agree_with_a_plain_loop(boxes, points):
    expected = []
    for x, y in points:
        distance, _, element = min(
            (hypot(max(left - x, 0, x - left - width), max(top - y, 0, y - top - height)), width * height, n)
            for n, (left, top, width, height) in enumerate(boxes)
        )
        expected.append(element if distance <= 5 else -1)
    assert Aois(["a"] * len(boxes), boxes).hit(at(*points), snap_px=5).tolist() == expected
