"""The glance card, folding, and what an adaptive site is told."""

import pytest
from playwright.sync_api import expect

from gazevote_bridge.engine.commands import Choose, StudyOverride
from gazevote_bridge.sites import serve_site
from gazevote_bridge.testing import Settings

pytestmark = pytest.mark.gaze_rig(fast=True, settings=Settings(learning_trials=1))

LONG = """<!doctype html><style>
  body { width: 900px; margin: 20px } section { height: 120px; margin: 20px 0; background: #def }
</style>
<section data-aoi="price"><h2>Price</h2><s>$7</s> <b style="font-size: 30px">$5</b><sup>99</sup></section>
<section data-aoi="photo">photo</section>
<section data-aoi="text">text <a href="#more">more</a></section>
<section data-aoi="facts">facts</section>
<section data-aoi="seller">seller</section>
<section data-aoi="map">Near the <i>harbour</i><span hidden>secret</span></section>
<section data-aoi="reviews" style="width: 97vw; height: 3000px; margin-top: 1000px">reviews</section>"""
COUNT_FINDS = """(word) => {
  getSelection().empty();
  let count = 0;
  while (count < 9 && find(word, true)) count++;
  return count;
}"""
PUT_STAND_IN = """([left, top, right, bottom]) => {
  const box = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
  document.body.insertAdjacentHTML("beforeend", `<div id="stand-in" style="position: fixed; ${box}">`);
}"""
ASK = """() => {
  const heard = {};
  for (const type of ["verdict", "attention"])
    document.addEventListener(`gazevote:${type}`, (event) => (heard[type] = event.detail));
  document.dispatchEvent(new Event("gazevote:ask"));
  return heard;
}"""


def command(rig, what):
    rig.running.call(lambda bridge: bridge.command(what))


def test_the_card_gathers_leads_moves_and_gives_way(gaze_rig, serve, teach, glance_card):
    page = gaze_rig.open(serve(LONG, headers={"Content-Security-Policy": "script-src 'none'"}))
    card = glance_card(page)
    assert card.buttons() == []
    teach(gaze_rig, page, trials=1)
    page.locator("[data-aoi=map]").evaluate("map => document.body.append(map)")
    assert sorted(card.buttons()[-2:]) == ["Map Near the harbour", "Price $5.99"]
    assert card.covered_aois() == []
    assert [page.evaluate(COUNT_FINDS, word) for word in ("harbour", "5.99", "glance")] == [1, 0, 0]

    page.evaluate("scrollTo(0, 0)")
    home = card.box()
    page.evaluate("scrollTo(0, 2500)")
    assert card.buttons() == ["Show what matters at a glance"]
    page.evaluate("scrollTo(0, 0)")
    assert card.box() == home

    card.click("Map")
    expect(page.locator("[data-aoi=map]")).to_be_in_viewport()
    page.keyboard.press("Escape")
    assert card.buttons() == ["Show what matters at a glance"]
    page.keyboard.press("Enter")
    assert "Price $5.99" in card.buttons()

    page.evaluate("scrollTo(0, 0)")
    facts = page.locator("[data-aoi=facts]")
    under = facts.bounding_box()
    page.mouse.move(*card.middle("Move"))
    page.mouse.down()
    page.mouse.move(under["x"] + under["width"] / 2, under["y"] - 10)
    page.mouse.up()
    left = card.box()[0]
    page.keyboard.press("ArrowRight")
    assert card.box()[0] == left + 24
    gaze_rig.look_at(facts)
    assert not any(metrics.sfx for metrics in gaze_rig.metrics().values())

    moved = card.box()
    page.reload()
    assert card.box() == pytest.approx(moved, abs=1)
    card.click("Close")
    assert card.buttons() == []
    gaze_rig.wait(1000)
    gaze_rig.look_at(facts)
    assert gaze_rig.metrics()["facts"].sfx == 1

    # What the keyboard shortcut sends.
    gaze_rig.browser.worker.evaluate(
        """async () => {
          const [tab] = await chrome.tabs.query({ active: true });
          await chrome.tabs.sendMessage(tab.id, { type: "glance" });
        }"""
    )
    assert page.evaluate("document.activeElement.localName") == "gazevote-glance"

    page.mouse.dblclick(*card.middle("Move"))
    assert card.covered_aois() == []
    page.reload()
    assert card.covered_aois() == []


def test_an_area_that_is_read_on_the_card_alone_stays_on_it(gaze_rig, serve, teach, glance_card):
    page = gaze_rig.open(serve(LONG))
    card = glance_card(page)
    teach(gaze_rig, page, trials=1)
    page.locator("[data-aoi=map]").evaluate("map => document.body.append(map)")
    page.evaluate("scrollTo(0, 0)")
    gaze_rig.finish_trial()
    # A stand-in to aim at, since the page can't see into the card.
    page.evaluate(PUT_STAND_IN, card.box("Map"))
    for _ in range(11):
        for target in ("[data-aoi=price]", "#stand-in") * 3:
            gaze_rig.look_at(page.locator(target), ms=600)
        assert gaze_rig.metrics()["map"].sfx == 0
        gaze_rig.finish_trial()
    assert "Map Near the harbour" in card.buttons()
    expect(page.locator("[data-aoi=map]")).to_have_attribute("data-aoi-state", "highlighted")


def test_folding_and_the_styles_of_a_study(gaze_rig, serve, teach, glance_card):
    page = gaze_rig.open(serve(LONG))
    card, folded = glance_card(page), page.locator("[data-aoi-folded]")
    teach(gaze_rig, page, trials=1)
    expect(folded).to_have_count(0)
    gaze_rig.browser.configure(fold=True)
    expect(folded).to_have_count(4)
    assert folded.first.bounding_box()["height"] == 40
    page.locator("[data-aoi=photo]").click()
    page.locator("[data-aoi=facts]").press("Enter")
    page.get_by_role("link", name="more").focus()
    assert folded.evaluate_all("all => all.map((e) => e.dataset.aoiFolded)") == ["Seller"]
    assert page.locator("[data-aoi=photo]").bounding_box()["height"] == 120
    expect(page.locator("[role=button], [tabindex]")).to_have_count(1)

    gaze_rig.browser.configure(glance=False)
    for style, mode, has_card, folds, faded in [
        ("plain", "fade", False, 0, 4),
        ("glance", "off", True, 0, 0),
        ("fold", "fade", False, 4, 4),
    ]:
        command(gaze_rig, StudyOverride(mode=mode, style=style, learn=False))
        page.reload()
        assert bool(card.buttons()) == has_card
        assert not any("Compare" in name for name in card.buttons())
        assert (folded.count(), page.locator("[data-aoi-state=faded]").count()) == (folds, faded)


def test_the_demos_results_page_follows_the_verdict_and_gets_attention_only_when_live(gaze_rig, teach):
    with serve_site("rooms") as url:
        page = gaze_rig.open(f"{url}/results")
        expect(page.locator("#verdict")).to_contain_text("still learning")
        teach(gaze_rig, page, ("costs", "commute"), trials=1)
        expect(page.locator("#verdict")).to_contain_text("comes first")
        heard = page.evaluate(ASK)
        assert heard.keys() == {"verdict"}
        assert (set(heard["verdict"]["ranked"]), heard["verdict"]["learning"]) == (
            {"costs", "commute"},
            False,
        )
        assert page.locator("gazevote-glance").count() == 0

        command(gaze_rig, Choose(live=True, site=url))
        gaze_rig.look_at(page.locator("[data-aoi-item=room-3]"), ms=900)
        gaze_rig.result()
        expect(page.locator("#attention")).to_contain_text(page.locator("h2").nth(2).inner_text())
        assert page.evaluate(ASK)["attention"]["items"][0]["id"] == "room-3"
