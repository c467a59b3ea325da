"""Which live trials count."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gazevote
from gazevote_bridge.engine.commands import Choose
from gazevote_bridge.engine.events import Closed
from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.protocol.messages import Leave, Preferences, Tagging
from gazevote_bridge.recordings.format import Header
from gazevote_bridge.recordings.recorder import Recorder

NOTHING = (set(), set())
TOUR = ("price", "map", "price", "map")
CARDS = ("price", "photo", "map")


def last_exclusion(desk):
    desk.begin()
    return desk.ended[-1].record.exclusion


@pytest.mark.parametrize(
    ("gaze_kind", "silent_ms", "exclusion"),
    [
        ("eye", 60_000, "gaze mostly lost"),
        ("simulated", 60_000, "gaze mostly lost"),
        ("simulated", 5_000, None),
        ("pointer", 60_000, None),
    ],
)
def test_silence_is_lost_gaze_unless_it_is_a_pointers(new_desk, gaze_kind, silent_ms, exclusion):
    desk = new_desk(gaze_kind=gaze_kind)
    desk.begin()
    desk.look(*TOUR, "photo")
    desk.t_ms += silent_ms
    assert last_exclusion(desk) == exclusion


@pytest.mark.parametrize(
    ("gaze_kind", "exclusion", "looks"), [("eye", "gaze mostly lost", 0), ("pointer", None, 1)]
)
def test_a_frozen_point_is_lost_gaze_unless_it_is_a_pointers(new_desk, gaze_kind, exclusion, looks):
    desk = new_desk(gaze_kind=gaze_kind)
    desk.begin()
    desk.look(*TOUR)
    desk.look("photo", ms=20_000)
    assert (desk.result().metrics["photo"].sfx, last_exclusion(desk)) == (looks, exclusion)


def test_time_in_another_tab_is_not_lost_gaze(desk):
    desk.begin()
    desk.look(*TOUR)
    desk.show_tab(2)
    desk.look(*[None] * 100)
    desk.show_tab(1)
    desk.look(*TOUR)
    assert desk.result().signal.lost_share < 0.01


def test_the_finished_trial_alone_decides(desk):
    desk.begin()
    desk.look(*TOUR)
    desk.show_tab(2)
    assert desk.explanation().trials == 1
    desk.show_tab(1)
    desk.look(*[None] * 20)
    desk.begin()
    assert (desk.evidence(), desk.explanation().trials) == ([], 0)


def test_the_fifth_listing_goes_on_unpainted_after_another_tab(desk):
    desk.teach("price", "map", trials=4)
    desk.look(*TOUR)
    desk.show_tab(2)
    desk.begin(tab=2)
    assert desk.painted(tab=2) != NOTHING
    desk.show_tab(1)
    desk.look(*TOUR)
    assert desk.painted() == NOTHING
    assert (last_exclusion(desk), len(desk.evidence())) == (None, 5)


def test_adapted_means_painted(desk):
    desk.report(Preferences, mode="highlight")
    desk.teach("price", "map")
    desk.teach("a", "b", trials=1, aois=("a", "b", "c", "d"))
    assert (desk.ended[-1].record.painted.aois, desk.ended[-1].record.exclusion) == (set(), None)
    desk.teach("price", "map", trials=1)
    assert desk.ended[-1].record.painted.highlight == {"price", "map"}


def test_a_page_with_too_few_areas_to_fade_is_not_adapted_in_fade_mode(desk):
    desk.report(Preferences, mode="fade")
    desk.teach("a", "b", trials=7, aois=("a", "b", "c", "d"))
    assert len(desk.evidence()) == 7


def test_a_reloaded_listing_counts_once_and_the_popup_says_so(desk):
    for anchor in ("", "", "#photos", "", ""):
        desk.report(Leave, tab=1)
        desk.begin(path=f"flat{anchor}")
        desk.look(*TOUR)
    assert desk.explanation().trials == 1
    assert (
        desk.explanation().not_counted == "This listing doesn't count: an earlier visit to it counts already."
    )


def test_after_a_decision_the_same_address_is_a_new_listing(desk):
    for _ in range(3):
        desk.begin(path="next")
        desk.look(*TOUR)
        desk.begin(path="next", after_decision=True)
        desk.report(Leave, tab=1)
    assert len(desk.evidence()) == 3


def test_pointing_at_areas_is_no_evidence(desk):
    desk.begin()
    desk.report(Tagging, tab=1)
    desk.look(*TOUR)
    assert (last_exclusion(desk), desk.evidence()) == ("areas were being tagged", [])


@pytest.mark.parametrize(
    ("looks", "why"), [(["price", "map"], "fewer than 3 looks"), ([*TOUR, *[None] * 9], "gaze was lost")]
)
def test_the_popup_says_why_the_last_listing_did_not_count(desk, looks, why):
    desk.begin()
    desk.look(*looks)
    desk.begin(after_decision=True)
    desk.begin()
    assert why in desk.explanation().not_counted
    desk.teach("price", "map", trials=1)
    assert desk.explanation().not_counted == ""


def test_a_search_with_few_hits_stays_a_results_page_after_a_restart_too(desk, new_desk):
    desk.begin(aois=CARDS * 4, path="search?q=flat")
    later = new_desk(desk.profiles)
    for each, hits in [(desk, 1), (desk, 2), (later, 1)]:
        each.begin(aois=CARDS * hits, path=f"search?q=castle{hits}")
        assert each.explanation().kind == "results"
    desk.begin(path="search?id=7")
    assert desk.explanation().kind == "detail"


def test_a_listing_with_an_area_that_the_cards_lack_is_no_search_with_one_hit(desk):
    desk.begin(aois=CARDS * 4, path="?q=flat")
    desk.begin(aois=(*CARDS, "text"), path="?object=7")
    assert desk.explanation().kind == "detail"


def test_cards_that_linger_under_a_listings_address_leave_it_a_detail_page(desk):
    desk.begin(aois=CARDS * 4, path="search")
    desk.begin(aois=CARDS * 4, path="flat/7")
    desk.t_ms += 900
    desk.lay_out(CARDS)
    assert desk.explanation().kind == "detail"


def test_similar_listings_that_load_late_leave_a_listing_a_detail_page(desk):
    desk.begin()
    desk.t_ms += 2_000
    desk.lay_out((*desk.aois, *desk.aois * 3))
    assert desk.explanation().kind == "detail"


MARKS = {"empty": (np.nan, np.nan), "zero": (0, 0), "far": (32.767, 0.3)}
STRETCHES = st.tuples(
    st.sampled_from([*TOUR, "photo", "text", "facts", "frozen", "silence", *MARKS]),
    st.sampled_from([200, 350, 1500, 3500]),
)


@settings(max_examples=20)
@given(trials=st.lists(st.lists(STRETCHES, min_size=2, max_size=9), min_size=1, max_size=3))
def test_the_same_gaze_is_judged_alike_live_from_a_recording_and_from_a_file(
    new_desk, tmp_path_factory, trials
):
    path = tmp_path_factory.mktemp("recording") / "live.gazevote"
    header = Header(started=datetime.now(UTC), start_ms=0, source="test", device="", settings=Settings())
    desk, random, rows = new_desk(recorder=Recorder(path, header, False, print)), np.random.default_rng(0), []
    desk.command(Choose(keep=gazevote.VOTE2METRICS, highlight=gazevote.VOTE3STAGES))
    for number, stretches in enumerate(trials):
        desk.report(Leave, tab=1)
        desk.begin()
        # A blink at each end keeps the trials' fixations apart.
        for what, ms in [("empty", 100), *stretches, ("empty", 100)]:
            gaze = desk.gaze(what if what in desk.aois else "seller", ms=ms)
            x, y = np.array([gaze.x, gaze.y]) + random.normal(0, 0.001, (2, ms // 10)) * (what != "frozen")
            x, y = (np.full_like(x, mark) for mark in MARKS[what]) if what in MARKS else (x, y)
            if what != "silence":
                desk.handle(Samples(gaze.t_ms, x, y))
                rows.append(pl.DataFrame({"trial": number, "t_ms": gaze.t_ms, "x": x * 1000, "y": y * 1000}))
    desk.handle(Closed(desk.t_ms))
    desk.recorder.writer.close()

    aois = pl.DataFrame({"aoi": desk.aois, "x": range(0, 900, 150), "y": 100, "width": 100, "height": 100})
    from_file = gazevote.analyze(pl.concat(rows), aois=aois, px_per_degree=40)
    # With a flag, nothing is taken from what the recording says was decided.
    replayed = [gazevote.analyze(path), gazevote.analyze(path, filter="adaptive")]
    live = [ended for ended in desk.ended if not ended.record.is_stub]
    verdict = desk.ended[-1].verdict
    for results in (from_file, *replayed):
        judged = results.trials.filter((pl.col("fixations") > 0) | (pl.col("duration_ms") >= 995))
        assert judged["left_out"].to_list() == [ended.record.exclusion for ended in live]
        assert dict(results.relevance["aoi", "votes"].rows()) == dict(
            zip(verdict.aois, verdict.votes, strict=True)
        )
        assert set(results.relevance.filter(verdict="highlight")["aoi"]) == verdict.highlight
