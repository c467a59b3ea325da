"""One browser: its windows and pages on the tracked display, and the gaze that falls on them."""

from collections.abc import Iterator, Mapping
from math import inf

from gazevote_bridge.engine.correction import Correction
from gazevote_bridge.engine.frame import Point, holds
from gazevote_bridge.engine.gaze import GazeStream, ScreenFixation
from gazevote_bridge.engine.geometry import in_viewport, to_client
from gazevote_bridge.engine.page import SETTLE_MS, Page
from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.engine.targets import Targets, targets_on_screen
from gazevote_bridge.engine.timeline import Timeline
from gazevote_bridge.engine.trial_log import PageFixation
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.protocol.messages import Gaze, Mode, Screen, Window

_HISTORY_MS = 5 * SETTLE_MS
_RESCALE = 1.15
"""The filter starts anew when the size of a degree has changed by this factor."""


class Desktop:
    def __init__(self, browser: str, settings: Settings, correction: Correction) -> None:
        self.browser, self.correction = browser, correction
        self.pages: dict[int, Page] = {}
        self.screens: Timeline[Screen] = Timeline(1_000)
        self.mode: Mode = "off"
        self.show_gaze = False
        self.gaze: GazeStream | None = None
        self._settings = settings

    @property
    def windows(self) -> list[Window]:
        """As they are now, front to back."""
        return self.screens.at(inf).windows if self.screens else []

    def set_optics(self, px_per_degree: float) -> None:
        if not self.screens:
            return
        display, old = self.screens.at(inf).display, self.gaze
        if old and old.display == display and 1 / _RESCALE < old.px_per_degree / px_per_degree < _RESCALE:
            return
        if old:
            self.advance()
            for page in self.pages.values():
                page.offer(self._corrected(old.unfinished()))
        self.gaze = GazeStream(self._settings.filter, display, px_per_degree, self._motion)

    def should_be_in_view(self, page: Page) -> bool:
        views = page.geometry.views
        return bool(views) and views.at(inf).visible and any(w.tab == page.begin.tab for w in self.windows)

    def tab_at(self, screen_x: float, screen_y: float, t_ms: float) -> int | None:
        """The tab in view at a point of the tracked display."""
        screen = self.screens.at(t_ms)
        if holds(screen.display, screen_x, screen_y):
            return next((w.tab for w in screen.windows if holds(w.box, screen_x, screen_y)), None)
        return None

    def feed(self, samples: Samples) -> None:
        if self.gaze and (ready_ms := self.gaze.hold(samples)) is not None:
            self.advance(ready_ms)

    def advance(self, until_ms: float = inf) -> None:
        if not self.gaze:
            return
        samples, fixations = self.gaze.advance(until_ms)
        if not len(samples.t_ms):
            return
        now_ms = float(samples.t_ms[-1])
        for raw in fixations:
            self.correction.learn(raw, self.gaze.px_per_degree, self._targets_dip(raw))
        for page in self.pages.values():
            page.dip_per_degree = self.gaze.px_per_degree
            page.snap_dip = self._settings.snap_degrees * self.gaze.px_per_degree
            page.count(samples, self.gaze.px_per_degree)
            page.offer(self._corrected(fixations))
            page.settle(now_ms)

    def forget_old_geometry(self, now_ms: float) -> None:
        open_since_ms = min((f.start_ms for f in self.gaze.unfinished()), default=inf) if self.gaze else inf
        oldest_ms = min(now_ms - _HISTORY_MS, open_since_ms)
        for page in self.pages.values():
            for geometry in (page.geometry, page.cards.geometry):
                geometry.forget_before(min(oldest_ms, page.oldest_needed_ms()))
        self.screens.forget_before(
            min([oldest_ms, *(page.oldest_needed_ms() for page in self.pages.values())])
        )

    def fixations(self, page: Page, until_ms: float = inf) -> list[PageFixation]:
        return page.fixations(self._corrected(self.gaze.unfinished(until_ms) if self.gaze else []), until_ms)

    def gaze_point(self, x: float, y: float) -> Gaze | None:
        """Where a sample (fractions of the display) is in the page that is there now."""
        if not self.screens:
            return None
        left, top, width, height = self.screens.at(inf).display
        sample = ScreenFixation(inf, inf, left + x * width, top + y * height)
        _, _, screen_x, screen_y, _ = self._corrected([sample])[0]
        tab = self.tab_at(screen_x, screen_y, inf)
        if tab is None or tab not in self.pages or not self.pages[tab].in_view:
            return None
        view = self.pages[tab].geometry.views.at(inf)
        point = to_client(view, screen_x, screen_y)
        return (
            Gaze(tab=tab, client_x=point[0], client_y=point[1])
            if point and in_viewport(view, *point)
            else None
        )

    def _corrected(self, fixations: list[ScreenFixation]) -> list[ScreenFixation]:
        dip_per_degree = self.gaze.px_per_degree if self.gaze else 0.0
        return [self.correction.corrected(raw, dip_per_degree) for raw in fixations]

    def _targets_dip(self, raw: ScreenFixation) -> Targets | None:
        """The boxes of what there was to look at around a fixation. None if it is on no page."""
        if not self.gaze or not self.correction.is_learning:
            return None
        _, _, screen_x, screen_y, _ = self._corrected([raw])[0]
        tab = self.tab_at(screen_x, screen_y, raw.middle_ms)
        if tab is None or tab not in self.pages:
            return None
        return targets_on_screen(self.pages[tab].geometry, raw)

    def _motion(self, screen_x: float, screen_y: float, t_ms: float, tab: int) -> Point:
        if tab in self.pages and self.tab_at(screen_x, screen_y, t_ms) == tab:
            return self.pages[tab].geometry.motion(screen_x, screen_y, t_ms)
        return 0.0, 0.0


def all_pages(desktops: Mapping[str, Desktop]) -> Iterator[tuple[Desktop, Page]]:
    return ((desktop, page) for desktop in desktops.values() for page in desktop.pages.values())
