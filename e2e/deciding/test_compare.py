"""The shortlist: what gets on it, what the person can do with it, and who can't see it."""

import csv
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gazevote_bridge.engine.commands import Choose, SetPin
from gazevote_bridge.sites import serve_site
from gazevote_bridge.testing import Viewer, launch

pytestmark = pytest.mark.gaze_rig(fast=True)

# Another origin's picture, which a page could not copy itself.
PICTURE = Path(__file__).parents[2] / "extension/icons"
CARDS = """<!doctype html><style>li { float: left; width: 400px; height: 300px; margin: 40px }</style><ul>
<li data-aoi-item="a"><h2><a href="a.html">=HYPERLINK("x")</a></h2><p data-aoi="price">€1,050</p>
  <img src="PICTURE128.png?a">
<li data-aoi-item="b"><h2><a href="b.html">&lt;img src=x&gt;</a></h2><p data-aoi="price">€95</p>
<li data-aoi-item="c"><h2><a href="c.html?from=list">Attic</a></h2><p data-aoi="price">€725</p>
<li data-aoi-item="d"><h2><a href="d.html">Ignored</a></h2><p data-aoi="price">€1</p>
</ul><script>
  window.observed = [];
  const note = (what) => observed.push(what);
  for (const type of ["gazevote:verdict", "gazevote:attention", "message", "storage"])
    addEventListener(type, (event) => note(event.type), true);
  new MutationObserver(() => note("mutation"))
    .observe(document, { subtree: true, attributes: true, childList: true });
</script>"""
ATTIC = '<!doctype html><h1>Attic with a view</h1><p data-aoi="price">€700</p><p data-aoi="size">17 m²</p>'
FRAMED = """<!doctype html><h1>Attic</h1><div data-aoi="text" style="width: 0">Close to the <b>harbour</b><br>
and the park<ul><li>Nurse<div>Bakes bread</div></ul></div><iframe src="inner.html"></iframe>"""
STORED = """async () => JSON.stringify([await chrome.storage.session.get(), await chrome.storage.local.get(),
  await (await import("/shared/disk.js")).disk.get(null)])"""


def titles(table):
    return table.locator("tbody a")


def amounts(text):
    return [float(amount) for amount in re.findall(r"[£€$](\d+\.?\d*)", text)]


def column(table, name):
    """Each row's address, with the text of its cell."""
    expect(table.get_by_label(f"Sort by {name}")).to_be_visible()
    return table.get_by_label(f"Sort by {name}").evaluate(
        """(sorter) => Object.fromEntries([...document.querySelectorAll("tbody tr")].map((row) =>
             [row.querySelector("a").href, row.cells[sorter.parentElement.cellIndex].innerText]))"""
    )


def test_the_sixth_room_shows_what_matters_and_compare_has_all_six(gaze_rig, glance_card):
    viewer, totals = Viewer({"costs", "commute", "flatmates"}, seed=3), {}
    with serve_site("rooms") as url:
        page = gaze_rig.open(url)
        for number in range(1, 7):
            totals[page.url] = page.locator(".figure").inner_text()
            if number < 6:
                gaze_rig.view(page, viewer)
                with page.expect_navigation():
                    page.locator("#no").click()
        page.set_viewport_size({"width": 1366, "height": 700})
        card = glance_card(page)
        expect(page.locator("[data-aoi=commute]")).not_to_be_in_viewport()
        areas = {area.split()[0]: area for area in card.buttons()[4:]}
        assert areas.keys() >= {"Commute", "Flatmates"}
        assert "On foot" in areas["Commute"]
        _, top, _, bottom = card.box("Commute")
        assert bottom - top > 80, "it has room for all its lines"
        expect(page.locator("[data-aoi=costs]")).to_be_in_viewport(ratio=1)
        for aoi in card.covered_aois():
            expect(page.locator(f"[data-aoi={aoi}]")).to_have_attribute("data-aoi-state", "faded")
        # It gives way as soon as the person scrolls, and covers no area where all that matters is in view.
        page.evaluate("scrollTo(0, 100)")
        assert card.buttons() == ["Show what matters at a glance"]
        page.evaluate("scrollTo(0, 0)")
        page.set_viewport_size({"width": 1920, "height": 990})
        assert any(name.startswith(f"Costs {totals[page.url]}") for name in card.buttons())
        assert card.covered_aois() == []
        with gaze_rig.context.expect_page() as opened:
            card.click("Compare")
        table = opened.value
        expect(titles(table)).to_have_count(6)
        assert set(table.locator("th.area .sort").all_inner_texts()) == {"Costs", "Commute", "Flatmates"}
        assert {url: text.splitlines()[0] for url, text in column(table, "Costs").items()} == totals


@pytest.mark.parametrize("shop", ["ikea.com", "zalando.ie"])
def test_six_pages_of_a_real_shop(gaze_rig, serve, public_data, glance_card, compare, shop):
    gaze_rig.context.route(lambda url: url.startswith("http") and "127.0.0.1" not in url, lambda r: r.abort())
    folder = public_data / "pages/templates"
    truth = json.loads((folder / "truth.json").read_text("utf-8"))
    url = serve(folder)
    prices = {url + name: float(truth[name]["price"][0]) for name in sorted(truth) if name.startswith(shop)}
    prices = dict(list(prices.items())[:6])
    page = gaze_rig.open(next(iter(prices)))
    panel = gaze_rig.panel(page)
    panel.get_by_role("button", name="Suggest areas").click()
    expect(page.locator("[data-aoi=price]")).to_have_count(1)
    panel.close()
    headings = []
    for address in prices:
        page.goto(address)
        headings.append(page.locator("[data-aoi=title]").inner_text().splitlines()[0])
        for aoi in ("price", "title", "price", "price") if len(headings) < 6 else ():
            page.locator(f"[data-aoi={aoi}]").scroll_into_view_if_needed()
            gaze_rig.look_at(page.locator(f"[data-aoi={aoi}]"), ms=400)
            gaze_rig.wait(500)
    card = glance_card(page)
    assert amounts(next(name for name in card.buttons() if name.startswith("Price"))) == [prices[page.url]]
    assert card.covered_aois() == []
    table = compare(url)
    expect(titles(table)).to_have_count(6)
    assert {url: amounts(text) for url, text in column(table, "Price").items()} == {
        url: [price] for url, price in prices.items()
    }
    assert sorted(titles(table).all_inner_texts()) == sorted(headings)


def test_the_three_cards_lingered_on_lead_the_shortlist(gaze_rig, serve, public_data, set_rules, compare):
    url = serve(public_data / "pages/rentals")
    set_rules(url, {"aoi": "price", "selector": "[data-test=property-card-price]"})
    page = gaze_rig.open(url)
    cards, lingered = page.locator("[data-aoi-item]"), {9: 2400, 2: 1800, 13: 1200}
    for number in range(16):
        cards.nth(number).scroll_into_view_if_needed()
        gaze_rig.look_at(cards.nth(number), ms=lingered.get(number, 250))
    addresses = [cards.nth(number).locator("address").inner_text().strip() for number in lingered]
    prices = [cards.nth(number).locator("[data-aoi=price]").inner_text() for number in lingered]
    table = compare(url)
    expect(titles(table)).to_have_count(16)
    assert titles(table).all_inner_texts()[:3] == addresses
    assert table.locator("td.area").all_inner_texts()[:3] == prices


def test_a_shortlist_is_sorted_exported_kept_and_forgotten_unseen_by_the_page(serve, tmp_path):
    url = serve({"index.html": CARDS.replace("PICTURE", serve(PICTURE)), "c.html": ATTIC})
    path = f"compare/index.html?site={url[:-1]}"
    with launch(fast=True, home=tmp_path / "home") as rig:
        page = rig.open(url)
        page.evaluate("observed.length = 0")
        for item, ms in (("a", 900), ("b", 1500), ("c", 400)):
            rig.look_at(page.locator(f"[data-aoi-item={item}]"), ms=ms)
        rig.result()
        panel = rig.panel(page)
        by_attention = ["<img src=x>", '=HYPERLINK("x")', "Attic"]
        expect(panel.locator("#attended li > :first-child")).to_have_text(by_attention)
        table = rig.extension_page(path)
        expect(titles(table)).to_have_text(by_attention)
        expect(table.locator("tbody img")).to_have_attribute("src", re.compile("^data:image/webp"))
        table.get_by_label("Star Attic").click()
        assert page.evaluate("observed") == []

        page.bring_to_front()
        page.goto(url + "c.html")
        rig.sync()
        table.bring_to_front()
        table.get_by_label("Sort by Price").click()
        expect(titles(table)).to_have_text(["<img src=x>", "Attic with a view", '=HYPERLINK("x")'])
        table.get_by_label("Remove <img").dblclick()
        table.get_by_label("Hide Size").click()
        expect(table.get_by_label("Sort by Size")).to_be_hidden()
        table.set_viewport_size({"width": 640, "height": 600})
        table.get_by_label("Add a column").select_option("size")
        expect(table.get_by_label("Sort by Size")).to_be_in_viewport()
        with table.expect_download() as download:
            table.get_by_text("Export CSV").click()
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert [(row["listing"], row["starred"], row["price"], row["size"]) for row in rows] == [
            ("Attic with a view", "yes", "€700", "17 m²"),
            ('\'=HYPERLINK("x")', "no", "€1,050", ""),
        ]
        table.get_by_text("Undo").click()
        expect(titles(table)).to_have_count(3)
        table.get_by_label("Keep after").check()
        table.wait_for_function(
            "async () => !JSON.stringify(await chrome.storage.session.get()).includes('Attic')"
        )

        rig.running.call(lambda bridge: bridge.command(Choose(participant="other")))
        page.bring_to_front()
        rig.look_at(page.locator("[data-aoi=size]"))
        rig.result()
        table.reload()
        expect(titles(table)).to_have_text(["Attic with a view"])

    with launch(fast=True, home=tmp_path / "home") as rig:
        table = rig.extension_page(path)
        expect(table.locator("#empty")).to_be_visible()
        rig.running.call(lambda bridge: bridge.command(Choose(participant="default")))
        table.reload()
        expect(titles(table)).to_have_count(3)
        panel = rig.panel(rig.open(url))
        panel.get_by_text("Participant and data").click()
        panel.get_by_text("Forget this site").click()
        panel.get_by_role("button", name="Delete").click()
        expect(panel.locator("#attention")).to_be_hidden()
        assert "Attic" not in table.evaluate(STORED)


def test_each_listing_of_a_single_page_app_has_one_row(gaze_rig, serve, compare):
    url = serve('<!doctype html><h1 data-aoi="title">A</h1><p data-aoi="price">€1</p>')
    page = gaze_rig.open(url)
    page.evaluate(
        """() => {
          window.show = (...all) => all.forEach((text, n) => (document.body.children[n].innerText = text));
          window.decide = () => document.dispatchEvent(new Event("gazevote:decision"));
        }"""
    )
    for step in (
        "show('A', '€2')",
        "decide()",
        "show('B', '€3')",
        "show('C', '€4'), history.pushState(null, '', '?object=1')",
        "history.pushState(null, '', '?object=2'), show('D', '€5')",
        # The next listing takes a while to load.
        "history.pushState(null, '', '?object=3')",
        "show('E', '€6')",
    ):
        gaze_rig.look_at(page.locator("p"))
        page.evaluate(step)
    table = compare(url)
    expect(titles(table)).to_have_count(5)
    table.get_by_label("Sort by Listing").click()
    expect(table.locator("td.area")).to_have_text(["€2", "€3", "€4", "€5", "€6"])


def test_undo_and_the_rows_stay_with_their_participant(gaze_rig, serve, compare):
    url = serve(ATTIC)
    gaze_rig.open(url)
    table = compare(url)
    table.get_by_label("Remove Attic").click()
    expect(table.get_by_text("Undo")).to_be_visible()
    gaze_rig.running.call(lambda bridge: bridge.command(Choose(participant="other")))
    table.evaluate("dispatchEvent(new Event('focus'))")
    expect(table.locator("#summary")).to_contain_text("by other")
    expect(table.get_by_text("Undo")).to_be_hidden()


def test_text_is_copied_as_it_reads_and_areas_in_frames_are_owned_up_to(
    gaze_rig, serve, compare, glance_card
):
    url = serve({"index.html": FRAMED, "inner.html": '<p data-aoi="map">Map</p>'})
    page = gaze_rig.open(url)
    pin = SetPin(site=url[:-1], kind="detail", aoi="text", pin="always")
    gaze_rig.running.call(lambda bridge: bridge.command(pin))
    gaze_rig.sync()
    assert "inside a frame are not copied" in glance_card(page).text()
    table = compare(url)
    expect(table.locator("tbody th")).to_contain_text("inside a frame are not copied")
    lines = table.locator("td.area .text > *")
    expect(lines).to_have_text(["Close to the harbour", "and the park", "Nurse · Bakes bread"])


def test_a_page_keeps_no_copies_of_the_listings_that_it_has_left(gaze_rig):
    with serve_site("rooms") as url:
        cdp = gaze_rig.context.new_cdp_session(gaze_rig.open(url))

        def heap_bytes_after(trials):
            for _ in range(trials):
                gaze_rig.finish_trial()
                gaze_rig.sync()
            cdp.send("HeapProfiler.collectGarbage")
            return cdp.send("Runtime.getHeapUsage")["usedSize"]

        early = heap_bytes_after(5)
        # A copy of this listing has 70 kB.
        assert heap_bytes_after(20) - early < 500_000
