"""What every fixation filter offers."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gazevote.fixations import Fixations


@dataclass
class FixationFilter(ABC):
    px_per_degree: float

    def __post_init__(self) -> None:
        if not 0 < self.px_per_degree < np.inf:
            raise ValueError("px_per_degree must be a number above 0.")
        self._reset()

    def feed(self, t_ms: ArrayLike, x: ArrayLike, y: ArrayLike) -> Fixations:
        """Takes the next samples (pixels, NaN when lost), and returns the fixations now complete."""
        columns = [np.atleast_1d(np.asarray(column, dtype=float)) for column in (t_ms, x, y)]
        if any(column.shape != (columns[0].size,) for column in columns):
            raise ValueError("t_ms, x and y must be flat and of one length.")
        found = [self._step(*sample) for sample in zip(*(c.tolist() for c in columns), strict=True)]
        return Fixations(*np.array([row for row in found if row]).reshape(-1, 4).T)

    def flush(self) -> Fixations:
        """Ends the stream and returns its open fixation. The next stream's clock may start anywhere."""
        row = self._close()
        self._reset()
        return Fixations(*np.array(row).reshape(-1, 4).T)

    def peek(self, t_ms: ArrayLike = (), x: ArrayLike = (), y: ArrayLike = ()) -> Fixations:
        """What feeding these samples and then flushing would return. Changes nothing."""
        twin = copy.copy(self)
        return Fixations.join([twin.feed(t_ms, x, y), twin.flush()])

    @abstractmethod
    def _reset(self) -> None: ...

    @abstractmethod
    def _step(self, t_ms: float, x: float, y: float) -> tuple[float, ...]: ...

    @abstractmethod
    def _close(self) -> tuple[float, ...]: ...
