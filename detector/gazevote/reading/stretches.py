"""The stretches of text that were read or skimmed, and their lengths by AOI."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gazevote.arrays import Floats
from gazevote.reading.lines import TextLines


class Stretch(NamedTuple):
    """A part of one line. `from_x` is its left end, in right-to-left text too."""

    line: int
    from_x: float
    to_x: float
    read: bool
    """False if it was only skimmed."""
    t_ms: float
    """When the eye first set out along it, at that pace."""


class AoiReading(NamedTuple):
    """`read_ratio` is read / (read + skimmed), and None where nothing was either."""

    read_chars: float
    skimmed_chars: float
    read_ratio: float | None


@dataclass(frozen=True, eq=False)
class Reading:
    """What one trial covered of `lines`."""

    lines: TextLines
    stretches: tuple[Stretch, ...]
    """By line, then from the left. None overlaps another."""

    def by_aoi(self, names: Sequence[str]) -> dict[str, AoiReading]:
        """The lengths in letters for every AOI with text. `names` gives each element's AOI."""
        chars = {names[element]: [0.0, 0.0] for element in np.unique(self.lines.element).tolist()}
        for line, from_x, to_x, was_read, _ in self.stretches:
            length = (to_x - from_x) / float(self.lines.char_width[line])
            chars[names[self.lines.element[line]]][0 if was_read else 1] += length
        return {
            aoi: AoiReading(read, skimmed, read / (read + skimmed) if read + skimmed else None)
            for aoi, (read, skimmed) in chars.items()
        }


def personal_ratio(ratios: ArrayLike | Sequence[float | None]) -> Floats:
    """One person's ratios, rescaled from their lowest (0) to their highest (1).

    NaN where a ratio is NaN or None, and everywhere if the person has no two different ratios.
    """
    values = np.asarray(ratios, dtype=float)
    lowest, highest = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return (values - lowest) / (highest - lowest) if highest > lowest else np.full_like(values, np.nan)


def merge(stretches: Iterable[Stretch]) -> tuple[Stretch, ...]:
    """Text that is covered twice counts once, and read outranks skimmed."""
    by_line: dict[int, list[Stretch]] = defaultdict(list)
    for stretch in sorted(stretches):
        by_line[stretch.line].append(stretch)
    merged: list[Stretch] = []
    for on_line in by_line.values():
        read = _join(stretch for stretch in on_line if stretch.read)
        skimmed = (rest for stretch in on_line if not stretch.read for rest in _outside(stretch, read))
        merged += sorted(read + _join(sorted(skimmed)))
    return tuple(merged)


def _join(from_left: Iterable[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for stretch in from_left:
        if joined and stretch.from_x <= joined[-1].to_x:
            last = joined[-1]
            joined[-1] = last._replace(to_x=max(last.to_x, stretch.to_x), t_ms=min(last.t_ms, stretch.t_ms))
        else:
            joined.append(stretch)
    return joined


def _outside(stretch: Stretch, read: list[Stretch]) -> Iterator[Stretch]:
    gaps_from = [stretch.from_x, *(part.to_x for part in read)]
    gaps_to = [*(part.from_x for part in read), stretch.to_x]
    for gap_from, gap_to in zip(gaps_from, gaps_to, strict=True):
        from_x, to_x = max(gap_from, stretch.from_x), min(gap_to, stretch.to_x)
        if from_x < to_x:
            yield stretch._replace(from_x=from_x, to_x=to_x)
