"""From fixations to stretches: score each run along a line, then find the line that it was on."""

from typing import NamedTuple

import numpy as np

from gazevote.arrays import Bools, Floats, Ints
from gazevote.fixations import Fixations
from gazevote.reading.lines import TextLines
from gazevote.reading.moves import POINTS, Move, classify
from gazevote.reading.stretches import Reading, Stretch, merge

READ_FLOOR = 30
SKIM_FLOOR = 20
SPAN_LETTERS = 3.0
"""How much text a fixation takes in, to either side."""

# In line heights from a line's middle. Single fixations scatter around their run's drift.
_RUN_REACH = 1.0
_FIXATION_REACH = 1.5
# Costs, where a jump in drift of one line between two runs costs 1.
_DRIFT_COST = 0.05
_OPENING_BONUS = 0.01


class _Runs(NamedTuple):
    """Series of moves along one line that passed a floor."""

    left: Floats
    right: Floats
    y: Floats
    read: Bools
    start_ms: Floats


def detect_reading(
    fixations: Fixations,
    lines: TextLines,
    *,
    read_floor: float = READ_FLOOR,
    skim_floor: float = SKIM_FLOOR,
    span_letters: float = SPAN_LETTERS,
) -> Reading:
    """What one trial's `fixations` read and skimmed of `lines`, which share their coordinate space.

    A fixation away from all text, or with a NaN position, ends the line. A line's higher sum of points
    decides, if it is above its floor.
    """
    if not len(fixations) or not len(lines):
        return Reading(lines, ())
    runs = _find_runs(fixations, _find_moves(fixations, lines, span_letters), read_floor, skim_floor)
    run, line = _assign_lines(runs, lines)
    span_px = span_letters * lines.char_width[line]
    from_x = np.maximum(runs.left[run] - span_px, lines.left[line])
    to_x = np.minimum(runs.right[run] + span_px, lines.right[line])
    columns = (line, from_x, to_x, runs.read[run], runs.start_ms[run])
    return Reading(lines, merge(map(Stretch, *(column.tolist() for column in columns))))


def _find_moves(fixations: Fixations, lines: TextLines, span_letters: float) -> Ints:
    """The move that leaves each fixation, measured in the letters of the line nearest to its start."""
    fixation, line, below = lines.around(fixations.y, _FIXATION_REACH)
    x = fixations.x[fixation]
    beside_px = np.maximum(np.maximum(lines.left[line] - x, x - lines.right[line]), 0)
    near = np.flatnonzero(beside_px <= span_letters * lines.char_width[line])
    near = near[np.lexsort((np.hypot(beside_px, below * lines.pitch[line])[near], fixation[near]))]
    fixation, line = fixation[near], line[near]

    on_text, nearest = np.unique(fixation, return_index=True)
    letter_px, pitch = np.full((2, len(fixations)), np.nan)
    letter_px[on_text] = np.where(lines.rtl[line], -lines.char_width[line], lines.char_width[line])[nearest]
    pitch[on_text] = lines.pitch[line[nearest]]
    dx, dy = np.diff([fixations.x, fixations.y], append=np.nan)
    moves = classify(dx / letter_px, dy / pitch)

    # Unless one line is near both of its ends, a move has left the text or crossed to another column.
    pair = fixation * len(lines) + line
    leaves = moves != Move.RESET_JUMP
    leaves[fixation[np.isin(pair + len(lines), pair, assume_unique=True, kind="sort")]] = False
    moves[leaves] = Move.UNRELATED
    return moves


def _find_runs(fixations: Fixations, moves: Ints, read_floor: float, skim_floor: float) -> _Runs:
    last = np.flatnonzero(moves >= Move.RESET_JUMP)
    first = np.append(0, last[:-1] + 1)
    reading, skimming = np.add.reduceat(POINTS[moves], first).T
    read = reading >= skimming
    passed = np.where(read, reading > read_floor, skimming > skim_floor)
    return _Runs(
        left=np.minimum.reduceat(fixations.x, first)[passed],
        right=np.maximum.reduceat(fixations.x, first)[passed],
        y=(np.add.reduceat(fixations.y, first) / (last - first + 1))[passed],
        read=read[passed],
        start_ms=fixations.start_ms[first[passed]],
    )


def _assign_lines(runs: _Runs, lines: TextLines) -> tuple[Ints, Ints]:
    """Pairs each run with a line.

    Under half a line of drift the nearest line is a coin toss. But drift changes slowly, so this takes the
    lines that keep it steadiest from run to run, and that are long enough to hold their runs.
    """
    run, line, drift = lines.around(runs.y, _RUN_REACH)
    held_px = np.minimum(runs.right[run], lines.right[line]) - np.maximum(runs.left[run], lines.left[line])
    run, line, drift, held_px = (column[held_px > 0] for column in (run, line, drift, held_px))
    overhang = 1 - held_px / (runs.right - runs.left)[run]
    # Where nothing else tells two lines apart, people start at the top of a paragraph.
    opens = np.abs((lines.middle_y[line] - lines.middle_y[line - 1]) / lines.pitch[line] - 1) > 0.1
    chosen = _steadiest(run, drift, overhang + _DRIFT_COST * drift**2 - _OPENING_BONUS * opens)
    return run[chosen], line[chosen]


def _steadiest(run: Ints, drift: Floats, cost: Floats) -> list[int]:
    """One option for each run, with the least sum of costs and squared changes in drift (Viterbi)."""
    drifts, totals = drift.tolist(), cost.tolist()
    came_from = [-1] * len(run)
    earlier = range(0)
    for end in (np.flatnonzero(np.diff(run, append=-1)) + 1).tolist():
        options = range(earlier.stop, end)
        for option in options:
            ways = [(totals[way] + (drifts[option] - drifts[way]) ** 2, way) for way in earlier]
            total, came_from[option] = min(ways, default=(0.0, -1))
            totals[option] += total
        earlier = options
    chosen = [min(earlier, key=totals.__getitem__, default=-1)]
    while chosen[-1] >= 0:
        chosen.append(came_from[chosen[-1]])
    return chosen[-2::-1]
