"""What happens during one live trial, as it happens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from math import inf, nan
from typing import NamedTuple

import numpy as np

from gazevote import Fixations, Trial
from gazevote.aois import NO_ELEMENT
from gazevote.arrays import Floats, Ints
from gazevote.items import Items
from gazevote.loss import GazeKind, Signal, SignalMeter
from gazevote.votes import Plan
from gazevote_bridge.engine.commands import StudyOverride
from gazevote_bridge.engine.texts import TextKey, Texts
from gazevote_bridge.gaze.samples import Samples


class Shown(NamedTuple):
    aoi: str
    t_ms: float
    page_box: tuple[float, float, float, float]
    item: int | None = None
    around: tuple[int, ...] = ()
    """The elements that hold it."""


class PageFixation(NamedTuple):
    """A fixation on the page."""

    start_ms: float
    end_ms: float
    page_x: float = nan
    page_y: float = nan
    element: int = NO_ELEMENT
    shown: Shown | None = None
    text: TextKey | None = None
    text_x: float = nan
    text_y: float = nan
    """From the text's corner, so that it stays true when the text is pushed down the page."""
    shares: dict[int, float] | None = None
    """By element: the probability that it was the target. None for a pointer, and off the page."""
    item: int | None = None
    """The card that it fell on, whether or not on an AOI."""
    excerpt: tuple[int, Shown] | None = None
    """The element whose copy on the glance card it fell on. That counts for the graded score alone."""


@dataclass(eq=False)
class TrialLog:
    id: str
    start_ms: float
    paused_ms: float | None
    """Since when the listing is out of view."""
    override: StudyOverride
    gaze_kind: GazeKind
    pauses: list[tuple[float, float]] = field(default_factory=list)
    fixations: list[PageFixation] = field(default_factory=list)
    shown: dict[int, Shown] = field(default_factory=dict)
    texts: Texts = field(default_factory=Texts)
    px_per_degree: float | None = None
    """In page pixels."""
    showing: Plan = field(default_factory=Plan)
    painted: Plan = field(default_factory=Plan)
    """What is painted now, and all that has been."""
    pins: frozenset[str] = frozenset()
    after_decision: bool = False
    """Whether it may still be the listing that was just decided on."""
    was_tagging: bool = False
    learned: int = 0
    """How many of the fixations are evidence already, as parts of a scan."""

    def __post_init__(self) -> None:
        self._meter = SignalMeter(self.start_ms, self.gaze_kind)
        self._counted_ms = self.start_ms

    @property
    def has_been_in_view(self) -> bool:
        return self.paused_ms is None or bool(self.pauses) or self.paused_ms > self.start_ms

    def start_again(self, t_ms: float) -> None:
        self.start_ms, self.after_decision = max(t_ms, self.start_ms), False
        self._meter = SignalMeter(max(self.start_ms, self._counted_ms), self.gaze_kind)
        self.fixations, self.learned = [], 0
        self.forget_paint()

    def show(self, plan: Plan) -> bool:
        """Notes what is painted now, and returns whether that is news."""
        is_news, self.showing, self.painted = plan != self.showing, plan, self.painted.joined(plan)
        return is_news

    def forget_paint(self) -> None:
        """It was on a page that this trial turns out not to be about."""
        self.painted = Plan()

    def set_in_view(self, in_view: bool, t_ms: float) -> None:
        if in_view and self.paused_ms is not None:
            self.pauses.append((self.paused_ms, max(t_ms, self.paused_ms)))
            self.paused_ms = None
        elif not in_view and self.paused_ms is None:
            self.paused_ms = max(t_ms, self.pauses[-1][1] if self.pauses else self.start_ms)

    def in_view_until(self, t_ms: float) -> float:
        """The end of the stretch in view that holds `t_ms`. No later than `t_ms` if there is none."""
        if t_ms < self.start_ms:
            return t_ms
        until_ms = inf if self.paused_ms is None else self.paused_ms
        for paused_ms, resumed_ms in reversed(self.pauses):
            if resumed_ms <= t_ms:
                break
            until_ms = paused_ms
        return until_ms

    def count(self, samples: Samples) -> Samples | None:
        """Measures the signal of the samples that fall in this trial, and returns those."""
        if self.paused_ms is not None and self.paused_ms <= samples.t_ms[0]:
            return None
        since_ms = max(self.pauses[-1][1] if self.pauses else -inf, self.start_ms)
        own = samples.between(since_ms, self.in_view_until(since_ms))
        # The meter runs on the trial's clock, which stands during pauses.
        paused_ms = sum(max(until_ms - max(from_ms, self.start_ms), 0) for from_ms, until_ms in self.pauses)
        self._meter.feed(own.t_ms - paused_ms, own.x, own.y)
        self._counted_ms = float(samples.t_ms[-1]) - paused_ms
        return own

    def signal(self, trial: Trial) -> Signal:
        return self._meter.signal(self.start_ms + trial.length_ms)

    def without_phantoms(self, fixations: list[PageFixation]) -> list[PageFixation]:
        """A tracker that repeats its last point gives what looks like a long fixation."""
        if not self._meter.has_frozen:
            return fixations
        middle_ms = self.trial([], inf).elapsed_ms([(each.start_ms + each.end_ms) / 2 for each in fixations])
        return list(compress(fixations, ~self._meter.is_frozen(self.start_ms + middle_ms)))

    def elements(self, fixations: Sequence[PageFixation]) -> dict[int, Shown]:
        fixated = {each.element: each.shown for each in fixations if each.shown}
        on_glance_card = dict(each.excerpt for each in fixations if each.excerpt)
        later = (on_glance_card | fixated).items()
        return self.shown | {element: shown for element, shown in later if element not in self.shown}

    def trial(self, fixations: Sequence[PageFixation], end_ms: float) -> Trial:
        elements = self.elements(fixations)
        index = {element: position for position, element in enumerate(elements)}
        element = np.array([index.get(each.element, NO_ELEMENT) for each in fixations], dtype=np.intp)
        of_element = [_item_name(shown.item) for shown in elements.values()]
        return Trial(
            start_ms=self.start_ms,
            end_ms=max(self.start_ms, end_ms if self.paused_ms is None else self.paused_ms),
            fixations=as_arrays(fixations),
            element=element,
            names=tuple(shown.aoi for shown in elements.values()),
            shown_ms=np.array([shown.t_ms for shown in elements.values()]),
            pauses=tuple(self.pauses),
            shared_ms=None if self.gaze_kind == "pointer" else self._shared_ms(fixations, index),
            items=Items.named(of_element, [_item_name(each.item) for each in fixations], element),
            aimed_element=_with_excerpts(fixations, element, index),
            inner_ms=_inner_ms(fixations, index),
        )

    def _shared_ms(self, fixations: Sequence[PageFixation], index: dict[int, int]) -> Floats:
        shared_ms = np.zeros(len(index))
        for each in fixations:
            shares = {each.excerpt[0]: 1.0} if each.excerpt else each.shares or {}
            for element, share in shares.items():
                if element in index and each.start_ms >= self.start_ms:
                    shared_ms[index[element]] += share * (each.end_ms - each.start_ms)
        return shared_ms


def as_arrays(fixations: Sequence[PageFixation]) -> Fixations:
    return Fixations(*np.array([each[:4] for each in fixations], dtype=float).reshape(-1, 4).T)


def _item_name(number: int | None) -> str | None:
    return None if number is None else str(number)


def _with_excerpts(fixations: Sequence[PageFixation], element: Ints, index: dict[int, int]) -> Ints | None:
    """Otherwise an AOI that is read on the glance card would seem passed over, and leave the card."""
    copied = np.array([index[each.excerpt[0]] if each.excerpt else NO_ELEMENT for each in fixations])
    return np.where(copied == NO_ELEMENT, element, copied) if (copied != NO_ELEMENT).any() else None


def _inner_ms(fixations: Sequence[PageFixation], index: dict[int, int]) -> Floats | None:
    inner_ms = np.zeros(len(index))
    for each in fixations:
        for outer in each.shown.around if each.shown else ():
            if outer in index:
                inner_ms[index[outer]] += each.end_ms - each.start_ms
    return inner_ms if inner_ms.any() else None
