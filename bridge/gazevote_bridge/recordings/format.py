"""The file format, which docs/reference/recordings.md explains. It changes only with `FORMAT_VERSION`."""

from typing import Literal, Self

import numpy as np
from pydantic import AwareDatetime, Field

from gazevote import METRICS, Exclusion, Rule, Verdict
from gazevote.offset import TrackerError
from gazevote.record import PageKind
from gazevote.votes import Plan
from gazevote_bridge.engine.commands import (
    CatchUp,
    Choose,
    Command,
    Forget,
    LearnAgain,
    Recalibrated,
    Rename,
    SetPin,
    StudyOverride,
    UndoLearnAgain,
)
from gazevote_bridge.engine.events import ErrorEstimated, Optics, TrialEnded
from gazevote_bridge.engine.profiles import Profile, ProfileKey
from gazevote_bridge.engine.setup import Setup
from gazevote_bridge.protocol import messages
from gazevote_bridge.protocol.messages import Model

SUFFIX = ".gazevote"
FORMAT_VERSION = 2
APPLICATION_ID = 0x67617A65
SAMPLE_TYPE = "<f8"

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE header (json TEXT NOT NULL);
CREATE TABLE events (seq INTEGER PRIMARY KEY, t_ms REAL NOT NULL, type TEXT NOT NULL, browser TEXT, body);
CREATE TABLE notes (t_ms REAL NOT NULL, type TEXT NOT NULL, browser TEXT, json TEXT NOT NULL);
CREATE TABLE screenshots (
    trial TEXT NOT NULL, x REAL, y REAL, width REAL, height REAL, jpeg BLOB NOT NULL, t_ms REAL
);
CREATE INDEX screenshots_by_trial ON screenshots (trial);
"""

Stored = messages.Report | Optics | Command

STORED_EVENTS: dict[str, tuple[type[Stored], str]] = {
    "preferences": (messages.Preferences, "t_ms mode"),
    "screen": (messages.Screen, "t_ms display windows"),
    "begin": (messages.Begin, "t_ms tab trial site url after_decision by_person"),
    "leave": (messages.Leave, "t_ms tab"),
    "view": (messages.View, "t_ms tab visible window inset scale viewport needs_full_screen"),
    "layout": (
        messages.Layout,
        "t_ms tab frame elements layers boxes shapes frames texts content "
        "items item_boxes item_covers parents excerpts",
    ),
    "scroll": (messages.Scroll, "t_ms tab frame offsets"),
    "click": (messages.Click, "t_ms screen"),
    "tagging": (messages.Tagging, "t_ms tab"),
    "optics": (Optics, "t_ms px_per_degree"),
    "choose": (Choose, "participant keep highlight live site live_sites correct_offset"),
    "pin": (SetPin, "site kind aoi pin"),
    "learn_again": (LearnAgain, "site kind"),
    "undo_learn_again": (UndoLearnAgain, "site kind"),
    "rename": (Rename, "site old new"),
    "forget": (Forget, "site"),
    "direct": (StudyOverride, "mode learn is_test label evidence style"),
    "catch_up": (CatchUp, ""),
    "recalibrated": (Recalibrated, ""),
}
"""By its type on disk: the engine's event, and the fields that are kept of it.

Nothing else of a message reaches the disk, so the protocol can grow without changing a recording.
"""
_TYPE_ON_DISK = {model: name for name, (model, _) in STORED_EVENTS.items()}


def to_stored(event: Stored) -> tuple[str, str]:
    """The `type` and the `body` of its row."""
    name = _TYPE_ON_DISK[type(event)]
    return name, event.model_dump_json(include=set(STORED_EVENTS[name][1].split()))


def from_stored(name: str, body: str) -> Stored:
    return STORED_EVENTS[name][0].model_validate_json(body)


class Header(Setup):
    started: AwareDatetime
    start_ms: float
    source: str
    device: str


class EarlierProfile(Model):
    """A profile as it was before the recording first used it."""

    key: ProfileKey
    profile: Profile


class PlanNote(Model):
    """AOIs to highlight and to fade. As an "adaptation" note, what a listing in view showed from then on."""

    tab: int
    trial: str
    highlight: list[str]
    fade: list[str]

    @property
    def plan(self) -> Plan:
        return Plan(frozenset(self.highlight), frozenset(self.fade))


class Judgement(Model):
    """How a trial was judged live, and the numbers of the verdict after it."""

    kind: PageKind
    exclusion: Exclusion | None
    painted: tuple[list[str], list[str]]
    aois: tuple[str, ...]
    z: list[list[float]]
    score: list[float]
    trials: list[int]
    rules: tuple[Rule, Rule]

    def verdict(self, plan: Plan) -> Verdict:
        z = np.reshape(self.z, (len(self.aois), len(METRICS)))
        return Verdict(self.aois, z, np.array(self.score), np.array(self.trials), *self.rules, overruled=plan)


class VerdictNote(PlanNote):
    """The verdict when a trial had ended. Version 1 kept no `judgement`."""

    judgement: Judgement | None = None

    @classmethod
    def of(cls, ended: TrialEnded) -> Self:
        record, verdict = ended.record, ended.verdict
        assert record.begin
        judgement = Judgement(
            kind=ended.key.kind,
            exclusion=record.exclusion,
            painted=(sorted(record.painted.highlight), sorted(record.painted.fade)),
            aois=verdict.aois,
            z=verdict.z.tolist(),
            score=verdict.score.tolist(),
            trials=verdict.trials.tolist(),
            rules=(verdict.keep_rule, verdict.highlight_rule),
        )
        highlight, fade = map(sorted, verdict.plan)
        return cls(tab=ended.tab, trial=record.begin.id, highlight=highlight, fade=fade, judgement=judgement)


class OffsetNote(Model):
    """The tracker's error, as estimated for the fixations that began from `t_ms` on. The samples stay raw."""

    t_ms: float
    x_deg: float
    y_deg: float
    uncertainty_deg: float
    scatter_deg: float = Field(gt=0)
    is_corrected: bool

    @classmethod
    def of(cls, estimate: ErrorEstimated) -> Self:
        t_ms, error, is_corrected = estimate
        return cls.model_validate(dict(zip(cls.model_fields, (t_ms, *error, is_corrected), strict=True)))

    def estimate(self, must_correct: bool) -> ErrorEstimated:
        error = TrackerError(self.x_deg, self.y_deg, self.uncertainty_deg, self.scatter_deg)
        return ErrorEstimated(self.t_ms, error, self.is_corrected or must_correct)


class Dot(Model):
    good: bool


class Calibration(Model):
    """The part of a calibration's or a drift check's note that the report shows."""

    kind: str
    accuracy_deg: float | None
    precision_sd_deg: float | None
    precision_rms_deg: float | None
    lost_share: float | None
    good: bool
    points: list[Dot]


NoteType = Literal["adaptation", "verdict", "calibration", "source", "profile", "offset"]
