"""Joins pages and profiles: a page's trial becomes evidence, and evidence becomes what the page shows."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import get_args

from gazevote import Exclusion, TrialRecord, Verdict
from gazevote.policy import gaze_fault, page_plan
from gazevote.record import PageKind, PageVisit
from gazevote.votes import Plan
from gazevote_bridge.engine.desktop import Desktop
from gazevote_bridge.engine.events import Output, Painted, PastTrial, Send, TrialEnded
from gazevote_bridge.engine.learner import Learner
from gazevote_bridge.engine.page import Page
from gazevote_bridge.engine.page_kind import path_of
from gazevote_bridge.engine.profiles import ProfileKey
from gazevote_bridge.engine.ranking import InForce, ranked, with_pins
from gazevote_bridge.engine.records import attention, live_record, reading_of
from gazevote_bridge.engine.scanning import end_of_part, part_id
from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.engine.trial_log import PageFixation
from gazevote_bridge.protocol.messages import Adaptation, Outcome

_PATHS_KEPT = 20


class Trials:
    """In a replay, `past` holds what was decided live, by trial id. An id may have been used again."""

    def __init__(
        self,
        learner: Learner,
        settings: Settings,
        emit: Callable[[Output], None],
        past: Mapping[str, Iterable[PastTrial]] | None,
    ) -> None:
        self.learner = learner
        self.last_exclusion: dict[tuple[str, str], Exclusion | None] = {}
        """Of the last trial that ended, by participant and site."""
        self._settings, self._emit = settings, emit
        self._past = None if past is None else {trial_id: deque(each) for trial_id, each in past.items()}

    def key(self, page: Page) -> ProfileKey:
        return self.learner.key(page.begin.site, page.kind.now)

    def is_live(self, page: Page) -> bool:
        return page.begin.site in self.learner.choices.live_sites and self.learner.override.evidence is None

    def record(
        self,
        desktop: Desktop,
        page: Page,
        end_ms: float,
        with_reading: bool = False,
        part: slice | None = None,
        fixations: list[PageFixation] | None = None,
    ) -> tuple[ProfileKey, TrialRecord]:
        """The trial as it stands, or a `part` of its fixations, and the profile that it is evidence for."""
        log, begin, learner = page.log, page.begin, self.learner
        past = None if self._past is None else next(iter(self._past.get(log.id, ())), PastTrial())
        key = learner.key(begin.site, (past and past.kind) or page.kind.of_trial(end_ms))
        visit = PageVisit(
            part_id(log.id, part.start) if part else log.id,
            begin.site,
            begin.url,
            key.kind,
            is_practice=not (log.override.learn or log.override.is_test),
            is_test=log.override.is_test,
            was_tagging=log.was_tagging,
            after_decision=log.after_decision,
            # People come back to a list again and again, and scan on.
            seen_before=not (part and part.stop) and learner.has_seen(key, log.id, begin.url),
        )
        fixations = (fixations or desktop.fixations(page, end_ms))[part or slice(None)]
        if part and past:
            past = past._replace(is_judged=False)
        record = live_record(
            key.participant, visit, log, fixations, end_ms, self._settings, learner.policy, past
        )
        last_ms = fixations[-1].start_ms if fixations else log.start_ms
        record = replace(record, offset_px=desktop.correction.offset_px(last_ms, log.px_per_degree))
        return key, replace(record, reading=reading_of(log, fixations)[0]) if with_reading else record

    def learn_scanned(self, desktop: Desktop, page: Page, fixations: list[PageFixation]) -> None:
        """A long results page is evidence as it is scanned, a few cards at a time."""
        log = page.log
        if page.kind.now != "results" or self.learner.override.evidence is not None:
            return
        # A record has no phantoms, and its part must be cut at the same places.
        fixations = log.without_phantoms(fixations)
        while stop := end_of_part(fixations, log.learned):
            part = self.record(desktop, page, fixations[stop].start_ms, part=slice(log.learned, stop))
            self.learner.finish(*part, was_decided=False)
            log.learned = stop

    def pause(self, desktop: Desktop, page: Page, t_ms: float) -> None:
        fixations = desktop.fixations(page, t_ms)
        self.learner.pause(*self._unlearned(desktop, page, t_ms, fixations))
        self._tell_attention(desktop, page, fixations)

    def finish(self, desktop: Desktop, page: Page, t_ms: float, was_decided: bool) -> None:
        learner, tab, trial_id = self.learner, page.begin.tab, page.log.id
        learner.resume(trial_id)
        fixations = desktop.fixations(page, t_ms)
        key, record = self.record(desktop, page, t_ms, with_reading=True, fixations=fixations)
        if page.kind.now == "results":
            self.learn_scanned(desktop, page, fixations)
        rest = self._unlearned(desktop, page, t_ms, fixations)[1] if page.log.learned else record
        learner.finish(key, replace(rest, reading=record.reading), was_decided)
        if self._past and self._past.get(trial_id):
            self._past[trial_id].popleft()
        if not record.is_stub and record.exclusion != Exclusion.WAIT:
            self.last_exclusion[key.participant, key.site] = learner.exclusion(record)
        in_view = record.metrics if self._counts_as_live(page, record) and learner.exclusion(record) else None
        aois = frozenset(page.geometry.counts())
        verdict = learner.with_pins(key, learner.verdict(key, in_view), aois)
        highlight, fade = map(sorted, verdict.plan)
        self._tell_attention(desktop, page, fixations)
        self._emit(Send(desktop.browser, Outcome(tab=tab, trial=trial_id, highlight=highlight, fade=fade)))
        self._emit(TrialEnded(desktop.browser, tab, key, record, verdict, aois))

    def verdict(self, desktop: Desktop, page: Page, now_ms: float) -> Verdict:
        """In live mode it counts the trial in view."""
        record = self.record(desktop, page, now_ms)[1] if self.is_live(page) and page.in_view else None
        in_view = record.metrics if record and self._counts_as_live(page, record) else None
        return self.learner.verdict(self.key(page), in_view)

    def take_plans(self, desktop: Desktop, page: Page, now_ms: float, person_acted: bool = False) -> None:
        """Gives the page the plans that it keeps from now on, one for each kind that it may prove to be."""
        for kind in get_args(PageKind):
            key = self.learner.key(page.begin.site, kind)
            page.plans[kind] = self.learner.in_force(key, now_ms, person_acted)
        if self.is_live(page):
            verdict = self.verdict(desktop, page, now_ms)
            page.plans[page.kind.now] = InForce(verdict.plan, ranked(verdict), is_learning=False)
        self.adapt(desktop, page)

    def known_results(self, site: str, url: str) -> tuple[str, ...]:
        """The AOIs of the results pages that have been seen at this path."""
        return self.learner.profile(self.learner.key(site, "results")).results_paths.get(path_of(url), ())

    def follow_kind(self, page: Page, t_ms: float) -> None:
        if not (counts := page.geometry.counts()):
            return
        site, url, was, was_guess = page.begin.site, page.begin.url, page.kind.now, page.kind.is_guess
        known = self.known_results(site, url)
        has_cards = page.kind.follow(counts, t_ms, known)
        is_news = has_cards and not page.may_show_previous and not counts.keys() <= set(known)
        if is_news and len(counts) <= self.learner.policy.max_aois:
            key = self.learner.key(site, "results")
            paths = self.learner.profile(key).results_paths | {path_of(url): tuple(counts)}
            self.learner.change(key, results_paths=dict(list(paths.items())[-_PATHS_KEPT:]))
        if was_guess and page.kind.now != was:
            page.log.forget_paint()

    def adapt(self, desktop: Desktop, page: Page) -> None:
        """Paints the page's plan on the AOIs that it has now."""
        log, aois, policy = page.log, page.geometry.counts(), self.learner.policy
        pins, mode = self.learner.profile(self.key(page)).pins, log.override.mode or desktop.mode
        in_force, style = page.plans.get(page.kind.now, InForce()), log.override.style
        plan, page.notice = page_plan(in_force.plan, pins, aois, policy)
        plan = Plan() if style == "glance" else plan
        is_ranked = (mode != "off" or style == "glance") and len(aois) <= policy.max_aois
        highlight = {aoi: list[int]() for aoi in sorted(plan.highlight) if mode in ("highlight", "both")}
        fade = {aoi: list[int]() for aoi in sorted(plan.fade) if mode in ("fade", "both")}
        for element, aoi in page.geometry.elements() if highlight or fade else ():
            highlight.get(aoi, fade.get(aoi, [])).append(element)
        showing = Plan(frozenset(highlight.keys() & aois), frozenset(fade.keys() & aois))
        log.pins |= pins.keys()
        if page.in_view and log.show(showing):
            self._emit(Painted(desktop.browser, page.begin.tab, log.id, showing))
        needed = policy.min_aois_to_fade if fade and not aois else 0
        adaptation = Adaptation(
            tab=page.begin.tab,
            highlight=highlight,
            fade=fade,
            fade_from_aois=needed,
            ranked=with_pins(in_force.order, pins) if is_ranked else [],
            learning=in_force.is_learning,
            live=self.is_live(page),
            style=style,
            kind=page.kind.now if aois else None,
            participant=self.learner.choices.participant,
        )
        if adaptation != page.adaptation:
            page.adaptation = adaptation
            self._emit(Send(desktop.browser, adaptation))

    def _unlearned(
        self, desktop: Desktop, page: Page, end_ms: float, fixations: list[PageFixation]
    ) -> tuple[ProfileKey, TrialRecord]:
        part = slice(page.log.learned, None) if page.log.learned else None
        return self.record(desktop, page, end_ms, part=part, fixations=fixations)

    def _tell_attention(self, desktop: Desktop, page: Page, fixations: list[PageFixation]) -> None:
        """The regular reports are of the pages in view, and would miss the last looks at this one."""
        if fixations:
            self._emit(Send(desktop.browser, attention(page.begin.tab, self.key(page), page.log, fixations)))

    def _counts_as_live(self, page: Page, record: TrialRecord) -> bool:
        return self.is_live(page) and not page.log.was_tagging and not gaze_fault(record, self.learner.policy)
