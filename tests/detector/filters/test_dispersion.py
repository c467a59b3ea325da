import pytest

from gazevote import find_fixations


def dispersion(samples):
    return find_fixations(*samples, 40, "dispersion")


@pytest.mark.parametrize(("away_ms", "fixations"), [(10, 1), (60, 1), (80, 2)])
def test_outliers_are_ignored_until_they_last_80_ms(looks, away_ms, fixations):
    samples = looks((500, 400, 300), (900, 400, away_ms), (500, 400, 300), rate_hz=100)
    assert dispersion(samples).x.tolist() == [500] * fixations


@pytest.mark.parametrize(("step_px", "fixations"), [(51, 1), (53, 2)])
def test_a_fixation_grows_to_1_3_degrees(looks, step_px, fixations):
    assert len(dispersion(looks((500, 400, 300), (500, 400 + step_px, 300)))) == fixations


@pytest.mark.parametrize(("spread_px", "fixations"), [(31, 1), (33, 0)])
def test_a_fixation_starts_within_0_8_degrees(looks, spread_px, fixations):
    assert len(dispersion(looks(*[(500, 400, 20), (500 + spread_px, 400, 20)] * 10))) == fixations


def test_the_outliers_that_end_a_fixation_start_the_next(looks):
    found = dispersion(looks((500, 400, 300), (900, 400, 300), rate_hz=100))
    assert (found.start_ms.tolist(), found.end_ms.tolist()) == ([0, 300], [290, 590])
