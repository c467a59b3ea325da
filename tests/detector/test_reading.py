import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazevote import Aois, Fixations, Stretch, TextLines, detect_reading, personal_ratio
from gazevote.reading.moves import POINTS, Move, classify
from gazevote.reading.stretches import merge

LETTER, PITCH = 8, 24
NOWHERE = (np.nan, np.nan)


def text(*lengths, left=0, top=0):
    """Boxes of lines with these numbers of letters. 0 is a blank line."""
    return [(left, top + row * PITCH, n * LETTER, PITCH) for row, n in enumerate(lengths) if n]


def along(box, step=7):
    left, top, width, _ = box
    return [(x, top + PITCH / 2) for x in np.arange(left + 3 * LETTER, left + width, step * LETTER)]


def through(boxes, step=7):
    return [point for box in boxes for point in along(box, step)]


def by_moves(*letters):
    return [(x * LETTER, PITCH / 2) for x in np.cumsum([10, *letters])]


def fixate(points):
    x, y = np.array(points, dtype=float).reshape(-1, 2).T
    start_ms = 250.0 * np.arange(len(x))
    return Fixations(start_ms, start_ms + 220, x, y)


def stretches(points, boxes, **options):
    return detect_reading(fixate(points), TextLines(boxes, LETTER, **options)).stretches


def covered(points, boxes):
    return [(stretch.line, stretch.read) for stretch in stretches(points, boxes)]


@pytest.mark.parametrize(
    ("letters", "down", "move"),
    [
        (0, 0, Move.UNRELATED),
        (0.01, 0, Move.READ_FORWARD),
        (11, 0, Move.READ_FORWARD),
        (11.01, 0, Move.SKIM_FORWARD),
        (21, 0, Move.SKIM_FORWARD),
        (21.01, 0, Move.LONG_SKIM_JUMP),
        (30, 0, Move.LONG_SKIM_JUMP),
        (30.01, 0, Move.UNRELATED),
        (-0.01, 0, Move.SHORT_REGRESSION),
        (-6, 0, Move.SHORT_REGRESSION),
        (-6.01, 0, Move.LONG_REGRESSION),
        (-16, 0, Move.LONG_REGRESSION),
        (-16.01, 0, Move.UNRELATED),
        (-16, 1, Move.UNRELATED),
        (-16.01, 1, Move.RESET_JUMP),
        (-60, 0.49, Move.UNRELATED),
        (-60, 0.5, Move.RESET_JUMP),
        (-60, 1.5, Move.RESET_JUMP),
        (-60, 1.51, Move.UNRELATED),
        (-60, -1, Move.UNRELATED),
        (np.nan, np.nan, Move.UNRELATED),
        (11 * 7.7 / 7.7 + 2e-15, 0, Move.READ_FORWARD),
    ],
)
def test_every_boundary_of_the_table_of_moves(letters, down, move):
    assert classify(np.array([letters], float), np.array([down], float)).tolist() == [move]


@pytest.mark.parametrize(
    ("letters", "points"), [(7, [10, 5]), (15, [5, 10]), (25, [-5, 8]), (-3, [-8, -8]), (-10, [-5, -3])]
)
def test_the_first_five_moves_score_only_within_three_quarters_of_a_line(letters, points):
    moves = classify(np.full(4, float(letters)), np.array([0.75, -0.75, 0.76, -0.76]))
    assert POINTS[moves].tolist() == [points, points, [0, 0], [0, 0]]
    assert moves[2:].tolist() == [Move.UNRELATED] * 2


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        pytest.param([7, 7, 7], [], id="reading at its floor of 30"),
        pytest.param([7, 7, 7, 7, -3], [(0, True)], id="reading 32"),
        pytest.param([15, 15], [], id="skimming at its floor of 20"),
        pytest.param([25, 25, 25, -10], [(0, False)], id="skimming 21"),
        pytest.param([7, 7, 15], [], id="reading leads under its floor"),
        pytest.param([7, 7, 7, 15, 15, 15], [(0, True)], id="a tie is read"),
        pytest.param([7, 7, 15, 15, 15], [(0, False)], id="both pass and skimming leads"),
        pytest.param([7, 7, 31, 7, 7], [], id="an unrelated move ends the sums"),
    ],
)
def test_the_higher_sum_decides_if_it_passes_its_floor(letters, expected):
    assert covered(by_moves(*letters), text(100)) == expected


@pytest.mark.parametrize(("step", "moves", "read"), [(7, 3, True), (15, 2, False)])
def test_a_reset_jump_scores_for_the_line_that_it_ends(step, moves, read):
    assert covered([*by_moves(*[step] * moves), (0, 1.5 * PITCH)], text(60, 60)) == [(0, read)]


def test_a_stretch_reaches_three_letters_past_its_fixations_but_not_past_the_text():
    assert stretches(by_moves(7, 7, 7, 7), text(60)) == (Stretch(0, 7 * LETTER, 41 * LETTER, True, 0),)
    assert stretches(by_moves(7, 7, 7, 7), text(39))[0].to_x == 39 * LETTER


def test_a_fixation_without_a_position_ends_the_line():
    points = by_moves(7, 7, 7, 7, 7, 7)
    assert covered([*points[:3], NOWHERE, *points[3:]], text(60)) == []
    assert covered([NOWHERE, *points, NOWHERE], text(60)) == [(0, True)]


def test_reading_moves_away_from_the_text_cover_nothing():
    assert covered(through(text(60, top=-1.1 * PITCH)), text(60, 60)) == []
    assert covered(through(text(60, left=600)), text(60, 60)) == []


def test_right_to_left_text_is_read_leftwards():
    boxes = text(60, 60)
    mirrored = [(60 * LETTER - x, y) for x, y in through(boxes)]
    assert [stretch[:4] for stretch in stretches(mirrored, boxes, rtl=True)] == [
        (line, 0, 60 * LETTER, True) for line in (0, 1)
    ]
    assert stretches(through(boxes), boxes, rtl=True) == stretches(mirrored, boxes) == ()


def test_a_column_is_read_without_its_neighbour():
    first, second = text(40, 40, 40), text(40, 40, 40, left=42 * LETTER, top=5)
    assert covered(through(first), first + second) == [(0, True), (1, True), (2, True)]
    assert covered(through(second), first + second) == [(3, True), (4, True), (5, True)]


def test_one_look_at_each_card_of_a_row_is_no_skimming():
    cards = [box for card in range(6) for box in text(14, left=card * 20 * LETTER)]
    assert covered([(left + 50, 12) for left, *_ in cards], cards) == []


def test_each_line_is_measured_in_its_own_letters():
    points = [(x, 12) for x in range(20, 900, 130)]
    assert [s.read for s in detect_reading(fixate(points), TextLines([(0, 0, 900, 24)], 16)).stretches] == [1]
    assert [s.read for s in detect_reading(fixate(points), TextLines([(0, 0, 900, 24)], 8)).stretches] == [0]


@given(
    drift=st.sampled_from([-0.5, 0.5]) | st.floats(-0.5, 0.5),
    paragraphs=st.lists(st.lists(st.integers(45, 80), min_size=1, max_size=8), min_size=1, max_size=3),
    seed=st.integers(0, 1000),
)
def test_half_a_line_of_drift_loses_and_doubles_no_line(drift, paragraphs, seed):
    boxes = text(*[length for paragraph in paragraphs for length in (*paragraph, 0)])
    points = np.array(through(boxes))
    points[:, 1] += PITCH * np.random.default_rng(seed).normal(drift, 0.12, len(points))
    assert covered(points, boxes) == [(line, True) for line in range(len(boxes))]


def test_drift_may_creep_from_half_a_line_above_to_half_a_line_below():
    boxes = text(*[60] * 12)
    points = np.array(through(boxes))
    points[:, 1] += np.linspace(-0.55, 0.55, len(points)) * PITCH
    assert covered(points, boxes) == [(line, True) for line in range(12)]


@pytest.mark.parametrize("drift", [-0.5, 0.5])
def test_a_paragraph_that_is_begun_under_drift_is_begun_at_its_top(drift):
    boxes = text(60, 60, 0, 60, 60, 60, 60)
    points = np.array(through(boxes[2:4])) + np.array([0, drift * PITCH])
    assert covered(points, boxes) == [(2, True), (3, True)]


def test_text_counts_once_and_read_outranks_skimmed():
    boxes = text(81)
    skim, read = along(boxes[0], 15), by_moves(7, 7, 7, 7)
    assert stretches([*skim, *read, *read, *skim], boxes) == (
        Stretch(0, 0, 7 * LETTER, False, 0),
        Stretch(0, 7 * LETTER, 41 * LETTER, True, 250 * len(skim)),
        Stretch(0, 41 * LETTER, 81 * LETTER, False, 0),
    )


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 30), st.integers(1, 12), st.booleans())))
def test_merging_agrees_with_painting_letter_by_letter(drawn):
    def letters(parts):
        return [((part.line, x), part.read) for part in parts for x in range(part.from_x, part.to_x)]

    parts = [Stretch(line, x, x + length, read, 0) for line, x, length, read in drawn]
    painted = dict(letters(sorted(parts, key=lambda part: part.read)))
    assert letters(merge(parts)) == sorted(painted.items())


def test_lengths_and_ratios_by_aoi():
    boxes = text(62, 0, 81, 0, 62, 0, 62)
    points = [*along(boxes[0]), *along(boxes[1], 15), *along(boxes[2])]
    reading = detect_reading(fixate(points), TextLines(boxes, LETTER, element=[0, 2, 3, 4]))
    assert reading.by_aoi(["title", "photo", "review", "review", "terms"]) == {
        "title": (62, 0, 1),
        "review": (62, 81, 62 / 143),
        "terms": (0, 0, None),
    }


def test_no_fixations_or_no_text():
    assert detect_reading(fixate([]), TextLines(text(60), LETTER)).by_aoi(["a"]) == {"a": (0, 0, None)}
    assert detect_reading(fixate(by_moves(7)), TextLines([], [], [], [])).by_aoi(["a"]) == {}


def test_blocks_are_filled_with_lines_where_they_have_text_geometry():
    aois = Aois.named({"photo": (0, 0, 90, 90), "text": (10, 100, 400, 50), "tag": (0, 200, 80, 9)})
    lines = TextLines.in_boxes(aois, [np.nan, 8, 6], [np.nan, 24, 20])
    assert lines.boxes.tolist() == [[10, 100, 400, 24], [10, 124, 400, 24], [0, 200, 80, 20]]
    assert (lines.element.tolist(), lines.char_width.tolist()) == ([1, 1, 2], [8, 8, 6])
    assert len(TextLines.in_boxes(aois, np.nan, np.nan)) == 0


@pytest.mark.parametrize(("char_width", "line_height"), [(0, 24), (8, 0), (8, -1), (8, 1e-9), (8, np.inf)])
def test_impossible_text_geometry_is_refused(char_width, line_height):
    with pytest.raises(ValueError, match="line_height"):
        TextLines.in_boxes(Aois.named({"text": (0, 0, 400, 50)}), char_width, line_height)


def test_the_personal_ratio_runs_from_a_persons_lowest_to_their_highest():
    assert personal_ratio([0.6, None, 0.8, 1.0]) == pytest.approx([0, np.nan, 0.5, 1], nan_ok=True)


@pytest.mark.parametrize("ratios", [[], [None], [0.7], [0.7, 0.7]])
def test_the_personal_ratio_is_empty_without_a_range(ratios):
    assert np.isnan(personal_ratio(ratios)).tolist() == [True] * len(ratios)


def read_shares(folder, change):
    with (folder / "carr/fixations.csv").open() as file:
        fixations = list(csv.DictReader(file))
    with (folder / "carr/aois.csv").open() as file:
        for passage in csv.DictReader(file):
            points = [(row["x"], row["y"]) for row in fixations if row["trial"] == passage["trial"]]
            aois = Aois.named({"passage": [float(passage[side]) for side in ("x", "y", "width", "height")]})
            lines = TextLines.in_boxes(aois, float(passage["char_width"]), float(passage["line_height"]))
            reading = detect_reading(fixate(change(np.array(points, dtype=float))), lines)
            yield reading.by_aoi(aois.names)["passage"].read_chars / int(passage["characters"])


@pytest.mark.parametrize("drift_px", [0, -32, 32])
def test_real_careful_reading_covers_its_passage(public_data, drift_px):
    shares = read_shares(public_data, lambda points: points + np.array([0, drift_px]))
    assert np.median(list(shares)) >= 0.85


def test_real_reading_done_twice_counts_once(public_data):
    assert max(read_shares(public_data, lambda points: np.vstack([points, points]))) <= 1.05


def test_real_fixations_in_shuffled_order_are_no_reading(public_data):
    assert max(read_shares(public_data, np.random.default_rng(0).permutation)) < 0.1
