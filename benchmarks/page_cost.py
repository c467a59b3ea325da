"""What the extension costs a page, from Chromium's trace of the page's main thread.

python -m benchmarks.page_cost
"""

import json
import os
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import Page

from benchmarks.mapping_accuracy import OFFLINE, PREPARE, saved_pages, served
from benchmarks.table import Row, show
from gazevote_bridge.testing import Rig, launch

GOAL_MS = 1.0
STILL_MS = 3000
STILL_SHARE = 0.002
TICK_GOAL_MS = 10.0
TICKS = 8

STYLE = """<!doctype html><style>
  main { display: grid; grid-template-columns: repeat(5, 1fr); gap: 20px }
  article { background: #eee; padding: 10px } article:hover { background: #ddd }
  figure { height: 120px; margin: 0; background: #abc }
  header { position: sticky; top: 0; height: 80px; background: #345 } header.low { background: #456 }
</style>"""
CARD = """<article><figure data-aoi="photo"></figure><h2 data-aoi="title">Room {0}</h2>
<p data-aoi="price">{0} a month</p>
<p data-aoi="text">Bright and quiet, close to the park, and renovated last spring.</p></article>"""
HEADER = """<header></header><script>
  addEventListener("scroll", () => document.querySelector("header").classList.toggle("low"));
</script>"""
SCROLL = """new Promise((done) => {
  const step = (left) => left ? requestAnimationFrame(() => step(left - 1, scrollBy(0, 15))) : done();
  step(300);
})"""
CLOCK = """<div id="clock" style="position: fixed; right: 0"></div>
<div style="position: fixed; width: 100%"><div id="bar" style="height: 6px; background: red"></div></div>"""
TICK = """async (ticks) => {
  while (ticks--) {
    clock.innerHTML = `<b>${Date.now()}</b>`;
    clock.classList.toggle("odd");
    bar.style.width = `${5 * ++bar.ariaValueNow}%`;
    await new Promise((done) => setTimeout(done, 1000));
  }
}"""
RULES = [{"aoi": aoi, "selector": f"main .{aoi}"} for aoi in ("photo", "title", "price", "text")]
SAVE_RULES = "([site, rules]) => chrome.storage.local.set({ [`rules:${site}`]: { version: 1, site, rules } })"


def our_time(rig: Rig, page: Page, job: Callable[[], object]) -> tuple[list[float], list[float]]:
    """The processor time, in ms, of each frame and of each call that ran the extension's scripts."""
    browser = rig.context.browser
    assert browser
    browser.start_tracing(page=page, categories=["devtools.timeline", "v8.execute"])
    job()
    events: list[dict[str, Any]] = json.loads(browser.stop_tracing())["traceEvents"]
    calls = [event for event in events if event["name"] == "FunctionCall"]
    (thread,) = {
        (call["pid"], call["tid"]) for call in calls if "/content/" in call["args"]["data"].get("url", "")
    }
    events = sorted(
        (e for e in events if (e["pid"], e["tid"]) == thread), key=lambda e: (e["ts"], -e.get("dur", 0))
    )
    frame_starts = [
        event["ts"]
        for event in events
        if event["name"] == "EventDispatch" and event["args"]["data"]["type"] == "scroll"
    ]
    frames, tasks, until = [0.0] * (len(frame_starts) + 1), [], 0
    for event in events:
        url = (
            event.get("args", {}).get("data", {}).get("url", "") if event["name"] == "FunctionCall" else None
        )
        # Promises are not traced as calls, so all of their time is taken for ours.
        ours = event["name"] == "RunMicrotasks" or (url or "").startswith(
            ("chrome-extension:", "extensions::")
        )
        if ours and event["ts"] >= until:
            until = event["ts"] + event.get("dur", 0)
            tasks.append(event.get("tdur", 0) / 1000)
            frames[bisect(frame_starts, event["ts"])] += tasks[-1]
    return frames, tasks


def listing_rows(rig: Rig, folder: Path, aois: int) -> Iterator[Row]:
    cards = f"<main>{''.join(map(CARD.format, range(aois // 4)))}</main>"
    for busy in (False, True):
        file = folder / "page.html"
        file.write_text(STYLE + (HEADER + cards.replace("data-aoi", "class") if busy else cards), "utf-8")
        with served(file) as url:
            rig.browser.worker.evaluate(SAVE_RULES, [url.removesuffix("/page.html"), RULES * busy])
            page = rig.open(url)
        page.wait_for_function(f"document.querySelectorAll('[data-aoi]').length === {aois}")
        page.mouse.move(*((500, 500) if busy else (-1, -1)))
        rig.sync()
        if not busy:
            page.wait_for_timeout(500)
            share = sum(our_time(rig, page, partial(page.wait_for_timeout, STILL_MS))[1]) / STILL_MS
            yield Row(
                f"Still page, {aois:,} AOIs",
                f"{1000 * share:.2f} ms a second",
                "",
                "",
                "next to nothing",
                share < STILL_SHARE,
            )
        frames, _ = our_time(rig, page, partial(page.evaluate, SCROLL))
        median, p95, worst = np.percentile(frames, [50, 95, 100])
        what = "Scrolling" + " with rules, a pointer, and a sticky bar that changes" * busy
        ours = f"p95 {p95:.2f} ms a frame (median {median:.2f}, max {worst:.1f})"
        goal = ("p95 at most 1 ms", bool(p95 <= GOAL_MS)) if aois <= 1000 else ("", None)
        yield Row(f"{what}, {aois:,} AOIs", ours, "", "", *goal)
        page.goto("about:blank")


def tick_rows(rig: Rig, folder: Path) -> Iterator[Row]:
    """A clock and a progress bar on a long page, after the first ticks, which cost a scan."""
    cards = f"<main>{''.join(map(CARD.format, range(10_000)))}</main>".replace(' data-aoi="t', ' class="t')
    for by_rules in (False, True):
        file = folder / "page.html"
        file.write_text(STYLE + CLOCK + (cards.replace("data-aoi", "class") if by_rules else cards), "utf-8")
        with served(file) as url:
            rules = [rule for rule in RULES if by_rules and rule["aoi"] in ("photo", "price")]
            rig.browser.worker.evaluate(SAVE_RULES, [url.removesuffix("/page.html"), rules])
            page = rig.open(url)
        for _ in range(2):
            page.evaluate(TICK, 1)
            rig.sync()
        rig.sync()
        tick_ms = sum(our_time(rig, page, partial(page.evaluate, TICK, TICKS))[1]) / TICKS
        what = "A tick of a clock and a progress bar, 50,000 elements, 20,000 AOIs" + " from rules" * by_rules
        yield Row(what, f"{tick_ms:.1f} ms", "", "", "under 10 ms", tick_ms < TICK_GOAL_MS)
        page.goto("about:blank")


def scan_row(rig: Rig, data: Path) -> Row:
    scans = {}
    for file in saved_pages(data):
        with served(file) as url:
            page = rig.open(url)
        page.evaluate(PREPARE, [0, {}])

        def change(page: Page = page) -> None:
            page.evaluate("document.body.dataset.turn = Math.random()")
            rig.sync()

        change()
        scans[file] = min(sum(our_time(rig, page, change)[1]) for _ in range(2))
        page.goto("about:blank")
    ours = f"median {np.median(list(scans.values())):.0f} ms, max {max(scans.values()):.0f} ms"
    return Row(f"One scan of each of {len(scans)} saved pages", ours, "", "", "", None)


def rows() -> list[Row]:
    with launch(browser_args=OFFLINE) as rig, TemporaryDirectory() as folder:
        found = [row for aois in (1000, 10_000) for row in listing_rows(rig, Path(folder), aois)]
        found += tick_rows(rig, Path(folder))
        if data := os.environ.get("GAZEVOTE_DATA"):
            found.append(scan_row(rig, Path(data)))
        return found


if __name__ == "__main__":
    show(rows())
