"""What a person would expect of the default rule, and what the panel tells them of it."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.gaze_rig(fast=True)

STATES = "all => Object.fromEntries(all.map((one) => [one.dataset.aoi, one.dataset.aoiState ?? 'plain']))"
SHOP = f"""<!doctype html><body style="font: 18px/1.6 sans-serif; margin: 60px">
  <h1 data-aoi="title" style="width: 500px">A lamp</h1>
  <p style="margin: 60px 0"><b data-aoi="price">€ 49</b></p>
  <p data-aoi="description" style="width: 600px">{"It lights a desk well and folds into a drawer. " * 5}</p>
  <div data-aoi="photo" style="position: absolute; left: 900px; top: 60px; width: 400px; height: 300px"></div>
  <p data-aoi="seller" style="margin-top: 100px; width: 300px">Sold by a shop</p>"""
CARD = """<div style="display: inline-block; width: 260px; margin: 30px">
  <div data-aoi="photo" style="height: 140px"></div>
  <p data-aoi="title" style="margin: 50px 0">A flat</p><b data-aoi="price">€ 700</b></div>"""


def states(rig, page):
    rig.sync()
    return page.locator("[data-aoi]").evaluate_all(STATES)


def test_a_glance_at_the_price_keeps_it_and_the_text_that_is_read_is_highlighted(gaze_rig, serve):
    page = gaze_rig.open(serve(SHOP))
    for _ in range(5):
        gaze_rig.look_at(page.locator("[data-aoi=price]"), ms=200)
        gaze_rig.read(page.locator("[data-aoi=description]"))
        gaze_rig.finish_trial()
    expected = dict.fromkeys(["title", "photo", "seller"], "faded")
    assert states(gaze_rig, page) == expected | {"price": "plain", "description": "highlighted"}

    panel = gaze_rig.panel(page)
    price = panel.locator("#rows tr", has_text="price")
    expect(price).to_contain_text("Looked at on 5 of 5 listings, about 0.2 s each. It stays because")
    expect(price.locator(".ballots")).to_be_hidden()
    panel.get_by_label("Show the paper's votes").check()
    expect(price.locator(".ballots")).to_be_visible()
    panel.get_by_role("button", name="Learn again", exact=True).dblclick()
    expect(panel.locator("#unpainted")).to_contain_text("until you have looked at 5 more listings")
    panel.get_by_role("button", name="Undo Learn again").click()
    expect(page.locator("[data-aoi=description]")).to_have_attribute("data-aoi-state", "highlighted")


def test_one_look_at_each_cards_price_highlights_the_prices(gaze_rig, serve):
    page = gaze_rig.open(serve(f"<!doctype html>{CARD * 4}"))
    for _ in range(5):
        for price in page.locator("[data-aoi=price]").all():
            gaze_rig.look_at(price, ms=250)
        gaze_rig.finish_trial()
    assert states(gaze_rig, page) == {"price": "highlighted", "photo": "faded", "title": "faded"}


def test_a_change_of_interest_is_followed_to_an_area_that_was_out_of_view(gaze_rig, serve, listing):
    reviews = '<p id="reviews" data-aoi="reviews" style="margin: 1500px 60px 0; height: 100px">Reviews</p>'
    url = serve(listing(reviews))
    page = gaze_rig.open(url)
    for number, aois in enumerate([("price", "map")] * 5 + [("photo", "reviews")] * 10, 1):
        for aoi in aois:
            page.locator(f"#{aoi}").scroll_into_view_if_needed()
            gaze_rig.look_at(page.locator(f"#{aoi}"), ms=1800)
        page.evaluate("scrollTo(0, 0)")
        for aoi in aois[:1] if number > 5 else aois:
            gaze_rig.look_at(page.locator(f"#{aoi}"), ms=400)
        gaze_rig.wait(2500)
        page.goto(f"{url}?listing={number}")
        if number == 5:
            assert states(gaze_rig, page).items() >= {"map": "highlighted", "reviews": "plain"}.items()
    assert states(gaze_rig, page) == dict.fromkeys(["price", "map", "text", "facts", "seller"], "faded") | {
        "photo": "highlighted",
        "reviews": "highlighted",
    }


def test_renaming_an_area_keeps_its_verdict_and_its_pin(gaze_rig, serve, listing, teach):
    url = serve(listing().replace("data-aoi", "title"))
    page = gaze_rig.open(url)
    rules = [{"aoi": aoi, "selector": f"#{aoi}"} for aoi in ("price", "map", "photo")]
    stored = {f"rules:{url[:-1]}": {"version": 1, "site": url[:-1], "rules": rules}}
    gaze_rig.browser.worker.evaluate("stored => chrome.storage.local.set(stored)", stored)
    expect(page.locator("[data-aoi]")).to_have_count(3)
    teach(gaze_rig, page)
    panel = gaze_rig.panel(page)
    panel.get_by_label("Pin photo as relevant").select_option("always")
    for old, new in [("price", "rent"), ("photo", "picture")]:
        panel.get_by_label(f"Name of {old}").fill(new)
        panel.get_by_label(f"Name of {old}").press("Enter")
        expect(page.locator(f"[data-aoi={new}]")).to_have_attribute("data-aoi-state", "highlighted")
    panel.get_by_role("button", name="Undo", exact=True).click()
    expect(panel.get_by_label("Pin photo as relevant")).to_have_value("always")
    panel.get_by_label("Delete map").click()
    expect(panel.locator("#rows .name")).to_have_text(["photo", "rent"])

    # Without its secret, the browser is as cut off as when no bridge runs.
    worker = gaze_rig.browser.worker
    secret = worker.evaluate("async () => (await chrome.storage.local.get('secret')).secret")
    gaze_rig.browser.configure(secret="")
    panel.get_by_label("Name of rent").fill("cost")
    panel.get_by_label("Name of rent").press("Enter")
    while not worker.evaluate("async () => (await chrome.storage.local.get()).unsentRenames?.length"):
        panel.wait_for_timeout(20)
    gaze_rig.browser.configure(secret=secret)
    expect(page.locator("[data-aoi=cost]")).to_have_attribute("data-aoi-state", "highlighted")
