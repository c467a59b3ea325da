"""Each kind of tracker is calibrated inside a study: finished, cancelled, or too far off to mend."""

import asyncio
import json
import runpy
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect

FAKES = Path(__file__).parents[2] / "tests/bridge/sources"
STUDY = """opening = []
closing = []
after_trial = []
pages.urls = ["{url}"]
blocks = [{{name = "learn", kind = "learning", trials = 1}}]"""


def follow_dots(desk, look_at):
    def follow_dot(route):
        look_at(route.request.post_data_json["point"])
        route.continue_()

    for action in ("collect", "validate"):
        desk.context.route(f"**/calibration/{action}", follow_dot)


def calibrate_then_cancel(desk, url, look_at, spoil, *options):
    """Returns the page's notice after the cancelled round."""
    desk.file.write_text(STUDY.format(url=url))
    desk.start(*options)
    follow_dots(desk, look_at)
    desk.screen("consent", "Tab", "Enter")
    page = desk.page
    expect(page.locator("#signal")).to_contain_text("Hz")
    page.click("#start")
    expect(page.locator("#result")).to_be_visible()
    page.click("#restart")
    spoil()
    with page.expect_request("**/validate"):
        page.click("#start")
    with page.expect_response("**/end") as ended:
        desk.press("Escape")
    ended.value.finished()
    expect(page.locator("#position")).to_be_visible()
    return page.locator("#fault")


def take_the_trial(desk, look_at):
    """Looks at the top left area alone. Returns the trial's row."""
    desk.page.click("#cancel")
    assert "cancelled" in desk.screen("notice", "Tab", "Tab", "Enter")
    desk.screen("block", "Enter")
    desk.screen("ready", "Space")
    expect(desk.page.locator("#price")).to_be_visible()
    for x_px in (90, 330) * 3:
        look_at((x_px / 1920, 150 / 1080))
        desk.page.wait_for_timeout(250)
    desk.decide()
    desk.screen("after_trial", "1", "Enter")
    desk.page.locator("gazevote-marking button").click()
    desk.screen("thanks", "Enter")
    desk.end()
    assert set(desk.table("fixations")["aoi"].drop_nulls()) == {"price"}
    return desk.table("decisions").row(0, named=True)


def test_a_tobii_goes_back_to_the_calibration_that_was_validated(desk, serve, listing, tmp_path, monkeypatch):
    tobii = runpy.run_path(str(FAKES / "fake_tobii/control.py"))["FakeTobii"](tmp_path, monkeypatch)
    tobii.source()
    tobii.set(uncalibrated_deg=3, miscalibrates_deg=0.3, noise_deg=0.05)

    def look_at(point):
        tobii.set(look_at=point)

    fault = calibrate_then_cancel(desk, serve(listing()), look_at, lambda: tobii.set(miscalibrates_deg=3.6))
    expect(fault).to_be_empty()
    assert take_the_trial(desk, look_at)["accuracy_deg"] == pytest.approx(0.3, abs=0.1)


@pytest.fixture
def gazepoint():
    control, loop = runpy.run_path(str(FAKES / "fake_gazepoint.py"))["Control"](), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    asyncio.run_coroutine_threadsafe(control.start(), loop).result()
    yield control
    loop.call_soon_threadsafe(control.quit)
    asyncio.run_coroutine_threadsafe(asyncio.sleep(0.05), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_a_gazepoint_cannot_go_back_so_its_accuracy_is_unknown(gazepoint, desk, serve, listing):
    def look_at(point):
        gazepoint.look_at = point

    options = ("--source", "gazepoint", "--tracker", f"127.0.0.1:{gazepoint.port}")
    fault = calibrate_then_cancel(desk, serve(listing()), look_at, lambda: None, *options)
    expect(fault).to_contain_text("could not go back to its earlier calibration")
    assert take_the_trial(desk, look_at)["accuracy_deg"] is None


class PipedTracker:
    """Writes gaze to a study's standard input, until that ends."""

    def __init__(self, pipe):
        self.point = (0.5, 0.5)
        threading.Thread(target=self._write, args=[pipe], daemon=True).start()

    def _write(self, pipe):
        with suppress(OSError, ValueError):
            for sample in count():
                # An eye that stood quite still would be taken for a tracker that has frozen.
                x, y = self.point[0] + sample % 3 * 1e-4, self.point[1]
                pipe.write(f"{json.dumps({'t_ms': time.time() * 1000, 'x': x, 'y': y})}\n".encode())
                pipe.flush()
                time.sleep(0.01)


def test_the_experimenter_is_told_of_two_displays_an_offset_and_nothing_to_highlight(
    desk, serve, listing, monkeypatch
):
    url = serve(listing(aois=["price", "photo"]))
    desk.file.write_text(f"""opening = []
        closing = []
        after_trial = []
        pages.urls = ["{url}", "{url}"]
        blocks = [{{name = "learn", kind = "learning", trials = 1}},
                  {{name = "boxes", condition = "highlight", trials = 1}}]""")
    monkeypatch.setenv("DISPLAYS", "{0,0 1280x840}{1280,0 1920x1080}")
    desk.start("--source", "stdin")
    tracker = PipedTracker(desk.process.stdin)
    question = desk.page_at("display.html")
    question.get_by_text("Display 1 of 2").wait_for()
    question.click("#next")
    question.get_by_text("Display 2 of 2").wait_for()
    question.evaluate("setTimeout(() => document.getElementById('yes').click())")
    desk.screen("consent")
    assert desk.page.evaluate("[screenX, innerWidth]") == [1280, 1920]
    desk.press("Tab", "Enter")

    def go_on_without_calibration():
        desk.page.click("#cancel")
        desk.screen("notice", "Tab", "Tab", "Enter")
        desk.screen("block", "Enter")
        desk.screen("ready", "Space")
        desk.shown()

    # 6 degrees are 0.23 of the height of a 24-inch display at 650 mm.
    follow_dots(desk, lambda dot: setattr(tracker, "point", (dot[0], dot[1] + 0.24)))
    expect(desk.page.locator("#signal")).to_contain_text("Hz")
    desk.page.click("#start")
    expect(desk.page.locator("#fault")).to_contain_text("Gaze was seen, but 6° from the dots")
    go_on_without_calibration()

    # The price wins the first stage and the photo the second, so neither has votes from all three.
    price, photo, photo_too, blank = 210, 480, 660, 1500
    looks = [(price, 1500), *((x_px, 300) for x_px in [blank, photo, blank, *[photo, photo_too] * 3])]
    for x_px, ms in looks:
        tracker.point = (x_px / 1920, 150 / 1080)
        desk.page.wait_for_timeout(ms)
    tracker.point = (0.8, 0.8)
    desk.decide()
    desk.screen("after_trial", "1", "Enter")
    assert "no area to highlight" in desk.screen("notice", "Enter")
    go_on_without_calibration()
    desk.decide()
    desk.screen("after_trial", "1", "Enter")
    assert "fewer than 3 looks" in desk.screen("notice")
    desk.page.close()
    assert "Resume with --participant p01" in desk.end()
    assert desk.table("decisions")["condition", "shown_condition"].row(1) == ("highlight", "none")
    assert desk.table("summary")["condition"][0] == "highlight, shown as none"
    assert desk.table("incidents")["incident"].to_list() == ["not adapted"]
