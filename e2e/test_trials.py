"""What ends a trial, what only pauses it, and which profile it goes to."""

import pytest
from playwright.sync_api import expect

from gazevote_bridge.testing import Settings

pytestmark = pytest.mark.gaze_rig(fast=True)


def look_around(rig, page, aois=("price", "map")):
    for aoi in aois * 2:
        rig.look_at(page.locator(f"[data-aoi={aoi}]").first)


def trials_by_kind(rig):
    rig.sync()
    profiles = rig.running.bridge.profiles
    return rig.running.call(lambda _: {key.kind: len(profiles.load(key).trials) for key in profiles.stored()})


@pytest.mark.parametrize(
    ("script", "ends"),
    [
        ("document.dispatchEvent(new CustomEvent('gazevote:decision'))", True),
        ("history.pushState(null, '', '/flat/2')", True),
        ("history.pushState(null, '', '?id=2')", True),
        ("location.hash = '#/flat/2'", True),
        ("location.hash = '#photos'", False),
        ("history.replaceState(null, '', '?zoom=3')", False),
    ],
)
def test_what_a_page_does_ends_the_trial_or_not(gaze_rig, serve, listing, script, ends):
    page = gaze_rig.open(serve(listing()))
    look_around(gaze_rig, page)
    page.evaluate(script)
    assert gaze_rig.metrics()["price"].sfx == (0 if ends else 2)
    assert trials_by_kind(gaze_rig) == ({"detail": 1} if ends else {})


def test_another_tab_pauses_the_trial_which_counts_once(gaze_rig, serve, listing):
    url = serve(listing())
    first = gaze_rig.open(url)
    look_around(gaze_rig, first)
    second = gaze_rig.open(url + "?other")
    assert trials_by_kind(gaze_rig) == {"detail": 1}
    gaze_rig.look_at(second.locator("#photo"), ms=5000)
    first.bring_to_front()
    gaze_rig.look_at(first.locator("#seller"))
    metrics = gaze_rig.metrics()
    assert (metrics["price"].sfx, metrics["photo"].sfx) == (2, 0)
    assert metrics["seller"].tff_ms == pytest.approx(1200, abs=100)
    first.close()
    assert trials_by_kind(gaze_rig) == {"detail": 1}


@pytest.mark.gaze_rig(fast=True, settings=Settings(learning_trials=1))
def test_a_page_from_the_back_forward_cache_is_a_new_trial_and_is_adapted(gaze_rig, serve, listing):
    url = serve({"index.html": listing(), "next.html": listing()})
    page = gaze_rig.open(url)
    page.evaluate("window.kept = true")
    look_around(gaze_rig, page)
    page.goto(url + "next.html")
    expect(page.locator("[data-aoi-state]")).to_have_count(6)

    # Playwright loses track of a page that comes back from the cache, so this asks Chrome itself.
    cdp = gaze_rig.context.new_cdp_session(page)
    cdp.send("Runtime.evaluate", {"expression": "history.back()"})
    adapted = {"expression": "window.kept && document.querySelectorAll('[data-aoi-state]').length"}
    while gaze_rig.result().begin.url != url:
        pass
    gaze_rig.sync()
    assert cdp.send("Runtime.evaluate", adapted)["result"]["value"] == 6
    assert gaze_rig.metrics()["price"].sfx == 0


def test_results_pages_have_a_profile_of_their_own(gaze_rig, serve, listing, teach):
    cards = listing(aois=("price", "photo", "map") * 3)
    url = serve({"index.html": listing(), "search.html": cards})
    page = gaze_rig.open(url)
    teach(gaze_rig, page)
    page.goto(url + "search.html")
    look_around(gaze_rig, page, ("photo", "map"))
    assert page.locator("[data-aoi-state]").count() == 0
    gaze_rig.finish_trial()
    assert trials_by_kind(gaze_rig) == {"detail": 5, "results": 1}


def test_a_single_page_apps_last_view_is_no_part_of_the_next_trial(gaze_rig, serve, listing):
    page = gaze_rig.open(serve(listing()))
    page.evaluate("history.pushState(null, '', '/job/2')")
    gaze_rig.wait(300)
    page.evaluate("document.querySelectorAll('[data-aoi]').forEach((e) => (e.dataset.aoi = `job-${e.id}`))")
    assert all(aoi.startswith("job-") for aoi in gaze_rig.metrics())
