"""Keeps the evidence of each profile, and the plan that is in force for it. The library's policy decides."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from math import inf

from gazevote import SCORE_KEEP, VOTE2METRICS, Evidence, Exclusion, ScoreRule, TrialRecord, Verdict, learning
from gazevote.learning import Standing
from gazevote.policy import TRIALS_TO_PAINT, Policy, page_plan
from gazevote.record import PageKind
from gazevote.votes import Plan
from gazevote_bridge.engine.commands import (
    Choose,
    Forget,
    LearnAgain,
    LearnerCommand,
    Rename,
    SetPin,
    StudyOverride,
    UndoLearnAgain,
)
from gazevote_bridge.engine.events import ChoicesChanged, Forgotten, Output, ProfileChanged, ProfileUsed
from gazevote_bridge.engine.profiles import Choices, Profile, ProfileKey, StoredTrial, fingerprint
from gazevote_bridge.engine.ranking import InForce, ranked
from gazevote_bridge.engine.scanning import whole_id
from gazevote_bridge.engine.setup import Setup

CHANGE_EVERY_MS = 60_000.0
"""Unless the person acts, the plan in force changes no more often. This limits what a page can infer."""


class Learner:
    def __init__(
        self, setup: Setup, profiles: Mapping[ProfileKey, Profile], emit: Callable[[Output], None]
    ) -> None:
        self.choices: Choices = setup.choices
        self.override: StudyOverride = setup.override
        self._setup, self._emit = setup, emit
        self._profiles = dict(profiles)
        self._used: set[ProfileKey] = set()
        self._pending: dict[ProfileKey, dict[str, StoredTrial]] = defaultdict(dict)
        """The evidence of paused trials, which may yet go on, and of a study's. It is in no profile yet."""
        self._in_force: dict[ProfileKey, tuple[InForce, float]] = {}
        """Each with when it last changed."""
        self._dropped: dict[ProfileKey, Profile] = {}
        """As they were before "Learn again". They are never stored."""
        self._verdicts: dict[ProfileKey, tuple[object, Verdict]] = {}
        """The latest of each profile, with all that it was made from."""
        self.policy = self._policy()

    def key(self, site: str, kind: PageKind) -> ProfileKey:
        return ProfileKey(self.choices.participant, self._setup.gaze, site, kind)

    def profile(self, key: ProfileKey) -> Profile:
        if self.override.evidence is not None:
            return Profile(trials=self.override.evidence)
        if key not in self._used and key in self._profiles:
            self._emit(ProfileUsed(key, self._profiles[key]))
        self._used.add(key)
        return self._profiles.get(key) or Profile()

    def change(self, key: ProfileKey, **fields: object) -> None:
        profile = self.profile(key)
        if self.override.evidence is None and (changed := profile.model_copy(update=fields)) != profile:
            self._profiles[key] = changed
            self._store(key)

    def trials(self, key: ProfileKey) -> dict[str, StoredTrial]:
        """The latest trials that count for the rule in use, oldest first."""
        trials = list(self._all_trials(key).items())
        evidence = [trial.evidence() for _, trial in trials]
        return dict(trials[at] for at in learning.counted(evidence, self.choices.keep, self.policy))

    def exclusion(self, record: TrialRecord) -> Exclusion | None:
        """Why a trial doesn't count for the rule in use."""
        is_graded = isinstance(self.choices.keep, ScoreRule)
        return learning.graded_exclusion(record, self.policy) if is_graded else record.exclusion

    def can_undo(self, key: ProfileKey) -> bool:
        return key in self._dropped

    def has_seen(self, key: ProfileKey, trial_id: str, url: str) -> bool:
        """Whether another visit to this listing counts already."""
        listing = _listing(url)
        return any(
            trial.listing == listing
            for other, trial in self.trials(key).items()
            if whole_id(other) != trial_id
        )

    def verdict(self, key: ProfileKey, in_view: Evidence | None = None) -> Verdict:
        """Live mode gives the trial in view, and is to follow it at once rather than hold a state."""
        profile, rules = self.profile(key), (self.choices.keep, self.choices.highlight)
        if in_view:
            evidence = [*self._evidence(key), in_view]
            return learning.live_verdict(evidence, *rules, self.policy, Standing(pull=profile.pull))
        inputs = (self._all_trials(key), rules, self.policy, Standing(profile.states, profile.pull))
        if key not in self._verdicts or self._verdicts[key][0] != inputs:
            self._verdicts[key] = inputs, learning.live_verdict(self._evidence(key), *rules, *inputs[2:])
        return self._verdicts[key][1]

    def paintable(self, key: ProfileKey) -> frozenset[str]:
        return learning.paintable(self._evidence(key), self.choices.keep, self.policy)

    def newest_plan(self, key: ProfileKey) -> Plan:
        known = self.paintable(key)
        return Plan(*(aois & known for aois in self.verdict(key).plan))

    def with_pins(self, key: ProfileKey, verdict: Verdict, aois: Collection[str]) -> Verdict:
        """The verdict as it holds for a page of these AOIs."""
        return replace(
            verdict, overruled=page_plan(verdict.plan, self.profile(key).pins, aois, self.policy)[0]
        )

    def in_force(self, key: ProfileKey, now_ms: float, person_acted: bool) -> InForce:
        """The order and the end of learning tell a page as much as the plan does, so all change together."""
        held, changed_ms = self._in_force.get(key, (InForce(), -inf))
        if not person_acted and now_ms - changed_ms < CHANGE_EVERY_MS:
            return held
        plan, needed = self.newest_plan(key), self.policy.learning_trials
        is_learning = len(self.trials(key)) < needed
        if person_acted or (plan, is_learning) != (held.plan, held.is_learning):
            order = ranked(self.verdict(key), min(TRIALS_TO_PAINT, needed)) if plan.aois else ()
            held = InForce(plan, order, is_learning)
            # A profile that the person has emptied is painted as soon as it has been learned again.
            self._in_force[key] = held, -inf if person_acted and not plan.aois else now_ms
        return held

    def pause(self, key: ProfileKey, record: TrialRecord) -> None:
        """A trial in another tab is evidence for other listings, until it goes on or ends."""
        if record.begin and (trial := self._stored(record)):
            self._pending[key][record.begin.id] = trial
            self._store(key)

    def resume(self, trial_id: str) -> None:
        for key, trials in self._pending.items():
            for paused in [each for each in trials if whole_id(each) == trial_id]:
                del trials[paused]
                self._store(key)

    def finish(self, key: ProfileKey, record: TrialRecord, was_decided: bool) -> None:
        assert record.begin
        if self.override.evidence is not None:
            self.pause(key, record)
            return
        profile, listing = self.profile(key), _listing(record.begin.url)
        trials = dict(profile.trials)
        if stored := self._stored(record):
            trials[record.begin.id] = stored
        for trial_id, trial in trials.items():
            if was_decided and trial.listing == listing:
                trials[trial_id] = trial.model_copy(update={"listing": None})
        ratios = [aoi.read_ratio for aoi in record.reading_by_aoi.values() if aoi.read_ratio is not None]
        ratios += profile.read_ratios or ()
        self.change(
            key, read_ratios=(min(ratios), max(ratios)) if ratios else None, **self._learned(profile, trials)
        )

    def obey(self, command: LearnerCommand) -> None:
        # It applies at once, also to a site that isn't open now.
        self._in_force.clear()
        match command:
            case Choose():
                self.choices = command.applied_to(self.choices)
                self._emit(ChoicesChanged(self.choices))
            case SetPin():
                key = self.key(command.site, command.kind)
                pins = self.profile(key).pins | {command.aoi: command.pin}
                self.change(key, pins={aoi: pin for aoi, pin in pins.items() if pin})
            case LearnAgain():
                key = self.key(command.site, command.kind)
                # A second click must not put an empty profile in the place of the first one's.
                if (profile := self._with_dropped(key)).trials:
                    self._dropped[key] = profile
                self.change(key, trials={}, states={}, pull=1.0)
            case UndoLearnAgain():
                key = self.key(command.site, command.kind)
                profile = self._with_dropped(key)
                self._dropped.pop(key, None)
                self.change(key, trials=profile.trials, states=profile.states, pull=profile.pull)
            case Rename():
                self._rename(command)
            case Forget():
                own = (self.choices.participant, command.site)
                keys = [
                    key for key in self._profiles if not command.site or (key.participant, key.site) == own
                ]
                self._profiles = {key: each for key, each in self._profiles.items() if key not in keys}
                self._dropped = {key: each for key, each in self._dropped.items() if key not in keys}
                self._verdicts.clear()
                self._emit(Forgotten(keys, everything=not command.site))
            case StudyOverride():
                self.override = command
                self._pending.clear()
        self.policy = self._policy()

    def _policy(self) -> Policy:
        policy, given = self._setup.settings.policy.for_rule(self.choices.keep), self.override.evidence
        if given is None:
            return policy
        return replace(policy, learning_trials=max(len(given), 1), evidence_trials=len(given) + 1)

    def _store(self, key: ProfileKey) -> None:
        """With the paused trials, which may wait for hours, so that a killed bridge doesn't lose them."""
        if self.override.evidence is None:
            profile = self._profiles.setdefault(key, self.profile(key))
            self._emit(ProfileChanged(key, profile.model_copy(update={"trials": self._all_trials(key)})))

    def _all_trials(self, key: ProfileKey) -> dict[str, StoredTrial]:
        return self.profile(key).trials | self._pending[key]

    def _evidence(self, key: ProfileKey) -> list[Evidence]:
        return [trial.evidence() for trial in self._all_trials(key).values()]

    def _stored(self, record: TrialRecord) -> StoredTrial | None:
        if not record.begin or not (evidence := learning.evidence_of(record, self.policy)):
            return None
        # A look or two at a listing doesn't keep a later, proper visit from counting.
        is_brief = record.exclusion == Exclusion.TOO_LITTLE_GAZE
        return StoredTrial.of(evidence, None if is_brief else _listing(record.begin.url))

    def _learned(self, profile: Profile, trials: dict[str, StoredTrial]) -> dict[str, object]:
        """The profile's fields after these trials. It keeps what either rule needs, for a switch."""
        if trials.keys() == profile.trials.keys():
            return {"trials": trials}
        listed, evidence = list(trials.items()), [trial.evidence() for trial in trials.values()]
        needed = {
            at
            for rule in (VOTE2METRICS, SCORE_KEEP)
            for at in learning.pooled_by(evidence, rule, self.policy)
        }
        rules, before = (self.choices.keep, self.choices.highlight), Standing(profile.states, profile.pull)
        standing = learning.next_standing(evidence, *rules, self.policy, before)
        return {"trials": dict(listed[at] for at in sorted(needed)), **standing._asdict()}

    def _with_dropped(self, key: ProfileKey) -> Profile:
        """The profile as it was before "Learn again", with the trials since."""
        profile = self.profile(key)
        earlier = self._dropped.get(key, profile)
        return earlier.model_copy(update=self._learned(earlier, earlier.trials | profile.trials))

    def _rename(self, command: Rename) -> None:
        names = command.old, command.new
        for key in [key for key in self._profiles if key.site == command.site]:
            self.change(key, **dict(self._profiles[key].renamed(*names)))
            self._pending[key] = {each: trial.renamed(*names) for each, trial in self._pending[key].items()}
            if key in self._dropped:
                self._dropped[key] = self._dropped[key].renamed(*names)


def _listing(url: str) -> str:
    """An anchor is a place in the same listing, but `#/` and `#!` are the routes of single-page apps."""
    return fingerprint(re.sub(r"#(?![/!]).*", "", url))
