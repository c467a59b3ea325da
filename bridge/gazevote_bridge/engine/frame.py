"""One document's layouts and scrolling over time."""

from collections import Counter
from functools import cached_property

import numpy as np

from gazevote.aois import NO_ELEMENT
from gazevote.arrays import Bools, Floats, Ints
from gazevote_bridge.engine.scene import Scene, TextBlock
from gazevote_bridge.engine.timeline import Timeline
from gazevote_bridge.protocol.messages import MAX_BOXES, MAX_LAYERS, Layout, Scroll

Point = tuple[float, float]
Edges = tuple[float, float, float, float]

PAGE_LAYER = 1
_LAYOUTS_KEPT = 64
_THINNEST_PX, _SHORTEST_PX = 4, 8


def edges_of(box: tuple[float, float, float, float]) -> Edges:
    x, y, width, height = box
    return x, y, x + width, y + height


def holds(box: tuple[float, float, float, float], x: float, y: float) -> bool:
    left, top, right, bottom = edges_of(box)
    return left <= x < right and top <= y < bottom


def is_big_enough(edges: Floats) -> Bools:
    """Whether each box can be looked at. Smaller ones would only let a page store bits in the profile."""
    sides = edges[:, 2:] - edges[:, :2]
    big_enough: Bools = (sides.min(axis=1) >= _THINNEST_PX) & (sides.max(axis=1) >= _SHORTEST_PX)
    return big_enough


class DisplayList:
    """A `Layout` as arrays: its boxes, and then its texts."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.layers, self.excerpts = layout.layers, layout.excerpts
        self.frames = sorted(layout.frames, reverse=True)
        rows = [*layout.boxes, *((text.element, text.layer, *text.box) for text in layout.texts)]
        table = np.array(rows, dtype=float).reshape(-1, 6)
        ids = np.array([*(element for element, _ in layout.elements), NO_ELEMENT], dtype=np.int64)
        layer_index = {0: 0} | {layer[0]: index for index, layer in enumerate(self.layers, 1)}
        self.element = ids[table[:, 0].astype(np.intp)]
        self.layer = np.array([layer_index[row[1]] for row in rows], dtype=np.intp)
        self.edges: Floats = np.hstack([table[:, 2:4], table[:, 2:4] + table[:, 4:6]])
        # An element with no box that is big enough takes no part, and gaze passes through it.
        taking_part = set(self.element[is_big_enough(self.edges)].tolist())
        too_small = ~np.isin(self.element, [*taking_part, NO_ELEMENT])
        self.edges[too_small, 2:], self.element[too_small] = self.edges[too_small, :2], NO_ELEMENT
        self.names = {element: aoi for element, aoi in layout.elements if element in taking_part}
        self.counts = Counter(self.names.values())
        self.is_text = np.arange(len(rows)) >= len(layout.boxes)
        self.detail = np.full(len(rows), None, dtype=object)
        for row, shape in layout.shapes.items():
            self.detail[row] = shape
        for row, text in enumerate(layout.texts, len(layout.boxes)):
            lines = np.array(text.lines, dtype=float)
            self.detail[row] = TextBlock(
                int(ids[text.element]), layout.frame, text.layer, text.box, lines, text.wrap
            )

    @cached_property
    def content(self) -> tuple["DisplayList", Ints]:
        """The lines of text, pictures and controls, and how many of the boxes lie behind each."""
        layout, boxes = self._layout, [row[:6] for row in self._layout.content]
        listed = Layout.model_construct(
            t_ms=layout.t_ms, tab=layout.tab, elements=layout.elements, layers=layout.layers, boxes=boxes
        )
        return DisplayList(listed), np.array(
            [min(row[6], MAX_BOXES) for row in layout.content], dtype=np.intp
        )


class Frame:
    def __init__(self) -> None:
        self.layouts: Timeline[DisplayList] = Timeline(_LAYOUTS_KEPT)
        self._offsets: dict[int, Timeline[Point]] = {}

    def scroll(self, message: Scroll) -> None:
        for layer, x, y in message.offsets:
            if layer in self._offsets or len(self._offsets) < 4 * MAX_LAYERS:
                self._offsets.setdefault(layer, Timeline()).put(message.t_ms, (x, y))

    def offset(self, layer: int, t_ms: float) -> Point:
        return self._offsets[layer].at(t_ms) if layer in self._offsets else (0.0, 0.0)

    def scroll_times(self, layer: int) -> list[float]:
        return self._offsets[layer].times if layer in self._offsets else []

    def place(self, layout: DisplayList, t_ms: float, corner: Point, scale: float, window: Edges) -> Scene:
        """The boxes as they were scrolled at `t_ms`, in a viewport at `corner` that shows only `window`."""
        layers = {0: (*corner, *corner, *window)}
        for layer, parent, clip in layout.layers:
            x, y, _, _, left, top, right, bottom = layers[parent]
            if clip:
                clip_left, clip_top, clip_right, clip_bottom = edges_of(clip)
                left, top = max(left, x + clip_left * scale), max(top, y + clip_top * scale)
                right, bottom = min(right, x + clip_right * scale), min(bottom, y + clip_bottom * scale)
            offset_x, offset_y = self.offset(layer, t_ms)
            x, y = x - offset_x * scale, y - offset_y * scale
            layers[layer] = (x, y, x, y, left, top, right, bottom)
        per_box = np.array(list(layers.values())).take(layout.layer, axis=0)
        whole = layout.edges * scale + per_box[:, :4]
        clipped = np.hstack(
            [np.maximum(whole[:, :2], per_box[:, 4:6]), np.minimum(whole[:, 2:], per_box[:, 6:])]
        )
        return Scene(whole, clipped, layout.element, layout.is_text, layout.detail)

    def forget_before(self, t_ms: float) -> None:
        self.layouts.forget_before(t_ms)
        in_use = {layer[0] for layout in self.layouts.values for layer in layout.layers}
        for layer, offsets in list(self._offsets.items()):
            offsets.forget_before(t_ms)
            if self.layouts and layer not in in_use and offsets.times[-1] < t_ms:
                del self._offsets[layer]
