"""Takes one participant through a study, from wherever they had stopped."""

import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from threading import Event
from typing import TypeVar

from playwright.sync_api import Error

from gazevote import vote
from gazevote.errors import UserError
from gazevote.policy import EXPLANATIONS, gaze_fault
from gazevote.record import Exclusion
from gazevote.tables.write import new_file
from gazevote_bridge.browser.launch import Browser
from gazevote_bridge.engine.commands import Choose, StudyOverride
from gazevote_bridge.engine.events import TrialEnded
from gazevote_bridge.engine.profiles import StoredTrial
from gazevote_bridge.protocol.messages import Mode, Style
from gazevote_bridge.server.bridge import Bridge
from gazevote_bridge.server.running import RunningBridge
from gazevote_bridge.study.design import Condition
from gazevote_bridge.study.folder import StudyFolder
from gazevote_bridge.study.participant_tab import Interrupted, ParticipantTab, Steps, TrialAborted
from gazevote_bridge.study.plan import Slot
from gazevote_bridge.study.progress import Done, IncidentKind, Progress, main_part, now

T = TypeVar("T")

_CALL = "Please call the experimenter"
_ADAPTATIONS: dict[Condition, tuple[Mode, Style]] = {
    "none": ("off", "plain"),
    "highlight": ("highlight", "plain"),
    "fade": ("fade", "plain"),
    "both": ("both", "plain"),
    "glance": ("off", "glance"),
    "fold": ("fade", "fold"),
}
_LEAVE_S = 3.0


class Session:
    """`addresses` gives the URL of each listing."""

    def __init__(
        self, running: RunningBridge, folder: StudyFolder, progress: Progress, addresses: dict[str, str]
    ) -> None:
        self.stop = Event()
        """Set it to end the session, as closing the window does."""
        self._running, self._folder, self._progress, self._addresses = running, folder, progress, addresses
        self._study, self._texts = progress.study, progress.study.texts
        self._tell = running.bridge.config.tell
        self._calibrated = False
        self._gaze_fault: Exclusion | None = None
        """Of the last trial."""

    def steps(self, browser: Browser) -> Steps[None]:
        try:
            self.tab = ParticipantTab(browser, self._study, self.stop)
            self.tab.fill_display(ask=self._progress.gaze == "tracker")
            self.tab.use_sites(list(self._addresses.values()))
            self._folder.drop_drafts(self._progress.participant)
            yield from self._protocol()
        except Interrupted:
            pass
        except Error as error:
            if "has been closed" not in error.message and not self.stop.is_set():
                cause = error.message.splitlines()[0][:200]
                raise UserError(f"The browser failed ({cause}). Run the study again to resume.") from None
        finally:
            if self._running.is_running:
                self._call(Bridge.restart_engine)

    def _protocol(self) -> Steps[None]:
        progress, study, texts, tab = self._progress, self._study, self._texts, self.tab
        if not progress.consented:
            buttons = texts["agree"], texts["decline"]
            if (yield from tab.choose("consent", texts["consent_title"], texts["consent"], *buttons)):
                return
            progress.consented = now()
            self._folder.enrol(progress)
        if progress.opening is None:
            progress.opening = yield from tab.ask(
                "opening", texts["opening_title"], study.questions("opening")
            )
            self._save()
        left = [slot for slot in progress.slots if slot.name not in progress.trials]
        for _, slots in groupby(left, lambda slot: slot.block_number):
            yield from self._block(list(slots))
        if progress.closing is None:
            progress.closing = yield from tab.ask(
                "closing", texts["closing_title"], study.questions("closing")
            )
            self._save()
        progress.marked = yield from self._mark()
        self._save()
        yield from tab.choose("thanks", texts["thanks_title"], texts["thanks"])

    def _block(self, slots: list[Slot]) -> Steps[None]:
        block, number = slots[0].block, slots[0].block_number
        self._tell(f"Block {number} of {len(self._study.blocks)}: {block.name}")
        if doubt := self._doubt_about_verdict(block.condition):
            self._tell(doubt)
            yield from self.tab.choose("notice", _CALL, doubt)
        self._calibrated = False
        yield from self._calibrate()
        title = self._texts["block_title"].replace("{number}", str(number))
        title = title.replace("{total}", str(len(self._study.blocks)))
        yield from self.tab.choose("block", title, self._study.text_before(block, number))
        for slot in slots:
            self._progress.trials[slot.name] = done = yield from self._trial(slot)
            self._save()
            if done.shown_condition not in (None, block.condition):
                detail = (
                    f'It was shown as "{done.shown_condition}", not "{block.condition}". The tables say so.'
                )
                self._log(slot, "not adapted", detail)
                if not doubt:
                    doubt = f"That listing lacks the areas to adapt, or has too few to fade any. {detail}"
                    yield from self.tab.choose("notice", _CALL, doubt)
            if done.shown_condition and self._gaze_fault:
                text = f"The gaze of trial {slot.name} can't be used: {EXPLANATIONS[self._gaze_fault]}."
                self._tell(text)
                if self._progress.gaze == "tracker":
                    choice = yield from self.tab.choose("notice", _CALL, text, "Continue", "Calibrate")
                    self._calibrated = not choice

    def _calibrate(self) -> Steps[None]:
        while self._study.calibration and self._progress.gaze == "tracker" and not self._calibrated:
            text = "The calibration was cancelled."
            self._calibrated = (yield from self.tab.calibrate()) or bool(
                (yield from self.tab.choose("notice", _CALL, text, "Calibrate", "Go on without"))
            )

    def _trial(self, slot: Slot) -> Steps[Done]:
        while True:
            yield from self._calibrate()
            try:
                # Only a whole trial's recording gets its name, so one that is repeated can't count twice.
                with new_file(self._folder.recording(self._progress.participant, slot.name)) as draft:
                    done = yield from self._look(slot, draft)
                    done.answers = yield from self.tab.answers("after_trial")
                    del done.answers[""]
                return done
            except TrialAborted as trouble:
                self._log(slot, "stopped", str(trouble))
                choices = "Try again", "Skip this trial"
                if (yield from self.tab.choose("trouble", _CALL, str(trouble), *choices)):
                    return Done()

    def _look(self, slot: Slot, recording: Path) -> Steps[Done]:
        """From the screen before the listing, until the questions about it are up."""
        progress, tab, url = self._progress, self.tab, self._url(slot)
        ended: list[TrialEnded] = []
        try:
            tab.show("ready", f"{slot.number} / {self._study.trials}", self._texts["ready"])
            self._call(lambda bridge: self._begin(bridge, slot, recording, ended.append))
            yield from tab.answers("ready", self._watch)
            progress.showings[slot.name] = progress.showings.get(slot.name, 0) + 1
            self._save()
            decision_ms = yield from tab.listing(url, self._watch)
            reached, style = tab.page.url, tab.shown_style
            tab.show("after_trial", questions=self._study.questions("after_trial"))
            deadline = time.monotonic() + _LEAVE_S
            tab.wait(lambda: not self._call(lambda b: b.readout.tabs()) or time.monotonic() > deadline)
        finally:
            self._call(Bridge.stop_recording)
        self._check_recording()
        if not (record := main_part(each.record for each in ended)):
            raise TrialAborted(
                f"No area was seen on {reached}. Check the site rules, and that it is the address given."
            )
        if sum(bool(len(each.record.trial.fixations)) for each in ended) > 1:
            self._log(slot, "split", "The site began a new listing in it. The part with most gaze is kept.")
        self._gaze_fault = gaze_fault(record, progress.settings.policy)
        calibration = self._call(lambda bridge: bridge.calibration) or {}
        return Done(
            shown_url=None if self._study.pages.demo else reached,
            decision_ms=round(decision_ms, 1),
            aois=list(record.metrics.aois),
            highlighted=sorted(record.painted.highlight),
            faded=sorted(record.painted.fade),
            style=style,
            gaze_usable=not self._gaze_fault,
            lost_share=round(record.signal.lost_share, 4) if record.signal else 1,
            accuracy_deg=calibration.get("accuracy_deg"),
            evidence=None if record.exclusion else StoredTrial.of(record.metrics),
        )

    def _mark(self) -> Steps[dict[str, bool]]:
        progress, demo = self._progress, self._study.pages.demo
        seen = {aoi: aoi for done in progress.trials.values() for aoi in done.aois}
        fullest = max(progress.slots, key=lambda slot: len(progress.trials[slot.name].aois))
        self._call(
            lambda bridge: bridge.command(StudyOverride(mode="off", style="plain", learn=False, evidence={}))
        )
        return (yield from self.tab.mark(self._url(fullest), dict(demo.labels) if demo else seen))

    def _url(self, slot: Slot) -> str:
        budget = (self._progress.opening or {}).get("budget")
        asked = budget and self._study.pages.demo and self._study.pages.budget
        return self._addresses[slot.listing] + (f"&budget={int(float(budget))}" if budget and asked else "")

    def _begin(self, bridge: Bridge, slot: Slot, path: Path, on_trial: Callable[[TrialEnded], None]) -> None:
        """Sets everything anew for each trial, so that no trial or click in the panel can carry over."""
        block, (keep, highlight) = slot.block, self._study.rules
        bridge.restart_engine()
        bridge.command(Choose(participant=self._progress.participant, keep=keep, highlight=highlight))
        (mode, style), evidence = _ADAPTATIONS[block.condition], self._progress.evidence
        learn, is_test = block.kind == "learning", block.kind == "test"
        bridge.command(
            StudyOverride(
                mode=mode, style=style, learn=learn, is_test=is_test, label=slot.name, evidence=evidence
            )
        )
        bridge.start_recording(path, screenshots=self._study.screenshots)
        bridge.on_trial = on_trial

    def _doubt_about_verdict(self, condition: Condition) -> str:
        """What is certain to be missing from a block, whichever its listings are."""
        if condition == "none":
            return ""
        if not (evidence := [trial.evidence() for trial in self._progress.evidence.values()]):
            return "No learning trial had enough gaze. There is no verdict, so this block is not adapted."
        plan = vote(evidence, *self._study.rules).plan
        for part, aois in (("highlight", plan.highlight), ("fade", plan.fade)):
            if _ADAPTATIONS[condition][0] in (part, "both") and not aois:
                return (
                    f"This participant's verdict has no area to {part}. The tables will say what was shown."
                )
        return ""

    def _watch(self) -> None:
        self._check_recording()
        status, connected = self._call(lambda bridge: (bridge.status(), bool(bridge.outboxes)))
        if status.state != "streaming":
            self._calibrated = False
            raise TrialAborted(status.message or "The tracker is not connected yet. Wait a moment.")
        if not status.recording:
            raise TrialAborted("The recording was stopped. Leave it to the study to start and stop it.")
        if not connected:
            raise TrialAborted("The extension has lost the bridge. Wait a moment.")

    def _check_recording(self) -> None:
        if self._call(lambda bridge: bridge.recording_problem):
            raise UserError("The gaze could not be recorded. Free some disk space, then resume the study.")

    def _log(self, slot: Slot, incident: IncidentKind, detail: str) -> None:
        self._tell(f"Trial {slot.name} was {incident}. {detail}")
        self._progress.log(slot.name, incident, detail)
        self._save()

    def _save(self) -> None:
        self._folder.save(self._progress)

    def _call(self, work: Callable[[Bridge], T]) -> T:
        if not self._running.is_running:
            raise UserError("The bridge has stopped. Run the study again to resume.")
        return self._running.call(work)
