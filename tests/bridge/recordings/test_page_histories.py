"""Pages without a browser: which screenshots are asked for, and what a replay makes of them."""

from datetime import datetime

import numpy as np
import pytest

from gazevote.analysis import Options, read_trials
from gazevote.report.contents import Contents
from gazevote_bridge.engine.commands import SetPin
from gazevote_bridge.engine.engine import Engine
from gazevote_bridge.engine.events import Commanded, Optics, Reported
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.protocol.messages import (
    Begin,
    Layout,
    Preferences,
    Screen,
    Screenshot,
    Scroll,
    View,
    Window,
)
from gazevote_bridge.recordings.format import Header
from gazevote_bridge.recordings.recorder import Recorder

SITE, DISPLAY = "https://flats.example", (0, 0, 1000, 1000)
VIEWPORT, PAGE, SCROLLER = 0, 1, 2


class Tab:
    """A recorded full-screen tab. A part is its AOI (None for a cover), its layer and its box."""

    def __init__(self, path):
        header = Header(started=datetime.now().astimezone(), start_ms=0, source="test", device="")
        self.recorder, self.engine, self.t_ms = Recorder(path, header, True, print), Engine(header, {}), 0.0
        self.report(Preferences, mode="both")
        self.report(Screen, display=DISPLAY, windows=[Window(box=DISPLAY, tab=1)])
        self.report(Optics, px_per_degree=40)
        self.report(Begin, tab=1, trial="t", site=SITE, url=f"{SITE}/1")
        self.report(View, tab=1, visible=True, window=(0, 0), inset=(0, 0), scale=1, viewport=DISPLAY)
        self.report(Scroll, tab=1, offsets=[(PAGE, 0, 0), (SCROLLER, 0, 0)])

    def handle(self, event):
        self.recorder.keep_event(event)
        for output in self.engine.handle(event):
            self.recorder.keep_decision(output, self.t_ms)

    def report(self, kind, **fields):
        self.handle(Reported("browser", kind(t_ms=self.t_ms, **fields)))

    def lay_out(self, *parts):
        elements = [(at + 1, aoi or "unused") for at, (aoi, *_) in enumerate(parts)]
        boxes = [(at if aoi else -1, *place) for at, (aoi, *place) in enumerate(parts)]
        layers = [(PAGE, VIEWPORT, None), (SCROLLER, PAGE, (0, 400, 1000, 200))]
        self.report(Layout, tab=1, elements=elements, layers=layers, boxes=boxes)

    def scroll(self, y, layer=PAGE):
        self.report(Scroll, tab=1, offsets=[(layer, 0, y)])

    def look(self, x, y):
        """Returns whether a screenshot was taken meanwhile."""
        t_ms = self.t_ms + 10 * np.arange(1, 61)
        self.handle(Samples(t_ms, np.full(60, x / 1000), np.full(60, y / 1000)))
        if is_due := bool(self.recorder.needs_screenshot(self.engine.readout, t_ms[-1])):
            screenshot = Screenshot(t_ms=t_ms[-10], tab=1, jpeg=b"")
            self.recorder.keep_screenshot(self.engine.readout, "browser", screenshot)
        self.t_ms = t_ms[-1]
        return is_due

    def record(self):
        self.recorder.writer.close()
        [record] = read_trials([self.recorder.path], Options(with_pages=True))
        return record


@pytest.fixture
def tab(tmp_path):
    return Tab(tmp_path / "page.gazevote")


def test_a_page_that_grows_out_of_sight_keeps_its_state_and_one_that_moves_in_sight_does_not(tab):
    top = ("title", PAGE, 0, 100, 200, 100)
    tab.lay_out(top, ("text", PAGE, 0, 1500, 200, 100))
    assert tab.look(100, 150) and not tab.look(800, 800)
    tab.lay_out(top, ("text", PAGE, 0, 1700, 200, 100), ("map", PAGE, 0, 2500, 200, 100))
    assert not tab.look(100, 150)
    tab.scroll(1000)
    assert tab.look(100, 750)
    tab.lay_out(top, ("text", PAGE, 0, 1200, 200, 100))
    assert tab.look(100, 250)
    page = tab.record().recorded.page
    assert page.state.tolist() == [0, 0, 0, 0, 1]
    assert [len(state.pictures) for state in page.states] == [2, 1]
    assert [state.boxes[1, 1] for state in page.states] == [1700, 1200]


def test_gaze_on_an_untagged_bar_goes_where_the_bar_is_drawn(tab):
    bars = (None, VIEWPORT, 0, 0, 1000, 80), (None, VIEWPORT, 0, 920, 1000, 80)
    tab.lay_out(("text", PAGE, 0, 200, 200, 3000), *bars)
    tab.look(700, 960)
    tab.scroll(800)
    tab.look(700, 40)
    record = tab.record()
    assert record.trial.fixations.y.round().tolist() == [960, 840]
    assert record.recorded.page.xy.round().tolist() == [[700, 1760], [700, 40]]


def test_a_row_stays_the_same_row_when_those_above_are_scrolled_away(tab):
    tab.lay_out(*(("row", SCROLLER, 0, 400 + 200 * at, 500, 200) for at in range(3)))
    tab.look(100, 500)
    tab.scroll(400, SCROLLER)
    assert tab.look(400, 500)
    page = tab.record().recorded.page
    assert [state.ordinals for state in page.states] == [(0,), (2,)]


def test_a_slideshow_leaves_screenshots_for_the_rest_of_the_page(tab):
    taken = 0
    for slide in range(70):
        tab.lay_out(("photo", PAGE, 10 * slide, 100, 200, 100), ("text", PAGE, 0, 2100, 200, 100))
        taken += tab.look(800, 800)
    tab.scroll(2000)
    assert taken == 40 and tab.look(100, 150)
    assert len(tab.record().recorded.screenshots) == 41


def test_a_pin_is_in_force_but_no_part_of_the_reports_verdict(tab):
    tab.lay_out(("price", PAGE, 0, 100, 200, 100), ("map", PAGE, 500, 100, 200, 100))
    tab.look(20, 150)
    tab.handle(Commanded(tab.t_ms, SetPin(site=SITE, kind="detail", aoi="map", pin="always")))
    for x, y in ((180, 150), (800, 800), (20, 150)):
        tab.look(x, y)
    record = tab.record()
    assert [(t_ms, plan.highlight) for t_ms, plan in record.recorded.page.paints] == [(600, {"map"})]
    [person] = Contents([record], Options(), per_trial=False).people
    assert person.verdict.highlight == {"price"}
    assert "map" in person.final_plan[1].highlight
