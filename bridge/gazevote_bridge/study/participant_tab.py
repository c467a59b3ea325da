"""The participant's tab: it shows screens and listings, and waits for what the participant does."""

import json
import time
from base64 import b64encode
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any, Literal, TypeVar

from jinja2 import Environment, FileSystemLoader
from playwright.sync_api import Error

from gazevote.errors import UserError
from gazevote_bridge.browser.launch import Browser
from gazevote_bridge.protocol.messages import EXTENSION_ID
from gazevote_bridge.study.design import Question, Study

T = TypeVar("T")
Steps = Generator[str, None, T]
"""Yields the name of each screen once it is up, so that a simulated participant can act on it."""

_FOLDER = Path(__file__).parent
_POLL_MS = 10
SHORTEST_DECISION_MS = 500
"""A key that ends a listing or a text any sooner is the second half of a double tap."""
APPEARS_WITHIN_S = 30.0
_PAPERS_LOOK = {"colour": "#e11d1d", "strength": 0.5}
_NO_OVERLAYS = {"showGaze": False, "showOutlines": False, "showReading": False}
_DISPLAY_IN_DOUBT = """async () => {
  const { display } = await chrome.storage.local.get("display");
  if (display) return (await gazevote.trackedDisplay()).gone;
  return (await chrome.system.display.getInfo()).length > 1;
}"""
_FULL_SCREEN = """async () => {
  const { id } = await chrome.windows.getLastFocused({ windowTypes: ["normal"] });
  await chrome.windows.update(id, { state: "normal" });
  await chrome.windows.update(id, (await gazevote.trackedDisplay()).workArea);
  await chrome.windows.update(id, { state: "fullscreen", focused: true });
}"""
_USE_SITES = """async ([urls, rules]) => {
  await gazevote.configure({ sites: [] });
  for (const url of urls) await gazevote.switchOn(url);
  const { sites } = await chrome.storage.local.get("sites");
  for (const site of sites) {
    if (rules) await chrome.storage.local.set({ [`rules:${site}`]: { ...rules, site } });
    else await chrome.storage.local.remove(`rules:${site}`);
  }
  return sites;
}"""
_FIRST_INVALID = """(selectors) => selectors.find((selector) => {
  try { document.querySelector(selector); } catch { return true; }
})"""


class Interrupted(Exception):
    """The window was closed, or the study was told to stop."""


class TrialAborted(Exception):
    """The trial can't go on. The message is for the experimenter."""


class ParticipantTab:
    def __init__(self, browser: Browser, study: Study, stop: Event) -> None:
        self.page = browser.open("about:blank", switch_on=False)
        self._browser, self._study, self._stop = browser, study, stop
        self._heard: dict[str, Any] = {}
        self._screen_url = ""
        self._cdp = browser.context.new_cdp_session(self.page)
        self._screen = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True).get_template(
            "screen.html"
        )
        self.page.on("crash", lambda _: stop.set())
        self.page.expose_function("gazevoteStudy", self._hear)
        self._cdp.on("Page.frameNavigated", self._note_new_page)
        self._cdp.send("Page.enable")
        self.page.add_init_script(path=_FOLDER / "listing.js")
        browser.configure(**_PAPERS_LOOK, **_NO_OVERLAYS, greyRecordingSign=True)

    def fill_display(self, ask: bool) -> None:
        """With `ask`, it first has the experimenter choose the tracked display, if that is in doubt."""
        worker = self._browser.worker
        while ask and worker.evaluate(_DISPLAY_IN_DOUBT):
            worker.evaluate("gazevote.askForDisplay()")
            self.page.wait_for_timeout(200)
            self.wait(lambda: True)
        worker.evaluate(_FULL_SCREEN)

    def use_sites(self, urls: Sequence[str]) -> list[str]:
        """Switches the extension on for these and no others, with the study's rules. Returns their sites."""
        file = self._study.pages.rules
        selectors = [
            css for r in (file.rules if file else ()) for css in (r.selector, r.fallback, r.price) if css
        ]
        if invalid := self.page.evaluate(_FIRST_INVALID, selectors):
            raise UserError(f"pages.rules: {invalid[:80]!r} is no CSS selector. Correct it in the rule file.")
        one_a_site = list({tuple(url.split("/")[:3]): url for url in urls}.values())
        rules = file.model_dump(exclude_none=True) if file else None
        return list(self._browser.worker.evaluate(_USE_SITES, [one_a_site, rules]))

    def show(
        self,
        name: str,
        title: str = "",
        text: str = "",
        questions: Sequence[Question] = (),
        buttons: Sequence[str] = (),
    ) -> None:
        html = self._screen.render(
            name=name,
            title=title,
            text=text,
            questions=questions,
            buttons=buttons or [self._study.texts["next"]],
            texts=self._study.texts,
            double_tap_ms=SHORTEST_DECISION_MS,
            fill=lambda text: text.replace("{question}", self._study.decision.text),
        )
        # A data address belongs to no site, so a screen can't be taken for a trial.
        self._go(f"data:text/html;charset=utf-8;base64,{b64encode(html.encode(errors='replace')).decode()}")

    def answers(self, name: str, watch: Callable[[], None] = lambda: None) -> Steps[dict[str, str]]:
        """Of the screen that is up. The place of the button that was pressed is under ""."""
        yield name
        self._wait_on_screen(lambda: "answers" in self._heard, watch)
        return dict(json.loads(self._heard["answers"]))

    def choose(self, name: str, title: str, text: str, *buttons: str) -> Steps[int]:
        """Returns the place of the button that was pressed."""
        self.show(name, title, text, buttons=buttons)
        return int((yield from self.answers(name))[""])

    def ask(self, name: str, title: str, questions: Sequence[Question]) -> Steps[dict[str, str]]:
        if not questions:
            return {}
        self.show(name, title, questions=questions)
        given = yield from self.answers(name)
        return {question.id: given[question.id] for question in questions}

    def listing(self, url: str, watch: Callable[[], None]) -> Steps[float]:
        """Returns the milliseconds from its being shown to the space bar, both by the page's clock."""
        self._open(url, watch)
        yield "listing"
        self.wait(lambda: self._heard.keys() & {"ended", "left"}, watch)
        if "ended" not in self._heard:
            raise TrialAborted(
                f"The listing was left for {self._heard['left'][:200]}, by a reload or by the site itself."
            )
        return float(self._heard["ended"] - self._heard["shown"])

    @property
    def shown_style(self) -> Literal["glance", "fold"] | None:
        """Whether the listing that is up has had a glance card, or folded sections."""
        return "glance" if (style := self._heard.get("style")) == "glance" else "fold" if style else None

    def mark(self, url: str, labels: dict[str, str]) -> Steps[dict[str, bool]]:
        """Has the participant mark AOIs. If the listing can't be had, their names are still offered."""
        try:
            self._open(url, lambda: None)
        except TrialAborted:
            self._go("about:blank")
        words = [list(labels.items()), self._study.texts["marking"], self._study.texts["next"]]
        script = (_FOLDER / "marking.js").read_text(encoding="utf-8")
        offer = f"(words) => {{ {script}\nreturn offerMarking(...words); }}"
        while True:
            # Again and again, since a site may load anew.
            if self._try(offer, words):
                yield "marking"
            self.wait(lambda: True)
            if "marked" in self._heard:
                return {aoi: aoi in self._heard["marked"] for aoi in labels}

    def calibrate(self) -> Steps[bool]:
        """False if it was cancelled."""
        points = self._study.calibration
        self._go(f"chrome-extension://{EXTENSION_ID}/calibration/index.html?stay=1&points={points}")
        yield "calibration"
        finished = self._wait_on_screen(lambda: self._try("document.documentElement.dataset.finished"))
        return bool(finished == "accepted")

    def wait(self, found: Callable[[], T], watch: Callable[[], None] = lambda: None) -> T:
        while True:
            self.page.wait_for_timeout(_POLL_MS)
            if self._stop.is_set() or self.page.is_closed():
                raise Interrupted
            watch()
            if value := found():
                return value

    def _wait_on_screen(self, found: Callable[[], T], watch: Callable[[], None] = lambda: None) -> T:
        """The browser's Home key leads away from it, and in full screen there is no way back."""
        while True:
            self.wait(lambda: True, watch)
            if value := found():
                return value
            if self.page.url != self._screen_url:
                self._go(self._screen_url)

    def _hear(self, what: str, value: Any) -> None:
        """The first word on each thing counts, and nothing ends a listing that was left."""
        if what == "ended":
            too_soon = value - self._heard.get("shown", value) < SHORTEST_DECISION_MS
            if too_soon or "shown" not in self._heard or "left" in self._heard:
                return
        self._heard.setdefault(what, value)

    def _note_new_page(self, event: dict[str, Any]) -> None:
        frame = event["frame"]
        if "parentId" in frame:
            return
        if failed := frame.get("unreachableUrl"):
            self._hear("left", failed)
        elif self._heard.keys() >= {"shown", "areas"}:
            self._hear("left", frame["url"])
        elif "ended" not in self._heard:
            # No listing has been seen yet, so that page was only on the way to it.
            self._heard.pop("shown", None)

    def _open(self, url: str, watch: Callable[[], None]) -> None:
        self._heard.clear()
        try:
            response = self.page.goto(url, wait_until="commit")
        except Error as error:
            cause = error.message.splitlines()[0].removeprefix("Page.goto: ").partition(" at ")[0]
            raise TrialAborted(f"{url} did not open ({cause}). Check the network and the address.") from None
        if response and not response.ok:
            raise TrialAborted(f"{url} answered with status {response.status}. Check that it exists.")
        deadline = time.monotonic() + APPEARS_WITHIN_S
        self.wait(lambda: "shown" in self._heard or time.monotonic() > deadline, watch)
        if "shown" not in self._heard:
            raise TrialAborted(f"{url} did not appear within {APPEARS_WITHIN_S:.0f} s. Check the network.")
        self._forget_history()

    def _go(self, url: str) -> None:
        try:
            self.page.goto(url)
        except Error:
            # The error page of a listing that failed, or a site's own redirect, can get in the way once.
            self.page.goto(url)
        self._screen_url = self.page.url
        self._heard.clear()
        self._forget_history()

    def _forget_history(self) -> None:
        """So that Back leads nowhere."""
        with suppress(Error):
            self._cdp.send("Page.resetNavigationHistory")

    def _try(self, script: str, argument: object = None) -> Any:
        """None while the page is being replaced."""
        with suppress(Error):
            return self.page.evaluate(script, argument)
