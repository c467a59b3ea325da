"""How often the bridge picks the AOI that the browser's own hit test picks, on saved pages.

python -m benchmarks.mapping_accuracy [FIRST_SEED [SEEDS]]
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Page

from gazevote.aois import NO_ELEMENT
from gazevote_bridge.engine.desktop import all_pages
from gazevote_bridge.server.bridge import Bridge
from gazevote_bridge.testing import Rig, launch

GOAL = 0.995
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]

PREPARE = r"""([seed, marked]) => {
  window.random = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  for (const old of document.querySelectorAll("[data-laid-over]")) old.remove();
  for (const old of document.querySelectorAll("[data-aoi]")) old.removeAttribute("data-aoi");

  // The shapes inside a drawing count as their bounding boxes, so they are left out.
  const boxed = [...document.body.querySelectorAll(":not(svg *)")].filter((e) => e.getClientRects().length);
  const share = [15, 60, 250][Math.floor(random() * 3)] / boxed.length;
  for (const [n, e] of boxed.entries()) if (random() < share) e.setAttribute("data-aoi", `area${n}`);
  for (const [name, html] of Object.entries(marked)) {
    const copy = new DOMParser().parseFromString(html, "text/html").body.firstElementChild;
    const same = (e) => e.localName === copy?.localName && e.id === copy.id && e.className === copy.className
      && e.textContent.trim() === copy.textContent.trim() && e.alt === copy.alt;
    (boxed.find(same) ?? boxed.find((e) => e.localName === "h1"))?.setAttribute("data-aoi", name);
  }

  const layOver = (where, css) => {
    const cover = document.createElement("div");
    cover.dataset.laidOver = "";
    cover.style.cssText = `background: #345; z-index: ${[5, 1000, 2e9][Math.floor(random() * 3)]}; ${css}`;
    document.body[where](cover);
  };
  layOver("prepend", "position: sticky; top: 0; height: 90px");
  layOver("append", "position: fixed; left: 20%; width: 50%; bottom: 40px; height: 160px");
}"""

# A point counts if the browser gives the same answer everywhere within 2 px of it.
SAMPLE = r"""(count) => {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const tagged = [...document.querySelectorAll("[data-aoi]")];
  pick(tagged).scrollIntoView({ block: "center", behavior: "instant" });
  scrollBy({ top: (random() - 0.5) * innerHeight, behavior: "instant" });
  const { width, height } = visualViewport;
  const boxes = tagged.map((e) => e.getBoundingClientRect())
    .filter((box) => box.width > 4 && box.height > 4 && box.bottom > 0 && box.top < height);
  const aoiAt = (x, y) => document.elementFromPoint(x, y)?.closest("[data-aoi]")?.dataset.aoi ?? null;
  const points = [];
  for (let tries = 0; boxes.length && points.length < count && tries < 5 * count; tries++) {
    const box = pick(boxes);
    const [x, y] = [box.left + random() * box.width, box.top + random() * box.height];
    if (x < 2 || y < 2 || x > width - 3 || y > height - 3) continue;
    const aoi = aoiAt(x, y);
    const around = [[-2, -2], [2, 2], [-2, 2], [2, -2]];
    if (around.every(([dx, dy]) => aoiAt(x + dx, y + dy) === aoi)) points.push([x, y, aoi]);
  }
  return points;
}"""

# Whether the browser's answer is one that a person can't see: all that lies over ours paints nothing,
# or there is something at the point that paints and takes no pointer events.
UNSEEN = r"""([x, y, ours]) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { pointer-events: auto !important }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  const stack = document.elementsFromPoint(x, y);
  document.adoptedStyleSheets = document.adoptedStyleSheets.slice(0, -1);
  const paints = (e) => {
    const { backgroundColor, backgroundImage } = getComputedStyle(e);
    return e.checkVisibility({ opacityProperty: true }) && (e.matches("img, svg, iframe, canvas, video")
      || backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none"
      || [...e.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()));
  };
  const depth = stack.findIndex((e) => (e.closest("[data-aoi]")?.dataset.aoi ?? null) === ours);
  return depth >= 0 && !stack.slice(0, depth).some(paints);
}"""


class Agreement(NamedTuple):
    points: int
    wrong: list[tuple[float, float, str | None, str | None]]
    """x, y, the browser's AOI and ours."""
    unseen: int
    """How many of the wrong points differ only by what a person can't see."""


def picks(rig: Rig, points: list[Any]) -> list[str | None]:
    """The AOI that the bridge finds at each client point of the page in view, without snapping."""

    def ask(bridge: Bridge) -> list[str | None]:
        geometry = next(page for _, page in all_pages(bridge._engine._desktops) if page.in_view).geometry
        scene = geometry.scene(inf)
        assert scene
        elements = [scene.element_at(x, y) for x, y, *_ in points]
        return [None if element == NO_ELEMENT else geometry.name(element) for element in elements]

    rig.sync()
    return rig.running.call(ask)


def compare(rig: Rig, page: Page, file: Path, seeds: range, views: int = 4, count: int = 100) -> Agreement:
    marked = {path.stem: path.read_text("utf-8") for path in sorted(file.parent.glob("expected-*.txt"))}
    total, wrong, unseen = 0, [], 0
    for seed in seeds:
        page.evaluate(PREPARE, [seed, marked])
        for _ in range(views):
            # The page is measured before it is scrolled, so the scroll has to be followed.
            rig.sync()
            points = page.evaluate(SAMPLE, count)
            total += len(points)
            for (x, y, theirs), ours in zip(points, picks(rig, points), strict=True):
                if theirs != ours:
                    wrong.append((x, y, theirs, ours))
                    unseen += page.evaluate(UNSEEN, [x, y, ours])
    return Agreement(total, wrong, unseen)


def saved_pages(data: Path) -> list[Path]:
    return [*sorted(data.glob("pages/shops/*/page.html")), data / "pages/rentals/index.html"]


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def served(file: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(file.parent))) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{file.name}"
        finally:
            server.shutdown()


def main(first_seed: int = 0, seeds: int = 40) -> None:
    print(f"{'Page':14}{'Points':>7}{'Hit test':>10}{'As seen':>10}")
    totals = [0, 0, 0]

    def show(name: str, points: int, wrong: int, unseen: int) -> None:
        raw, seen = 1 - wrong / points, 1 - (wrong - unseen) / points
        print(f"{name:14}{points:7}{raw:10.2%}{seen:10.2%}  {'MISSED' * (raw < GOAL)}")

    with launch(fast=True, browser_args=OFFLINE) as rig:
        for file in saved_pages(Path(os.environ["GAZEVOTE_DATA"])):
            with served(file) as url:
                page = rig.open(url)
                points, wrong, unseen = compare(rig, page, file, range(first_seed, first_seed + seeds))
                page.goto("about:blank")
            show(file.parent.name, points, len(wrong), unseen)
            totals = [total + more for total, more in zip(totals, (points, len(wrong), unseen), strict=True)]
    show("all", *totals)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
