"""What others may ask of the engine. No question changes a result."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from math import inf, isnan
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gazevote import TrialRecord, Verdict
from gazevote.offset import OffsetEstimator
from gazevote.votes import Plan
from gazevote_bridge.engine.correction import Correction
from gazevote_bridge.engine.desktop import Desktop, all_pages
from gazevote_bridge.engine.events import Send
from gazevote_bridge.engine.explanation import Explanation, explain
from gazevote_bridge.engine.page import Page
from gazevote_bridge.engine.page_view import PageView, page_view
from gazevote_bridge.engine.profiles import ProfileKey
from gazevote_bridge.engine.records import attention, reading_marks
from gazevote_bridge.engine.setup import Setup
from gazevote_bridge.engine.tracker_state import TrackerState, tracker_state
from gazevote_bridge.engine.trial_log import TrialLog
from gazevote_bridge.engine.trials import Trials
from gazevote_bridge.engine.visible_aois import visible_aois
from gazevote_bridge.gaze.viewer import Target
from gazevote_bridge.protocol.messages import Box, View


class TabState(NamedTuple):
    browser: str
    tab: int
    url: str
    trial_id: str
    start_ms: float
    in_view: bool
    aois: frozenset[str]
    has_shown_aois: bool
    showing: Plan
    """What is painted on it now."""
    view: View | None


class Readout:
    def __init__(
        self, setup: Setup, desktops: Mapping[str, Desktop], trials: Trials, correction: Correction
    ) -> None:
        self._correction = correction
        self._setup, self._desktops, self._trials = setup, desktops, trials
        self._told_ms: WeakKeyDictionary[TrialLog, float] = WeakKeyDictionary()

    def setup(self) -> Setup:
        """What an engine would start from to carry on from this one."""
        learner = self._trials.learner
        return self._setup.model_copy(update={"choices": learner.choices, "override": learner.override})

    def offset_estimator(self) -> OffsetEstimator:
        """A copy, for an engine that is to carry on from this one."""
        return deepcopy(self._correction.estimator)

    def tracker_state(self, browser: str | None = None, tab: int | None = None) -> TrackerState | None:
        """With the areas of that tab that are too small. None where the pointer stands in for gaze."""
        logs = (
            page.log
            for desktop, page in all_pages(self._desktops)
            if (desktop.browser, page.begin.tab) == (browser, tab)
        )
        return None if self._correction.is_exact else tracker_state(self._correction, next(logs, None))

    def tabs(self) -> list[TabState]:
        return [_state(desktop, page) for desktop, page in all_pages(self._desktops)]

    def tab_in_view(self, x: float = inf, y: float = inf) -> TabState | None:
        """The one at these fractions of the display, or else the one in front."""
        for desktop in self._desktops.values():
            looked_at = desktop.gaze_point(x, y)
            for tab in [looked_at.tab if looked_at else None, *(window.tab for window in desktop.windows)]:
                if tab in desktop.pages and desktop.pages[tab].in_view:
                    return _state(desktop, desktop.pages[tab])
        return None

    def display(self, browser: str) -> Box | None:
        desktop = self._desktops.get(browser)
        return desktop.screens.at(inf).display if desktop and desktop.screens else None

    def viewport_on_page(self, tab: TabState, t_ms: float = inf) -> Box:
        geometry = self._desktops[tab.browser].pages[tab.tab].geometry
        x, y, width, height = geometry.views.at(t_ms).viewport
        scroll_x, scroll_y = geometry.page_scroll(t_ms)
        return x + scroll_x, y + scroll_y, width, height

    def page_view(self, tab: TabState, t_ms: float = inf) -> PageView | None:
        return page_view(self._desktops[tab.browser].pages[tab.tab].geometry, t_ms)

    def record(self, tab: TabState, now_ms: float) -> TrialRecord:
        """A tab's trial so far."""
        desktop = self._desktops[tab.browser]
        return self._trials.record(desktop, desktop.pages[tab.tab], now_ms, with_reading=True)[1]

    def verdict(self, key: ProfileKey, aois: frozenset[str]) -> Verdict:
        """A profile's, as it holds for a page of these AOIs."""
        learner = self._trials.learner
        return learner.with_pins(key, learner.verdict(key), aois)

    def explanation(self, browser: str, tab: int, now_ms: float) -> Explanation | None:
        desktop = self._desktops.get(browser)
        page = desktop.pages.get(tab) if desktop else None
        return explain(self._trials, desktop, page, now_ms) if desktop and page else None

    def visible_aois(self) -> tuple[str, dict[str, Target]]:
        """The id of the first trial in view, and where its AOIs are on the display."""
        for desktop, page in all_pages(self._desktops):
            if page.in_view and (targets := visible_aois(desktop, page)):
                return page.log.id, targets
        return "", {}

    def gaze_points(self, x: float, y: float) -> list[Send]:
        """A sample (fractions of the display) for each browser that shows the gaze point."""
        wanted = (desktop for desktop in self._desktops.values() if desktop.show_gaze)
        return [Send(desktop.browser, point) for desktop in wanted if (point := desktop.gaze_point(x, y))]

    def news_of_gaze(self) -> Iterator[Send]:
        """The attention and the reading of each page that has had fixations since the last call."""
        for desktop, page in all_pages(self._desktops):
            fixations = desktop.fixations(page) if page.in_view else []
            dwell_ms = sum(each.end_ms - each.start_ms for each in fixations if not isnan(each.page_x))
            # Both are found anew from the whole trial, so a very long one waits for more gaze.
            if dwell_ms > self._told_ms.get(page.log, 0) * 1.002:
                self._told_ms[page.log], key = dwell_ms, self._trials.key(page)
                yield Send(desktop.browser, attention(page.begin.tab, key, page.log, fixations))
                if page.log.texts:
                    ratios = self._trials.learner.profile(key).read_ratios
                    yield Send(desktop.browser, reading_marks(page.begin.tab, page.log, fixations, ratios))


def _state(desktop: Desktop, page: Page) -> TabState:
    log, views = page.log, page.geometry.views
    return TabState(
        desktop.browser,
        page.begin.tab,
        page.begin.url,
        log.id,
        log.start_ms,
        page.in_view,
        frozenset(page.geometry.counts()),
        bool(log.shown),
        log.showing,
        views.at(inf) if views else None,
    )
