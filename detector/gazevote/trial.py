"""One decision: the fixations, the elements that they fell on, and when those were in view."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gazevote.aois import NO_ELEMENT, Aois
from gazevote.arrays import Floats, Ints
from gazevote.effort import looks_needed
from gazevote.fixations import Fixations
from gazevote.items import Items
from gazevote.nesting import inner_dwell_ms
from gazevote.units import check_durations, check_positions

LATEST_FIRST_FIXATION_MS = 5_000.0
"""A later first fixation shows that the clock didn't start with the trial."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One person looking at one listing. All times are on one clock."""

    start_ms: float
    end_ms: float
    fixations: Fixations
    element: Ints
    """For each fixation, an index into `names`, or -1 for a fixation on no element."""
    names: tuple[str, ...]
    """For each element, its AOI."""
    shown_ms: Floats
    """For each element, when it came into view. Infinite if it never did."""
    pauses: Sequence[tuple[float, float]] = ()
    """The stretches in which the listing was out of view, and the trial's clock stood."""
    shared_ms: Floats | None = None
    """For each element, its dwell when each fixation is shared among its likely targets (`attribution.py`).

    None where fixations name their AOI and have no position, or the scale in degrees is unknown.
    """
    items: Items | None = None
    """The options on show, such as a list's cards, with each element's and each fixation's."""
    aimed_element: Ints | None = None
    """`element` for the graded score, such as with the tracker's offset taken off. None if the same."""
    looks_needed: Floats | None = None
    """For each element, how many looks it takes to read or see (`effort.py`). None without sizes."""
    inner_ms: Floats | None = None
    """For each element, the dwell on other elements inside it. None if there was none."""

    @classmethod
    def on_boxes(
        cls, fixations: Fixations, aois: Aois, start_ms: float, end_ms: float, snap_px: float = 0.0
    ) -> Self:
        """From fixations with positions, on rectangles."""
        check_durations(fixations.start_ms, fixations.end_ms)
        check_positions(fixations.x, fixations.y, aois.boxes)
        element, looks = aois.hit(fixations, snap_px), looks_needed(aois.boxes)
        inner_ms = inner_dwell_ms(aois.boxes, element, fixations.end_ms - fixations.start_ms)
        return cls(
            start_ms,
            end_ms,
            fixations,
            element,
            aois.names,
            aois.shown_ms,
            looks_needed=looks,
            inner_ms=inner_ms,
        )

    @classmethod
    def on_names(
        cls,
        start_ms: ArrayLike,
        end_ms: ArrayLike,
        aoi: Sequence[str | None],
        shown: Iterable[str] = (),
        item: Sequence[str | None] | None = None,
    ) -> Self:
        """From fixations that name their AOI (or None). The trial runs from 0 to the last one's end.

        On a tracker's clock, where 0 is long before, it starts with the first fixation. `item` names each
        fixation's item (or None). The same AOI of two items is two elements.
        """
        starts, ends = np.asarray(start_ms, dtype=float), np.asarray(end_ms, dtype=float)
        item = [None] * len(aoi) if item is None else item
        if not starts.shape == ends.shape == (len(aoi),) == (len(item),):
            raise ValueError("Give one start_ms, one end_ms and one AOI name (or None) for each fixation.")
        check_durations(starts, ends)
        # A data frame's empty cell is NaN, the one value that differs from itself.
        aoi, item = ([name if name == name else None for name in given] for given in (aoi, item))
        cells = [(name or "", owner) for name, owner in zip(aoi, item, strict=True)]
        listed = dict.fromkeys([*((name, None) for name in shown), *(cell for cell in cells if cell[0])])
        index = {cell: position for position, cell in enumerate(listed)}
        element = np.array([index.get(cell, NO_ELEMENT) for cell in cells], dtype=np.intp)
        names = tuple(name for name, _ in index)
        items = Items.named([owner for _, owner in index], item, element)
        nowhere = np.full(len(starts), np.nan)
        fixations = Fixations(starts, ends, nowhere, nowhere)
        first_ms = float(starts[0]) if len(starts) and starts[0] > LATEST_FIRST_FIXATION_MS else 0.0
        last_ms = float(ends.max(initial=0))
        return cls(first_ms, last_ms, fixations, element, names, np.zeros(len(names)), items=items)

    def elapsed_ms(self, t_ms: ArrayLike) -> Floats:
        """The trial's own clock at `t_ms`: the time since its start, less the pauses."""
        within = np.clip(np.asarray(t_ms, dtype=float), self.start_ms, self.end_ms)
        elapsed: Floats = within - self.start_ms
        for pause in self.pauses:
            paused_ms, resumed_ms = (min(max(edge_ms, self.start_ms), self.end_ms) for edge_ms in pause)
            elapsed = elapsed - np.clip(within - paused_ms, 0, resumed_ms - paused_ms)
        return elapsed

    @property
    def fixated_aois(self) -> list[str | None]:
        """Each fixation's AOI."""
        names = (*self.names, None)
        return [names[element] for element in self.element.tolist()]

    @property
    def length_ms(self) -> float:
        return float(self.elapsed_ms(self.end_ms))
