"""The bridge's clock, and how other clocks are set against it."""

import time
from collections import deque


class Clock:
    """Steady milliseconds since the bridge started."""

    def __init__(self) -> None:
        self._zero = time.perf_counter()
        self.skipped_ms = 0.0
        """Time that synthetic gaze has jumped over instead of waiting for."""

    def now_ms(self) -> float:
        return (time.perf_counter() - self._zero) * 1000 + self.skipped_ms


class Alignment:
    """The offset from another clock to ours, from when its messages were sent and when they arrived.

    Transport only ever adds delay, so the smallest recent difference is the best estimate. Forgetting
    old ones follows drift.
    """

    def __init__(self, window_ms: float = 10_000.0) -> None:
        self._window_ms = window_ms
        self._rising: deque[tuple[float, float]] = deque()

    def offset_ms(self, sent_ms: float, arrived_ms: float) -> float:
        """Takes one more message into account, and returns what to add to the other clock's times."""
        offset_ms = arrived_ms - sent_ms
        while self._rising and self._rising[-1][1] >= offset_ms:
            self._rising.pop()
        self._rising.append((arrived_ms, offset_ms))
        while self._rising[0][0] < arrived_ms - self._window_ms:
            self._rising.popleft()
        return self._rising[0][1]
