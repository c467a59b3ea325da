"""Areas of interest as plain rectangles, and the one that each fixation falls on."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gazevote.arrays import Floats, Ints
from gazevote.fixations import Fixations

NO_ELEMENT = -1
SNAP_DEGREES = 0.5
_PAIRS_AT_ONCE = 1 << 18


def distance_to_boxes(x: ArrayLike, y: ArrayLike, boxes: Floats) -> Floats:
    """From points to `boxes` (n, 4: x, y, width, height), 0 inside. The points broadcast against (n,)."""
    left, top, width, height = boxes.T
    dx = np.maximum(np.maximum(left - x, x - (left + width)), 0)
    dy = np.maximum(np.maximum(top - y, y - (top + height)), 0)
    distance: Floats = np.sqrt(dx * dx + dy * dy)
    return distance


class Aois:
    """Rectangular elements, each with an AOI name. Several elements may share a name.

    `boxes` has shape (n, 4): x, y, width and height, in the gaze's pixels. `shown_ms` (n,) is when each
    element came into view, on the gaze's clock: from the start if omitted, and never if infinite.
    """

    def __init__(self, names: Sequence[str], boxes: ArrayLike, shown_ms: ArrayLike | None = None) -> None:
        self.names = tuple(names)
        self.boxes: Floats = np.asarray(boxes, dtype=float) if self.names else np.empty((0, 4))
        count = len(self.names)
        self.shown_ms: Floats = np.full(count, -np.inf) if shown_ms is None else np.asarray(shown_ms, float)
        if self.boxes.shape != (count, 4) or not np.isfinite(self.boxes).all():
            raise ValueError("Give one box of four finite numbers (x, y, width, height) for each AOI name.")
        if (self.boxes[:, 2:] < 0).any():
            raise ValueError("An AOI's width and height can't be negative.")
        if self.shown_ms.shape != (count,) or np.isnan(self.shown_ms).any():
            raise ValueError("Give one shown_ms for each AOI name, and no NaN.")

    @classmethod
    def named(cls, boxes: Mapping[str, Sequence[float]]) -> Self:
        """From `{name: (x, y, width, height)}`."""
        return cls(list(boxes), list(boxes.values()))

    def hit(self, fixations: Fixations, snap_px: float = 0.0) -> Ints:
        """Each fixation's element: the smallest that holds it, else the nearest within `snap_px`, else -1."""
        element = np.full(len(fixations), NO_ELEMENT, dtype=np.intp)
        if not self.names:
            return element
        # argmin takes the first of equal distances, so sorting by area lets the smallest win.
        by_area = np.argsort(self.boxes[:, 2] * self.boxes[:, 3], kind="stable")
        boxes, shown_ms = self.boxes[by_area], self.shown_ms[by_area]
        step = max(1, _PAIRS_AT_ONCE // len(boxes))
        for first in range(0, len(fixations), step):
            part = fixations[first : first + step]
            distance = distance_to_boxes(part.x[:, None], part.y[:, None], boxes)
            distance[shown_ms > part.middle_ms[:, None]] = np.inf
            nearest = distance.argmin(axis=1)
            near_enough = distance[np.arange(len(part)), nearest] <= snap_px
            element[first : first + step] = np.where(near_enough, by_area[nearest], NO_ELEMENT)
        return element
