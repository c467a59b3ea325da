"""The reading detector on real reading, its ratio against readers' ratings, and its speed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from rich.console import Console
from rich.table import Table

from benchmarks.relevance_accuracy import analysed, public_data, ratings
from benchmarks.table import Row, best_seconds, show
from gazevote import FILTERS, Aois, Fixations, TextLines, detect_reading, personal_ratio
from gazevote.evaluation import auc

CARR_LINE_PX = 64
CHANGES: dict[str, Callable[[Fixations], Fixations]] = {
    "As recorded": lambda fixations: fixations,
    "Half a line higher": lambda fixations: replace(fixations, y=fixations.y - CARR_LINE_PX / 2),
    "Half a line lower": lambda fixations: replace(fixations, y=fixations.y + CARR_LINE_PX / 2),
    "Read twice": lambda fixations: Fixations.join([fixations, fixations]),
    "Shuffled": lambda fixations: fixations[np.random.default_rng(0).permutation(len(fixations))],
}


def coverage() -> Table:
    characters = dict(pl.read_csv(public_data() / "carr/aois.csv").select("trial", "characters").iter_rows())
    trials = analysed("carr")
    table = Table("Fixations", "Lowest", "Median", "Highest", title="carr: read_chars / characters")
    for name, change in CHANGES.items():
        shares = []
        for each in trials:
            assert each.reading
            reading = detect_reading(change(each.trial.fixations), each.reading.lines)
            shares.append(reading.by_aoi(each.trial.names)["passage"].read_chars / characters[each.name])
        table.add_row(name, *(f"{share:.2f}" for share in np.percentile(shares, [0, 50, 100])))
    return table


def relevance(name: str, filter: str) -> list[str]:
    rated, rows = ratings(name), []
    for each in analysed(name, filter):
        assert each.reading
        for aoi, (read_chars, _, ratio) in each.reading.by_aoi(each.trial.names).items():
            rating = rated[each.participant, each.name][aoi]
            rows.append((each.participant, rating, ratio, read_chars, each.metrics[aoi].odt_ms))
    participant, relevant, *numbers = zip(*rows, strict=True)
    ratio, read_chars, odt_ms = np.array(numbers, dtype=float)
    personal = np.empty_like(ratio)
    for own in (np.array(participant) == person for person in set(participant)):
        personal[own] = personal_ratio(ratio[own])
    aucs = (f"{auc(measure, relevant):.2f}" for measure in (ratio, personal, read_chars, odt_ms))
    return [name, filter, f"{np.isfinite(ratio).sum()} of {len(rows)}", *aucs]


def rows() -> list[Row]:
    """Synthetic reading, 4 fixations a second along lines of 70 letters."""
    found = []
    for seconds, line_count in ((20, 50), (20, 5000), (200, 5000), (2000, 5000)):
        lines = TextLines.in_boxes(Aois.named({"text": (0, 0, 560, 24 * line_count)}), 8, 24)
        nth = np.arange(4.0 * seconds)
        fixations = Fixations(250 * nth, 250 * nth + 220, 24 + 56 * (nth % 10), 20 + 24 * (nth // 10))
        ms = 1000 * best_seconds(partial(detect_reading, fixations, lines), repeats=20)
        found.append(Row(f"Reading: {seconds:,} s on {line_count:,} lines", f"{ms:.2f} ms", "", "", "", None))
    return found


def main() -> None:
    headings = ("Set", "Filter", "AOIs with a ratio", "Ratio", "Personal ratio", "Letters read", "Dwell time")
    table = Table(*headings, title="AUC against the readers' ratings")
    for name in ("gazere-short", "gazere-long"):
        for filter in FILTERS:
            table.add_row(*relevance(name, filter))
    Console(width=160, markup=False).print(coverage(), table)
    show(rows())


if __name__ == "__main__":
    main()
