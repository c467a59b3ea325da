"""A study on a shop that has scripts, a cookie banner, a redirect and bad days."""

import json
import socket
from io import BytesIO

import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect
from typer.testing import CliRunner

from gazevote_bridge.cli import app

SHOP = """<a id=link href=other.html>More</a>
<button id=script onclick="location.href = 'other.html'">Similar</button>
<button id=app onclick="history.pushState({}, '', 'other.html')">Next</button>
<dialog id=banner><button onclick="localStorage.agreed = 1; banner.close()">Accept</button></dialog>
<script>if (!localStorage.agreed) banner.showModal(); localStorage.lastSeen = location.href</script>"""
STUDY = """order = "fixed"
opening = [{name = "why", kind = "text", text = "Why?"}]
after_trial = [{name = "sure", text = "Sure?", min = 0, max = 10},
               {name = "like", text = "Like?", min = -3, max = 3}]
blocks = [{name = "learn", kind = "learning", trials = 2},
          {name = "boxes", condition = "highlight", trials = 1},
          {name = "faded", condition = "fade", trials = 1}]
pages = {shuffle = false, urls = URLS}"""
GAZE = ("--source", "simulated", "--cares-about", "price", "--cares-about", "map")


@pytest.fixture
def silent_port():
    """Takes a connection, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def test_a_study_gets_through_a_shop_a_crash_and_a_withdrawal(desk, serve, listing, silent_port):
    site = serve(
        {
            "moved.html": "<script>onload = () => setTimeout(() => location.replace('1.html'), 100)</script>",
            "1.html": listing(SHOP, aois=["price", "photo", "map", "text"]),
            "other.html": listing(aois=["elsewhere"]),
            "empty.html": f"<img src=http://127.0.0.1:{silent_port}/>Sold",
            "2.html": listing(aois=["only"]),
            "3.html": listing(aois=["unseen"]),
            "4.html": listing(),
        }
    )

    def write_study(*names):
        desk.file.write_text(STUDY.replace("URLS", json.dumps([f"{site}{name}.html" for name in names])))

    write_study("moved", "empty", "3", "4")
    desk.start(*GAZE)
    page = desk.page
    desk.screen("consent", "Tab", "Enter")
    desk.screen("opening", "Space", "Space", "Tab", "Enter")
    expect(page.locator("textarea:invalid")).to_be_focused()
    desk.press(*"quagga", "Tab", "Enter")
    assert "The space bar shows a listing" in desk.screen("block", "Enter")

    # Links, scripts and F5 lead nowhere. What can't be prevented is repeated.
    assert "Scroll" in desk.screen("ready", "Space")
    desk.shown()
    page.get_by_role("button", name="Accept").click()
    page.click("#link")
    page.click("#script", no_wait_after=True)
    assert page.evaluate("!dispatchEvent(new KeyboardEvent('keydown', {key: 'F5', cancelable: true}))")
    assert page.url == f"{site}1.html"
    page.click("#app")
    assert f"left for {site}other.html" in desk.screen("trouble", "Tab", "Enter")
    desk.screen("ready", "Space")
    desk.shown()
    desk.context.new_cdp_session(page).send("Page.reload")
    assert "by a reload" in desk.screen("trouble", "Tab", "Enter")
    desk.screen("ready", "Space")
    desk.shown()
    page.wait_for_timeout(2500)  # The simulated viewer looks in real time.
    sign = (
        Image.open(BytesIO(page.screenshot())).convert("RGB").getpixel((page.evaluate("innerWidth") // 2, 1))
    )
    assert sign == (0x76, 0x76, 0x76)
    desk.decide()
    desk.screen("after_trial", *"110-3", "Enter")

    desk.screen("ready", "Space")
    desk.decide()
    assert "No area was seen" in desk.screen("trouble")
    desk.until(lambda: '"exit_type":"Crashed"' in (desk.profile / "Default/Preferences").read_text())
    desk.kill()

    assert "Resume with --participant p01, or go on with --participant p02" in desk.command(*GAZE)
    write_study("moved", "2", "3", "4")
    desk.start(*GAZE, "--participant", "p01")
    desk.screen("block", "Enter")
    # Chromium counts its starts after a crash, and each time that it asks "Restore pages?".
    counted = desk.context.browser.new_browser_cdp_session().send("Browser.getHistograms", {"query": "Crash"})
    names = {histogram["name"] for histogram in counted["histograms"]}
    assert "Startup.CrashBubbleShown" in names and not any("SessionCrashed.Bubble" in name for name in names)
    desk.screen("ready", "Space")
    desk.decide()
    desk.screen("after_trial", *"253", "Enter")
    desk.screen("block", "Enter")

    # While the bridge doesn't say how to paint, the listing stays hidden, however long that takes.
    bridge = psutil.Process(desk.process.pid)
    desk.context.route("**/3.html", lambda route: bridge.suspend() or route.continue_(), times=1)
    desk.screen("ready", "Space")
    desk.until(lambda: desk.page.evaluate("location.pathname === '/3.html' && performance.now() > 1500"))
    expect(desk.page.locator("html")).to_have_css("opacity", "0")
    bridge.resume()
    desk.decide()
    desk.screen("after_trial", *"253", "Enter")
    assert 'shown as "none", not "highlight"' in desk.screen("notice", "Enter")

    # The verdict has too few areas to fade any, but this listing has enough. So no notice comes first.
    desk.screen("block", "Enter")
    desk.screen("ready", "Space")
    desk.decide()
    desk.screen("after_trial", *"253", "Enter")
    versions = desk.page.locator("[name=preferred]")
    desk.screen("closing")
    assert [each.get_attribute("value") for each in versions.all()] == [
        "Red boxes",
        "Faded parts",
        "Undecided",
    ]
    desk.press(*"44441", "Enter")
    desk.page.get_by_role("checkbox", name="price").check()
    desk.page.locator("gazevote-marking button").click()
    desk.screen("thanks", "Enter")
    assert f"{site}empty.html is replaced by {site}2.html" in desk.end()

    trials = desk.table("decisions")
    assert trials["listing", "shown_url", "showings", "sure", "like", "shown_condition"].rows() == [
        (f"{site}moved.html", f"{site}1.html", 3, 10, -3, "none"),
        (f"{site}2.html", f"{site}2.html", 2, 5, 3, "none"),
        (f"{site}3.html", f"{site}3.html", 1, 5, 3, "none"),
        (f"{site}4.html", f"{site}4.html", 1, 5, 3, "fade"),
    ]
    assert trials["decision_ms"].min() >= 500
    assert desk.table("incidents")["incident"].to_list() == [*["stopped"] * 3, "replaced", "not adapted"]
    assert set(desk.table("summary").filter(measure="sure")["condition"]) == {
        "highlight, shown as none",
        "fade",
    }
    assert "elsewhere" not in desk.table("metrics")["aoi"]

    for words in (
        ("analyze", desk.out / "participants", "--per-trial", "--out", desk.out / "all"),
        ("report", desk.out / "participants", "--out", desk.out / "report.html"),
        ("evaluate", desk.out, "--truth", desk.out / "truth.csv", "--no-baselines"),
    ):
        assert CliRunner().invoke(app, list(map(str, words))).exit_code == 0
    assert desk.table("all/trials").filter(trial="boxes-01")["left_out"].to_list() == ["a test trial"]
    (desk.out / "notes.txt").write_text("p01 wore glasses")
    traces = ("p01", "quagga", f"{site}1.html")
    assert {"profiles.db", "report.html", "participants.csv"} < desk.files_with(*traces)
    assert "check them for p01: notes.txt\n" in desk.command("--withdraw", "p01")
    assert (
        desk.files_with(*traces)
        == desk.files_with("") - {"secret", "bridge.lock"}
        == {"notes.txt", "retired.txt"}
    )
    assert "p01 is retired" in desk.command(*GAZE, "--participant", "p01")
