"""Lines of text as rectangles, and the ones that lie near a point."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gazevote.aois import Aois
from gazevote.arrays import Bools, Floats, Ints

MAX_LINES_IN_BOXES = 1_000_000


class TextLines:
    """Lines of text in reading order.

    `boxes` has shape (n, 4): x, y, width and height, where the height is the line pitch. `char_width` (the
    mean letter's), `element` (the index of the line's element) and `rtl` are one value, or one for each line.
    """

    def __init__(
        self, boxes: ArrayLike, char_width: ArrayLike, element: ArrayLike = 0, rtl: ArrayLike = False
    ) -> None:
        self.boxes: Floats = np.asarray(boxes, dtype=float) if np.size(boxes) else np.empty((0, 4))
        if self.boxes.shape[1:] != (4,) or not np.isfinite(self.boxes).all():
            raise ValueError("Give one box of four finite numbers (x, y, width, height) for each line.")
        self.char_width: Floats = np.full(len(self), char_width, dtype=float)
        self.element: Ints = np.full(len(self), element, dtype=np.intp)
        self.rtl: Bools = np.full(len(self), rtl, dtype=bool)
        self.left, top, width, self.pitch = self.boxes.T
        if not ((width >= 0) & (self.pitch > 0) & (self.char_width > 0)).all():
            raise ValueError("A line's height and char_width must be above 0, and its width at least 0.")
        self.right: Floats = self.left + width
        self.middle_y: Floats = top + self.pitch / 2
        self._downwards = np.argsort(self.middle_y, kind="stable")

    @classmethod
    def in_boxes(
        cls, aois: Aois, char_width: ArrayLike, line_height: ArrayLike, rtl: ArrayLike = False
    ) -> Self:
        """Fills each element's box with full lines, from its top. NaN marks an element without text."""
        char_width, pitch = (np.full(len(aois.names), size, float) for size in (char_width, line_height))
        text = np.flatnonzero(~np.isnan(char_width) & ~np.isnan(pitch))
        sizes = np.append(char_width[text], pitch[text])
        if not (np.isfinite(sizes) & (sizes > 0)).all():
            raise ValueError("char_width and line_height must be above 0, or empty where there is no text.")
        counts = np.maximum(np.rint(aois.boxes[text, 3] / pitch[text]), 1)
        if counts.sum() > MAX_LINES_IN_BOXES:
            raise ValueError(f"The AOIs hold over {MAX_LINES_IN_BOXES:,} lines. Give line_height in pixels.")
        owner, row = _spread(counts.astype(np.intp))
        element = text[owner]
        boxes = aois.boxes[element]
        boxes[:, 1] += row * pitch[element]
        boxes[:, 3] = pitch[element]
        return cls(boxes, char_width[element], element, np.full(len(aois.names), rtl)[element])

    def __len__(self) -> int:
        return len(self.boxes)

    def around(self, y: Floats, reach: float) -> tuple[Ints, Ints, Floats]:
        """Every pair of a `y` and a line whose middle is within `reach` line heights of it.

        Returns the index into `y` (ascending), the line, and how many line heights `y` is below its middle.
        """
        reach_px = reach * self.pitch.max(initial=0)
        middles = self.middle_y[self._downwards]
        first = middles.searchsorted(y - reach_px)
        point, nth = _spread(middles.searchsorted(y + reach_px, side="right") - first)
        line = self._downwards[first[point] + nth]
        below = (y[point] - self.middle_y[line]) / self.pitch[line]
        near = np.abs(below) <= reach
        return point[near], line[near], below[near]


def _spread(counts: Ints) -> tuple[Ints, Ints]:
    """Counts of [2, 0, 3] give the owners [0, 0, 2, 2, 2] and their ordinals [0, 1, 0, 1, 2]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
