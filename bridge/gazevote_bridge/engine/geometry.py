"""Where a tab's page was on the screen, and what it showed, at any recent moment."""

from collections import Counter
from collections.abc import Iterator
from math import inf, nextafter

from gazevote.arrays import Ints
from gazevote_bridge.engine.frame import PAGE_LAYER, DisplayList, Edges, Frame, Point, edges_of, holds
from gazevote_bridge.engine.scene import Scene
from gazevote_bridge.engine.timeline import Timeline
from gazevote_bridge.protocol.messages import Layout, Scroll, View

TOP_FRAME = 0
MAX_FRAMES = 64
_SCROLLBAR_DIP = 20


def to_client(view: View, screen_x: float, screen_y: float) -> Point | None:
    if view.inset is None:
        return None
    return (
        (screen_x - view.window[0] - view.inset[0]) / view.scale + view.viewport[0],
        (screen_y - view.window[1] - view.inset[1]) / view.scale + view.viewport[1],
    )


def in_viewport(view: View, x: float, y: float) -> bool:
    return holds(view.viewport, x, y)


class Geometry:
    def __init__(self) -> None:
        self.views: Timeline[View] = Timeline()
        self._frames = {TOP_FRAME: Frame()}

    def report(self, message: View | Layout | Scroll) -> None:
        if isinstance(message, View):
            self._place_earlier_views(message)
            self.views.put(message.t_ms, message)
        elif message.frame in self._frames or len(self._frames) < MAX_FRAMES:
            frame = self._frames.setdefault(message.frame, Frame())
            if isinstance(message, Layout):
                frame.layouts.put(message.t_ms, DisplayList(message))
            else:
                frame.scroll(message)

    @property
    def top_frame(self) -> Frame:
        return self._frames[TOP_FRAME]

    def scene(
        self, t_ms: float, scrolled_ms: float | None = None, window: Edges | None = None
    ) -> Scene | None:
        """What was in the viewport, or in `window`, at `t_ms`, with the scroll positions of `scrolled_ms`."""
        if not self.views:
            return None
        window = window or edges_of(self.views.at(t_ms).viewport)
        scrolled_ms = t_ms if scrolled_ms is None else scrolled_ms
        return self._compose(TOP_FRAME, (t_ms, scrolled_ms), (0.0, 0.0), 1.0, window, set())

    def content(self, t_ms: float) -> tuple[Scene, Scene, Ints]:
        """The top frame's content, its boxes, and for each of the first how many of those lie behind it."""
        frame, window = self._frames[TOP_FRAME], edges_of(self.views.at(t_ms).viewport)
        layout = frame.layouts.at(t_ms)
        content, boxes = (frame.place(each, t_ms, (0, 0), 1, window) for each in (layout.content[0], layout))
        return content, boxes, layout.content[1]

    def page_scroll(self, t_ms: float) -> Point:
        return self._frames[TOP_FRAME].offset(PAGE_LAYER, t_ms)

    def change_times(self) -> list[float]:
        """When the view or the page's scroll position changed."""
        return [*self.views.times, *self._frames[TOP_FRAME].scroll_times(PAGE_LAYER)]

    def motion(self, screen_x: float, screen_y: float, t_ms: float) -> Point:
        """How far the scroll at `t_ms` carried the content at a screen point up and left, in dip."""
        before_ms = nextafter(t_ms, -inf)
        before, after = self.scene(t_ms, before_ms), self.scene(t_ms)
        if not before or not after:
            return 0.0, 0.0
        view = self.views.at(t_ms)
        point = to_client(view, screen_x, screen_y)
        if point and not in_viewport(view, *point):
            return 0.0, 0.0
        if point and (rows := before.rows_at(*point)):
            dx, dy = (before.whole[rows[0], :2] - after.whole[rows[0], :2]).tolist()
        else:
            (from_x, from_y), (to_x, to_y) = self.page_scroll(before_ms), self.page_scroll(t_ms)
            dx, dy = to_x - from_x, to_y - from_y
        return dx * view.scale, dy * view.scale

    def name(self, element: int, t_ms: float = inf) -> str:
        frames = (frame.layouts.at(t_ms).names for frame in self._frames.values() if frame.layouts)
        return next(names[element] for names in frames if element in names)

    def elements(self) -> Iterator[tuple[int, str]]:
        for layout in self._latest():
            yield from layout.names.items()

    def counts(self) -> Counter[str]:
        """How many elements each AOI has now."""
        return sum((layout.counts for layout in self._latest()), Counter())

    def forget_before(self, t_ms: float) -> None:
        self.views.forget_before(t_ms)
        for token, frame in list(self._frames.items()):
            frame.forget_before(t_ms)
            # A frame that goes away reports an empty layout.
            if token != TOP_FRAME and len(frame.layouts.values) == 1 and not frame.layouts.values[0].layers:
                del self._frames[token]

    def _latest(self) -> Iterator[DisplayList]:
        return (frame.layouts.at(inf) for frame in self._frames.values() if frame.layouts)

    def _compose(
        self,
        token: int,
        when: tuple[float, float],
        corner: Point,
        scale: float,
        window: Edges,
        used: set[int],
    ) -> Scene | None:
        frame = self._frames.get(token)
        if not frame or not frame.layouts or token in used:
            return None
        used.add(token)
        layout = frame.layouts.at(when[0])
        scene = frame.place(layout, when[1], corner, scale, window)
        for row, child, dx, dy, child_scale in layout.frames:
            x, y = scene.whole[row, :2].tolist()
            child_corner, child_window = (x + dx * scale, y + dy * scale), tuple(scene.clipped[row].tolist())
            if inner := self._compose(child, when, child_corner, scale * child_scale, child_window, used):
                scene = scene.with_inner(row, inner)
        return scene

    def _place_earlier_views(self, placed: View) -> None:
        """An inset, once measured, also holds for the time in which the viewport had that size."""
        views = self.views.values
        for index in reversed(range(len(views) if placed.inset else 0)):
            view = views[index]
            sizes = zip(view.viewport[2:], placed.viewport[2:], strict=True)
            resized = any(abs(old * view.scale - new * placed.scale) > _SCROLLBAR_DIP for old, new in sizes)
            if view.inset or view.needs_full_screen or resized:
                return
            views[index] = view.model_copy(update={"inset": placed.inset})
