"""The side panel explains the verdict, and puts the person in control."""

import pytest
from playwright.sync_api import expect

from gazevote_bridge.testing import launch

pytestmark = pytest.mark.gaze_rig(fast=True)


def unfold(panel, section):
    summary = panel.locator("summary", has_text=section)
    expect(summary).to_be_visible()
    summary.press("Enter")


def test_it_shows_progress_then_votes_and_takes_pins(gaze_rig, serve, listing, teach):
    page = gaze_rig.open(serve(listing('<p data-aoi="<img src=x onerror=alert(1)>">odd</p>')))
    panel = gaze_rig.panel(page)
    teach(gaze_rig, page, trials=2)
    expect(panel.locator("#learning")).to_have_text("Learning: 2 of 5 listings seen.")
    teach(gaze_rig, page, trials=3)
    price = panel.locator("#rows tr", has_text="price")
    expect(price).to_contain_text("highlighted")
    expect(price).to_contain_text("5 of 5 listings")
    expect(price.locator(".voted")).to_have_count(6)
    expect(panel.locator("#rows .name").first).to_have_text("<img src=x onerror=alert(1)>")

    panel.get_by_label("Pin price as relevant").select_option("never")
    panel.get_by_label("Pin photo as relevant").select_option("always")
    expect(page.locator("#price")).to_have_attribute("data-aoi-state", "faded")
    expect(page.locator("#photo")).to_have_attribute("data-aoi-state", "highlighted")

    panel.get_by_role("button", name="Learn again").click()
    expect(panel.locator("#learning")).to_have_text("Learning: 0 of 5 listings seen.")
    expect(page.locator("[data-aoi-state]")).to_have_count(2)


def test_the_rule_can_be_chosen(gaze_rig, serve, listing):
    page = gaze_rig.open(serve(listing()))
    for _ in range(5):
        for aoi, ms in [("map", 400), ("price", 400), ("text", 150), ("price", 600)]:
            gaze_rig.look_at(page.locator(f"#{aoi}"), ms=ms)
        gaze_rig.finish_trial()
    highlighted = page.locator("[data-aoi-state=highlighted]")
    expect(highlighted).to_have_text(["price"])
    panel = gaze_rig.panel(page)
    unfold(panel, "Rule")
    expect(panel.locator("#preset")).to_have_value("graded")
    panel.locator("#preset").select_option("paper")
    expect(panel.locator(".ballots").first).to_be_visible()
    panel.get_by_label("Stages to highlight").fill("2")
    panel.get_by_label("Stages to highlight").press("Tab")
    expect(highlighted).to_have_text(["price", "map"])
    expect(panel.locator("#preset")).to_have_value("custom")
    panel.locator("#preset").select_option("graded")
    expect(highlighted).to_have_text(["price"])
    expect(panel.locator("#rows")).to_contain_text("score")


def test_live_mode_adapts_the_page_in_view(gaze_rig, serve, listing):
    page = gaze_rig.open(serve(listing()))
    panel = gaze_rig.panel(page)
    unfold(panel, "Rule")
    panel.locator("#live").click()
    expect(panel.locator("#learning")).to_contain_text("Live")
    for aoi in ("price", "map") * 4:
        gaze_rig.look_at(page.locator(f"#{aoi}"), ms=600)
    expect(page.locator("[data-aoi-state=highlighted]")).to_have_text(["price", "map"])


def test_participants_are_kept_apart_and_can_be_forgotten(gaze_rig, serve, listing, teach):
    page = gaze_rig.open(serve(listing()))
    teach(gaze_rig, page)
    panel = gaze_rig.panel(page)
    unfold(panel, "Participant")
    for name, painted in [("p2", 0), ("default", 6)]:
        panel.locator("#participant").fill(name)
        panel.locator("#participant").blur()
        expect(panel.locator("#not-switched")).to_contain_text("Gaze still goes to")
        assert gaze_rig.running.bridge.store.choices.participant != name
        panel.get_by_role("button", name="Switch").click()
        expect(panel.locator("#active")).to_have_text(f"Participant: {name}")
        expect(page.locator("[data-aoi-state]")).to_have_count(painted)
    panel.get_by_role("button", name="Forget this site").click()
    expect(panel.locator("#question")).to_contain_text("of default on http")
    expect(panel.locator("#question")).to_contain_text("5 trials and 0 pins")
    panel.get_by_role("button", name="Cancel").click()
    assert gaze_rig.running.bridge.store.profiles
    panel.get_by_role("button", name="Forget everything").click()
    panel.locator("#confirm").get_by_role("button", name="Delete").click()
    expect(page.locator("[data-aoi-state]")).to_have_count(0)
    assert not gaze_rig.running.bridge.store.profiles


def test_the_popup_opens_the_real_side_panel_and_the_badge_shows_reading(gaze_rig, serve, listing):
    page = gaze_rig.open(serve(listing()))
    worker = gaze_rig.browser.worker
    badges = """async () => Promise.all((await chrome.tabs.query({ url: "http://*/*" }))
        .map(({ id }) => chrome.action.getBadgeText({ tabId: id })))"""
    gaze_rig.browser.open(serve(listing()), switch_on=False)
    assert worker.evaluate(badges) == ["ON", ""]
    popup = gaze_rig.popup(page)
    expect(popup.locator("#bridge")).to_have_text("The bridge is running.")
    popup.get_by_role("button", name="Open the side panel").click()
    while not worker.evaluate("chrome.runtime.getContexts({ contextTypes: ['SIDE_PANEL'] })"):
        page.wait_for_timeout(20)


def test_profiles_and_sites_survive_a_restart_of_bridge_and_browser(serve, listing, teach, tmp_path):
    url = serve(listing())
    with launch(fast=True, home=tmp_path) as rig:
        teach(rig, rig.open(url))
    with launch(fast=True, home=tmp_path) as rig:
        page = rig.browser.open(url, switch_on=False)
        expect(page.locator("[data-aoi-state=highlighted]")).to_have_text(["price", "map"])
