"""One tab: books each fixation to what the page showed at that moment."""

from collections import deque
from collections.abc import Callable, Iterable
from math import inf

import numpy as np

from gazevote.aois import NO_ELEMENT
from gazevote.loss import GazeKind
from gazevote.record import PageKind
from gazevote_bridge.engine.cards import Cards
from gazevote_bridge.engine.commands import StudyOverride
from gazevote_bridge.engine.frame import Point, holds, is_big_enough
from gazevote_bridge.engine.gaze import ScreenFixation
from gazevote_bridge.engine.geometry import Geometry, in_viewport, to_client
from gazevote_bridge.engine.page_kind import KindOfPage
from gazevote_bridge.engine.ranking import InForce
from gazevote_bridge.engine.scene import Scene
from gazevote_bridge.engine.targets import attribute
from gazevote_bridge.engine.texts import text_key
from gazevote_bridge.engine.trial_log import PageFixation, Shown, TrialLog
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.protocol.messages import MAX_ELEMENTS, Adaptation, Begin, Layout, Scroll, View

SETTLE_MS = 2_000.0
"""A fixation waits this long before it is booked, since a layout is measured after it changed."""
_UNPLACED_MS = 120_000.0
"""And up to this long for the viewport's place to become known."""
_HANDOVER_MS = 5_000.0
"""A single-page app may go on showing the previous listing for this long."""
_OVERLAP_MS = 400.0
"""And it may render and scroll the next one this long before or after it changes the address."""


class Page:
    def __init__(
        self,
        begin: Begin,
        tab_at: Callable[[float, float, float], int | None],
        gaze_kind: GazeKind,
        keeps_samples: bool,
    ) -> None:
        self.begin = begin
        self.kind = KindOfPage("detail", begin.t_ms)
        self.geometry, self.cards = Geometry(), Cards()
        self.log = TrialLog(begin.trial, begin.t_ms, begin.t_ms, StudyOverride(), gaze_kind)
        self.unplaced = [Samples.join([])] if keeps_samples else []
        """The samples that have yet to be put out. Empty if nobody wants them."""
        self.plans: dict[PageKind, InForce] = {}
        self.adaptation: Adaptation | None = None
        self.notice = ""
        """Why the page is adapted less than its verdict says."""
        self.snap_dip = self.dip_per_degree = 0.0
        self._inherited: set[tuple[int, str]] = set()
        """The elements that were there when the trial began."""
        self._scrolls_to_start = False
        self._tab_at = tab_at
        self._waiting: deque[ScreenFixation] = deque()
        self._placed: dict[tuple[ScreenFixation, float], PageFixation | None] = {}
        """By fixation and size of a degree, so that each question needn't work out the waiting ones anew."""

    @property
    def in_view(self) -> bool:
        return self.log.paused_ms is None

    def restart(self, trial: str, t_ms: float, override: StudyOverride) -> None:
        self.log = TrialLog(trial, t_ms, None if self.in_view else t_ms, override, self.log.gaze_kind)
        self._inherited = set()
        self.note_shown(t_ms)

    def prepare_for(self, begin: Begin) -> None:
        """Takes out of the trial that `begin` is about to end what belongs to the next listing."""
        if begin.url == self.begin.url:
            self.log.after_decision = False
        else:
            early_ms = begin.t_ms - _OVERLAP_MS
            self.log.shown = {key: shown for key, shown in self.log.shown.items() if shown.t_ms < early_ms}
            self._placed.clear()

    def start(self, begin: Begin, override: StudyOverride, guess: PageKind) -> None:
        self._scrolls_to_start = begin.url != self.begin.url
        self.kind = KindOfPage(
            guess, begin.t_ms, begin.t_ms + _HANDOVER_MS if self._scrolls_to_start else -inf
        )
        self.begin, self.adaptation = begin, None
        self.restart(begin.trial, begin.t_ms, override)
        self.log.after_decision = begin.after_decision
        self._inherited = set(self.geometry.elements())

    def report(self, message: View | Layout | Scroll) -> None:
        self.geometry.report(message)
        self.cards.report(message)
        age_ms = message.t_ms - self.log.start_ms
        if isinstance(message, Scroll) and self._scrolls_to_start and age_ms < _OVERLAP_MS:
            self.log.shown.clear()
        is_plain_scroll = isinstance(message, Scroll) and age_ms >= _OVERLAP_MS
        self._keep_placed(-inf, message.t_ms if is_plain_scroll else -inf)
        if isinstance(message, Layout):
            if self._inherited and age_ms < _HANDOVER_MS:
                self._drop_previous_listing(message.t_ms)
            if scene := self.geometry.scene(inf):
                self.log.texts.follow(scene.detail[scene.is_text])
        self.note_shown(message.t_ms)

    @property
    def may_show_previous(self) -> bool:
        """Whether a single-page app has a new address, and has not yet replaced what it showed before."""
        return self._scrolls_to_start and bool(self._inherited)

    def _drop_previous_listing(self, t_ms: float) -> None:
        log, gone = self.log, self._inherited.difference(self.geometry.elements())
        log.shown = {
            element: shown for element, shown in log.shown.items() if (element, shown.aoi) not in gone
        }
        if 2 * len(gone) > len(self._inherited):
            # Only now is the new listing there, so the trial starts here.
            log.start_again(t_ms)
            self.kind, self._inherited = KindOfPage(self.kind.now, t_ms), set()

    def note_shown(self, t_ms: float) -> None:
        """Notes what is in the viewport now, as shown since `t_ms` unless it was before."""
        scene = self.geometry.scene(inf) if self.in_view else None
        if not scene or len(self.log.shown) > 2 * MAX_ELEMENTS:
            return
        rows = np.flatnonzero(is_big_enough(scene.clipped) & (scene.element != NO_ELEMENT))
        for row, element in zip(rows.tolist(), scene.element[rows].tolist(), strict=True):
            if element not in self.log.shown:
                self.log.shown[element] = self._shown(scene, element, t_ms, inf)
            if scene.is_text[row] and scene.detail[row] not in self.log.texts:
                left, top = scene.whole[row, :2].tolist()
                self.log.texts.add(scene.detail[row], self._on_page(left, top, inf))

    def count(self, samples: Samples, px_per_degree: float) -> None:
        """`px_per_degree` is in device-independent pixels."""
        if self.geometry.views and (own := self.log.count(samples)):
            self.log.px_per_degree = px_per_degree / self.geometry.views.at(inf).scale
            if self.unplaced:
                self.unplaced.append(own)

    def offer(self, fixations: Iterable[ScreenFixation]) -> None:
        for fixation in self._own(fixations):
            self._waiting.append(fixation)
            # Placing it now keeps that work out of the trial's end, when the verdict is awaited.
            self._book(fixation)

    def settle(self, now_ms: float) -> None:
        """Books the fixations that have waited long enough, and forgets the geometry before them."""
        while self._waiting and (waited_ms := now_ms - self._waiting[0].end_ms) > SETTLE_MS:
            # A pause, or the next trial, may have been reported since it was offered.
            booked = [self._book(fixation) for fixation in self._own([self._waiting[0]])]
            if None in booked and waited_ms < _UNPLACED_MS:
                break
            self._waiting.popleft()
            self.log.fixations.extend(filter(None, booked))
            self._keep_placed(self.oldest_needed_ms(), inf)

    def oldest_needed_ms(self) -> float:
        return self._waiting[0].start_ms if self._waiting else inf

    def fixations(self, unfinished: Iterable[ScreenFixation], until_ms: float = inf) -> list[PageFixation]:
        """The trial's fixations so far. It changes nothing, so a glance at the panel can't alter a result."""
        recent = (f for f in self._own([*self._waiting, *unfinished]) if f.start_ms < until_ms)
        booked = (self._book(f._replace(end_ms=min(f.end_ms, until_ms))) for f in recent)
        return self.log.without_phantoms([*self.log.fixations, *filter(None, booked)])

    def _own(self, fixations: Iterable[ScreenFixation]) -> Iterable[ScreenFixation]:
        for fixation in fixations:
            until_ms = self.log.in_view_until(fixation.start_ms)
            if until_ms > fixation.start_ms:
                yield fixation._replace(end_ms=min(fixation.end_ms, until_ms))

    def _book(self, fixation: ScreenFixation) -> PageFixation | None:
        """None while the viewport's place at that moment is unknown."""
        if self._tab_at(fixation.screen_x, fixation.screen_y, fixation.middle_ms) != self.begin.tab:
            return PageFixation(fixation.start_ms, fixation.end_ms)
        if (key := (fixation, self.dip_per_degree)) not in self._placed:
            self._placed[key] = self._place(fixation)
        return self._placed[key]

    def _keep_placed(self, from_ms: float, until_ms: float) -> None:
        self._placed = {
            key: each for key, each in self._placed.items() if from_ms <= key[0].middle_ms < until_ms
        }

    def _place(self, fixation: ScreenFixation) -> PageFixation | None:
        start_ms, end_ms, screen_x, screen_y, scatter_degrees = fixation
        t_ms = fixation.middle_ms
        if not (scene := self.geometry.scene(t_ms)):
            return PageFixation(start_ms, end_ms)
        view = self.geometry.views.at(t_ms)
        if not (point := to_client(view, screen_x, screen_y)):
            return None
        x, y = point
        # Just outside the viewport is the browser's own toolbar, which covers the page like any bar.
        if not in_viewport(view, x, y):
            return PageFixation(start_ms, end_ms, *self._on_page(x, y, t_ms))
        if excerpt := self._excerpt_at(point, start_ms, t_ms):
            return PageFixation(start_ms, end_ms, *self._on_page(x, y, t_ms), excerpt=excerpt)
        snap_px, px_per_degree = self.snap_dip / view.scale, self.dip_per_degree / view.scale
        element, shares = (
            attribute(self.geometry, t_ms, point, px_per_degree, scatter_degrees, snap_px)
            if scatter_degrees
            else (scene.element_at(x, y, snap_px), None)
        )
        on_page = PageFixation(start_ms, end_ms, *self._on_page(x, y, t_ms), element, shares=shares)
        shown = None
        if element != NO_ELEMENT:
            shown = self.log.shown.get(element) or self._shown(scene, element, start_ms, t_ms)
        item = shown.item if shown and shown.item is not None else self.cards.item_at(scene, x, y, t_ms)
        on_page = on_page._replace(shown=shown, item=item)
        if not shown or (row := scene.text_near(x, y, element)) is None:
            return on_page
        left, top, right, _ = scene.whole[row].tolist()
        block = scene.detail[row]
        scale = block.box[2] / (right - left)
        return on_page._replace(text=text_key(block), text_x=(x - left) * scale, text_y=(y - top) * scale)

    def _excerpt_at(self, point: Point, since_ms: float, t_ms: float) -> tuple[int, Shown] | None:
        for element, aoi, box in self.geometry.top_frame.layouts.at(t_ms).excerpts:
            if holds(box, *point):
                return element, Shown(aoi, since_ms, (*self._on_page(*box[:2], t_ms), *box[2:]))
        return None

    def _shown(self, scene: Scene, element: int, since_ms: float, t_ms: float) -> Shown:
        edges = scene.whole[scene.element == element]
        (left, top), (right, bottom) = edges[:, :2].min(axis=0).tolist(), edges[:, 2:].max(axis=0).tolist()
        page_box = (*self._on_page(left, top, t_ms), right - left, bottom - top)
        item, around = self.cards.item_of(element), tuple(self.cards.around(element))
        return Shown(self.geometry.name(element, t_ms), since_ms, page_box, item, around)

    def _on_page(self, client_x: float, client_y: float, t_ms: float) -> Point:
        scroll_x, scroll_y = self.geometry.page_scroll(t_ms)
        return client_x + scroll_x, client_y + scroll_y
