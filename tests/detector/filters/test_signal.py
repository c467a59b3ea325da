"""What holds for every filter, whatever a tracker sends."""

import numpy as np
import pytest

from gazevote import FILTERS, find_fixations, make_filter

pytestmark = [pytest.mark.parametrize("name", FILTERS), pytest.mark.filterwarnings("error")]
THREE_LOOKS = [(200, 300, 400), (600, 320, 300), (400, 700, 500)]


@pytest.mark.parametrize("lost", [0, 1e8, -1e8, np.nan, np.inf])
def test_a_trackers_mark_for_loss_is_no_place_to_look_at(name, looks, lost):
    found = find_fixations(*looks((500, 400, 300), (lost, lost, 200), (500, 400, 300)), 40, name)
    assert found.x.tolist() == [500, 500]
    assert found.end_ms[0] < 300 and found.start_ms[1] >= 500


def test_the_screens_edge_is_a_place_to_look_at(name, looks):
    assert find_fixations(*looks((0, 400, 300)), 40, name).y.tolist() == [400]


def test_a_short_loss_does_not_split_a_look(name, looks):
    found = find_fixations(*looks((500, 400, 300), (np.nan, 400, 50), (500, 400, 300)), 40, name)
    assert (found.end_ms - found.start_ms).tolist() == pytest.approx([642], abs=1)


@pytest.mark.parametrize("gap_ms", [100, 3_600_000])
def test_time_without_samples_is_never_dwell_time(name, looks, gap_ms):
    t_ms, x, y = looks((500, 400, 600))
    found = find_fixations(t_ms + gap_ms * (t_ms >= 300), x, y, 40, name)
    assert (found.end_ms - found.start_ms).tolist() == pytest.approx([292, 292], abs=1)


def test_integers_with_gaps_give_the_same_as_floats(name, looks):
    samples = np.delete(looks(*THREE_LOOKS, noise_degrees=0.05), [10, 11, 70], axis=1).round()
    floats, integers = (find_fixations(*samples.astype(kind), 40, name) for kind in (float, np.uint16))
    assert len(floats) == 3
    np.testing.assert_equal(vars(integers), vars(floats))


@pytest.mark.parametrize(
    "t_ms",
    [
        [0, 17, 33, 50, 67, 83, 100],
        [0.25, 3.7, 21.01, 22.5, 60.125, 61, 99.9],
        [0, 20, 20, 40, 60, 60, 60, 80, 100],
        [0, 8, 7, 16, 40, 35, 36, 70, 100],
        [0, 20, np.nan, 40, np.inf, 70, 100],
    ],
    ids=["rounded", "uneven", "repeated", "backward", "missing"],
)
def test_odd_times_give_one_unbroken_fixation(name, t_ms):
    found = find_fixations(t_ms, 500 + np.arange(len(t_ms)) % 2, [400] * len(t_ms), 40, name)
    assert (found.start_ms.tolist(), found.end_ms.tolist()) == ([t_ms[0]], [t_ms[-1]])


@pytest.mark.parametrize("rate_hz", [30, 60, 300])
def test_a_noisy_path_gives_the_same_fixations_at_any_rate(name, looks, rate_hz):
    samples = looks(*THREE_LOOKS, rate_hz=1200, noise_degrees=0.1)
    fast, slow = (find_fixations(*samples[:, ::step], 40, name) for step in (1, 1200 // rate_hz))
    assert len(fast) == len(slow) == 3
    assert [*slow.x, *slow.y] == pytest.approx([*fast.x, *fast.y], abs=4)
    assert [*slow.start_ms, *slow.end_ms] == pytest.approx(
        [*fast.start_ms, *fast.end_ms], abs=20 + 1000 / rate_hz
    )


def test_the_fixation_that_the_stream_ends_in_is_reported(name, looks):
    t_ms, x, y = looks((500.3, 400.7, 500))
    stream = make_filter(name, 40)
    assert not len(stream.feed(t_ms, x, y))
    np.testing.assert_equal(vars(stream.flush()), {"start_ms": 0, "end_ms": t_ms[-1], "x": 500.3, "y": 400.7})


def test_far_down_a_page_and_on_an_epoch_clock_nothing_changes(name, looks):
    samples = looks(*THREE_LOOKS, rate_hz=125, noise_degrees=0.05)
    near = find_fixations(*samples, 40, name)
    far = find_fixations(*samples + np.array([[1.7e12], [-5000], [1e5]]), 40, name)
    assert (far.start_ms - 1.7e12).tolist() == near.start_ms.tolist()
    assert [*far.x + 5000, *far.y - 1e5] == pytest.approx([*near.x, *near.y], abs=1e-4)


def test_thresholds_are_in_degrees(name, looks):
    samples = looks((500, 400, 300), (600, 400, 300))
    assert [len(find_fixations(*samples, scale, name)) for scale in (40, 1000)] == [2, 1]


@pytest.mark.parametrize("samples", [([], [], []), ([1], [2], [3]), ([0, 50, 100], [None] * 3, [None] * 3)])
def test_too_little_gaze_gives_no_fixation(name, samples):
    assert not len(find_fixations(*samples, 40, name))


def test_columns_of_unequal_length_are_refused(name):
    with pytest.raises(ValueError, match="one length"):
        find_fixations([0, 1], [5], [5, 5], 40, name)


@pytest.mark.parametrize("scale", [0, -40, np.nan, np.inf, None])
def test_a_scale_must_be_above_zero(name, scale):
    with pytest.raises(ValueError, match="px_per_degree must be a number above 0"):
        make_filter(name, scale)


def test_unknown_names_and_bad_settings_are_refused_with_the_choices(name):
    with pytest.raises(ValueError, match=f"Choose from: .*{name}"):
        make_filter("idt", 40)
    with pytest.raises(ValueError, match=r"no setting 'speed'\. It has: .*_ms"):
        make_filter(name, 40, speed=3)
    with pytest.raises(ValueError, match="_ms must be a number, 0 or more"):
        make_filter(name, 40, **{"outlier_ms" if name == "dispersion" else "max_gap_ms": -1})
