"""Fixations, as parallel arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from gazevote.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Fixations:
    """Fixations in time order. Every array has shape (n,); `x` and `y` are in the samples' pixels."""

    start_ms: Floats
    end_ms: Floats
    x: Floats
    y: Floats

    @classmethod
    def none(cls) -> Self:
        return cls(*np.empty((4, 0)))

    @classmethod
    def join(cls, parts: Iterable["Fixations"]) -> Self:
        columns = [(part.start_ms, part.end_ms, part.x, part.y) for part in parts]
        return cls(*map(np.concatenate, zip(*columns, strict=True))) if columns else cls.none()

    def __len__(self) -> int:
        return len(self.start_ms)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Fixations":
        return Fixations(self.start_ms[rows], self.end_ms[rows], self.x[rows], self.y[rows])

    @property
    def middle_ms(self) -> Floats:
        return (self.start_ms + self.end_ms) / 2
