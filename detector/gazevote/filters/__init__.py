"""Streaming fixation filters: samples in, in any chunks, and fixations out."""

from numpy.typing import ArrayLike

from gazevote.filters.base import FixationFilter
from gazevote.filters.ivt import IvtFilter
from gazevote.fixations import Fixations

__all__ = ["DEFAULT_FILTER", "FILTERS", "FixationFilter", "find_fixations", "make_filter"]

FILTERS: dict[str, type[FixationFilter]] = {"ivt": IvtFilter}
DEFAULT_FILTER = "ivt"


def make_filter(name: str, px_per_degree: float, **settings: float) -> FixationFilter:
    """The filter of that name. `settings` replace its thresholds, which are in degrees and ms."""
    if name not in FILTERS:
        raise ValueError(f"There is no fixation filter {name!r}. Choose from: {', '.join(FILTERS)}.")
    return FILTERS[name](px_per_degree, **settings)


def find_fixations(
    t_ms: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    px_per_degree: float,
    filter: str = DEFAULT_FILTER,
    **settings: float,
) -> Fixations:
    """The fixations of a whole recording. `x` and `y` are in pixels, and NaN when lost."""
    stream = make_filter(filter, px_per_degree, **settings)
    return Fixations.join([stream.feed(t_ms, x, y), stream.flush()])
