"""Each fault of a tracker shows in the popup, mends itself, and adds no dwell time."""

import runpy
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect

from gazevote_bridge.sources import feed
from gazevote_bridge.testing import launch

FAKE = runpy.run_path(str(Path(__file__).parents[1] / "tests/bridge/sources/fake_tobii/control.py"))


@pytest.mark.parametrize(
    ("fault", "words"),
    [("unplugged", "Plug it in"), ("crashed", "crashed"), ("asleep", "asleep"), ("silent", "sends no gaze")],
)
def test_a_fault_shows_in_the_popup_and_leaves_a_gap(serve, listing, tmp_path, monkeypatch, fault, words):
    tobii = FAKE["FakeTobii"](tmp_path, monkeypatch)
    with launch(source=tobii.source()) as rig:
        page = rig.open(serve(listing()))
        x, y, width, height = rig.target(page.locator("#price")).box
        tobii.set(look_at=(x + width / 2, y + height / 2), noise_deg=0.05)
        tracker = rig.popup(page).locator("#tracker")
        expect(tracker).to_contain_text("Gaze comes from: Fake Spectrum")
        while not rig.metrics()["price"].sfx:
            page.wait_for_timeout(50)

        # Whatever the fault, the tracker stays away until the popup has shown it.
        if fault == "silent":
            tobii.set(silent=True)
        elif fault == "unplugged":
            tobii.set(plugged_in=[])
        else:
            tobii.set(hangs_in="find_all_eyetrackers")
        if fault == "crashed":
            psutil.Process(tobii.process_ids()[-1]).kill()
        elif fault == "asleep":
            monkeypatch.setattr(feed, "time", SimpleNamespace(time=lambda: time.time() + 3600))
        expect(tracker).to_contain_text(words)
        before = rig.metrics()["price"]
        page.wait_for_timeout(600)
        assert rig.metrics()["price"] == before

        back_ms = rig.running.bridge.clock.now_ms()
        tobii.set(silent=False, plugged_in=["FS-1"], hangs_in=None)
        expect(tracker).to_contain_text("Gaze comes from")
        while (after := rig.metrics()["price"]).sfx == before.sfx:
            page.wait_for_timeout(50)
        assert after.rfx == before.rfx + 1
        assert after.odt_ms - before.odt_ms < rig.running.bridge.clock.now_ms() - back_ms + 100
