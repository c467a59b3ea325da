"""`gazevote study` as a process of its own, with a participant at its browser."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil
import pytest
from playwright.sync_api import Error, sync_playwright

from gazevote_bridge.browser.programs import get_browser

# The real command, whose dots don't wait for an eye.
COMMAND = """
from gazevote_bridge import cli
from gazevote_bridge.calibration import session, validation
from gazevote_bridge.sources import tobii
session.SETTLE_S, tobii.SETTLE_S, session.LOOK_MS, validation.LOOK_MS = 0.1, 0.05, 200, 200
cli.main()"""
SHOWN = """new Promise((resolve) => {
  const root = getComputedStyle(document.documentElement);
  const shown = document.querySelector("[data-aoi]") && root.opacity === "1";
  requestAnimationFrame(() => requestAnimationFrame(() => resolve(Boolean(shown))));
})"""


IS_UP = """(name) => document.readyState === "complete" && document.body.id === name &&
  (name === "ready" || Boolean(document.querySelector("fieldset")) || performance.now() > 500)"""


class Desk:
    """A study's folder, and the session that is running in it."""

    def __init__(self, playwright, folder):
        self.out, self.file, self.process = folder / "out", folder / "study.toml", None
        self._playwright, self._log = playwright, folder / "log.txt"
        self.profile = Path(os.environ["GAZEVOTE_HOME"], "study/browser")

    def command(self, *options):
        """One that ends by itself. Returns all that it has printed."""
        self._spawn(options)
        return self.end()

    def start(self, *options):
        (port_file := self.profile / "DevToolsActivePort").unlink(missing_ok=True)
        self._spawn(options)
        port = self.until(lambda: port_file.exists() and port_file.read_text().split()[:1])[0]
        self.context = self._playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}").contexts[0]
        self.page = self.until(lambda: self.context.pages)[0]

    def end(self):
        self.process.wait(60)
        return self.printed

    def kill(self):
        """As a power cut does: the browser gets no chance to close either."""
        with suppress(psutil.NoSuchProcess):
            study = psutil.Process(self.process.pid)
            for process in [study, *study.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()

    @property
    def printed(self):
        return self._log.read_text(encoding="utf-8")

    def table(self, name):
        return pl.read_csv(self.out / f"{name}.csv")

    def files_with(self, *words):
        """In the study's folder and in gazevote's own, whichever way a browser encodes them."""
        spellings = [word.encode(code) for word in words for code in ("utf-8", "utf-16-le")]
        paths = [*self.out.rglob("*"), *self.profile.parents[1].rglob("*")]
        files = {path: path.read_bytes() for path in paths if path.is_file()}
        return {path.name for path, content in files.items() if any(each in content for each in spellings)}

    def until(self, found):
        deadline = time.monotonic() + 40
        while True:
            with suppress(Error):
                if value := found():
                    return value
            assert self.process.poll() is None and time.monotonic() < deadline, self.printed
            time.sleep(0.02)

    def page_at(self, part_of_address):
        def found():
            self.page.wait_for_timeout(1)  # Playwright hears of new pages only during a call.
            return [page for page in self.context.pages if part_of_address in page.url]

        return self.until(found)[0]

    def screen(self, name, *keys):
        """Waits for a screen, and presses the keys too late for a double tap. Returns its words."""
        self.until(lambda: self.page.evaluate(IS_UP, name))
        words = self.page.inner_text("form")
        self.page.evaluate("document.body.id = ''")
        self.press(*keys)
        return words

    def press(self, *keys):
        for key in keys:
            try:
                self.page.keyboard.press(key)
            except Error as error:
                # The key that ends a session can close the browser before it has come up again.
                if "has been closed" not in error.message:
                    raise

    def shown(self):
        """Waits until a listing has areas and can be seen, and a frame more."""
        self.until(lambda: self.page.evaluate(SHOWN))

    def decide(self):
        """Presses the space bar until that is late enough to end the listing."""
        self.until(lambda: self.page.evaluate("location.protocol") != "data:")
        self.until(lambda: self.page.url.startswith("data:") or self.press("Space"))

    def _spawn(self, options):
        arguments = ["study", self.file, "--out", self.out, *options]
        if self.process:
            self.process.stdin.close()
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-c", COMMAND, *arguments], stdin=subprocess.PIPE, stdout=log, stderr=log
            )


@pytest.fixture
def desk(tmp_path, monkeypatch):
    if os.name == "nt":
        pytest.skip("A shell script opens the study's browser to the test")
    with sync_playwright() as playwright:
        flags = '--headless --no-sandbox --remote-debugging-port=0 --screen-info="$DISPLAYS"'
        (browser := tmp_path / "browser").write_text(
            f'#!/bin/sh\nexec "{get_browser(playwright)}" "$@" {flags}\n'
        )
        browser.chmod(0o755)
        monkeypatch.setenv("GAZEVOTE_BROWSER", str(browser))
        monkeypatch.setenv("DISPLAYS", "{0,0 1920x1080}")
        monkeypatch.delenv("DISPLAY", raising=False)
        monkeypatch.setenv("WAYLAND_DISPLAY", "none")
        desk = Desk(playwright, tmp_path)
        yield desk
        if desk.process and desk.process.poll() is None:
            desk.kill()
