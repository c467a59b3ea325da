import runpy
from functools import partial

import numpy as np
import polars as pl
import pytest

from gazevote import find_fixations


@pytest.mark.parametrize(
    ("folder", "adaptive", "ivt"),
    [("lund", 0.95, 0.94), ("hooge", 0.90, 0.68), ("lund-60hz-noisy", 0.90, 0.77)],
)
def test_filters_agree_with_human_coders(public_data, pytestconfig, folder, adaptive, ivt):
    benchmark = runpy.run_path(pytestconfig.rootpath / "benchmarks" / "fixation_accuracy.py")
    coded_set = *benchmark["load"](public_data / folder), benchmark["PX_PER_DEGREE"][folder]
    f1 = {
        name: benchmark["score"](partial(benchmark["ours"], name), *coded_set) for name in ("adaptive", "ivt")
    }
    assert f1["adaptive"] >= adaptive
    assert f1["ivt"] == pytest.approx(ivt, abs=0.015)


def test_the_small_saccades_of_reading_survive(public_data):
    gaze = pl.read_csv(public_data / "gazere-long" / "gaze.csv.gz", n_rows=50_000, infer_schema_length=None)
    trials = [
        rows.select("t_ms", "x", "y").to_numpy().T for rows in gaze.partition_by("participant", "trial")
    ]
    found = [find_fixations(*samples, 45) for samples in trials]
    steps = np.concatenate([np.hypot(np.diff(trial.x), np.diff(trial.y)) / 45 for trial in found])
    durations_ms = np.concatenate([trial.end_ms - trial.start_ms for trial in found])
    assert (steps < 1.5).mean() > 0.1
    assert 140 < np.median(durations_ms) < 250
