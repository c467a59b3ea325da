import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazevote_bridge.engine.commands import Choose, Forget, LearnAgain, SetPin, StudyOverride
from gazevote_bridge.engine.profiles import StoredTrial
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.protocol.messages import Layout, Leave, Preferences, Scroll

SITE = "https://flats.example"
NOTHING = (set(), set())
PRICE_AND_MAP = ({"price", "map"}, {"photo", "text", "facts", "seller"})


def test_adaptation_starts_after_five_trials_and_names_the_elements(desk):
    desk.teach("price", "map", trials=4)
    assert desk.painted() == NOTHING
    desk.teach("price", "map", trials=1)
    assert desk.painted() == PRICE_AND_MAP
    assert desk.sent[-1].highlight == {"map": [3], "price": [1]}


def test_only_the_last_ten_unadapted_trials_count(desk):
    desk.report(Preferences, mode="off")
    desk.teach("photo", "text", trials=12)
    desk.teach("price", "map", trials=10)
    assert len(desk.evidence()) == 10
    desk.report(Preferences, mode="both")
    assert desk.painted() == PRICE_AND_MAP


def test_a_verdict_waits_until_the_listing_next_comes_into_view(desk):
    desk.begin(tab=2)
    desk.teach("price", "map")
    assert desk.painted(tab=2) == NOTHING
    desk.show_tab(2)
    assert desk.painted(tab=2) == PRICE_AND_MAP


def test_a_trial_of_mostly_lost_gaze_is_no_evidence(desk):
    for lost in (3, 5):
        desk.begin(trial=f"lost {lost}")
        desk.look("price", "map", "price", "map", *[None] * lost)
    desk.begin()
    assert desk.evidence() == ["lost 3"]


def test_a_fixation_from_before_the_trial_is_left_out_and_the_last_one_is_kept(desk):
    desk.begin()
    desk.look("map", "price")
    desk.begin()
    desk.look("price", "map")
    assert desk.ended[0].record.metrics["price"].fpg_ms == pytest.approx(300, abs=25)
    assert (desk.result().metrics["price"].sfx, desk.result().metrics["map"].sfx) == (0, 1)


def test_a_paused_trial_is_stored_until_it_goes_on(desk):
    desk.begin(trial="paused")
    desk.look("price", "map", "price", "map")
    desk.show_tab(2)
    assert desk.evidence() == ["paused"]
    desk.begin(tab=2, trial="other")
    desk.look("price", "map", "price", "map")
    desk.report(Leave, tab=2)
    assert sorted(desk.evidence()) == ["other", "paused"]
    desk.show_tab(1)
    assert desk.evidence() == ["other"]
    desk.show_tab(None)
    desk.command(Forget(site=SITE))
    assert not desk.profiles


def test_a_trial_that_is_announced_again_counts_once(desk):
    for _ in range(2):
        desk.begin(trial="same")
        desk.look("price", "map", "price", "map")
        desk.show_tab(None)
        desk.show_tab(1)
    assert desk.result().metrics["price"].sfx == 4
    desk.report(Leave, tab=1)
    desk.begin(trial="same")
    desk.look("price", "map", "price", "map")
    desk.begin()
    assert desk.evidence() == ["same"]


@pytest.mark.parametrize(
    "other", [{"gaze": "mouse"}, {"site": "https://cars.example"}, {"participant": "p2"}]
)
def test_a_profile_belongs_to_one_source_site_and_participant(desk, new_desk, other):
    desk.teach("price", "map")
    second = new_desk(desk.profiles, other.get("gaze", "tracker"))
    second.command(Choose(participant=other.get("participant")))
    second.begin(site=other.get("site", SITE))
    assert second.painted() == NOTHING


@pytest.mark.parametrize(
    "command", [Forget(site=SITE), Forget(site=None), LearnAgain(site=SITE, kind="detail")]
)
def test_forgetting_also_drops_the_trial_in_view(desk, command):
    desk.teach("price", "map", trials=2)
    desk.look("price", "map", "price", "map")
    desk.command(command)
    desk.begin()
    assert desk.evidence() == []


def test_a_pin_does_not_stop_the_learning(desk):
    desk.command(SetPin(site=SITE, kind="detail", aoi="photo", pin="always"))
    desk.teach("price", "map")
    assert desk.painted() == ({"price", "map", "photo"}, {"text", "facts", "seller"})


def test_a_study_sets_the_mode_and_the_learning_of_later_trials(desk):
    desk.command(StudyOverride(mode="off", learn=False))
    desk.teach("photo", "text")
    desk.command(StudyOverride(mode="off"))
    desk.teach("price", "map")
    assert desk.painted() == NOTHING
    desk.command(StudyOverride(mode="fade", learn=False))
    desk.begin()
    assert desk.painted() == (set(), PRICE_AND_MAP[1])


def test_a_studys_own_evidence_takes_the_place_of_the_profile(desk):
    desk.teach("price", "map", trials=2)
    stored = dict(desk.profiles)
    desk.command(StudyOverride(mode="off", evidence={}))
    desk.teach("photo", "text", trials=1)
    evidence = {"first": StoredTrial.of(desk.ended[-1].record.metrics)}
    desk.command(StudyOverride(mode="highlight", learn=False, evidence=evidence))
    desk.begin()
    assert (desk.painted(), desk.profiles) == (({"photo", "text"}, set()), stored)


def test_a_page_of_too_many_names_is_neither_learned_nor_adapted(new_desk):
    desk = new_desk(max_aois=5)
    desk.teach("price", "map")
    assert (desk.painted(), desk.evidence()) == (NOTHING, [])


def test_gaze_is_held_until_the_viewport_is_placed(desk):
    desk.begin(inset=None)
    desk.look(*["photo", "map"] * 20)
    assert desk.result().metrics.values[:, 4].sum() == 0
    desk.view(inset=(150, 0))
    assert (desk.result().metrics["price"].sfx, desk.result().metrics["photo"].sfx) == (20, 20)


def test_a_layout_that_is_reported_late_holds_from_when_it_changed(desk):
    desk.begin()
    desk.look("map", "price")
    covered_ms = desk.t_ms
    desk.look("map", "price", "map", "price")
    desk.report(Layout, t_ms=covered_ms, tab=1, elements=[], layers=[], boxes=[])
    assert desk.result().metrics["price"].sfx == 1


@given(
    cuts=st.lists(st.integers(1, 299), max_size=30), scroll_px=st.integers(0, 400), seed=st.integers(0, 99)
)
def test_any_chunking_of_live_gaze_gives_the_same_trial(new_desk, cuts, scroll_px, seed):
    def run(cuts):
        desk = new_desk()
        desk.begin()
        for frame in range(20):
            desk.report(Scroll, t_ms=1000 + 17 * frame, tab=1, offsets=[(1, scroll_px * frame / 19, 0)])
        random = np.random.default_rng(seed)
        gaze = desk.gaze(*random.choice(desk.aois, 10))
        x = gaze.x + random.normal(0, 0.002, 300)
        for part in np.split(np.arange(300), sorted(set(cuts))):
            desk.handle(Samples(gaze.t_ms[part], x[part], gaze.y[part]))
        return desk.result().metrics.values

    np.testing.assert_allclose(run(cuts), run([]))


def test_more_learning_trials_than_the_evidence_window_widen_it(new_desk):
    desk = new_desk(learning_trials=12)
    desk.teach("price", "map", trials=12)
    assert desk.painted() == PRICE_AND_MAP
