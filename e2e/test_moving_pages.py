"""Pages that change by themselves: clocks, which need no new scan, and animations, which do."""

import pytest
from playwright.sync_api import expect

from gazevote_bridge.testing import Settings

pytestmark = pytest.mark.gaze_rig(fast=True, settings=Settings(learning_trials=1))

CLOCKS = """<!doctype html><title>Sale</title><style>.fixed { position: fixed; top: 0 }</style>
<div style="height: 100px" data-aoi="price" id="price"></div>
<p data-aoi="time">Ends in <span id="inline">59</span> s</p>
<p id="row"><span id="pusher">a</span> <b data-aoi="town">Leeds</b></p>
<div id="floating" class="fixed" style="right: 0"></div>
<div id="holder" class="fixed" style="width: 300px; height: 90px"><i class="fixed">Hi</i></div>
<script>
  // Nothing tells of this move, so the bridge hears of it only if something else brings a scan.
  let moves = 0;
  const sheet = document.styleSheets[0];
  const moveUnnoticed = () => sheet.insertRule(`#price { translate: ${++moves}px }`, sheet.cssRules.length);
</script>"""
CHANGES = {
    "floating.innerHTML = '<b>12:00:00</b>'": False,
    "floating.firstChild.firstChild.data = '12:00:01'": False,
    "inline.textContent = '58'": False,
    "document.title = 'Sale ends soon'": False,
    "floating.innerHTML = 'Two<br>lines'": True,
    "pusher.textContent = 'a much longer text'": True,
    "holder.firstChild.remove()": True,
    "holder.innerHTML = '<p style=\"height: 50px; background: red\"></p>'": True,
    "inline.innerHTML = '<b data-aoi=seconds>57</b>'": True,
    "document.head.append(document.createElement('style'))": True,
}


def test_only_a_tick_brings_no_new_scan(gaze_rig, serve, last_layout):
    page = gaze_rig.open(serve(CLOCKS))
    scanned = {}
    for change in CHANGES:
        before = last_layout()
        page.evaluate(f"moveUnnoticed(); void ({change})")
        scanned[change] = last_layout() != before
    assert scanned == CHANGES


BARS = """<!doctype html><style>
  #bar { width: 10%; height: 8px; background: red; transition: width 1ms } .off { visibility: hidden }
  .menu { display: none; position: absolute; top: 0; width: 200px; height: 200px; background: red }
  .open + .menu, body:has(.on) #far { display: block }
</style><div style="height: 100px" data-aoi="price" id="price"></div>
<div><div id="bar"></div></div><p>12<span id="colon">:</span>00</p>
<div><b id="burger">Menu</b><div class="menu"></div></div><p><b id="remote">Far</b></p>
<p><i id="pusher" style="display: inline-block">a</i><b data-aoi="town">Leeds</b></p>
<div class="menu" id="far" style="left: 400px"></div>""" + CLOCKS[CLOCKS.index("<script>") :]
ATTRIBUTE_CHANGES = [
    ("bar.ariaValueNow = 1, colon.className = burger.className = pusher.className = 'new'", True),
    ("bar.ariaValueNow = 2, bar.dataset.done = 2", False),
    ("bar.style.width = '60%'", False),
    ("colon.className = 'off'", False),
    ("bar.style.height = '80px'", True),
    ("pusher.style.width = '90px'", True),
    ("burger.className = 'open'", True),
    ("remote.className = 'on'", True),
    ("remote.className = ''", True),
    ("price.className = 'new'", True),
]


def test_a_ticking_attribute_brings_one_scan_unless_it_moves_something(gaze_rig, serve, last_layout):
    page = gaze_rig.open(serve(BARS))
    scanned = []
    for change, _ in ATTRIBUTE_CHANGES:
        before = last_layout()
        page.evaluate(f"moveUnnoticed(); void ({change})")
        page.evaluate("Promise.all(document.getAnimations().map((animation) => animation.finished))")
        scanned.append((change, last_layout() != before))
    assert scanned == ATTRIBUTE_CHANGES


SHOW = """<!doctype html><style>
  .slide { position: absolute; left: 50px; top: 700px; width: 400px; height: 200px; background: #def }
  .slide { opacity: 0; animation: turn 3000s infinite }
  @keyframes turn { 0%, 30% { opacity: 1 } 33%, 97% { opacity: 0 } }
  #rolling { position: absolute; left: 500px; top: 700px; animation: roll 3000s linear infinite }
  @keyframes roll { to { translate: 600px } }
</style><div class="slide" data-aoi="a"></div>
<div class="slide" data-aoi="b" style="animation-delay: 1000s"></div>
<b id="rolling" data-aoi="news">News</b>"""
SEEK = "s => document.getAnimations().forEach((animation) => { animation.currentTime = 1000 * s })"


def test_a_css_slideshow_is_followed_and_fading_shows_no_slide_out_of_turn(
    gaze_rig, serve, listing, teach, last_layout
):
    def shown_at(seconds):
        page.evaluate(SEEK, seconds)
        layout = last_layout()
        return {layout["elements"][box[0]][1]: round(box[2]) for box in layout["boxes"] if box[3] == 700}

    page = gaze_rig.open(serve(SHOW + listing()))
    assert shown_at(0) == {"a": 50, "news": 500}
    assert shown_at(1500) == {"b": 50, "news": 800}
    # The second slide is all but gone, though its opacity is not yet 0.
    assert shown_at(1980) == {"news": 896}
    assert shown_at(3000) == {"a": 50, "news": 500}

    teach(gaze_rig, page, trials=1)
    slide = page.locator("[data-aoi=a]")
    expect(slide).to_have_attribute("data-aoi-state", "faded")
    assert "0.5" in slide.evaluate("slide => getComputedStyle(slide).maskImage")
    assert shown_at(1500) == {"b": 50, "news": 800}
