"""The highlight can be seen, and covers nothing of what it points at."""

import pytest
from playwright.sync_api import expect

from gazevote_bridge.testing import Settings

pytestmark = pytest.mark.gaze_rig(fast=True, settings=Settings(learning_trials=1))

PRICES = """<style>.clip { overflow: hidden; width: fit-content; margin: 30px }</style>
<p style="margin: 30px; font-size: 11px">Only <span id="small" data-aoi="price">€18</span></p>
<div class="clip" style="display: flex"><div id="tight" data-aoi="price">€118</div>&nbsp;a month</div>
<div class="clip"><div class="clip" style="margin: 0; display: flex; width: 200px">
  <div id="large" data-aoi="price" style="flex: 0 0 200px; height: 120px; background: teal"></div>
  <div data-aoi="price" style="flex: 0 0 200px"></div></div></div>"""


def test_a_highlight_leaves_the_text_as_it_is_and_shows_even_where_it_is_clipped(
    gaze_rig, serve, listing, teach
):
    def pictures():
        clips = {name: page.locator(f"#{name}").bounding_box() for name in ("small", "tight", "large")}
        clips |= {
            f"by {name}": clips[name] | {"x": clips[name]["x"] - 5, "width": 5} for name in ("small", "large")
        }
        return {name: page.screenshot(clip=clip, animations="disabled") for name, clip in clips.items()}

    page = gaze_rig.open(serve(listing(PRICES)))
    before = pictures()
    teach(gaze_rig, page, trials=1)
    expect(page.locator("#tight")).to_have_attribute("data-aoi-clipped", "tint")
    expect(page.locator("body > [data-aoi-clipped=frame]")).to_have_count(1)
    after = pictures()
    assert [name for name in before if before[name] == after[name]] == ["small", "large"]
