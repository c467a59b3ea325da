"""The engine's boundary. Time passes only with events, so the same events give the same outputs."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf

from gazevote.offset import OffsetEstimator
from gazevote_bridge.engine.commands import (
    CatchUp,
    Choose,
    Command,
    Forget,
    LearnAgain,
    Recalibrated,
    Rename,
    StudyOverride,
)
from gazevote_bridge.engine.correction import Correction
from gazevote_bridge.engine.desktop import Desktop, all_pages
from gazevote_bridge.engine.events import (
    Closed,
    Commanded,
    ErrorEstimated,
    Event,
    Optics,
    Output,
    PastTrial,
    Reported,
)
from gazevote_bridge.engine.learner import Learner
from gazevote_bridge.engine.page import SETTLE_MS, Page
from gazevote_bridge.engine.placing import place_samples
from gazevote_bridge.engine.profiles import Profile, ProfileKey
from gazevote_bridge.engine.readout import Readout
from gazevote_bridge.engine.setup import Setup
from gazevote_bridge.engine.trials import Trials
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.protocol.messages import (
    Begin,
    Click,
    Layout,
    Leave,
    Preferences,
    Report,
    Screen,
    Scroll,
    Tagging,
    View,
)

MAX_BROWSERS = 16
MAX_TABS = 500
_TICK_MS = 1_000.0


class Engine:
    """`handle` is the only way to change it, and `readout` the only way to look into it.

    A replay gives `past`, which is what was decided live. With `places_samples`, it also puts out
    `SamplesPlaced`. `offsets` is an earlier engine's estimator, or a recording's estimates.
    """

    def __init__(
        self,
        setup: Setup,
        profiles: Mapping[ProfileKey, Profile],
        past: Mapping[str, Iterable[PastTrial]] | None = None,
        places_samples: bool = False,
        offsets: OffsetEstimator | Sequence[ErrorEstimated] | None = None,
    ) -> None:
        self._setup, self._places_samples = setup, places_samples
        self._outputs: list[Output] = []
        self._learner = Learner(setup, profiles, self._outputs.append)
        self._trials = Trials(self._learner, setup.settings, self._outputs.append, past)
        self._correction = Correction(setup, self._outputs.append, offsets)
        self._desktops: dict[str, Desktop] = {}
        self._ticked_ms = self._updated_ms = -inf
        self.readout = Readout(setup, self._desktops, self._trials, self._correction)

    def handle(self, event: Event) -> list[Output]:
        match event:
            case Samples():
                for desktop in self._desktops.values():
                    desktop.feed(event)
                self._tick(float(event.t_ms[-1]))
            case Reported(browser, message):
                self._report(self._desktop(browser, message.t_ms), message)
                self._tick(message.t_ms)
            case Commanded(t_ms, command):
                self._obey(command, t_ms)
            case Closed(t_ms):
                for desktop, page in list(all_pages(self._desktops)):
                    self._leave(desktop, page.begin.tab, t_ms)
        outputs = self._outputs.copy()
        self._outputs.clear()
        return outputs

    def _report(self, desktop: Desktop, message: Report | Optics) -> None:
        match message:
            case Optics():
                desktop.set_optics(message.px_per_degree)
            case Preferences():
                desktop.show_gaze = message.show_gaze
                if desktop.mode != message.mode:
                    desktop.mode = message.mode
                    for page in desktop.pages.values():
                        self._trials.take_plans(desktop, page, message.t_ms, person_acted=True)
            case Screen():
                desktop.screens.put(message.t_ms, message)
                self._follow_visibility(desktop, message.t_ms)
            case Click():
                self._correction.click(message)
            case Begin():
                self._begin(desktop, message)
            case Leave():
                self._leave(desktop, message.tab, message.t_ms)
            case _ if message.tab not in desktop.pages:
                pass
            case Tagging():
                desktop.pages[message.tab].log.was_tagging = True
            case _:
                self._measure(desktop, desktop.pages[message.tab], message)

    def _obey(self, command: Command, t_ms: float) -> None:
        for desktop in self._desktops.values():
            desktop.advance()
        if isinstance(command, CatchUp):
            return
        if isinstance(command, Recalibrated):
            self._correction.start_over(t_ms)
            return
        # The gaze so far must not enter a profile that is about to be emptied, or another person's.
        if isinstance(command, LearnAgain | Forget):
            self._restart_trials(t_ms, command.site)
        elif isinstance(command, Choose) and command.participant not in (
            None,
            self._learner.choices.participant,
        ):
            self._restart_trials(t_ms)
            self._correction.start_over(t_ms)
        elif isinstance(command, Rename):
            # A listing that is open holds gaze under both names.
            for _, page in all_pages(self._desktops):
                page.log.was_tagging |= page.begin.site == command.site and page.in_view
        self._learner.obey(command)
        self._correction.switch(self._learner.choices.correct_offset, t_ms)
        if not isinstance(command, StudyOverride):
            for desktop, page in all_pages(self._desktops):
                self._trials.take_plans(desktop, page, t_ms, person_acted=True)

    def _restart_trials(self, t_ms: float, site: str | None = None) -> None:
        for desktop, page in all_pages(self._desktops):
            if site in (None, page.begin.site):
                self._finish(desktop, page, t_ms, was_decided=True)
                page.restart(f"{page.begin.trial}@{t_ms:.0f}", t_ms, self._learner.override)

    def _desktop(self, browser: str, t_ms: float) -> Desktop:
        if browser not in self._desktops:
            if len(self._desktops) >= MAX_BROWSERS:
                # A browser that has disconnected shows no windows, and goes first.
                idlest = min(self._desktops.values(), key=lambda desktop: bool(desktop.windows))
                for tab in list(idlest.pages):
                    self._leave(idlest, tab, t_ms)
                del self._desktops[idlest.browser]
            self._desktops[browser] = Desktop(browser, self._setup.settings, self._correction)
        return self._desktops[browser]

    def _begin(self, desktop: Desktop, begin: Begin) -> None:
        page = desktop.pages.get(begin.tab)
        if page and page.begin.site != begin.site:
            self._leave(desktop, begin.tab, begin.t_ms)
            page = None
        if page and page.begin.trial == begin.trial:
            # The extension has reconnected, and the trial goes on.
            page.adaptation = None
            self._trials.adapt(desktop, page)
            return
        if page:
            page.prepare_for(begin)
            # A reload leaves the page first, so the same address again means that the trial was ended.
            self._finish(desktop, page, begin.t_ms, begin.after_decision or begin.url == page.begin.url)
        else:
            if len(desktop.pages) >= MAX_TABS:
                self._leave(desktop, next(iter(desktop.pages)), begin.t_ms)
            page = Page(begin, desktop.tab_at, self._setup.gaze_kind, self._places_samples)
            desktop.pages[begin.tab] = page
        is_same_page = begin.url == page.begin.url
        # The first paint can't wait for the layout, so the kind is guessed until that comes.
        is_known = self._trials.known_results(begin.site, begin.url)
        page.start(begin, self._learner.override, "results" if is_known else "detail")
        if is_same_page:
            self._trials.follow_kind(page, begin.t_ms)
        self._trials.take_plans(desktop, page, begin.t_ms, begin.by_person)

    def _measure(self, desktop: Desktop, page: Page, message: View | Layout | Scroll) -> None:
        page.report(message)
        if isinstance(message, Scroll):
            if desktop.gaze:
                desktop.gaze.scrolled(message.t_ms, message.tab)
        elif isinstance(message, View):
            self._follow_visibility(desktop, message.t_ms)
        else:
            self._trials.follow_kind(page, message.t_ms)
            self._trials.adapt(desktop, page)

    def _follow_visibility(self, desktop: Desktop, t_ms: float) -> None:
        changed = [page for page in desktop.pages.values() if page.in_view != desktop.should_be_in_view(page)]
        # Pauses come first: a paused trial is evidence for the listing that takes its place.
        for page in sorted(changed, key=lambda page: not page.in_view):
            desktop.advance()
            opens = not page.log.has_been_in_view
            page.log.set_in_view(not page.in_view, t_ms)
            if not page.in_view:
                self._trials.pause(desktop, page, t_ms)
                continue
            self._learner.resume(page.log.id)
            page.note_shown(t_ms)
            # A listing that the person comes back to stays as they left it.
            if opens:
                self._trials.take_plans(desktop, page, t_ms)
            else:
                self._trials.adapt(desktop, page)

    def _leave(self, desktop: Desktop, tab: int, t_ms: float) -> None:
        if tab in desktop.pages:
            self._finish(desktop, desktop.pages[tab], t_ms, was_decided=False)
            del desktop.pages[tab]

    def _finish(self, desktop: Desktop, page: Page, t_ms: float, was_decided: bool) -> None:
        desktop.advance()
        self._outputs += place_samples(desktop, page, inf)
        self._trials.finish(desktop, page, t_ms, was_decided)

    def _tick(self, now_ms: float) -> None:
        if now_ms - self._ticked_ms < _TICK_MS:
            return
        self._ticked_ms = now_ms
        updates_live = now_ms - self._updated_ms >= self._setup.settings.live_every_ms
        self._updated_ms = now_ms if updates_live else self._updated_ms
        for desktop, page in all_pages(self._desktops):
            self._outputs += place_samples(desktop, page, now_ms - SETTLE_MS)
            # No layout follows a change of address if the page was rendered first.
            if page.kind.is_guess and now_ms - page.log.start_ms >= _TICK_MS:
                self._trials.follow_kind(page, now_ms)
                self._trials.adapt(desktop, page)
            self._trials.learn_scanned(desktop, page, page.log.fixations)
            if updates_live and page.in_view and self._trials.is_live(page):
                self._trials.take_plans(desktop, page, now_ms)
        for desktop in self._desktops.values():
            desktop.forget_old_geometry(now_ms)
