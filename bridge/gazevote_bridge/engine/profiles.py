"""What is known of a person on a site, and what they have chosen."""

from hashlib import sha256
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from gazevote import METRICS, SCORE_HIGHLIGHT, SCORE_KEEP, Evidence, Rule
from gazevote.policy import Pin
from gazevote.record import PageKind
from gazevote.under_paint import State
from gazevote_bridge.protocol.messages import Model, Name, Site

_ARRAYS = ("z", "score", "dwell_ms", "attended", "paint")
_Value = TypeVar("_Value")


class ProfileKey(NamedTuple):
    participant: str
    gaze: str
    """Either "tracker", or the name of a source that stands in for one."""
    site: str
    kind: PageKind


class StoredTrial(Model):
    """A trial's `Evidence`. The first release stored no more than `score`."""

    aois: tuple[str, ...]
    z: list[list[float]]
    score: list[float]
    counts: bool = True
    dwell_ms: list[NonNegativeFloat] | None = None
    attended: list[bool] | None = None
    paint: list[Literal[-1, 0, 1]] | None = None
    outer_shares: dict[str, float] = {}
    listing: str | None = None
    """The fingerprint of its address. None once the person has decided, since the address may be reused."""

    @model_validator(mode="after")
    def _has_a_row_for_each_aoi(self) -> Self:
        columns = (self.z, self.score, self.dwell_ms, self.attended, self.paint)
        lengths = {len(column) for column in columns if column is not None}
        if lengths != {len(self.aois)} or any(len(row) != len(METRICS) for row in self.z):
            raise ValueError("its numbers don't fit its AOIs")
        return self

    @classmethod
    def of(cls, evidence: Evidence, listing: str | None = None) -> Self:
        arrays = {name: getattr(evidence, name) for name in _ARRAYS}
        lists = {name: array.tolist() for name, array in arrays.items() if array is not None}
        return cls(
            aois=evidence.aois,
            counts=evidence.counts,
            outer_shares=dict(evidence.outer_shares),
            listing=listing,
            **lists,
        )

    def evidence(self) -> Evidence:
        lists = {name: getattr(self, name) for name in _ARRAYS}
        arrays = {name: np.array(values) for name, values in lists.items() if values is not None}
        return Evidence(self.aois, counts=self.counts, outer_shares=self.outer_shares, **arrays)

    def renamed(self, old: str, new: str) -> Self:
        if new in self.aois:
            return self
        aois = tuple(_moved(dict.fromkeys(self.aois), old, new))
        return self.model_copy(update={"aois": aois, "outer_shares": _moved(self.outer_shares, old, new)})


class Profile(Model):
    trials: dict[str, StoredTrial] = {}
    """By trial id, oldest first."""
    states: dict[str, State] = {}
    pull: float = Field(default=1.0, ge=1)
    """These two are the graded rule's `Standing`."""
    pins: dict[str, Pin] = {}
    read_ratios: tuple[float, float] | None = None
    """The person's lowest and highest, for the personal ratio."""
    results_paths: dict[str, tuple[str, ...]] = {}
    """In a profile of results pages: the AOIs that were seen there, by the fingerprint of the path."""

    def renamed(self, old: str, new: str) -> Self:
        """What is known of `old` goes to `new`, wherever that has nothing of its own."""
        paths = self.results_paths.items()
        changes = {
            "trials": {trial_id: trial.renamed(old, new) for trial_id, trial in self.trials.items()},
            "states": _moved(self.states, old, new),
            "pins": _moved(self.pins, old, new),
            "results_paths": {path: tuple(_moved(dict.fromkeys(aois), old, new)) for path, aois in paths},
        }
        return self.model_copy(update=changes)


class Choices(Model):
    participant: Name = "default"
    keep: Rule = SCORE_KEEP
    highlight: Rule = SCORE_HIGHLIGHT
    live_sites: list[Site] = []
    """The sites on which the trial in view counts too."""
    correct_offset: bool = True


def fingerprint(address: str) -> str:
    """Tells whether an address has been seen, without keeping it."""
    return sha256(address.encode(errors="replace")).hexdigest()[:12]


def _moved(by_aoi: dict[str, _Value], old: str, new: str) -> dict[str, _Value]:
    kept = (aoi for aoi in by_aoi if aoi != old or new not in by_aoi)
    return {new if aoi == old else aoi: by_aoi[aoi] for aoi in kept}
