"""How the live verdict follows simulated viewers under its own paint. This tests the logic, not accuracy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table

from gazevote import SCORE_HIGHLIGHT, SCORE_KEEP, Evidence, Trial, measure
from gazevote.learning import Standing, next_standing
from gazevote.policy import DEFAULT_POLICY
from gazevote.votes import Plan
from gazevote_bridge.gaze.viewer import Viewer

AOIS = tuple("abcdefghijklm")
LOOKS_NEEDED = np.array([1.0, 50, 15, 2, 1, 12, 4, 8, 3, 1, 20, 5, 2])
INTERESTS = set("abc")
PULLS = (0, 0.25, 0.5, 0.8)
SEEDS = range(1000, 1050)


class Change(NamedTuple):
    interests: set[str]
    after_listings: int = 12
    listings_a_minute: int = 1


CHANGES = {
    "All three interests change": Change(set("def")),
    "The same, at 3 listings a minute": Change(set("def"), listings_a_minute=3),
    "The same, just as the paint first appears": Change(set("def"), after_listings=5),
    "One changes": Change(set("abf")),
    "One is added": Change(set("abcd")),
    "One is dropped": Change(set("ab")),
}


def plans(viewers: Sequence[Viewer], seed: int, listings_a_minute: int = 1) -> Iterator[Plan]:
    """The verdict in force after each listing, which paints the next. It changes once a minute at most."""
    random, standing, plan = np.random.default_rng(seed), Standing(), Plan()
    changed_at = -listings_a_minute
    trials: list[Evidence] = []
    for listing, viewer in enumerate(viewers):
        aois = [visit.aoi for visit in viewer.visits(AOIS, *plan) for _ in range(visit.fixations)]
        duration_ms = random.lognormal(5.4, 0.35, len(aois))
        end_ms = np.cumsum(duration_ms + 30)
        trial = replace(Trial.on_names(end_ms - duration_ms, end_ms, aois, AOIS), looks_needed=LOOKS_NEEDED)
        paint = np.array([(aoi in plan.highlight) - (aoi in plan.fade) for aoi in AOIS])
        trials.append(replace(measure(trial), counts=False, paint=paint) if plan.aois else measure(trial))
        standing = next_standing(trials, SCORE_KEEP, SCORE_HIGHLIGHT, DEFAULT_POLICY, standing)
        states = standing.states.items()
        newest = Plan(*(frozenset(aoi for aoi, state in states if state == part) for part in Plan._fields))
        if newest != plan and listing - changed_at >= listings_a_minute:
            plan, changed_at = newest, listing
        yield plan


def is_followed(change: Change, pull: float, seed: int) -> bool:
    """Whether the new interests, and nothing else, are highlighted after 10 listings."""
    old = Viewer(INTERESTS, paint_pull=pull, seed=seed)
    new = Viewer(change.interests, paint_pull=pull, seed=seed + len(SEEDS))
    *_, last = plans([old] * change.after_listings + [new] * 10, seed, change.listings_a_minute)
    return last.highlight == change.interests


def steady_plans(pull: float, seed: int) -> set[Plan]:
    """Those of the 50 listings after the learning."""
    learning = DEFAULT_POLICY.learning_trials
    viewer = Viewer(INTERESTS, paint_pull=pull, seed=seed)
    return set(list(plans([viewer] * (learning + 50), seed))[learning - 1 :])


def main() -> None:
    table = Table("At a pull of", *map(str, PULLS), title=f"Of {len(SEEDS)} viewers")
    for name, change in CHANGES.items():
        table.add_row(name, *(str(sum(is_followed(change, pull, seed) for seed in SEEDS)) for pull in PULLS))
    steady = [[steady_plans(pull, seed) for seed in SEEDS] for pull in PULLS]
    same = [
        sum({plan.highlight for plan in each} == {frozenset(INTERESTS)} for each in row) for row in steady
    ]
    table.add_row("None changes: the same highlights for 50", *map(str, same))
    table.add_row("And the same fades", *(str(sum(len(each) == 1 for each in row)) for row in steady))
    Console(width=160).print(table)


if __name__ == "__main__":
    main()
