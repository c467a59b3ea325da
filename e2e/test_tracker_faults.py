"""Each fault of a tracker shows in the popup, mends itself, and adds no dwell time."""

import runpy
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
from playwright.sync_api import expect

from gazevote_bridge.sources import feed
from gazevote_bridge.testing import launch

FAKE = runpy.run_path(str(Path(__file__).parents[1] / "tests/bridge/sources/fake_tobii/control.py"))


def test_each_fault_shows_in_the_popup_mends_itself_and_leaves_a_gap(serve, listing, tmp_path, monkeypatch):
    tobii = FAKE["FakeTobii"](tmp_path, monkeypatch)

    # After a crash or sleep the tracker is held back until the popup has shown the fault.
    def crash():
        tobii.set(hangs_in="find_all_eyetrackers")
        psutil.Process(tobii.process_ids()[-1]).kill()

    def sleep():
        tobii.set(hangs_in="find_all_eyetrackers")
        monkeypatch.setattr(feed, "time", SimpleNamespace(time=lambda: time.time() + 3600))

    faults = {
        "Plug it in": lambda: tobii.set(plugged_in=[]),
        "crashed": crash,
        "asleep": sleep,
        "sends no gaze": lambda: tobii.set(silent=True),
    }
    with launch(source=tobii.source()) as rig:
        page, clock = rig.open(serve(listing())), rig.running.bridge.clock
        x, y, width, height = rig.target(page.locator("#price")).box
        tobii.set(look_at=(x + width / 2, y + height / 2), noise_deg=0.05)
        tracker = rig.popup(page).locator("#tracker")

        def price_after_more_than(fixations):
            expect(tracker).to_contain_text("Gaze comes from: Fake Spectrum")
            while (price := rig.metrics()["price"]).sfx <= fixations:
                page.wait_for_timeout(50)
            return price

        price_after_more_than(0)
        for words, cause in faults.items():
            cause()
            expect(tracker).to_contain_text(words)
            before = rig.metrics()["price"]
            page.wait_for_timeout(300)
            assert rig.metrics()["price"] == before, words

            back_ms = clock.now_ms()
            tobii.set(silent=False, plugged_in=["FS-1"], hangs_in=None)
            after = price_after_more_than(before.sfx)
            assert after.rfx > before.rfx, words
            assert after.odt_ms - before.odt_ms < clock.now_ms() - back_ms + 100, words
