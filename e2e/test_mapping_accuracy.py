"""The bridge's pick against the browser's own hit test, on saved pages and on random ones."""

import importlib
import random
from pathlib import Path

import pytest

from gazevote_bridge.testing import launch

CSS_CHOICES = [
    ["display: " + kind for kind in ("inline-block", "inline", "flex", "grid", "flow-root", "contents")],
    ["position: " + kind for kind in ("relative", "relative", "absolute", "fixed", "sticky")],
    ["float: left", "float: right"],
    ["z-index: 0", "z-index: 1", "z-index: 2", "z-index: -1"],
    ["overflow: hidden", "overflow: auto", "overflow-x: clip", "contain: paint"],
    ["opacity: 0.9", "isolation: isolate", "translate: 30px 20px", "scale: 0.8", "zoom: 1.25"],
    ["margin: -30px 0 0 -20px", "margin: 20px", "padding: 25px", "border: 12px solid"],
    ["top: 40px; left: 60px", "top: 10px"],
    ["visibility: hidden", *["visibility: visible"] * 3],
]


@pytest.fixture(scope="module")
def benchmark():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[1])
        return importlib.import_module("benchmarks.mapping_accuracy")


@pytest.fixture(scope="module")
def rig(benchmark):
    with launch(fast=True, browser_args=benchmark.OFFLINE) as rig:
        yield rig


def random_boxes(chance, depth=3):
    """Opaque, so that what is seen and what is hit are the same."""
    html = ""
    for _ in range(chance.randint(1, 3) if depth else 0):
        css = [chance.choice(choices) for choices in CSS_CHOICES if chance.random() < 0.3]
        size = f"width: {chance.randint(60, 200 * depth)}px; height: {chance.randint(40, 120 * depth)}px"
        tag = f'data-aoi="box{chance.getrandbits(30)}"' * (chance.random() < 0.7)
        html += f'<div {tag} style="background: #8888; {size}; {"; ".join(css)}">'
        html += f"{random_boxes(chance, depth - 1)}</div>"
    return html


def test_random_layouts_agree_with_the_hit_test(benchmark, rig, serve):
    page = rig.open(serve("<!doctype html><body>"))
    page.evaluate(benchmark.PREPARE, [0, {}])
    points = wrong = 0
    for seed in range(40):
        chance = random.Random(seed)
        # The wrapper keeps what has a negative z-index in front of the body, which is hit but not seen.
        html = f'<main data-aoi="page" style="isolation: isolate">{random_boxes(chance)}</main>'
        page.evaluate("html => { document.body.innerHTML = html }", html)
        rig.sync()
        page.evaluate("document.querySelectorAll('div').forEach((box) => box.scrollBy(20, 30))")
        sample = page.evaluate(benchmark.SAMPLE, 100)
        points += len(sample)
        wrong += sum(
            ours != point[2] for ours, point in zip(benchmark.picks(rig, sample), sample, strict=True)
        )
    page.goto("about:blank")
    assert points > 3000
    assert wrong / points <= 1 - benchmark.GOAL


def test_the_saved_pages_agree_with_the_hit_test(benchmark, rig, public_data):
    files = benchmark.saved_pages(public_data)
    assert len(files) > 1
    all_points = all_wrong = 0
    for file in files:
        with benchmark.served(file) as url:
            page = rig.open(url)
        points, wrong, unseen = benchmark.compare(rig, page, file, range(3), views=2, count=200)
        page.goto("about:blank")
        assert (len(wrong) - unseen) / points <= 1 - benchmark.GOAL, file
        all_points, all_wrong = all_points + points, all_wrong + len(wrong)
    assert all_wrong / all_points <= 1 - benchmark.GOAL
