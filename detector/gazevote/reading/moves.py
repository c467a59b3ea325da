"""The poster's table: what each move from one fixation to the next says for reading and for skimming."""

from enum import IntEnum

import numpy as np

from gazevote.arrays import Floats, Ints

ON_LINE = 0.75
"""How far a move may go up or down and stay on its line, in line heights."""


class Move(IntEnum):
    READ_FORWARD = 0
    SKIM_FORWARD = 1
    LONG_SKIM_JUMP = 2
    SHORT_REGRESSION = 3
    LONG_REGRESSION = 4
    RESET_JUMP = 5
    """This and the next end the line."""
    UNRELATED = 6


POINTS = np.array([(10, 5), (5, 10), (-5, 8), (-8, -8), (-5, -3), (5, 5), (0, 0)])
"""For each `Move`, its points for reading and for skimming."""


def classify(letters: Floats, lines_down: Floats) -> Ints:
    """Each move's `Move`, from its length in the text's direction and downwards. NaN is unrelated."""
    # A move of exactly 11 letters must not turn into 11.000000000000002 on its way from pixels.
    x, down = letters.round(9), lines_down.round(9)
    on_line = np.abs(down) <= ON_LINE
    move = np.full(len(x), Move.UNRELATED, dtype=np.intp)
    move[on_line & (x > 0) & (x <= 11)] = Move.READ_FORWARD
    move[on_line & (x > 11) & (x <= 21)] = Move.SKIM_FORWARD
    move[on_line & (x > 21) & (x <= 30)] = Move.LONG_SKIM_JUMP
    move[on_line & (x >= -6) & (x < 0)] = Move.SHORT_REGRESSION
    move[on_line & (x >= -16) & (x < -6)] = Move.LONG_REGRESSION
    move[(x < -16) & (np.abs(down - 1) <= 0.5)] = Move.RESET_JUMP
    return move
