"""The extension as a lab has it: from a store, and on two displays."""

import json
from zipfile import ZipFile

from playwright.sync_api import expect
from typer.testing import CliRunner

from gazevote_bridge.cli import app
from gazevote_bridge.protocol.messages import EXTENSION_ID
from gazevote_bridge.testing import launch

TWO_DISPLAYS = ["--screen-info={0,0 1280x840}{1280,0 1600x900}", "--window-size=1280,840"]


def test_the_zip_for_stores_pairs_under_another_id_and_asks_site_by_site(tmp_path, serve, listing):
    assert CliRunner().invoke(app, ["pack", str(tmp_path / "store.zip")]).exit_code == 0
    with ZipFile(tmp_path / "store.zip") as archive:
        archive.extractall(tmp_path / "store")
    assert "key" not in json.loads((tmp_path / "store/manifest.json").read_text())
    site = serve(listing()).replace("127.0.0.1", "localhost")
    with launch() as rig:
        rig.browser.cdp.send("Extensions.uninstall", {"id": EXTENSION_ID})
        store_id = rig.browser.cdp.send("Extensions.loadUnpacked", {"path": str(tmp_path / "store")})["id"]
        assert store_id != EXTENSION_ID
        page, popup, settings = (rig.context.new_page() for _ in range(3))
        page.goto(site)
        popup.goto(f"chrome-extension://{store_id}/popup/popup.html")
        popup.evaluate("port => chrome.storage.local.set({ port })", rig.running.port)
        tab = popup.evaluate("async url => (await chrome.tabs.query({})).find((t) => t.url === url).id", site)
        popup.goto(f"{popup.url}?tab={tab}")
        popup.fill("#code", rig.running.secret)
        popup.press("#code", "Enter")
        expect(popup.locator("#bridge")).to_have_text("The bridge is running.")

        def origins():
            return popup.evaluate("async () => (await chrome.permissions.getAll()).origins.sort()")

        assert origins() == ["http://127.0.0.1/*"]
        # Nobody can click the browser's own question here, so its settings page allows the site beforehand.
        settings.goto("chrome://extensions")
        for host in (f"{site}*", "https://shop.example:443/*"):
            settings.evaluate(
                "([id, host]) => chrome.developerPrivate.addHostPermission(id, host)", [store_id, host]
            )
        popup.click("#on")
        page.bring_to_front()
        expect(popup.locator("#learning")).to_contain_text("Learning: 0 of 5")
        assert origins() == ["http://127.0.0.1/*", f"{site}*"]
        popup.click("#on")
        while origins() != ["http://127.0.0.1/*"]:
            popup.wait_for_timeout(20)

        # The question closes a real popup, so it falls to the worker to switch the site on.
        popup.evaluate("chrome.storage.session.set({ askedSite: 'https://shop.example' })")
        popup.evaluate("chrome.permissions.request({ origins: ['https://shop.example:443/*'] })")
        while popup.evaluate("chrome.storage.local.get('sites')") != {"sites": ["https://shop.example"]}:
            popup.wait_for_timeout(20)


def test_a_display_is_known_under_a_new_id_and_asked_for_when_it_is_gone(serve, listing):
    with launch(fast=True, browser_args=TWO_DISPLAYS) as rig:
        page, worker = rig.open(serve(listing())), rig.browser.worker

        def after_restart(**sighting):
            second = worker.evaluate("chrome.system.display.getInfo()")[1]
            last = {key: second[key] for key in ("name", "bounds")} | {
                "id": "old",
                "chosen": "old",
                "namesakes": 2,
            }
            rig.browser.configure(display="old", displaySighting=last | sighting)
            return worker.evaluate("gazevote.trackedDisplay()")

        assert after_restart()["bounds"]["left"] == 1280
        with rig.context.expect_page() as asked:
            assert after_restart(name="Unplugged")["gone"]
        rig.sync()
        assert not rig.running.call(lambda bridge: bridge.readout.visible_aois())[1]
        question = asked.value
        expect(question.locator("#gone")).to_be_visible()
        with question.expect_event("close"):
            question.click("#yes")
        rig.look_at(page.locator("#price"))
        assert rig.metrics()["price"].sfx == 1
