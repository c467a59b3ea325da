"""The stock study, with a participant whose fingers slip."""

import re
import signal
import socket

import pytest

from gazevote.errors import UserError
from gazevote_bridge.server.client import ask_bridge

SUBMIT_AT_ONCE = """addEventListener("load", () => {
  const tell = gazevoteStudy;
  gazevoteStudy = () => { window.wentOn = true };
  if (document.body.id === "block") document.querySelector("button").click();
  gazevoteStudy = tell;
  window.tappedAtMs = performance.now();
})"""
RELOAD_IS_STOPPED = "!dispatchEvent(new KeyboardEvent('keydown', {key: 'F5', cancelable: true}))"


def test_declining_stores_nothing(desk):
    desk.file.touch()
    desk.start("--source", "mouse", "--participant", "quagga")
    desk.screen("consent", "Space", "Enter", "Tab", "Tab", "Enter")
    assert "nothing was stored" in desk.end()
    assert not desk.out.exists() and not desk.files_with("quagga")


def test_slips_change_nothing_and_no_company_comes_twice(desk):
    desk.file.write_text('pages.site = "stocks"')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    desk.start("--source", "mouse", "--port", str(port))
    page = desk.page
    page.add_init_script(SUBMIT_AT_ONCE)
    desk.screen("consent", "Tab", "Enter")
    desk.screen("opening")
    assert page.evaluate(RELOAD_IS_STOPPED)
    # As the browser's Home key does.
    desk.context.new_cdp_session(page).send("Page.navigate", {"url": "about:blank"})
    desk.screen("opening", "x", "Tab", "Enter")
    desk.screen("block")
    assert page.evaluate("!window.wentOn || tappedAtMs >= 500")
    desk.press("Enter")
    desk.screen("ready")
    for route, body in (
        ("command", {"type": "choose", "participant": "p9"}),
        ("recording/start", {"consent": True}),
    ):
        with pytest.raises(UserError, match="A study is running"):
            ask_bridge(port, route, body)
    desk.press("Space")
    desk.shown()

    pages = [page.request.get(re.sub(r"/\d+\?", f"/{number}?", page.url)).text() for number in range(1, 36)]
    companies = {re.search(r"<h1>(\w+)", html)[1] for html in pages}
    assert len(companies) == 35 and page.inner_text("h1").split()[0] in companies

    desk.decide()
    desk.screen("after_trial", "1", "7", "Enter")
    desk.screen("ready")
    desk.process.send_signal(signal.SIGINT)
    assert "p01 has done 1 of 35. Resume with --participant p01" in desk.end()
    assert desk.table("decisions")["participant", "confidence"].rows() == [("p01", 7)]
