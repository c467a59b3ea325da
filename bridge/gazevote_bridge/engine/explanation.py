"""What the popup and the side panel show of a page."""

from dataclasses import replace
from math import inf

from gazevote import Exclusion, TrialRecord, Verdict
from gazevote.policy import EXPLANATIONS, Pin, page_plan
from gazevote.record import PageKind
from gazevote.votes import Plan
from gazevote_bridge.engine.desktop import Desktop
from gazevote_bridge.engine.page import Page
from gazevote_bridge.engine.ranking import ranked, with_pins
from gazevote_bridge.engine.reasons import Certainty, certainty, reason, shift_notice, why_unpainted
from gazevote_bridge.engine.records import reading_marks
from gazevote_bridge.engine.trials import Trials
from gazevote_bridge.protocol.messages import Model

_LONG_ENOUGH_MS = 3_000.0
"""Before this, it is too early to say that a trial's gaze is mostly lost."""
_MAX_ROWS = 200
UNPLACED = "Move the pointer over the page once, so that gaze can be placed on it. It is held until then."
NEEDS_FULL_SCREEN = (
    "Wayland hides where the window is. Press F11 for full screen, so that gaze can be placed."
)
OFF_DISPLAY = (
    "This window is not on the tracked display. Move it there, or choose the display in the side panel."
)
NO_AREAS = "This page has no tagged areas yet. Tag some in the side panel."


class AoiRow(Model):
    aoi: str
    ballots: list[bool] | None = None
    """In the order of `METRICS`. None for an AOI with no counting trial."""
    z: list[float] | None = None
    reason: str = "Not learned yet."
    certainty: Certainty | None = None
    score: float | None = None
    trials: int = 0
    pin: Pin | None = None
    state: str | None = None
    reading: tuple[float, float, float | None, float | None] | None = None


class Explanation(Model):
    site: str
    kind: PageKind
    areas: int
    trials: int
    learning_trials: int
    live: bool
    not_counted: str
    """Why this listing doesn't count, or the last one didn't."""
    ranked: list[str]
    """The AOIs that matter, the most important first, by the newest evidence."""
    unpainted: str
    """Why nothing on the page is painted, and what would change that."""
    can_undo: bool
    """Whether "Learn again" has dropped evidence that can be brought back."""
    notices: list[str]
    rows: list[AoiRow]


def explain(trials: Trials, desktop: Desktop, page: Page, now_ms: float) -> Explanation:
    learner, key, on_page = trials.learner, trials.key(page), page.geometry.counts()
    profile, verdict = learner.profile(key), trials.verdict(desktop, page, now_ms)
    fixations = desktop.fixations(page, now_ms)
    reading = reading_marks(page.begin.tab, page.log, fixations, profile.read_ratios).aois
    rows = {aoi: AoiRow(aoi=aoi) for aoi in list(dict.fromkeys([*on_page, *profile.pins]))[:_MAX_ROWS]}
    word = "results page" if key.kind == "results" else "listing"
    for at, aoi in enumerate(verdict.aois):
        if aoi in rows:
            rows[aoi] = _row(verdict, at, word)
    for aoi, row in rows.items():
        row.pin, row.reading = profile.pins.get(aoi), reading.get(aoi)
        if aoi not in on_page:
            row.reason, row.certainty = "Not on this page.", None
        elif page.adaptation and aoi in page.adaptation.highlight:
            row.state = "highlighted"
        elif page.adaptation and aoi in page.adaptation.fade:
            row.state = "faded"
    is_plain = on_page and not page.notice and not any(row.state for row in rows.values())
    record = trials.record(desktop, page, now_ms, fixations=fixations)[1]
    notices = [
        _placement_notice(desktop, page),
        page.notice if on_page else NO_AREAS,
        shift_notice(verdict, word),
    ]
    last_exclusion = trials.last_exclusion.get((key.participant, key.site))
    return Explanation(
        site=key.site,
        kind=key.kind,
        areas=len(on_page),
        trials=len(learner.trials(key)),
        learning_trials=learner.policy.learning_trials,
        live=trials.is_live(page),
        ranked=with_pins(ranked(verdict), profile.pins),
        not_counted=_not_counted(replace(record, exclusion=learner.exclusion(record)), last_exclusion),
        unpainted=_unpainted(trials, desktop, page, word) if is_plain else "",
        can_undo=learner.can_undo(key),
        notices=list(filter(None, notices)),
        rows=[rows[aoi] for aoi in sorted(rows)],
    )


def _row(verdict: Verdict, at: int, page_word: str) -> AoiRow:
    row = AoiRow(aoi=verdict.aois[at], score=verdict.score[at], trials=int(verdict.trials[at]))
    row.reason, row.certainty = reason(verdict, at, page_word), certainty(verdict, at)
    if verdict.voted is None or verdict.voted[at]:
        row.ballots, row.z = verdict.ballots[at].tolist(), verdict.z[at].tolist()
    return row


def _unpainted(trials: Trials, desktop: Desktop, page: Page, page_word: str) -> str:
    learner, key, on_page = trials.learner, trials.key(page), frozenset(page.geometry.counts())
    mode = page.log.override.mode or desktop.mode
    if trials.is_live(page) and mode != "off":
        return "Nothing is painted until your gaze clearly favours some areas over the others."
    to_go = learner.policy.learning_trials - len(learner.trials(key))
    newest = page_plan(learner.newest_plan(key), {}, on_page, learner.policy)[0]
    newest = Plan(*(aois & on_page for aois in newest))
    return why_unpainted(mode, to_go, newest, learner.paintable(key) & on_page, page_word)


def _not_counted(record: TrialRecord, last: Exclusion | None) -> str:
    """Of the listing in view, only what more gaze can't mend, and gaze that is being lost."""
    is_losing = record.exclusion == Exclusion.MOSTLY_LOST and record.trial.length_ms > _LONG_ENOUGH_MS
    is_final = record.exclusion in (Exclusion.ADAPTED, Exclusion.SEEN_BEFORE, Exclusion.TAGGING)
    if record.exclusion and (is_losing or is_final):
        return f"This listing doesn't count: {EXPLANATIONS[record.exclusion]}."
    return f"The last listing didn't count: {EXPLANATIONS[last]}." if last else ""


def _placement_notice(desktop: Desktop, page: Page) -> str:
    if not page.geometry.views or not desktop.screens:
        return ""
    view, (left, top, width, height) = page.geometry.views.at(inf), desktop.screens.at(inf).display
    if view.inset is None:
        return NEEDS_FULL_SCREEN if view.needs_full_screen else UNPLACED
    middle_x = view.window[0] + view.inset[0] + view.viewport[2] * view.scale / 2
    middle_y = view.window[1] + view.inset[1] + view.viewport[3] * view.scale / 2
    return "" if left <= middle_x <= left + width and top <= middle_y <= top + height else OFF_DISPLAY
