"""A value that changes over time."""

from bisect import bisect_left, bisect_right
from typing import Generic, TypeVar

T = TypeVar("T")


class Timeline(Generic[T]):
    """Each value holds from its time until the next one's. The first also holds for all time before."""

    def __init__(self, capacity: int = 20_000) -> None:
        self.times: list[float] = []
        self.values: list[T] = []
        self._capacity = capacity

    def __bool__(self) -> bool:
        return bool(self.times)

    def put(self, t_ms: float, value: T) -> None:
        """The newest word counts: it replaces whatever was said of that moment and later ones."""
        keep = bisect_left(self.times, t_ms)
        self.times[keep:], self.values[keep:] = [t_ms], [value]
        if len(self.times) > self._capacity:
            del self.times[0], self.values[0]

    def at(self, t_ms: float) -> T:
        return self.values[self._index(t_ms)]

    def forget_before(self, t_ms: float) -> None:
        stale = self._index(t_ms)
        del self.times[:stale], self.values[:stale]

    def _index(self, t_ms: float) -> int:
        return max(bisect_right(self.times, t_ms) - 1, 0)
