"""Starts and stops the bridge's recording."""

import asyncio
from datetime import datetime
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from gazevote_bridge.engine.page import Page
from gazevote_bridge.engine.profiles import Profile, ProfileKey
from gazevote_bridge.errors import UserError
from gazevote_bridge.protocol import Box, Capture, Screenshot
from gazevote_bridge.recordings.folder import RecordingsFolder
from gazevote_bridge.recordings.format import EarlierProfile, Header
from gazevote_bridge.recordings.writer import RecordingWriter

if TYPE_CHECKING:
    from gazevote_bridge.server.bridge import Bridge

_MAX_SCREENSHOTS_A_TRIAL = 30
_STILL_MS = 400.0


class Recorder:
    def __init__(self, bridge: "Bridge", home: Path) -> None:
        self.folder = RecordingsFolder(home)
        self.writer: RecordingWriter | None = None
        self.problem = ""
        """Why the last recording stopped by itself."""
        self._bridge = bridge
        self._screenshots = False
        self._noted: set[ProfileKey] = set()

    def start(self, path: Path, *, screenshots: bool = False) -> None:
        if self.writer:
            raise UserError(f"{self.writer.path.name} is being recorded. Stop it first.")
        bridge, loop = self._bridge, asyncio.get_running_loop()
        header = Header(
            started=datetime.now().astimezone().isoformat(timespec="seconds"),
            start_ms=bridge.clock.now_ms(),
            source=bridge.config.source.name,
            device=bridge.config.source.device,
            gaze=bridge.engine.learner.gaze,
            settings=bridge.config.settings,
            choices=bridge.profiles.choices,
            direction=bridge.engine.direction,
        )

        def on_failure(problem: str) -> None:
            loop.call_soon_threadsafe(self._fail, problem)

        writer = RecordingWriter(path, header, on_failure)
        bridge.restart_engine()
        self.writer, self.problem, self._screenshots, self._noted = writer, "", screenshots, set()
        bridge.engine.learner.on_load = self._note_profile
        if bridge.calibration:
            writer.note(header.start_ms, "calibration", bridge.calibration)
        bridge.announce_status()

    def stop(self) -> Path | None:
        """Returns the file, if one was being recorded."""
        if not self.writer:
            return None
        self._bridge.hand_over_samples()
        writer, self.writer = self.writer, None
        writer.close()
        self._bridge.announce_status()
        return writer.path

    def ask_for_screenshots(self) -> None:
        """Of each page that is at rest, and shows a part that the trial has no picture of."""
        if not (self.writer and self._screenshots):
            return
        now_ms = self._bridge.clock.now_ms()
        for desktop, page in self._bridge.engine.pages():
            if page.in_view and page.log.shown and len(page.log.pictured) < _MAX_SCREENSHOTS_A_TRIAL:
                box = _viewport_on_page(page, inf)
                known = any(
                    abs(box[0] - x) < box[2] / 4 and abs(box[1] - y) < box[3] / 4
                    for x, y in page.log.pictured
                )
                if not known and box == _viewport_on_page(page, now_ms - _STILL_MS):
                    self._bridge.send(desktop.browser, Capture(tab=page.begin.tab))

    def add_screenshot(self, browser: str, screenshot: Screenshot) -> None:
        desktop = self._bridge.engine.desktops.get(browser)
        page = desktop.pages.get(screenshot.tab) if desktop else None
        if (
            self.writer
            and self._screenshots
            and page
            and page.in_view
            and screenshot.t_ms >= page.log.start_ms
        ):
            box = _viewport_on_page(page, screenshot.t_ms)
            if box == _viewport_on_page(page, inf) and box[:2] not in page.log.pictured:
                page.log.pictured.append(box[:2])
                self.writer.screenshot(page.log.id, box, screenshot.jpeg)

    def _note_profile(self, key: ProfileKey, profile: Profile) -> None:
        if self.writer and key not in self._noted:
            self._noted.add(key)
            self.writer.note(self._bridge.clock.now_ms(), "profile", EarlierProfile(key=key, profile=profile))

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self.stop()
        self._bridge.config.tell(problem)


def _viewport_on_page(page: Page, t_ms: float) -> Box:
    x, y, width, height = page.geometry.views.at(t_ms).viewport
    scroll_x, scroll_y = page.geometry.page_scroll(t_ms)
    return x + scroll_x, y + scroll_y, width, height
