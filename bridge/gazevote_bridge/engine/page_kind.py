"""Tells results pages from detail pages, by their markup and address alone.

A page can see which kind's verdict is painted on it, so the kind must never depend on the gaze.
"""

import re
from collections import Counter
from collections.abc import Collection
from math import inf

from gazevote.record import PageKind
from gazevote_bridge.engine.profiles import fingerprint

_CARDS = 3
_LOADING_MS = 1_000.0
"""An AOI may gain its elements for this long after it has appeared."""


def path_of(url: str) -> str:
    """The fingerprint of an address without its query or anchor, which all searches of a site share."""
    return fingerprint(re.sub(r"\?[^#]*|#(?![/!]).*", "", url))


class KindOfPage:
    """A results page repeats most of its AOIs, once a card.

    An AOI that gains its elements later doesn't count as repeated: those are "similar listings" below a
    listing that is being read. Until `open_until_ms`, a single-page app may still be drawing the page.
    """

    def __init__(self, guess: PageKind, t_ms: float, open_until_ms: float = -inf) -> None:
        self.now = guess
        self.is_guess = True
        self._since_ms, self._open_until_ms = t_ms, open_until_ms
        self._lasted_ms: dict[PageKind, float] = {"detail": 0.0, "results": 0.0}
        self._first_seen: dict[str, tuple[float, int]] = {}
        """When each AOI appeared, and how many elements it came with."""

    def follow(self, counts: Counter[str], t_ms: float, known_results: Collection[str]) -> bool:
        """Takes the elements of each AOI, and the AOIs of earlier results pages at this path.

        Returns whether the page shows a list of cards.
        """
        seen = {aoi: self._first_seen.get(aoi, (t_ms, 0)) for aoi in counts}
        self._first_seen = {
            aoi: (
                since_ms,
                counts[aoi] if t_ms <= max(since_ms + _LOADING_MS, self._open_until_ms) else first,
            )
            for aoi, (since_ms, first) in seen.items()
        }
        repeated = sum(min(counts[aoi], first) >= _CARDS for aoi, (_, first) in self._first_seen.items())
        has_cards = 2 * repeated > len(counts)
        # A search with one or two hits repeats nothing.
        is_alike = all(aoi in known_results for aoi in counts)
        if not self.is_guess:
            self._lasted_ms[self.now] += max(t_ms - self._since_ms, 0)
            self._since_ms = max(t_ms, self._since_ms)
        self.now, self.is_guess = "results" if has_cards or is_alike else "detail", False
        return has_cards

    def of_trial(self, end_ms: float) -> PageKind:
        """The kind that lasted longest, since the next page may be drawn before the address changes."""
        other: PageKind = "detail" if self.now == "results" else "results"
        own_ms = self._lasted_ms[self.now] + max(end_ms - self._since_ms, 0)
        return self.now if own_ms >= self._lasted_ms[other] else other
