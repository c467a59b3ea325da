"""The options of an analysis. Each is a keyword of `gazevote.analyze`, and a flag of the command."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gazevote.errors import UserError
from gazevote.filters import FILTERS
from gazevote.formats.base import ReadOptions
from gazevote.formats.columns import parse_columns
from gazevote.metrics import PASS_GAP_MS
from gazevote.policy import DEFAULT_POLICY, Policy
from gazevote.tables.sources import TableSource, as_table_source
from gazevote.votes import SCORE_HIGHLIGHT, SCORE_KEEP, VOTE2METRICS, VOTE3STAGES, Rule, VoteRule

NAMED_RULES: dict[str, tuple[Rule, Rule]] = {
    "paper": (VOTE2METRICS, VOTE3STAGES),
    "graded": (SCORE_KEEP, SCORE_HIGHLIGHT),
}
"""What is kept, and what is highlighted."""


@dataclass(frozen=True)
class Options(ReadOptions):
    """None stands for the default, or for what a recording was made with."""

    aois: TableSource | None = None
    participant: str | None = None
    """Whose gaze it is, in files that don't say."""
    filter: str | None = None
    snap_degrees: float | None = None
    pass_gap_ms: float | None = None
    correct_offset: bool = False
    """Whether the tracker's offset is taken off fixations and the six metrics too, not just the score."""
    keep: Rule | None = None
    highlight: Rule | None = None
    trials: TableSource | None = None
    leave_out: Sequence[str] | None = None
    leave_out_aois: Sequence[str] | None = None
    merge_aois: Mapping[str, Sequence[str]] | None = None
    """Each new AOI with those that it is made of. In these three, a name may have `*` for any text."""
    window_ms: tuple[float, float] | None = None
    """From each trial's start, or, if negative, from its end."""
    max_lost: float | None = None
    by: Sequence[str] | None = None
    """The variables whose values keep a participant's trials in separate verdicts."""
    bin_ms: float | None = None
    with_pages: bool = False
    """Whether a recording also tells how each page looked. The report sets it, and it is no flag."""

    def __post_init__(self) -> None:
        _check_choice("--filter", self.filter, FILTERS)
        _check_choice("--time-unit", self.time_unit, ("us", "ms"))
        _check_choice("--decimal", self.decimal, ("point", "comma"))
        _check_range("--px-per-degree", self.px_per_degree, 0.001, 100_000)
        _check_range("--snap-degrees", self.snap_degrees, 0, 90)
        _check_range("--pass-gap-ms", self.pass_gap_ms, 0, math.inf)
        _check_range("--max-lost", self.max_lost, 0, 1)
        _check_range("--bin-ms", self.bin_ms, 1, 1e9)

    @property
    def policy(self) -> Policy:
        return DEFAULT_POLICY if self.max_lost is None else Policy(max_lost_share=self.max_lost)

    @property
    def longest_pass_gap_ms(self) -> float:
        return PASS_GAP_MS if self.pass_gap_ms is None else self.pass_gap_ms

    @property
    def rules(self) -> tuple[Rule, Rule]:
        return self.keep or VOTE2METRICS, self.highlight or VOTE3STAGES

    @property
    def files(self) -> list[Path]:
        """The files that the options name, which no result may replace."""
        return [value for value in vars(self).values() if isinstance(value, Path)]


def parse_options(
    *,
    aois: object = None,
    screen: str | tuple[int, int] | None = None,
    rule: str | None = None,
    keep: str | int | Rule | None = None,
    highlight: str | int | Rule | None = None,
    columns: str | Mapping[str, object] | None = None,
    trials: object = None,
    leave_out: str | Iterable[str] | None = None,
    leave_out_aois: str | Iterable[str] | None = None,
    merge_aois: str | Mapping[str, Iterable[str]] | None = None,
    window: str | tuple[float | None, float | None] | None = None,
    by: str | Iterable[str] | None = None,
    **others: Any,
) -> Options:
    """From the values as people type them, such as `screen="1920x1080"` or `keep="3/2"`."""
    _check_choice("--rule", rule, NAMED_RULES)
    named_keep, named_highlight = NAMED_RULES[rule] if rule else (None, None)
    return Options(
        aois=None if aois is None else as_table_source(aois),
        screen_px=_screen(screen) if screen else None,
        keep=named_keep if keep is None else _rule("--keep", keep),
        highlight=named_highlight if highlight is None else _rule("--highlight", highlight),
        columns=parse_columns(columns) if columns else None,
        trials=None if trials is None else as_table_source(trials),
        leave_out=_names(leave_out) or None,
        leave_out_aois=_names(leave_out_aois) or None,
        merge_aois=_merges(merge_aois) if merge_aois else None,
        window_ms=_window(window) if window else None,
        by=_names(by) or None,
        **others,
    )


def _names(given: str | Iterable[str] | None, separator: str = ",") -> list[str]:
    names = given.split(separator) if isinstance(given, str) else () if given is None else given
    return [name for each in names if (name := str(each).strip())]


def _merges(given: str | Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    pairs = [each.partition("=")[::2] for each in _names(given)] if isinstance(given, str) else given.items()
    merges = {whole.strip(): _names(parts, "+") for whole, parts in pairs}
    if "" in merges or not all(merges.values()):
        raise UserError(
            f"--merge-aois can't be {given!r}. Give a new name and its parts, as in text=title+body."
        )
    return merges


def _window(given: str | tuple[float | None, float | None]) -> tuple[float, float]:
    text = (
        given if isinstance(given, str) else ":".join("" if edge is None else f"{edge:f}" for edge in given)
    )
    if edges := re.fullmatch(r"(-?\d+(?:\.\d+)?)?:(-?\d+(?:\.\d+)?)?", text):
        start_ms, end_ms = float(edges[1] or 0), float(edges[2] or "inf")
        end_ms = math.inf if start_ms < 0 and end_ms == 0 else end_ms
        if start_ms < end_ms or end_ms < 0 <= start_ms:
            return start_ms, end_ms
    raise UserError(
        f"--window can't be {text!r}. Give FROM:TO in ms, such as 0:2000, or -1000: for the last second."
    )


def _check_choice(flag: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise UserError(f"{flag} can't be {value!r}. Give {' or '.join(choices)}.")


def _check_range(flag: str, value: float | None, lowest: float, highest: float) -> None:
    if value is not None and not lowest <= value <= highest:
        raise UserError(f"{flag} can't be {value:g}. Give a number from {lowest:g} to {highest:g}.")


def _screen(given: str | tuple[int, int]) -> tuple[int, int]:
    text = given if isinstance(given, str) else "x".join(map(str, given))
    if size := re.fullmatch(r"([1-9]\d{0,4}) ?[xX×] ?([1-9]\d{0,4})", text):
        return int(size[1]), int(size[2])
    raise UserError(f"--screen can't be {text!r}. Give its width and height in pixels, such as 1920x1080.")


def _rule(flag: str, given: str | int | Rule) -> Rule:
    if not isinstance(given, str | int):
        return given
    if rule := re.fullmatch("([1-6])(?:/([1-3]))?", str(given)):
        return VoteRule(int(rule[1]), int(rule[2] or 1))
    raise UserError(f"{flag} can't be {given!r}. Give 1 to 6 votes from 1 to 3 stages, such as 3/2.")
