"""One row for each speed goal, and the table that they make."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from rich.console import Console
from rich.table import Table


class Row(NamedTuple):
    path: str
    ours: str
    peer: str
    ratio: str
    goal: str
    met: bool | None
    """None where no goal is set."""


def best_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The quickest of a few runs, which is the one least disturbed by other programs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def show(rows: Iterable[Row]) -> None:
    table = Table("Path", "Ours", "Peer or floor", "Ratio", "Goal", "")
    for *cells, met in rows:
        table.add_row(*cells, {True: "met", False: "MISSED", None: ""}[met])
    Console(width=160, markup=False).print(table)
